"""Growing the trees with LightGBM.

There is a forest for each fold, and they all stop together, on their mean held-out loss. A last and
shorter forest then learns what their mean leaves, from all the rows. A mean of forests overfits
later than one does, and each of them has missed some rows. For classes, the last forest draws its
thresholds at random, which smooths the probabilities.
"""

import math
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from multicond.models.tables.trees.forest import Forest
from multicond.models.tables.trees.line import Line
from multicond.models.tables.trees.pooled import Trees
from multicond.utils.threads import map_in_threads

SETTINGS: dict[str, Any] = {
    "learning_rate": 0.1,
    "min_data_in_leaf": 3,
    "path_smooth": 10,
    "feature_fraction_bynode": 0.45,
    "max_bin": 63,
    "min_data_in_bin": 1,
    "min_data_per_group": 20,
    # Left to itself, LightGBM chooses between rows and columns by timing both, so fits could vary.
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}
FOR_LARGE_TABLES = {"min_data_in_leaf": 10, "feature_fraction_bynode": 0.8}
FOR_SMALL_REGRESSIONS = {"bagging_fraction": 0.8, "bagging_freq": 1}
LARGE_TABLE_ROWS = 10_000
ROWS_PER_LEAF = 700
LEAVES = 12, 63
BINS, BINS_IN_ALL = (63, 511), 3200
"""A large table's columns share this many bins, because the search for a split visits each."""
ROUNDS_PER_STEP = 5
MAX_STEPS = 60
PATIENCE = 3
ROWS_FOR_VARIANCES = 5000
FINISHING_SHARE = 0.7
"""The last forest has this many rounds for each round of the others."""


@dataclass(frozen=True)
class Task:
    features: np.ndarray
    n_levels: np.ndarray
    """Each column's number of unordered levels, or 0 if it is split as a number."""
    targets: np.ndarray
    weights: np.ndarray
    n_classes: int
    """0 for a numeric target."""

    def line(self, rows: np.ndarray) -> Line:
        targets, weights = self.targets[rows], self.weights[rows]
        return Line.fit(self.features[rows], self.n_levels, targets, weights, self.n_classes)

    @property
    def settings(self) -> dict[str, Any]:
        n_rows, n_columns = self.features.shape
        settings = SETTINGS | {"num_leaves": int(np.clip(n_rows // ROWS_PER_LEAF, *LEAVES))}
        if n_rows > LARGE_TABLE_ROWS:
            settings |= FOR_LARGE_TABLES | {
                "max_bin": int(np.clip(BINS_IN_ALL // n_columns, *BINS))
            }
        elif not self.n_classes:
            settings |= FOR_SMALL_REGRESSIONS
        if self.n_classes > 2:
            return settings | {"objective": "multiclass", "num_class": self.n_classes}
        return settings | {"objective": "binary" if self.n_classes else "l2"}


def grow(task: Task, held_out: list[np.ndarray], seed: int, n_jobs: int | None) -> Trees:
    """Return the trees, with a forest for each mask of held-out rows."""
    import lightgbm  # Here, because only `fit` needs it, and it is slow to import.

    n_threads = effective_n_jobs(n_jobs) if len(held_out) == 1 else 1
    settings, features = task.settings | {"num_threads": n_threads}, task.features
    categories = np.flatnonzero(task.n_levels).tolist()
    everything = lightgbm.Dataset(
        features, task.targets, weight=task.weights, categorical_feature=categories, params=settings
    )
    lines, boosters = [task.line(~is_held) for is_held in held_out], []
    for fold, (line, is_held) in enumerate(zip(lines, held_out, strict=True)):
        training, validation = (
            everything.subset(rows.tolist()).construct().set_init_score(_flat(line(features[rows])))
            for rows in (np.flatnonzero(~is_held), np.flatnonzero(is_held))
        )
        booster = lightgbm.Booster(settings | {"seed": seed + fold}, training)
        boosters.append(booster.add_valid(validation, "held out"))
    n_rounds = _boost_together(boosters, n_jobs)
    forests = [Forest.from_lightgbm(each.model_to_string(n_rounds)) for each in boosters]
    gains = np.mean([each.feature_importance("gain", n_rounds) for each in boosters], axis=0)

    of_forests = sum(forest(features) for forest in forests) / len(forests)
    of_lines = sum(line(features) for line in lines) / len(lines)
    everything.set_init_score(_flat(of_lines + of_forests))
    last = lightgbm.Booster(
        settings | {"seed": seed, "extra_trees": task.n_classes > 0}, everything
    )
    for _ in range(math.ceil(FINISHING_SHARE * n_rounds)):
        last.update()
    gains += last.feature_importance("gain")

    variances = gains / (gains.sum() or 1) * np.var(of_forests, axis=0).sum()
    variances += np.mean([line.variances(features[:ROWS_FOR_VARIANCES]) for line in lines], axis=0)
    reliance = variances / (variances.sum() or 1)
    return Trees(lines, forests, Forest.from_lightgbm(last.model_to_string()), reliance)


def _flat(sums: Any) -> np.ndarray:
    """LightGBM wants a single output as a vector."""
    return sums[:, 0] if sums.shape[1] == 1 else sums


def _boost_together(boosters: list[Any], n_jobs: int | None) -> int:
    """Return the number of rounds with the least total loss on the held-out rows."""
    import lightgbm

    def step(booster: Any) -> float:
        if threading.current_thread() is not caller:
            # Each thread has its own log level, which only a call that takes settings can lower.
            quiet = {name: booster.params[name] for name in ("verbosity", "num_threads")}
            lightgbm.Dataset(np.zeros((1, 1)), params=quiet).construct()
        for _ in range(ROUNDS_PER_STEP):
            booster.update()
        return booster.eval_valid()[0][2]

    caller = threading.current_thread()
    losses = [sum(map_in_threads(step, boosters, n_jobs))]
    while len(losses) < min(int(np.argmin(losses)) + 1 + PATIENCE, MAX_STEPS):
        losses.append(sum(map_in_threads(step, boosters, n_jobs)))
    return int(np.argmin(losses) + 1) * ROUNDS_PER_STEP
