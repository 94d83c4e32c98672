"""Bayesian linear regression, with a prior variance for each group that is learnt from the data.

With regressors F, weights W and prior precisions Λ, the coefficients' posterior is

    N(A⁻¹ F W y, σ² A⁻¹)        A = F W Fᵀ + Λ

MacKay's fixed point sets a group's precision to σ² Σ γ / Σ β², where γ = 1 − λ (A⁻¹)ᵢᵢ is how far
the data, and not the prior, determine a coefficient.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from multicond.models.tables.chained_equations.regressors import CONSTANT, LINES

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


class LinearRegression:
    """The regression of one standardised response on regressors that have a column for each row."""

    def __init__(
        self, regressors: np.ndarray, groups: np.ndarray, response: np.ndarray, weights: np.ndarray
    ) -> None:
        self.groups, self.n_rows = groups, float(weights.sum())
        self.rooted = np.vstack([regressors, response], dtype=np.float32)
        self.rooted *= np.sqrt(weights, dtype=np.float32)
        self.products = _products(self.rooted)

    def first_posterior(self, n_updates: int) -> Posterior:
        posterior = self.posterior(first_precisions(self.groups, self.n_rows))
        for _ in range(n_updates):
            posterior = self.posterior(self.next_precisions(posterior))
        return posterior

    def posterior(self, precisions: np.ndarray) -> Posterior:
        moments = self.products[-1, :-1]
        root = lapack.dtrtri(_cholesky(self.products[:-1, :-1], precisions), lower=True)[0]
        mean = root @ moments @ root
        posterior = Posterior(mean[None], root, np.ones((1, len(mean))), precisions)
        squares = self.products[-1, -1] - mean @ moments - precisions @ mean**2
        variance = squares / max(self.n_rows - determined_shares(posterior).sum(), 1)
        return replace(posterior, scales=posterior.scales * max(variance, LEAST_VARIANCE) ** 0.5)

    def next_precisions(
        self, posterior: Posterior, line_limit: float = LINE_PRECISION
    ) -> np.ndarray:
        (squares,) = (posterior.mean / posterior.scales) ** 2
        determined = determined_shares(posterior)
        return updated_precisions(self.groups, determined, squares, self.n_rows, line_limit)

    def by_fold(self, precisions: np.ndarray, folds: list[slice]) -> np.ndarray:
        """Return the coefficients without each fold's rows, of shape (folds, 1, regressors)."""
        products = np.array([_products(self.rooted[:, rows]) for rows in folds])
        coefficients = [
            lapack.dpotrs(_cholesky(each[:-1, :-1], precisions), each[-1, :-1], lower=True)[0]
            for each in products.sum(axis=0) - products
        ]
        return np.array(coefficients)[:, None]


def determined_shares(posterior: Posterior) -> np.ndarray:
    """Return γ for each coefficient of a linear regression."""
    return 1 - posterior.precisions * np.einsum("ab,ab->b", posterior.root, posterior.root)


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
    return (rows @ rows.T).astype(np.float64)


def _cholesky(gram: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """Return the lower triangular L for which L Lᵀ = gram + diag(precisions)."""
    # The sums were made in single precision, and the last term outweighs their rounding.
    return np.linalg.cholesky(gram + np.diag(precisions + 1e-5 * gram.diagonal()))
