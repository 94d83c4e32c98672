checkpoint fetch:
    """Record which public files arrived. Runs again only while one is missing."""
    output:
        PLAN.arrivals("{attempt}"),
    log:
        LOGS / "fetch_{attempt}.log",
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        settings=lambda wildcards: PLAN.settings("fetch", scope()),
    shell:
        "python -Pm multicond.study fetch {params.settings:q} --out {output:q} > {log:q} 2>&1"


rule split:
    """Scheduled only once the checkpoint has found its files. Their checksums are settings."""
    output:
        train=TRAIN,
        test=TEST,
    log:
        LOGS / "{experiment}" / "split.log",
    priority: 3  # Everything waits for it.
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=grows(2000),
        runtime=grows(10),
    params:
        settings=settings_of("split"),
    shell:
        "python -Pm multicond.study split {params.settings:q}"
        " --train {output.train:q} --test {output.test:q} > {log:q} 2>&1"
