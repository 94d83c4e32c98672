TABLES = [
    "metrics",
    "curves",
    "restarts",
    "differences",
    "claims",
    "confusions",
    "topics",
    "timings",
]


rule figures:
    input:
        tables=EXPERIMENT / "tables.json",
        train=TRAIN,
        test=TEST,
        selected=lambda wildcards: method_files(wildcards.experiment, "selected.pickle"),
    output:
        report(
            directory(RESULTS / "figures" / "{experiment}"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{experiment}",
        ),
    log:
        LOGS / "{experiment}" / "figures.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=grows(2000),
        runtime=grows(10),
    params:
        settings=settings_of("figures"),
    shell:
        "python -Pm multicond.study figures {params.settings:q} --tables {input.tables:q}"
        " --train {input.train:q} --test {input.test:q} --selected {input.selected:q}"
        " --out {output:q} > {log:q} 2>&1"


rule report:
    input:
        template=f"{workflow.basedir}/workflow/report/report.html.jinja",
        arrivals=lambda wildcards: arrivals(),
        tables=lambda wildcards: [WORK / name / "tables.json" for name in scope()],
        figures=lambda wildcards: [RESULTS / "figures" / name for name in having("figures")],
        choices=lambda wildcards: [WORK / name / "export.json" for name in having("export")],
        models=lambda wildcards: [
            RESULTS / PLAN.experiments[name]["export"]["file"] for name in having("export")
        ],
    output:
        page=report(RESULTS / "report.html", caption="../report/page.rst", category="Report"),
        summary=RESULTS / "summary.txt",
        csv=[RESULTS / f"{table}.csv" for table in TABLES],
    log:
        LOGS / "report.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=grows(1000),
        runtime=grows(5),
    params:
        settings=lambda wildcards: PLAN.settings("report", scope()),
    shell:
        "python -Pm multicond.study report {params.settings:q} --template {input.template:q}"
        " --arrivals {input.arrivals:q} --tables {input.tables:q} --figures {input.figures:q}"
        " --choices {input.choices:q} --page {output.page:q} --summary {output.summary:q}"
        " --csv {output.csv:q} > {log:q} 2>&1"
