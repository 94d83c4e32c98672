# Tuning, fitting and selection. None of these rules is given the test part.


rule tune:
    input:
        train=TRAIN,
    output:
        METHOD / "tuned.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "tune.log",
    priority: 2  # The longest jobs start first.
    conda:
        "../../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=grows(2000),
        runtime=grows(60),
    params:
        settings=settings_of("tune"),
    shell:
        "python -Pm multicond.study tune {params.settings:q}"
        " --train {input.train:q} --out {output:q} > {log:q} 2>&1"


# A job takes seconds to start, so it fits a block of seeds. Each seed has a file of its own, so
# adding seeds or changing the size of the blocks leaves finished fits alone.
for seeds, folders in PLAN.blocks().items():

    rule:
        name:
            f"fit_{seeds.start}_{seeds.stop - 1}"
        input:
            train=lambda wildcards: WORK / wildcards.folder.split("/")[0] / TRAIN.name,
            tuned=lambda wildcards: tuned_file(*wildcards.folder.split("/")),
        output:
            [WORK / "{folder}" / "fits" / f"{seed}.pickle" for seed in seeds],
        log:
            LOGS / "{folder}" / f"fit_{seeds.start}.log",
        wildcard_constraints:
            folder="|".join(map(re.escape, folders)),
        priority: 1
        conda:
            "../../envs/train.yaml"
        threads: 1
        resources:
            mem_mb=grows(2000),
            runtime=grows(60),
        params:
            settings=fit_settings,
        shell:
            "python -Pm multicond.study fit {params.settings:q}"
            " --train {input.train:q} --tuned {input.tuned:q} --out {output:q} > {log:q} 2>&1"


rule select:
    input:
        train=TRAIN,
        fits=fit_files,
    output:
        METHOD / "selected.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "select.log",
    localrule: True
    conda:
        "../../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=grows(1000),
        runtime=grows(10),
    params:
        settings=settings_of("select"),
    shell:
        "python -Pm multicond.study select {params.settings:q}"
        " --train {input.train:q} --fits {input.fits:q} --out {output:q} > {log:q} 2>&1"
