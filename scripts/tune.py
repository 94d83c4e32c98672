"""Choose a method's setting from its grid, by validation within the training part.

The output's name gives the part of the repeats and the sweep to tune, as in tuning_2of4.pickle.
"""

from collections import defaultdict
from itertools import product
from operator import attrgetter
from pathlib import Path

import numpy as np
from sklearn.model_selection import ParameterGrid

from multicond.study.metrics.base import Metric
from multicond.study.metrics.scorers import load_metric
from multicond.study.planning.jobs import TuneJob, run_stage
from multicond.study.planning.placement import Part
from multicond.study.protocol.fits import Cell, Tuning, keep, read, write
from multicond.study.protocol.grid_search import search
from multicond.study.protocol.methods import fit_restart, problem_with
from multicond.study.protocol.splits import Training
from multicond.study.protocol.trial import trials_of
from multicond.study.spec.experiment import Params


def main(job: TuneJob, train: Path, tuning: Path) -> None:
    metric, trainings = load_metric(job.metric), read(train, dict[str, Training])
    sharing = defaultdict(list)  # The cases that use one tuning, which is that of the first.
    for case, training in trainings.items():
        sharing[training.origin.data_set if job.once else case].append(case)
    points, tunings = job.recipe.points, dict[Cell, Tuning]()
    for cases, x in Part.named_in(tuning.stem).of(list(product(sharing.values(), points))):
        tuned = tune(job, metric, cases[0], points[x], trainings[cases[0]])
        tunings |= {(case, x): tuned for case in cases}
    write(tuning, tunings)


def tune(job: TuneJob, metric: Metric, case: str, point: Params, training: Training) -> Tuning:
    sign, listed = metric.description.sign, list(ParameterGrid(job.grid))

    def merit_of(params: Params) -> float:
        try:
            score = validate(job, metric, params | point, training)
        except ValueError as error:
            if params in listed:
                raise
            print(f"{params}, beyond the grid, does not suit these data: {error}")
            return -np.inf
        print(f"{case} {params | point}: {metric.description.label} {score:.4f}")
        return -np.inf if np.isnan(score) else sign * score

    def is_valid(params: Params) -> bool:
        return problem_with(job.recipe, params | point) is None

    best, merit, edges = search(job.grid, merit_of, is_valid, job.extend)
    return Tuning(best, sign * merit if merit > -np.inf else np.nan, merit, edges)


def validate(job: TuneJob, metric: Metric, setting: Params, training: Training) -> float:
    """Return the mean score over the folds, or NaN if every restart of some fold diverged."""
    rule, seed, scores = job.recipe.select, training.origin.seed(job.seed), []
    for fold in training.folds:
        part, held_out = training.without(fold)
        fits = [fit_restart(job.recipe, setting, part, seed, i) for i in range(job.restarts)]
        # Choosing a restart by its score on this fold would bias that score upwards. So with
        # `select: validation`, the restarts' scores are averaged here.
        kept = keep(fits, attrgetter(rule) if rule == "training_objective" else None)
        if not kept:
            return np.nan
        trials = trials_of(kept, rule, part, held_out, job.seed)
        scores.append(np.mean([metric.score(trial) for trial in trials]))
    return float(np.average(scores, weights=[len(fold) for fold in training.folds]))


if __name__ == "__main__":
    run_stage(main)
