"""Choose a method's setting from its grid, by validation within the training part."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from multicond.study import store
from multicond.study.measures import METRICS, score
from multicond.study.methods import fit_restart, sweep_points
from multicond.study.restarts import keep
from multicond.study.splits import Training
from multicond.study.trial import trials_of


def run(settings: dict[str, Any], train: list[Path], out: list[Path]) -> None:
    method, sign = settings["method"], METRICS[settings["metric"]].sign
    grid = list(ParameterGrid(method["grid"]))
    tuned = {}
    for case, training in store.read(train[0]).items():
        for x, point in sweep_points(method):
            scores = np.array([_validate(settings, params | point, training) for params in grid])
            merits = np.nan_to_num(sign * scores, nan=-np.inf)
            best = int(merits.argmax())
            tuned[case, x] = {"params": grid[best], "score": scores[best], "merit": merits[best]}
            for params, value in zip(grid, scores, strict=True):
                print(f"{case} {params | point}: {settings['metric']} {value:.4f}")
    store.write(out[0], tuned)


def _validate(settings: dict[str, Any], params: dict[str, Any], training: Training) -> float:
    """Return the mean score over the folds, or NaN if every restart of some fold diverged."""
    method, seed = settings["method"], settings["seed"]
    rule, scores = method.get("select"), []
    for fold in training.folds:
        part, held_out = training.without(fold)
        restarts = [fit_restart(method, params, part, seed, i) for i in range(settings["restarts"])]
        objectives = [restart.training_objective for restart in restarts]
        # Choosing a restart by the fold's own score would flatter it, so those are averaged.
        kept = keep(restarts, objectives if rule == "training_objective" else None)
        if not kept:
            return np.nan
        trials = trials_of(kept, rule, part, held_out, seed)
        scores.append(np.mean([score(settings["metric"], trial) for trial in trials]))
    return float(np.average(scores, weights=[len(fold) for fold in training.folds]))
