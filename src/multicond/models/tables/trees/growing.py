"""Growing the trees with LightGBM.

There is a forest for each fold, and they all stop together, on their mean held-out loss. A last and
shorter forest then learns what their mean leaves, from all the rows. A mean of forests overfits
later than one does, and each of them has missed some rows.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from multicond.models.tables.trees.forest import Forest
from multicond.utils.threads import map_in_threads

SETTINGS: dict[str, Any] = {
    "learning_rate": 0.1,
    "min_data_in_leaf": 3,
    "path_smooth": 10,
    "feature_fraction_bynode": 0.45,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "max_bin": 63,
    "min_data_in_bin": 1,
    "min_data_per_group": 20,
    # Left to itself, LightGBM chooses between rows and columns by timing both, so fits could vary.
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}
FOR_LARGE_TABLES = {"min_data_in_leaf": 10, "feature_fraction_bynode": 0.8, "bagging_freq": 0}
LARGE_TABLE_ROWS = 10_000
ROWS_PER_LEAF = 700
LEAVES = 12, 63
BINS, BINS_IN_ALL = (63, 511), 3200
"""A large table's columns share this many bins, because the search for a split visits each."""
ROUNDS_PER_STEP = 5
MAX_STEPS = 60
PATIENCE = 3
FINISHING_SHARE = 0.6
"""The last forest has this many rounds for each round of the others."""


@dataclass(frozen=True)
class Task:
    features: np.ndarray
    categories: list[int]
    """The columns whose levels have no order."""
    targets: np.ndarray
    weights: np.ndarray
    n_classes: int
    """0 for a numeric target."""

    @property
    def settings(self) -> dict[str, Any]:
        n_rows, n_columns = self.features.shape
        settings = SETTINGS | {"num_leaves": int(np.clip(n_rows // ROWS_PER_LEAF, *LEAVES))}
        if n_rows > LARGE_TABLE_ROWS:
            settings |= FOR_LARGE_TABLES | {
                "max_bin": int(np.clip(BINS_IN_ALL // n_columns, *BINS))
            }
        if self.n_classes > 2:
            return settings | {"objective": "multiclass", "num_class": self.n_classes}
        return settings | {"objective": "binary" if self.n_classes else "l2"}


def grow(
    task: Task, held_out: list[np.ndarray], seed: int, n_jobs: int | None
) -> tuple[list[Forest], Forest, np.ndarray]:
    """Return a forest for each mask of held-out rows, the last forest, and the columns' gains."""
    import lightgbm  # Here, because only `fit` needs it, and it is slow to import.

    n_threads = effective_n_jobs(n_jobs) if len(held_out) == 1 else 1
    settings = task.settings | {"seed": seed, "num_threads": n_threads}
    everything = lightgbm.Dataset(
        task.features,
        task.targets,
        weight=task.weights,
        categorical_feature=task.categories,
        params=settings,
    )
    boosters = []
    for fold, is_held in enumerate(held_out):
        training, validation = (
            everything.subset(np.flatnonzero(rows).tolist()) for rows in (~is_held, is_held)
        )
        booster = lightgbm.Booster(settings | {"seed": seed + fold}, training)
        boosters.append(booster.add_valid(validation, "held out"))

    def step(booster: Any) -> float:
        for _ in range(ROUNDS_PER_STEP):
            booster.update()
        return booster.eval_valid()[0][2]

    losses = [sum(map_in_threads(step, boosters, n_jobs))]
    while len(losses) < min(np.argmin(losses) + 1 + PATIENCE, MAX_STEPS):
        losses.append(sum(map_in_threads(step, boosters, n_jobs)))
    n_rounds = int(np.argmin(losses) + 1) * ROUNDS_PER_STEP
    forests = [Forest.from_lightgbm(each.model_to_string(n_rounds)) for each in boosters]
    gains = np.mean([each.feature_importance("gain", n_rounds) for each in boosters], axis=0)

    everything.set_init_score(np.mean([forest(task.features) for forest in forests], axis=0))
    last = lightgbm.Booster(settings, everything)
    for _ in range(math.ceil(FINISHING_SHARE * n_rounds)):
        last.update()
    gains += last.feature_importance("gain")
    return forests, Forest.from_lightgbm(last.model_to_string()), gains
