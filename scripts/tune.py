"""Choose a method's setting from its grid, by validation within the training part."""

from operator import attrgetter
from pathlib import Path

import numpy as np
from sklearn.model_selection import ParameterGrid

from multicond.study.jobs import TuneJob, run_stage
from multicond.study.measures.base import Metric
from multicond.study.measures.scorers import load_metric
from multicond.study.methods import fit_restart, sweep_points
from multicond.study.records import Tuning, keep, read, write
from multicond.study.spec import Params
from multicond.study.splits import Training
from multicond.study.trial import trials_of


def main(job: TuneJob, train: Path, tuning: Path) -> None:
    metric, grid, tunings = load_metric(job.metric), list(ParameterGrid(job.grid)), {}
    for case, training in read(train, dict[str, Training]).items():
        for x, point in sweep_points(job.recipe).items():
            scores = np.array([validate(job, metric, params | point, training) for params in grid])
            merits = np.nan_to_num(metric.description.sign * scores, nan=-np.inf)
            best = int(merits.argmax())
            tunings[case, x] = Tuning(grid[best], float(scores[best]), float(merits[best]))
            for params, value in zip(grid, scores, strict=True):
                print(f"{case} {params | point}: {metric.description.label} {value:.4f}")
    write(tuning, tunings)


def validate(job: TuneJob, metric: Metric, setting: Params, training: Training) -> float:
    """Return the mean score over the folds, or NaN if every restart of some fold diverged."""
    rule, scores = job.recipe.select, []
    for fold in training.folds:
        part, held_out = training.without(fold)
        fits = [fit_restart(job.recipe, setting, part, job.seed, i) for i in range(job.restarts)]
        # Choosing a restart by the fold's own score would flatter it, so those are averaged.
        kept = keep(fits, attrgetter(rule) if rule == "training_objective" else None)
        if not kept:
            return np.nan
        trials = trials_of(kept, rule, part, held_out, job.seed)
        scores.append(np.mean([metric.score(trial) for trial in trials]))
    return float(np.average(scores, weights=[len(fold) for fold in training.folds]))


if __name__ == "__main__":
    run_stage(main)
