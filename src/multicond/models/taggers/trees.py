"""Chains and trees, laid end to end."""

from collections.abc import Sized
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from multicond.solvers.margin.oracle import decode_all
from multicond.solvers.margin.problem import ROOT, Forest, forest_of, pad


@dataclass(frozen=True)
class Trees:
    """Nodes with their features, in an order that has every parent before its children."""

    features: Any
    starts: np.ndarray
    parents: np.ndarray
    """Indices among all these nodes, or ``ROOT``."""
    places: np.ndarray
    """Each node's index among all the nodes, in the user's order."""
    sizes: np.ndarray
    """The number of nodes in each of the user's examples."""

    def _local_parents(self) -> np.ndarray:
        firsts = np.repeat(self.starts[:-1], np.diff(self.starts))
        return np.where(self.parents == ROOT, ROOT, self.parents - firsts).astype(np.int32)

    def forest(self, features: Any) -> Forest:
        """Return the trees with some features, for the solver."""
        return forest_of(features, self.starts, self._local_parents())

    def best_labels(self, scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
        """Return the best label of every node. ``transitions`` has a row for the parent's label."""
        parents, n_labels = self._local_parents(), len(transitions)
        return decode_all(self.starts, parents, pad(scores), pad(transitions.T), n_labels)

    def leaf_nodes(self) -> np.ndarray:
        """Return the nodes that have no child, in the user's order."""
        leaves = np.setdiff1d(np.arange(len(self.parents)), self.parents)
        return leaves[np.argsort(self.places[leaves])]

    def leaves(self) -> "Trees":
        """Return each example's leaves as a chain."""
        kept = self.leaf_nodes()
        places = self.places[kept]
        starts = np.searchsorted(places, self.starts)
        return Trees(self.features[kept], starts, chained(starts), places, self.sizes)

    def levels(self) -> np.ndarray:
        """Return each node's distance down to its nearest leaf."""
        nodes = self.leaf_nodes()
        levels, level = np.full(len(self.parents), -1), 0
        while len(nodes):
            levels[nodes], level = level, level + 1
            above = np.setdiff1d(self.parents[nodes], ROOT)
            nodes = above[levels[above] < 0]
        return levels

    def nodes_of(self, examples: np.ndarray) -> np.ndarray:
        """Return the nodes of some examples, in order."""
        is_chosen = np.isin(np.arange(len(self.sizes)), examples)
        return np.flatnonzero(np.repeat(is_chosen, np.diff(self.starts)))

    def only(self, kept: np.ndarray) -> "Trees":
        """Return the nodes at some increasing indices, with the edges among them."""
        renumbered = np.full(len(self.parents) + 1, ROOT)  # Index −1 maps ROOT to itself.
        renumbered[kept] = np.arange(len(kept))
        starts, parents = np.searchsorted(kept, self.starts), renumbered[self.parents[kept]]
        return Trees(self.features[kept], starts, parents, self.places[kept], self.sizes)

    def take(self, examples: np.ndarray) -> "Trees":
        """Return the examples at some increasing indices, as if only those had been given."""
        part, sizes = self.only(self.nodes_of(examples)), self.sizes[examples]
        starts, places = np.append(0, np.cumsum(sizes)), part.places.argsort().argsort()
        return Trees(part.features, starts, part.parents, places, sizes)

    def gather(self, y: Any, name: str = "y") -> np.ndarray:
        """Return the label of each node, from a sequence of labels for each example."""
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        sequences = list(y.to_numpy() if isinstance(y, pd.DataFrame) else y)
        if len(sequences) != len(self.sizes):
            raise ValueError(f"X has {len(self.sizes)} examples, but y has {len(sequences)}.")
        for i, (labels, size) in enumerate(zip(sequences, self.sizes, strict=True)):
            is_flat = isinstance(labels, Sized) and getattr(labels, "ndim", 1) == 1
            if not is_flat or len(labels) != size:
                raise ValueError(
                    f"{name}[{i}] must list a label for each of the {size} nodes of X[{i}]."
                )
        lists = (each.tolist() if isinstance(each, np.ndarray) else each for each in sequences)
        return np.fromiter(chain.from_iterable(lists), object, self.sizes.sum())[self.places]

    def scatter(self, labels: np.ndarray) -> list[np.ndarray]:
        """Undo ``gather``. Input nodes that are not in these trees get None."""
        n_nodes = self.sizes.sum()
        flat = np.empty(n_nodes, labels.dtype if len(labels) == n_nodes else object)
        flat[self.places] = labels
        return [flat[first:end] for first, end in pairwise([0, *np.cumsum(self.sizes)])]


def chained(starts: np.ndarray) -> np.ndarray:
    """Return the parents that make each example a chain."""
    parents = np.arange(starts[-1]) - 1
    parents[starts[starts < starts[-1]]] = ROOT
    return parents
