rule evaluate:
    input:
        train=TRAIN,
        test=TEST,
        fits=fit_files,
        selected=METHOD / "selected.pickle",
        tuned=lambda wildcards: tuned_file(*wildcards),
    output:
        METHOD / "evaluation.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "evaluate.log",
    conda:
        "../../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=grows(2000),
        runtime=grows(30),
    params:
        settings=settings_of("evaluate"),
    shell:
        "python -Pm multicond.study evaluate {params.settings:q}"
        " --train {input.train:q} --test {input.test:q} --fits {input.fits:q}"
        " --selected {input.selected:q} --tuned {input.tuned:q} --out {output:q} > {log:q} 2>&1"


rule tabulate:
    input:
        evaluations,
    output:
        EXPERIMENT / "tables.json",
    log:
        LOGS / "{experiment}" / "tabulate.log",
    localrule: True
    conda:
        "../../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=grows(1000),
        runtime=grows(5),
    params:
        settings=settings_of("tabulate"),
    shell:
        "python -Pm multicond.study tabulate {params.settings:q}"
        " --evaluations {input:q} --out {output:q} > {log:q} 2>&1"


for name, spec in PLAN.experiments.items():
    if "export" in spec:

        rule:
            name:
                f"export_{name}"
            input:
                [tuned_file(name, method) for method in spec["export"]["methods"]],
            output:
                model=RESULTS / spec["export"]["file"],
                choice=WORK / name / "export.json",
            log:
                LOGS / name / "export.log",
            priority: 1
            conda:
                "../../envs/data.yaml"
            threads: 1
            resources:
                mem_mb=grows(2000),
                runtime=grows(60),
            params:
                settings=lambda wildcards, name=name: PLAN.settings("export", name),
            shell:
                "python -Pm multicond.study export {params.settings:q}"
                " --tuned {input:q} --out {output.model:q} --choice {output.choice:q}"
                " > {log:q} 2>&1"
