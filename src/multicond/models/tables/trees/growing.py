"""Growing a forest for each fold with LightGBM. All stop together, on their mean held-out loss."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from multicond.models.tables.trees.forest import Forest
from multicond.utils.threads import map_in_threads

SETTINGS = {
    "learning_rate": 0.1,
    "num_leaves": 12,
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
FOR_ONE_FOREST = {
    "num_leaves": 40,
    "min_data_in_leaf": 20,
    "max_bin": 255,
    "feature_fraction_bynode": 0.6,
    "bagging_freq": 0,
}
"""A table that is large enough for one forest to do can fill larger trees."""
ROUNDS_PER_STEP = 5
MAX_STEPS = 120
PATIENCE = 3
OVERSHOOT = 1.4
"""A mean of forests overfits later than one does, so it gets this multiple of the best rounds."""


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
    def objective(self) -> dict[str, Any]:
        if self.n_classes > 2:
            return {"objective": "multiclass", "num_class": self.n_classes}
        return {"objective": "binary" if self.n_classes else "l2"}


def grow(
    task: Task, held_out: list[np.ndarray], settings: dict[str, Any], n_jobs: int | None
) -> tuple[list[Forest], np.ndarray]:
    """Return a forest for each mask of held-out rows, and each column's share of their gain."""
    import lightgbm  # Here, because only `fit` needs it, and it is slow to import.

    n_threads = effective_n_jobs(n_jobs) if len(held_out) == 1 else 1
    settings = SETTINGS | task.objective | settings | {"num_threads": n_threads}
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
        booster = lightgbm.Booster(settings | {"seed": settings["seed"] + fold}, training)
        boosters.append(booster.add_valid(validation, "held out"))

    def step(booster: Any) -> float:
        for _ in range(ROUNDS_PER_STEP):
            booster.update()
        return booster.eval_valid()[0][2]

    losses: list[float] = []
    n_kept = n_needed = 1
    while len(losses) < min(n_needed, MAX_STEPS):
        losses.append(sum(map_in_threads(step, boosters, n_jobs)))
        n_best = int(np.argmin(losses)) + 1
        n_kept = math.floor(n_best * (OVERSHOOT if len(boosters) > 1 else 1))
        n_needed = max(n_kept, n_best + PATIENCE)
    n_rounds = n_kept * ROUNDS_PER_STEP
    gains = sum(each.feature_importance("gain", n_rounds) for each in boosters)
    forests = [Forest.from_lightgbm(each.model_to_string(n_rounds)) for each in boosters]
    return forests, gains / (np.sum(gains) or 1)
