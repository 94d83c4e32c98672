# Tuning, fitting and selection. None of these rules is given the test part.


rule tune:
    input:
        train=TRAIN,
    output:
        tuning=METHOD / "tuning{part}.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "tune{part}.log",
    priority: 2  # The longest jobs start first.
    group:
        submission("tune")
    conda:
        training_environment
    threads: method_threads
    resources:
        mem_mb=method_resource("mem_mb", 2000),
        runtime=method_resource("runtime", 60),
        lane=1,
    params:
        script=script("tune.py"),
        job=job(lambda w: PLAN[w.experiment].tune(w.method)),
    shell:
        RUN


rule fit:
    input:
        train=TRAIN,
        tunings=tuning_files,
    output:
        fits=METHOD / "fits" / "{seeds}{part}.pickle",
        stamp=METHOD / "fits" / "{seeds}{part}.hash",
    log:
        LOGS / "{experiment}" / "{method}" / "fit_{seeds}{part}.log",
    priority: 1
    group:
        submission("fit")
    conda:
        training_environment
    threads: method_threads
    resources:
        mem_mb=method_resource("mem_mb", 2000),
        runtime=method_resource("runtime", 60),
        lane=1,
    params:
        script=script("fit.py"),
        job=job(lambda w: PLAN[w.experiment].fit(w.method)),
    shell:
        RUN


rule select:
    input:
        train=TRAIN,
        fits=fit_files,
    output:
        selection=METHOD / "selection.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "select.log",
    group:
        submission("select")
    conda:
        training_environment
    threads: method_threads
    resources:
        mem_mb=method_resource("mem_mb", 1000),
        runtime=method_resource("runtime", 10),
        lane=1,
    params:
        script=script("select_restarts.py"),
        job=job(lambda w: PLAN[w.experiment].select(w.method)),
    shell:
        RUN
