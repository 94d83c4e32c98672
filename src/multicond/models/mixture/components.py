"""What the fit and the predictions need from a set of Gaussian components."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from multicond.models.mixture.rows import Rows
from multicond.solvers.objective import Marginal

FARTHEST_DEVIATIONS = 1e100
"""A cell is scored as if it lay at most this many standard deviations from the components."""
LARGEST_RESIDUAL = 1e154
"""The square of a larger number overflows."""


class Table(NamedTuple):
    """Rows that enter one signed marginal, laid out once for the kernel that will read them."""

    marginal: Marginal
    values: np.ndarray
    weights: np.ndarray
    blocks: np.ndarray
    gaps: np.ndarray
    """Columns of the missing cells; empty for a complete table."""


class Gradient(NamedTuple):
    """Derivatives with respect to each of the arrays in ``Components``."""

    log_weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


@dataclass
class Components(ABC):
    """Weighted Gaussians: p(x, k) = exp(log_weights[k]) · N(x; means[k], covariances[k])."""

    log_weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    @staticmethod
    @abstractmethod
    def tables(rows: Rows, marginal: Marginal, class_starts: np.ndarray) -> Iterator[Table]:
        """Lay out the rows for ``signed_likelihood``. Together the tables give the marginal."""

    @staticmethod
    @abstractmethod
    def cells(columns: np.ndarray) -> tuple[slice | np.ndarray, ...]:
        """Return the index of these columns' part of ``covariances``."""

    @staticmethod
    @abstractmethod
    def scatter_of(residuals: np.ndarray) -> np.ndarray:
        """Return Σ r rᵀ over the columns r of ``residuals``, in the shape of one covariance."""

    @abstractmethod
    def variances(self) -> np.ndarray:
        """Return the diagonals of the covariances, of shape (n_components, n_columns)."""

    @abstractmethod
    def ridge(self) -> tuple[float, np.ndarray]:
        """Return Σ_k tr(Σ_k⁻¹) and its gradient with respect to ``covariances``."""

    @abstractmethod
    def shrinkage(self, target: np.ndarray) -> tuple[float, np.ndarray]:
        """Return Σ_k tr(T Σ_k⁻¹) + log det Σ_k and its gradient. It is least at the target T."""

    @abstractmethod
    def scatters(self, gradient: Gradient) -> tuple[np.ndarray, np.ndarray]:
        """Return each component's shift δ to the mean of its rows, and their scatter about that.

        ``gradient`` is that of a log-likelihood. With n rows' worth of residuals r it holds
        n, Σ⁻¹ Σ r and (Σ⁻¹ (Σ r rᵀ) Σ⁻¹ − n Σ⁻¹) / 2, in expectation over whatever is missing.
        """

    @abstractmethod
    def signed_likelihood(self, table: Table) -> tuple[float, Gradient]:
        """Return a table's part of the objective, from components over just its columns."""

    @abstractmethod
    def complete(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield row indices, log p(observed cells, k) and E[x − μ_k | observed cells, k].

        Each block of n rows has shapes (n,), (n_components, n) and (n_components, n, n_columns).
        """

    @abstractmethod
    def draw(self, component: int, noise: np.ndarray) -> np.ndarray:
        """Turn rows of standard normal noise into draws from one component."""

    def restrict(self, columns: np.ndarray) -> Self:
        """Return the marginal mixture over some columns."""
        return type(self)(
            self.log_weights,
            np.ascontiguousarray(self.means[:, columns]),
            np.ascontiguousarray(self.covariances[self.cells(columns)]),
        )

    def clip(self, X: np.ndarray) -> np.ndarray:
        """Return a copy of ``X`` with extreme cells moved in, so that their squares are finite."""
        deviations = np.sqrt(self.variances().max(axis=0))
        reach = np.minimum(FARTHEST_DEVIATIONS * deviations, LARGEST_RESIDUAL)
        return np.clip(X, self.means.min(axis=0) - reach, self.means.max(axis=0) + reach)

    def log_joint(self, X: np.ndarray) -> np.ndarray:
        """Return log p(observed cells, k), of shape (n_rows, n_components)."""
        log_joint = np.empty((len(X), len(self.means)))
        for rows, scores, _ in self.complete(X):
            log_joint[rows] = scores.T
        return log_joint

    def expected_rows(self, X: np.ndarray) -> np.ndarray:
        """Return E[x | observed cells] for each row."""
        expected = np.empty(X.shape)
        for rows, scores, residuals in self.complete(X):
            shares = softmax(scores, axis=0)
            expected[rows] = shares.T @ self.means + np.einsum("kn,knd->nd", shares, residuals)
        return expected
