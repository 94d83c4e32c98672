"""The four covariance types, each as a map from unconstrained parameters to covariances.

Every covariance is ``floor`` · I plus a positive part. Nothing else in the package branches on
the covariance type.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from multicond.models.mixture.components import Components
from multicond.models.mixture.diagonal import DiagonalComponents
from multicond.models.mixture.full import FullComponents, lower_triangle

SHRINKAGE_PER_PARAMETER = 4

PullBack = Callable[[np.ndarray], np.ndarray]
"""The chain rule: from a gradient by the covariances to the gradient by their parameters."""


@dataclass(frozen=True)
class CovarianceType(ABC):
    """A constraint on the components' covariances.

    During the fit covariances are *stacked*, with one for each component. In ``covariances_`` they
    are *compact*, which stores shared values only once.
    """

    components: ClassVar[type[Components]]
    needs_one_unit: ClassVar[bool] = False
    """Whether the constraint would change its meaning if columns were scaled separately."""

    n_components: int
    n_columns: int
    floor: float = 0.0

    @property
    @abstractmethod
    def n_parameters(self) -> int:
        """The number of free parameters in all the covariances."""

    def suitable_shrinkage(self, n_rows: float) -> float:
        """Return a shrinkage in proportion to the number of parameters for each cell of the data.

        For a full covariance of d columns and n rows, it is about 2d / n, so the target counts as
        2d more rows.
        """
        return float(SHRINKAGE_PER_PARAMETER * self.n_parameters / (n_rows * self.n_columns))

    @abstractmethod
    def start(self, covariances: np.ndarray) -> np.ndarray:
        """Return parameters near these stacked covariances plus I/10."""

    @abstractmethod
    def unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, PullBack]:
        """Return stacked covariances, and the map from their gradient to the parameters'."""

    @abstractmethod
    def most_likely(self, scatters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Return allowed covariances, stacked, that minimise Σ tr(Σ_k⁻¹ S_k) + n_k log det Σ_k."""

    @abstractmethod
    def rescale(self, covariances: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """Return the stacked covariances of the columns multiplied by ``scale``."""

    @abstractmethod
    def widen(
        self, covariances: np.ndarray, columns: np.ndarray, width: int, variance: float
    ) -> np.ndarray:
        """Return stacked covariances over ``width`` columns, given those over ``columns``.

        Each added column is independent of the others and, if the type allows, has ``variance``.
        """

    def compact(self, stacked: np.ndarray) -> np.ndarray:
        """Return covariances in the shape that scikit-learn's ``GaussianMixture`` uses."""
        return stacked

    def stack(self, compact: np.ndarray) -> np.ndarray:
        """Undo ``compact``."""
        return compact


class Diagonal(CovarianceType):
    """σ²_kd = floor + exp(parameter)."""

    components = DiagonalComponents

    @property
    def n_parameters(self) -> int:
        return self.n_components * self.n_columns

    def start(self, covariances: np.ndarray) -> np.ndarray:
        return np.log(covariances + 0.1).ravel()

    def unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, PullBack]:
        excess = np.exp(parameters)
        variances = (self.floor + excess).reshape(self.n_components, self.n_columns)
        return variances, lambda gradient: gradient.ravel() * excess

    def most_likely(self, scatters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.maximum(scatters / counts[:, None], self.floor)

    def rescale(self, covariances: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return covariances * scale**2

    def widen(
        self, covariances: np.ndarray, columns: np.ndarray, width: int, variance: float
    ) -> np.ndarray:
        widened = np.full((self.n_components, width), float(variance))
        widened[:, columns] = covariances
        return widened


class Spherical(Diagonal):
    """One variance for each component."""

    needs_one_unit = True

    @property
    def n_parameters(self) -> int:
        return self.n_components

    def start(self, covariances: np.ndarray) -> np.ndarray:
        return np.log(covariances.mean(axis=1) + 0.1)

    def unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, PullBack]:
        excess = np.exp(parameters)
        return self.stack(self.floor + excess), lambda gradient: gradient.sum(axis=1) * excess

    def most_likely(self, scatters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return super().most_likely(self.stack(scatters.mean(axis=1)), counts)

    def widen(
        self, covariances: np.ndarray, columns: np.ndarray, width: int, variance: float
    ) -> np.ndarray:
        return np.repeat(covariances[:, :1], width, axis=1)

    def compact(self, stacked: np.ndarray) -> np.ndarray:
        return stacked[:, 0].copy()

    def stack(self, compact: np.ndarray) -> np.ndarray:
        return np.repeat(compact[:, None], self.n_columns, axis=1)


class Full(CovarianceType):
    """Σ_k = floor · I + L_k L_kᵀ, with L_k lower triangular and its diagonal held as logarithms."""

    components = FullComponents

    @property
    def n_parameters(self) -> int:
        return self.n_components * self.n_columns * (self.n_columns + 1) // 2

    def start(self, covariances: np.ndarray) -> np.ndarray:
        diagonal = np.arange(self.n_columns)
        factors = np.linalg.cholesky(covariances + 0.1 * np.eye(self.n_columns))
        factors[:, diagonal, diagonal] = np.log(factors[:, diagonal, diagonal])
        return factors[:, *lower_triangle(self.n_columns)].ravel()

    def unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, PullBack]:
        size = self.n_columns
        stored = np.ravel_multi_index(lower_triangle(size), (size, size))
        diagonal = slice(None, None, size + 1)
        flat = np.zeros((len(parameters) // len(stored), size * size))
        flat[:, stored] = parameters.reshape(len(flat), -1)
        flat[:, diagonal] = np.exp(flat[:, diagonal])
        factors = flat.reshape(-1, size, size)

        def pull_back(gradient: np.ndarray) -> np.ndarray:
            by_factor = (gradient @ factors).reshape(len(flat), -1)  # ∂/∂L = 2 (∂/∂Σ) L
            by_factor[:, diagonal] *= flat[:, diagonal]
            return 2 * by_factor.take(stored, axis=1).ravel()

        return factors @ factors.mT + self.floor * np.eye(size), pull_back

    def most_likely(self, scatters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        variances, axes = np.linalg.eigh(scatters / counts[:, None, None])
        factors = axes * np.sqrt(np.maximum(variances, self.floor))[:, None]
        return factors @ factors.mT

    def rescale(self, covariances: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return covariances * np.outer(scale, scale)

    def widen(
        self, covariances: np.ndarray, columns: np.ndarray, width: int, variance: float
    ) -> np.ndarray:
        widened = np.tile(variance * np.eye(width), (self.n_components, 1, 1))
        widened[:, columns[:, None], columns] = covariances
        return widened


class Tied(Full):
    """One covariance matrix, shared by the components of all classes."""

    @property
    def n_parameters(self) -> int:
        return self.n_columns * (self.n_columns + 1) // 2

    def start(self, covariances: np.ndarray) -> np.ndarray:
        return super().start(covariances.mean(axis=0, keepdims=True))

    def unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, PullBack]:
        (shared,), pull_back = super().unpack(parameters)
        return self.stack(shared), lambda gradient: pull_back(gradient.sum(axis=0, keepdims=True))

    def most_likely(self, scatters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        pooled = scatters.sum(axis=0, keepdims=True), counts.sum(keepdims=True)
        return self.stack(super().most_likely(*pooled)[0])

    def compact(self, stacked: np.ndarray) -> np.ndarray:
        return stacked[0].copy()

    def stack(self, compact: np.ndarray) -> np.ndarray:
        return np.repeat(compact[None], self.n_components, axis=0)


COVARIANCE_TYPES: dict[str, type[CovarianceType]] = {
    "full": Full,
    "tied": Tied,
    "diag": Diagonal,
    "spherical": Spherical,
}
