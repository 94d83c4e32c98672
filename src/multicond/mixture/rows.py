"""Training rows in a canonical order and unit, and cut into blocks for the kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from multicond.labels import UNLABELLED

BLOCK_ROWS = 256
BLOCK_FLOATS = 2**21
"""A block has fewer rows if its working arrays would otherwise pass this size."""
COMMON_PATTERN_ROWS = 64
"""A pattern of gaps with this many rows is cheaper as a complete table of fewer columns."""


@dataclass(frozen=True)
class Rows:
    """Weighted rows, sorted by label. ``values`` is transposed: (n_columns, n_rows)."""

    values: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray, columns: np.ndarray) -> "Rows":
        """Return a sub-table, given ascending indices; the whole table is not copied."""
        if (len(columns), len(rows)) == self.values.shape:
            return self
        return Rows(self.values[np.ix_(columns, rows)], self.labels[rows], self.weights[rows])

    def blocks(self, class_starts: np.ndarray, floats_per_row: int) -> np.ndarray:
        """Return (first row, end row, first component, end component) for runs of one label.

        The components are those of the run's class. An unlabelled row may be from any of them.
        """
        size = int(np.clip(BLOCK_FLOATS // floats_per_row, 8, BLOCK_ROWS))
        labels, starts, counts = np.unique(self.labels, return_index=True, return_counts=True)
        blocks = []
        for label, start, end in zip(labels, starts, starts + counts, strict=True):
            owned = class_starts[[0, -1] if label == UNLABELLED else [label, label + 1]]
            blocks += [(row, min(row + size, end), *owned) for row in range(start, end, size)]
        return np.array(blocks, dtype=np.intp)


def canonical_rows(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[Rows, np.ndarray]:
    """Drop rows of zero weight, merge equal rows, sort, and number classes by their first row.

    A weight then acts exactly as copies do, and neither the order of the rows nor the names of
    the labels can change a fit. Also returns the original label of each class so numbered.
    """
    order = _lexical_order(X, labels)
    order = order[weights[order] > 0]
    present, first_rows = np.unique(labels[order], return_index=True)
    original = present[np.argsort(first_rows)]
    original = original[original != UNLABELLED]
    renumbered = np.full(labels.max() + 2, UNLABELLED)  # The spare last place is UNLABELLED's.
    renumbered[original] = np.arange(len(original))
    order = order[np.argsort(renumbered[labels[order]], kind="stable")]

    # Only rows that follow an equal label and an equal first cell can be repeats.
    suspects = np.flatnonzero((np.diff(labels[order]) == 0) & ~(np.diff(X[order, 0]) > 0))
    earlier, later = order[suspects], order[suspects + 1]
    repeats = np.ones(len(suspects), dtype=bool)
    for column in X.T:
        above, below = column[earlier], column[later]
        repeats &= (above == below) | (np.isnan(above) & np.isnan(below))
    starts = np.delete(np.arange(len(order)), suspects[repeats] + 1)

    kept = order[starts]
    values = np.empty((X.shape[1], len(kept)))
    for start in range(0, len(kept), 4096):  # A piece at a time, to stay in cache.
        values[:, start : start + 4096] = X[kept[start : start + 4096]].T
    return Rows(values, renumbered[labels[kept]], np.add.reduceat(weights[order], starts)), original


def _lexical_order(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Sort by the first column, and pay for the other keys only where that one is tied."""
    order = np.argsort(X[:, 0])
    first = X[order, 0]
    ties = (first[1:] == first[:-1]) | np.isnan(first[:-1])
    tied = np.append(ties, False) | np.append(False, ties)
    rows = order[tied]
    order[tied] = rows[np.lexsort((labels[rows], *X[rows].T[::-1]))]
    return order


def centre_and_variance(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and pooled within-class variance, over its observed cells.

    A column that varies only between classes gets a hundredth of its total variance.
    """
    centres, variances = np.zeros((2, len(rows.values)))
    for d, column in enumerate(rows.values):
        observed = ~np.isnan(column)
        if not observed.any():
            continue
        keep = slice(None) if observed.all() else observed
        cells, labels, weights = column[keep], rows.labels[keep], rows.weights[keep]
        if cells.min() == cells.max():
            centres[d] = cells[0]
            continue
        centres[d] = cells @ weights / weights.sum()
        cells = cells - centres[d]
        total = cells**2 @ weights / weights.sum()
        within = _within_class_variance(cells, labels, weights)
        variances[d] = within if within > 1e-10 * total else total / 100
    return centres, variances


def _within_class_variance(cells: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))
    scatter = 0.0
    for start, end in pairwise(bounds):
        if start < end:
            part, share = cells[start:end], weights[start:end]
            scatter += (part - part @ share / share.sum()) ** 2 @ share
    return scatter and scatter / weights[bounds[0] :].sum()


def group_by_gaps(gaps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Split an (n_rows, n_columns) mask into (rows, columns) sub-tables that hold all the data.

    Within a sub-table every row has the same number of gaps, and for a common pattern none.
    """
    all_rows, all_columns = np.arange(gaps.shape[0]), np.arange(gaps.shape[1])
    if not gaps.any():
        yield all_rows, all_columns
        return
    packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
    _, examples, patterns, counts = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    n_gaps = gaps.sum(axis=1)
    common = (counts >= COMMON_PATTERN_ROWS) | (n_gaps[examples] % gaps.shape[1] == 0)
    for pattern in np.flatnonzero(common):
        yield all_rows[patterns == pattern], all_columns[~gaps[examples[pattern]]]
    rare = ~common[patterns]
    for count in np.unique(n_gaps[rare]):
        yield all_rows[rare & (n_gaps == count)], all_columns
