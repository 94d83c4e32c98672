"""Bayesian linear regression, with a prior variance for each group that is learnt from the data.

With regressors F, weights W and prior precisions Λ, the coefficients' posterior is

    N(A⁻¹ F W y, σ² A⁻¹)        A = F W Fᵀ + Λ

MacKay's fixed point sets a group's precision to σ² Σ γ / Σ β², where γ = 1 − λ (A⁻¹)ᵢᵢ is how far
the data, and not the prior, determine a coefficient.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from multicond.tables.conditionals.regressors import CONSTANT, LINES

LINE_PRECISION = 0.3
"""The most that a line is shrunk, in rows, when the coefficients are to be drawn."""
LEAST_PRECISION = 0.01
LEAST_VARIANCE = 1e-10


@dataclass(frozen=True)
class Posterior:
    """A normal distribution of coefficients, with a row for each response.

    A draw is ``mean + (scales * noise) @ root``, where the noise is standard normal.
    """

    mean: np.ndarray
    root: np.ndarray
    scales: np.ndarray
    precisions: np.ndarray
    """The prior's."""
    n_parameters: float
    """The effective number, Σ γ."""


class LinearRegression:
    """The regression of one standardised response on regressors that have a column for each row."""

    def __init__(
        self, regressors: np.ndarray, groups: np.ndarray, response: np.ndarray, weights: np.ndarray
    ) -> None:
        self.groups, self.n_rows = groups, float(weights.sum())
        self.rooted = np.vstack([regressors, response], dtype=np.float32)
        self.rooted *= np.sqrt(weights, dtype=np.float32)
        self.products = _products(self.rooted)

    def posterior(
        self, precisions: np.ndarray | None, n_updates: int, line_limit: float = LINE_PRECISION
    ) -> Posterior:
        """Update the prior's precisions some times, and return the posterior under the last."""
        if precisions is None:
            precisions = first_precisions(self.groups, self.n_rows)
        gram, moments = self.products[:-1, :-1], self.products[-1, :-1]
        for update in range(n_updates + 1):
            root = _inverse_root(gram, precisions)
            mean = root @ moments @ root
            determined = 1 - precisions * np.einsum("ab,ab->b", root, root)
            squares = self.products[-1, -1] - mean @ moments - precisions @ mean**2
            variance = max(squares / max(self.n_rows - determined.sum(), 1), LEAST_VARIANCE)
            if update < n_updates:
                precisions = updated_precisions(
                    self.groups, determined, mean**2 / variance, self.n_rows, line_limit
                )
        scales = np.full((1, len(mean)), np.sqrt(variance))
        return Posterior(mean[None], root, scales, precisions, float(determined.sum()))

    def by_fold(self, precisions: np.ndarray, folds: list[slice]) -> np.ndarray:
        """Return the coefficients without each fold's rows, of shape (folds, 1, regressors)."""
        products = np.array([_products(self.rooted[:, rows]) for rows in folds])
        others = products.sum(axis=0) - products
        roots = [_inverse_root(each[:-1, :-1], precisions) for each in others]
        return np.array([[r @ each[-1, :-1] @ r] for r, each in zip(roots, others, strict=True)])


def first_precisions(groups: np.ndarray, n_rows: float) -> np.ndarray:
    precisions = np.where(groups == LINES, LINE_PRECISION, 1 + n_rows / 20)
    return np.where(groups == CONSTANT, LEAST_PRECISION, precisions)


def updated_precisions(
    groups: np.ndarray,
    determined: np.ndarray,
    squares: np.ndarray,
    n_rows: float,
    line_limit: float,
) -> np.ndarray:
    """Take one step of MacKay's fixed point. ``squares`` are in units of the noise's variance."""
    by_group = np.bincount(groups, determined, 2) / (np.bincount(groups, squares, 2) + 1e-12)
    by_group[CONSTANT], by_group[LINES] = 0, min(by_group[LINES], line_limit)
    # No group is ever shrunk to nothing, so its draws always carry some uncertainty.
    return np.minimum(np.maximum(by_group, LEAST_PRECISION), 1 + n_rows)[groups]


def _products(rows: np.ndarray) -> np.ndarray:
    return np.float64(rows @ rows.T)


def _inverse_root(gram: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """Return the triangular R for which Rᵀ R = (gram + diag(precisions))⁻¹."""
    # The sums were made in single precision, and the last term outweighs their rounding.
    penalised = gram + np.diag(precisions + 1e-5 * gram.diagonal())
    return lapack.dtrtri(np.linalg.cholesky(penalised), lower=True)[0]
