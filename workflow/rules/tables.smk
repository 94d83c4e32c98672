# The table models beside their peers. This target runs only when it is named.

from multicond.study.tables.plan import SIDES, TablesPlan

TABLES_PLAN = or_stop(TablesPlan, PLAN)
TABLES_WORK, TABLES_RESULTS = WORK / TABLES_TARGET, RESULTS / TABLES_TARGET


rule tables_fetch:
    output:
        TABLES_WORK / "{table}.csv",
    log:
        LOGS / "tables" / "{table}" / "fetch.log",
    priority: 3  # A missing file stops the run before any fit.
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        settings=lambda wildcards: TABLES_PLAN.fetch_settings(wildcards.table),
    shell:
        "python -Pm multicond.study tables_fetch {params.settings:q} --out {output:q} > {log:q} 2>&1"


rule tables_score:
    input:
        # The checksum is a setting, so fetching the same bytes again refits nothing.
        ancient(rules.tables_fetch.output[0]),
    output:
        TABLES_WORK / "{table}" / "{side}.json",
    log:
        LOGS / "tables" / "{table}" / "{side}.log",
    conda:
        "../../envs/optional/peers.yaml"
    threads: 1
    resources:
        mem_mb=grows(2000),
        runtime=grows(30),
    params:
        settings=lambda wildcards: TABLES_PLAN.score_settings(wildcards.table, wildcards.side),
    shell:
        "python -Pm multicond.study tables_score {params.settings:q}"
        " --table {input:q} --out {output:q} > {log:q} 2>&1"


rule tables_report:
    input:
        expand(rules.tables_score.output, table=TABLES_PLAN.names, side=SIDES),
    output:
        csv=TABLES_RESULTS / "scores.csv",
        page=TABLES_RESULTS / "report.md",
        summary=TABLES_RESULTS / "summary.txt",
        figures=[TABLES_RESULTS / f"{name}.png" for name in ("gaps", "predictions", "cells")],
    log:
        LOGS / "tables" / "report.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=grows(1000),
        runtime=grows(5),
    params:
        settings=lambda wildcards: TABLES_PLAN.report_settings(),
    shell:
        "python -Pm multicond.study tables_report {params.settings:q} --scores {input:q}"
        " --csv {output.csv:q} --page {output.page:q} --summary {output.summary:q}"
        " --figures {output.figures:q} > {log:q} 2>&1"


rule tables:
    input:
        rules.tables_report.output,
