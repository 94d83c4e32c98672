rule:
    name:
        unused_rule_name("download")
    output:
        folder=directory(DOWNLOADS / "{dataset}"),
    log:
        LOGS / "download_{dataset}.log",
    priority: 3  # A missing file stops the run before any fit.
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        mem_mb=500,
        runtime=30,
    params:
        script=script("download.py"),
        job=job(lambda w: PLAN.download(w.dataset)),
    shell:
        RUN


rule split:
    input:
        downloads=lambda w: downloads(PLAN[w.experiment]),
    output:
        train=TRAIN,
        test=TEST,
    log:
        LOGS / "{experiment}" / "split.log",
    priority: 3  # Everything waits for it.
    group:
        "split"
    conda:
        "../../envs/data.yaml"
    resources:
        mem_mb=times_attempt(2000),
        runtime=times_attempt(10),
        lane=1,
    params:
        script=script("split.py"),
        job=job(lambda w: PLAN[w.experiment].split()),
    shell:
        RUN
