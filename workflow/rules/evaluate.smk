rule evaluate:
    input:
        train=TRAIN,
        test=TEST,
        selection=rules.select.output.selection,
    output:
        evaluation=METHOD / "evaluated.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "evaluate.log",
    group:
        submission("evaluate")
    conda:
        training_environment
    threads: method_threads
    resources:
        mem_mb=method_resource("mem_mb", 2000),
        runtime=method_resource("runtime", 30),
        lane=1,
    params:
        script=script("evaluate.py"),
        job=job(lambda w: PLAN[w.experiment].evaluate(w.method)),
    shell:
        RUN


rule tabulate:
    input:
        evaluations=evaluations,
    output:
        tables=TABLES,
        markdown=RESULTS / "tables" / "{experiment}.md",
        latex=RESULTS / "tables" / "{experiment}.tex",
    log:
        LOGS / "{experiment}" / "tabulate.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=times_attempt(1000),
        runtime=times_attempt(5),
    params:
        script=script("tabulate_scores.py"),
        job=job(lambda w: PLAN[w.experiment].tabulate()),
    shell:
        RUN


rule export:
    input:
        unpack(export_inputs),
    output:
        model=RESULTS / "{model,[\\w-]+}.npz",
        record=EXPORTS / "{model}.pickle",
    log:
        LOGS / "export_{model}.log",
    conda:
        lambda wildcards: stated(wildcards, "conda")
    threads: method_threads
    resources:
        mem_mb=method_resource("mem_mb", 2000),
        runtime=method_resource("runtime", 60),
    params:
        script=script("export.py"),
        job=job(lambda w: PLAN.exporters[w.model].export()),
    shell:
        RUN
