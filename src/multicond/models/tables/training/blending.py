"""Choosing the weight of each kind of member, from rows that the members did not train on."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.ensemble.average import Question, in_blocks
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.training.folds import N_QUARTERS, Folds
from multicond.models.tables.training.problem import Problem
from multicond.utils.threads import one_blas_thread

UNEQUAL_SHARES_PENALTY = 2.0
"""An L2 penalty, in nats, on the distance from equal shares. It matters only with very few rows."""
MASK_SHARE = 0.6


@dataclass(frozen=True)
class HeldOut:
    """Training rows, sorted by the fold that held them out."""

    rows: np.ndarray
    folds: np.ndarray
    quarters: np.ndarray
    weights: np.ndarray
    whole: Cells
    masked: Cells

    @classmethod
    def draw(
        cls,
        problem: Problem,
        folds: Folds,
        judged: np.ndarray,
        max_rows: int,
        random: np.random.Generator,
    ) -> Self:
        """Take the judged rows, or ``max_rows`` of them, and mask a copy as training does."""
        rows = random.permutation(np.flatnonzero(judged))[:max_rows]
        rows = rows[np.lexsort((folds.quarters[rows], folds.of_rows[rows]))]
        whole = problem.cells[rows]
        shares = random.uniform(0, MASK_SHARE, (len(rows), 1))
        hidden = (random.random(whole.codes.shape) < shares)[:, problem.sources]
        weights = problem.weights[rows] / problem.weights[rows].mean()
        return cls(
            rows, folds.of_rows[rows], folds.quarters[rows], weights, whole, whole.hiding(hidden)
        )

    @property
    def copies(self) -> tuple[Cells, Cells]:
        return self.whole, self.masked

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def by_quarters(self) -> Self:
        """Return the same rows, with each quarter of a fold as a fold."""
        return replace(self, folds=N_QUARTERS * self.folds + self.quarters)

    def by_fold(self, answer: Callable[[int, np.ndarray], np.ndarray]) -> np.ndarray:
        """Call ``answer`` with each fold and a mask of its rows, and join the results."""
        return np.concatenate([answer(fold, self.folds == fold) for fold in np.unique(self.folds)])

    def answers(self, members: list[list[Member]], question: Question, cells: Cells) -> np.ndarray:
        """Return the answers of the members that held each row out, with the kind as last axis."""

        def of_fold(fold: int, rows: np.ndarray) -> np.ndarray:
            return in_blocks(
                lambda block: np.stack([question(each, block) for each in members[fold]], axis=-1),
                cells[rows],
                None,
            )

        return self.by_fold(of_fold)


def blend_likelihoods(likelihoods: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the shares that maximise Σ weight · log(likelihoods @ shares)."""

    def loss(shares: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = likelihoods @ shares + 1e-12
        return -weights @ np.log(mixed), -(weights / mixed) @ likelihoods

    return _best_shares(loss, likelihoods.shape[1])


def blend_errors(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the shares that minimise the squared error, in units of its mean."""
    products = (errors.T * weights) @ errors
    products *= weights.sum() / (2 * np.diag(products).mean() + 1e-12)
    return _best_shares(
        lambda shares: (shares @ products @ shares, 2 * products @ shares), len(products)
    )


def _best_shares(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], n_kinds: int
) -> np.ndarray:
    def penalised(logits: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(logits)
        (value, gradient), excess = loss(shares), shares - 1 / n_kinds
        gradient = gradient + 2 * UNEQUAL_SHARES_PENALTY * excess
        penalty = UNEQUAL_SHARES_PENALTY * excess @ excess
        return value + penalty, shares * (gradient - shares @ gradient)

    with one_blas_thread():  # Starting BLAS's threads would take longer than the optimisation.
        return softmax(minimize(penalised, np.zeros(n_kinds), jac=True, method="L-BFGS-B").x)
