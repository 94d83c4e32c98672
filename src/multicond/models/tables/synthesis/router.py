"""What a column's conditional makes of the earlier columns: an additive line, and a tree's leaf.

Each earlier column is a *source*. A cell is known by its *place* among its source's knots, which is
fractional between two knots. An empty cell has the place after the last knot.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multicond.models.tables.trees.forest import Forest
from multicond.utils.state import ANY, Checker

Places = dict[int, np.ndarray]
"""The places of some rows' cells, by source."""


def places_among(knots: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    places = np.interp(numbers, knots, np.arange(len(knots)))
    return np.where(np.isnan(numbers), len(knots), places)


@dataclass(frozen=True)
class Router:
    sources: np.ndarray
    starts: np.ndarray
    """Where each source's places start in ``tables``, and then where the last one's end."""
    tables: np.ndarray
    """For each place, its term in the line, and its value as a feature of the tree."""
    tree: Forest | None
    """Its value is the index of a leaf, and its last feature is the line."""

    @classmethod
    def of_nothing(cls) -> Self:
        return cls(np.empty(0, np.int64), np.zeros(1, np.int64), np.empty((2, 0), np.float32), None)

    def features(self, places: Places, rows: np.ndarray) -> np.ndarray:
        """Return the tree's features, with a column for each row."""
        features = np.zeros((len(self.sources) + 1, len(rows)), np.float32)
        for k, source in enumerate(self.sources.tolist()):
            own, tables = places[source][rows], self.tables[:, self.starts[k] : self.starts[k + 1]]
            whole = own.astype(np.intp)
            slopes = np.diff(tables, append=tables[:, -1:])
            term, features[k] = tables.take(whole, 1) + (own - whole) * slopes.take(whole, 1)
            features[-1] += term
        return features

    def __call__(self, places: Places, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's leaf and line."""
        features = self.features(places, rows).T
        return self.leaves(features), features[:, -1].astype(np.float64)

    def leaves(self, features: np.ndarray) -> np.ndarray:
        """``features`` has a row for each row."""
        leaves = np.zeros(len(features)) if self.tree is None else self.tree(features)[:, 0]
        return leaves.astype(np.intp)

    def check(self, n_knots: dict[int, int], n_leaves: int) -> None:
        """``n_knots`` has an entry for each source that is drawn by now."""
        check = Checker(self)
        (n_sources,) = check.array("sources", np.int64, ANY)
        check.require(set(self.sources.tolist()) <= set(n_knots), "sources", "are not all drawn")
        check.array("starts", np.int64, n_sources + 1)
        starts = np.cumsum([0, *(n_knots[source] + 1 for source in self.sources.tolist())])
        check.require((self.starts == starts).all(), "starts", "do not fit the sources")
        check.array("tables", np.float32, 2, starts[-1])
        if self.tree is not None:
            self.tree.check(n_sources + 1, 1)
            Checker(self.tree).indices("leaves", n_leaves)
        n_splits = 0 if self.tree is None else len(self.tree.columns)
        check.require(n_leaves == n_splits + 1, "tree", f"does not have {n_leaves} leaves")
