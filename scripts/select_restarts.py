"""Choose among a method's restarts, without the test part."""

from dataclasses import replace
from pathlib import Path

from multicond.study.planning.jobs import SelectJob, run_stage
from multicond.study.protocol.fits import Cell, Fit, Selection, keep, read, write
from multicond.utils.errors import InputError


def main(job: SelectJob, train: Path, fits: list[Path], selection: Path) -> None:
    restarts: dict[Cell, list[Fit]] = {}
    for path in fits:
        for cell, block in read(path, dict[Cell, list[Fit]]).items():
            restarts[cell] = [*restarts.get(cell, []), *block][: job.restarts]
    if job.rule == "validation":
        write(selection, by_validation(job, restarts, train))
    else:
        finished = keep([fit for each in restarts.values() for fit in each])
        if job.rule == "training_objective" and None in (f.training_objective for f in finished):
            raise InputError("A fit has no objective_value_ to select by.")
        merit = (lambda fit: fit.training_objective) if job.rule == "training_objective" else None
        chosen = {cell: Selection(each, keep(each, merit)) for cell, each in restarts.items()}
        write(selection, chosen)


def by_validation(
    job: SelectJob, restarts: dict[Cell, list[Fit]], train: Path
) -> dict[Cell, Selection]:
    # Imported here, because the other `select` rules start faster without scikit-learn.
    from multicond.study.metrics.scorers import load_metric
    from multicond.study.protocol.splits import Training
    from multicond.study.protocol.trial import Trial

    metric, trainings, selections = load_metric(job.metric), read(train, dict[str, Training]), {}
    for (case, x), fits in restarts.items():
        parts = trainings[case].without(trainings[case].validation)
        scored = []
        for fit in fits:
            score = metric.score(Trial(fit.model(), *parts, job.seed)) if fit.pickled else None
            scored.append(replace(fit, validation=score))
        kept = keep(scored, lambda fit: metric.description.sign * (fit.validation or 0.0))
        selections[case, x] = Selection(scored, kept)
    return selections


if __name__ == "__main__":
    run_stage(main)
