# The files that a job reads, where they depend on its experiment.


def downloads(plan):
    """Timestamps are ignored, because a job's settings already include the files' checksums."""
    return ancient([DOWNLOADS / name for name in plan.datasets])


def method_files(plan, file, methods=None):
    return [WORK / plan.name / method / file for method in methods or plan.spec.methods]


def tuning_files(wildcards):
    plan, method = PLAN[wildcards.experiment], wildcards.method
    parts = plan.parts(method, "tune") if plan.spec.fitted[method].grid else []
    return [WORK / plan.name / method / f"tuning{part.suffix}.pickle" for part in parts]


def fit_files(wildcards):
    plan = PLAN[wildcards.experiment]
    method = plan.spec.owner(wildcards.method)
    # Use the rule's own path, which includes the `prefix` if this workflow is a module.
    path = rules.fit.output.fits.format(experiment=plan.name, method=method, seeds="any", part="")
    blocks = plan.seed_blocks(method, Path(path).parent)
    names = [f"{seeds}{part.suffix}" for seeds in blocks for part in plan.parts(method, "fit")]
    return [WORK / plan.name / method / "fits" / f"{name}.pickle" for name in names]


def evaluations(wildcards):
    """An experiment whose data are missing has none, and its claims are not run."""
    plan = PLAN[wildcards.experiment]
    return method_files(plan, "evaluated.pickle") if PLAN.is_runnable(plan) else []


def export_inputs(wildcards):
    plan = PLAN.exporters[wildcards.model]
    selections = method_files(plan, "selection.pickle", plan.spec.export.methods)
    return {"downloads": downloads(plan), "selections": selections}


def report_inputs(wildcards):
    scope = PLAN.scopes[wildcards.target]
    runnable = list(filter(PLAN.is_runnable, scope))
    models = [Path(plan.spec.export.file).stem for plan in runnable if plan.spec.export]
    return {
        "tables": expand(TABLES, experiment=[plan.name for plan in scope]),
        "figures": [RESULTS / "figures" / plan.name for plan in runnable if plan.spec.figures],
        "models": [RESULTS / f"{model}.npz" for model in models],
        "exports": [EXPORTS / f"{model}.pickle" for model in models],
    }


def report_files(folder):
    return [folder / name for name in ("report.html", "summary.txt", *CSV_FILES)]


def final_files(target):
    """A target's report and tables.

    The report of a target on the command line is at the top of the results. That of a target which
    only another rule asks for stays in reports/.
    """
    folder = RESULTS if target in (requested_targets() or ["all"]) else REPORTS / target
    names = [f"{plan.name}.{kind}" for plan in PLAN.scopes[target] for kind in ("md", "tex")]
    return [*report_files(folder), *(RESULTS / "tables" / name for name in names)]
