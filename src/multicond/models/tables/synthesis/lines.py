"""A sparse additive regression of one column on the sources."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multicond.models.tables.synthesis.router import Router
from multicond.models.tables.synthesis.sources import Sources
from multicond.solvers.forward_selection import forward_selection

MAX_TERMS = 40
MIN_F_STATISTIC = 6.0
MAX_TREE_SOURCES = 12
"""The tree sees the sources that are in the line, and this many of the closest."""


@dataclass(frozen=True)
class Design:
    """The regressors that a line may take, in some of the training rows."""

    keys: list[int]
    curves: list[np.ndarray]
    """For each source, its centred regressors at each place."""
    orderings: list[np.ndarray]
    """For each source, the feature that a tree splits at each place."""
    regressors: np.ndarray
    """Centred, and multiplied by ``roots``."""
    roots: np.ndarray
    """The square roots of the rows' weights, which have a mean of 1."""

    @classmethod
    def of(
        cls,
        sources: Sources,
        keys: list[int],
        rows: np.ndarray,
        weights: np.ndarray,
        response: np.ndarray,
    ) -> Self:
        """The centred response serves only to put the levels of a category in order."""
        weights = weights / weights.mean()
        curves, orderings, regressors = [], [], [np.empty((0, len(rows)))]
        for key in keys:
            source = sources.by_key[key]
            own_curves, own = source.curves, source.regressors.take(rows, axis=1)
            ordering = np.append(np.arange(len(source.knots)), -1.0)
            if source.is_unordered and len(source.knots) > 2:
                levels = sources.places[key][rows].astype(np.intp)
                sizes = np.bincount(levels, minlength=len(ordering))
                means = np.bincount(levels, response, len(sizes)) / sizes.clip(1)
                ordering = np.where(sizes < sources.min_count, 0, means)
                own_curves = np.vstack([own_curves, ordering])
                own = np.vstack([own, ordering[levels]])
            centres = (own @ weights / len(rows))[:, None]
            curves.append(own_curves - centres)
            orderings.append(ordering)
            regressors.append(own - centres)
        roots = np.sqrt(weights)
        return cls(keys, curves, orderings, np.vstack(regressors) * roots, roots)

    def fit(self, response: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each regressor's coefficient, and the line in each row."""
        centred = (response - np.average(response, weights=self.roots**2)) * self.roots
        chosen, slopes = forward_selection(self.regressors, centred, MIN_F_STATISTIC, MAX_TERMS)
        coefficients = np.zeros(len(self.regressors))
        coefficients[chosen] = slopes
        return coefficients, slopes @ self.regressors[chosen] / self.roots

    def router(self, coefficients: np.ndarray) -> Router:
        """Return a router with this line, and no tree yet."""
        kept, tables = [], [np.empty((2, 0))]
        by_source = np.split(
            coefficients, np.cumsum([len(each) for each in self.curves], dtype=int)
        )
        for rank, key in enumerate(self.keys):
            if rank < MAX_TREE_SOURCES or by_source[rank].any():
                kept.append(key)
                tables.append(np.array([by_source[rank] @ self.curves[rank], self.orderings[rank]]))
        starts = np.cumsum([each.shape[1] for each in tables])
        return Router(np.array(kept, np.int64), starts, np.hstack(tables).astype(np.float32), None)
