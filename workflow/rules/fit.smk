# Tuning, fitting and selection. None of these rules is given the test part.


rule tune:
    input:
        train=TRAIN,
    output:
        tuning=METHOD / "tuning.pickle",
    log:
        LOGS / "{experiment}" / "{method}" / "tune.log",
    priority: 2  # The longest jobs start first.
    conda:
        training_environment
    resources:
        mem_mb=times_attempt(2000),
        runtime=times_attempt(60),
    params:
        script=script("tune.py"),
        job=job(lambda w: PLAN[w.experiment].tune(w.method)),
    shell:
        RUN


rule fit:
    input:
        train=TRAIN,
        tuning=tuning_file,
    output:
        fits=METHOD / "fits" / "{seeds}.pickle",
        stamp=METHOD / "fits" / "{seeds}.hash",
    log:
        LOGS / "{experiment}" / "{method}" / "fit_{seeds}.log",
    priority: 1
    conda:
        training_environment
    resources:
        mem_mb=times_attempt(2000),
        runtime=times_attempt(60),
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
    localrule: True
    conda:
        training_environment
    resources:
        mem_mb=times_attempt(1000),
        runtime=times_attempt(10),
    params:
        script=script("select_restarts.py"),
        job=job(lambda w: PLAN[w.experiment].select(w.method)),
    shell:
        RUN
