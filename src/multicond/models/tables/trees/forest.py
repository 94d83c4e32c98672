"""A sum of decision trees as plain arrays, so that a saved model needs no boosting library."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from multicond.kernels.jit import kernel
from multicond.utils.state import ANY, SOME, Checker

LEVELS_IN_A_SPLIT = 64
"""A split on a category keeps its levels as the bits of one integer."""
LEAF = 0
"""No node has the root as a child, so the root's index can stand for a leaf."""
TILE_ROWS = 256


@dataclass(frozen=True)
class Forest:
    """Each array but ``starts`` has a row for each split. Tree t adds to output t % n_outputs."""

    n_outputs: int
    starts: np.ndarray
    """The first split of each tree, and then the number of splits."""
    columns: np.ndarray
    thresholds: np.ndarray
    """A number goes left if it is at most this."""
    left_levels: np.ndarray
    """A category goes left if its level's bit is set. It is 0 for a split on a number."""
    children: np.ndarray
    """The left and the right child, counted within the tree. A child comes after its parent."""
    leaves: np.ndarray
    """The value of each child that is a ``LEAF``."""

    @classmethod
    def from_lightgbm(cls, model: str) -> Self:
        """Read a model in LightGBM's text format. It must not have been trained with gaps."""
        text = model.partition("\nend of trees")[0]

        def numbers(key: str, dtype: type, if_no_split: str = "0") -> np.ndarray:
            """Join every tree's values. A lone leaf becomes a split with two equal leaves."""
            lines = re.findall(rf"\n{key}=(.*)", text)
            return np.array(" ".join(own or if_no_split for own in lines).split(), dtype)

        n_leaves, limits = numbers("num_leaves", np.int64), numbers("threshold", np.float64)
        sizes = np.maximum(n_leaves - 1, 1)
        tree_of = np.arange(len(sizes)).repeat(sizes)
        left_levels = np.zeros(len(limits), np.uint64)
        left_levels[numbers("decision_type", np.int64) % 2 == 1] = list(_sets_of_levels(text))

        # A child below 0 is the leaf with the complement of that index.
        children = np.array(
            [numbers(f"{side}_child", np.int64, "-1") for side in ("left", "right")]
        )
        leaf_of = (n_leaves.cumsum() - n_leaves)[tree_of] + ~np.minimum(children, -1)
        leaves = np.where(children < 0, numbers("leaf_value", np.float32)[leaf_of], 0)
        return cls(
            int(numbers("num_tree_per_iteration", np.int64)[0]),
            np.append(0, sizes.cumsum()),
            numbers("split_feature", np.int64),
            _rounded_down(limits),
            left_levels,
            np.maximum(children, LEAF).T.copy(),
            leaves.T.copy(),
        )

    @classmethod
    def numbering_leaves(cls, tree: Any, is_split: np.ndarray) -> Self:
        """Read some splits of a scikit-learn ``tree_``. The value is then the index of a leaf."""
        nodes = np.column_stack([tree.children_left, tree.children_right])[is_split]
        is_leaf = ~is_split[nodes]
        return cls(
            1,
            np.array([0, len(nodes)]),
            tree.feature[is_split].astype(np.int64),
            _rounded_down(tree.threshold[is_split]),
            np.zeros(len(nodes), np.uint64),
            np.where(is_leaf, LEAF, is_split.cumsum()[nodes] - 1),
            np.where(is_leaf, is_leaf.cumsum().reshape(-1, 2) - 1, 0).astype(np.float32),
        )

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Return the sums, of shape (rows, outputs), for float32 features with no gaps."""
        splits = self.columns, self.thresholds, self.left_levels, self.children, self.leaves
        return _sum_trees(np.ascontiguousarray(features.T), self.n_outputs, self.starts, *splits).T

    def check(self, n_columns: int, n_outputs: int) -> None:
        check = Checker(self)
        check.require(self.n_outputs == n_outputs, "n_outputs", f"is not {n_outputs}")
        (n_splits,) = check.array("columns", np.int64, SOME)
        check.indices("columns", n_columns)
        check.array("starts", np.int64, ANY)
        check.array("thresholds", np.float32, n_splits)
        check.array("left_levels", np.uint64, n_splits)
        check.array("children", np.int64, n_splits, 2)
        check.array("leaves", np.float32, n_splits, 2)
        sizes = np.diff(self.starts)
        is_divided = len(sizes) and self.starts[0] == 0 and self.starts[-1] == n_splits
        check.require(is_divided and (sizes > 0).all(), "starts", "does not divide the splits")
        own = (np.arange(n_splits) - self.starts[:-1].repeat(sizes))[:, None]
        is_later = (own < self.children) & (self.children < sizes.repeat(sizes)[:, None])
        check.require((is_later | (self.children == LEAF)).all(), "children", "is not a tree")


def _rounded_down(limits: np.ndarray) -> np.ndarray:
    """Return thresholds in single precision that divide float32 features in the same way."""
    thresholds = limits.astype(np.float32)
    return np.where(thresholds > limits, np.nextafter(thresholds, -np.inf), thresholds)


def _sets_of_levels(text: str) -> Iterator[int]:
    """Yield the set of each split on a category, which LightGBM writes as 32-bit words."""
    for ends, words in re.findall(r"cat_boundaries=(.*)\ncat_threshold=(.*)", text):
        for first, last in pairwise(map(int, ends.split())):
            yield sum(int(word) << 32 * i for i, word in enumerate(words.split()[first:last]))


@kernel
def _sum_trees(
    features: np.ndarray,
    n_outputs: int,
    starts: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    left_levels: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    """Evaluate every split for a tile of rows, from the leaves up.

    That does more comparisons than following each row down, but it has no branches, and vectorises.
    """
    n_rows = features.shape[1]
    sums = np.zeros((n_outputs, n_rows))
    # Two spare rows hold the values of a split's children, if they are leaves.
    values = np.empty((np.diff(starts).max() + 2, TILE_ROWS), np.float32)
    for first in range(0, n_rows, TILE_ROWS):
        size = min(TILE_ROWS, n_rows - first)
        for tree in range(len(starts) - 1):
            for split in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
                cells, own = features[columns[split], first:], values[split - starts[tree]]
                left, right = values[-2], values[-1]
                if children[split, 0] == LEAF:
                    left[:size] = leaves[split, 0]
                else:
                    left = values[children[split, 0]]
                if children[split, 1] == LEAF:
                    right[:size] = leaves[split, 1]
                else:
                    right = values[children[split, 1]]
                threshold, levels = thresholds[split], left_levels[split]
                if levels:
                    for i in range(size):
                        level = np.uint64(np.int32(cells[i]) & (LEVELS_IN_A_SPLIT - 1))
                        if_left, if_right = left[i], right[i]
                        own[i] = if_left if (levels >> level) & np.uint64(1) else if_right
                else:
                    for i in range(size):
                        if_left, if_right = left[i], right[i]
                        own[i] = if_left if cells[i] <= threshold else if_right
            total = sums[tree % n_outputs, first:]
            for i in range(size):
                total[i] += values[0, i]
    return sums
