"""Training a predictor's trees on its folds, and choosing their share on the held-out rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from multicond.models.tables.encoding.columns import Categories, Column
from multicond.models.tables.ensemble.average import Ensemble, in_blocks
from multicond.models.tables.training.problem import Problem
from multicond.models.tables.trees.features import Features
from multicond.models.tables.trees.growing import Task, grow
from multicond.models.tables.trees.pooled import FILLING_KIND, Trees

SHARES = np.linspace(0, 1, 41)
REACHES = (0.15, 0.3, 0.5, 0.75, 1.0)
USUAL_SHARE, SHARE_PENALTY = 0.35, 16.0
"""An L2 penalty, in nats, on the distance from the usual share. It matters only with few rows."""


def fit_trees(
    problem: Problem,
    targets: np.ndarray,
    mixtures: Ensemble,
    folds: np.ndarray,
    n_forests: int,
    random: np.random.Generator,
    n_jobs: int | None,
) -> Trees | None:
    """Grow a forest for each of the first folds. Return None if they ignore every column.

    A row's gaps are filled by the mixture that did not train on it, so they are as a new row's.
    """
    read, labelled = Features(problem.columns, ~problem.is_muted), problem.labelled
    features = np.empty(problem.cells.codes.shape, np.float32)
    for fold in np.unique(folds[labelled]):
        (members,), rows = mixtures.fold(fold).members, labelled & (folds == fold)
        features[rows] = in_blocks(
            partial(read, members[FILLING_KIND]), problem.cells[rows], n_jobs
        )
    n_levels = np.array([_unordered_levels(column) for column in problem.columns]) * read.is_used
    n_classes = 0 if problem.n_numeric_targets else problem.n_owners
    task = Task(
        features[labelled], n_levels, targets[labelled], problem.weights[labelled], n_classes
    )
    held_out = [folds[labelled] == fold for fold in range(n_forests)]
    trees = grow(task, held_out, int(random.integers(2**30)), n_jobs)
    return trees if trees.reliance.any() else None


def _unordered_levels(column: Column) -> int:
    is_unordered = isinstance(column, Categories) and not column.ordered and len(column.shares) > 2
    return len(column.shares) if is_unordered else 0


def with_best_shares(
    trees: Trees,
    of_mixtures: np.ndarray,
    of_trees: np.ndarray,
    gap_shares: np.ndarray,
    nats: Callable[[np.ndarray], np.ndarray],
) -> list[Trees]:
    """Return the trees with the share and the reach that suit each of some weightings of the rows.

    The arrays have shape (2, rows): for whole rows and for masked ones. They hold the true class's
    probability, or the error. ``nats`` turns such values into a total loss for each weighting.
    """

    def losses(copy: int, reach: float, shares: np.ndarray) -> np.ndarray:
        fading = replace(trees, share=1.0, reach=reach).shares_at(gap_shares[copy])
        steps = fading * (of_trees[copy] - of_mixtures[copy])
        return nats(of_mixtures[copy] + shares[:, None] * steps)

    # Whole rows choose the share at each reach. The masked rows then help to choose the reach.
    penalties = SHARE_PENALTY * (SHARES[:, None] - USUAL_SHARE) ** 2
    whole = np.array([losses(0, reach, SHARES) + penalties for reach in REACHES])
    shares = SHARES[whole.argmin(axis=1)]
    masked = [losses(1, reach, own).diagonal() for reach, own in zip(REACHES, shares, strict=True)]
    return [
        replace(trees, share=float(shares[best, weighting]), reach=REACHES[best])
        for weighting, best in enumerate((whole.min(axis=1) + masked).argmin(axis=0))
    ]
