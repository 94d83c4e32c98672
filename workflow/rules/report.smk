rule figures:
    input:
        tables=TABLES,
        train=TRAIN,
        test=TEST,
        selections=lambda w: method_files(PLAN[w.experiment], "selection.pickle"),
    output:
        folder=report(
            directory(RESULTS / "figures" / "{experiment}"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{experiment}",
        ),
    log:
        LOGS / "{experiment}" / "figures.log",
    group:
        "figures"
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=times_attempt(2000),
        runtime=times_attempt(10),
        lane=1,
    params:
        script=script("figures.py"),
        job=job(lambda w: PLAN[w.experiment].figures()),
    shell:
        RUN


rule:
    name:
        unused_rule_name("target_report")
    input:
        unpack(report_inputs),
    output:
        page=report(
            REPORTS / "{target}" / "report.html", caption="../report/page.rst", category="Report"
        ),
        summary=REPORTS / "{target}" / "summary.txt",
        csv=[REPORTS / "{target}" / name for name in CSV_FILES],
    log:
        LOGS / "report_{target}.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=times_attempt(1000),
        runtime=times_attempt(5),
    params:
        script=script("report.py"),
        job=job(lambda w: PLAN.report(w.target)),
    shell:
        RUN


rule report:
    """Copy the report of the targets on the command line to the top of the results."""
    input:
        lambda w: report_files(REPORTS / PLAN.joint_target(requested_targets())),
    output:
        page=RESULTS / "report.html",
        summary=RESULTS / "summary.txt",
        csv=[RESULTS / name for name in CSV_FILES],
    log:
        LOGS / "report.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    params:
        folder=lambda w, output: Path(output.page).absolute().parent,
    shell:
        "(cp -- {input:q} {params.folder:q}"
        " && printf 'Report: %s/report.html\\n' {params.folder:q} >> {output.summary:q}) 2> {log:q}"
