# Reproduce the published experiments: `snakemake --cores N [TARGET]`. See docs/pipeline.md.

from snakemake.utils import min_version

min_version("9.20")


configfile: f"{workflow.basedir}/config/config.yaml"
configfile: f"{workflow.basedir}/config/datasets.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"


# A user's own experiment may be called `tables`, and then it keeps the name.
if TABLES_TARGET not in PLAN.targets:

    include: "workflow/rules/tables.smk"


rule all:
    default_target: True
    input:
        final_files,


# Each experiment is a target, and so is each group of them, such as `mcl`. The report covers the
# experiments of the targets that were asked for.
for target in PLAN.targets:

    rule:
        name:
            target
        input:
            final_files,
