# Reproduce the published experiments: `snakemake --cores N [TARGET]`. See docs/pipeline.md.


include: "workflow/Snakefile"


# An included file cannot choose the default target.
workflow.default_target = workflow.default_target or rules.all.rule.name
