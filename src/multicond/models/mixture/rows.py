"""Training rows in a canonical order and unit, and cut into blocks for the kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from multicond.utils.labels import UNLABELLED

BLOCK_ROWS = 256
BLOCK_FLOATS = 2**21
"""A block has fewer rows if its working arrays would otherwise pass this size."""
COMMON_PATTERN_ROWS = 64
"""If this many rows lack the same cells, it is quicker to treat them as a narrower, full table."""


@dataclass(frozen=True)
class Rows:
    """Weighted rows, sorted by label. ``values`` is transposed: (n_columns, n_rows)."""

    values: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @cached_property
    def has_gaps(self) -> np.ndarray:
        """Whether each column has a missing cell. A NaN makes its column's maximum NaN."""
        return np.isnan(self.values.max(axis=1))

    def take(self, rows: np.ndarray, columns: np.ndarray) -> "Rows":
        """Return the sub-table at these ascending indices, or ``self`` if that is all of it."""
        if (len(columns), len(rows)) == self.values.shape:
            return self
        return Rows(self.values[np.ix_(columns, rows)], self.labels[rows], self.weights[rows])

    def blocks(self, class_starts: np.ndarray, floats_per_row: int) -> np.ndarray:
        """Return (first row, end row, first component, end component) for runs of one label.

        The components are those of the run's class. An unlabelled row may be from any of them.
        """
        size = int(np.clip(BLOCK_FLOATS // floats_per_row, 8, BLOCK_ROWS))
        bounds = np.searchsorted(self.labels, np.arange(UNLABELLED, len(class_starts)))
        blocks = []
        for label, (start, end) in enumerate(pairwise(bounds.tolist()), UNLABELLED):
            owned = class_starts[[0, -1] if label == UNLABELLED else [label, label + 1]].tolist()
            blocks += [(row, min(row + size, end), *owned) for row in range(start, end, size)]
        return np.array(blocks, dtype=np.intp)


def canonical_rows(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[Rows, np.ndarray]:
    """Drop rows of zero weight, merge equal rows, sort, and number classes by their first row.

    A weight then acts exactly as copies do, and neither the order of the rows nor the names of
    the labels can change a fit. Also returns the original label of each class so numbered.
    """
    order, new_first_cell = _lexical_order(X, labels)
    first_cell_ranks = np.cumsum(new_first_cell)
    if not weights.all():
        is_weighted = weights[order] > 0
        order, first_cell_ranks = order[is_weighted], first_cell_ranks[is_weighted]
    sorted_labels = labels[order]
    original = pd.unique(sorted_labels)
    original = original[original != UNLABELLED]
    # The extra last entry maps UNLABELLED (-1) to itself. The type is as small as possible, because
    # NumPy sorts short integers in linear time.
    renumbered = np.full(labels.max() + 2, UNLABELLED, np.min_scalar_type(-len(original) - 1))
    renumbered[original] = np.arange(len(original))
    sorted_labels = renumbered.take(sorted_labels)
    by_label = np.argsort(sorted_labels, kind="stable")
    order, sorted_labels = order[by_label], sorted_labels[by_label]
    weights = weights[order]

    if not new_first_cell.all():
        # Only rows that follow an equal label and an equal first cell can be repeats.
        candidates = np.flatnonzero(
            (np.diff(sorted_labels) == 0) & (np.diff(first_cell_ranks[by_label]) == 0)
        )
        earlier, later = order[candidates], order[candidates + 1]
        repeats = np.ones(len(candidates), dtype=bool)
        for column in X.T:
            above, below = column[earlier], column[later]
            repeats &= (above == below) | (np.isnan(above) & np.isnan(below))
        starts = np.delete(np.arange(len(order)), candidates[repeats] + 1)
        order, sorted_labels = order[starts], sorted_labels[starts]
        weights = np.add.reduceat(weights, starts)
    return Rows(_transposed_rows(X, order), sorted_labels.astype(np.intp), weights), original


def _lexical_order(X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lexical order of the rows. Later columns are read only where the first is tied.

    Also returns whether each sorted row differs in that column from the one before it.
    """
    first = np.ascontiguousarray(X[:, 0])
    order = np.argsort(first)
    first = first[order]
    ties = (first[1:] == first[:-1]) | np.isnan(first[:-1])
    tied = np.append(ties, False) | np.append(False, ties)
    rows = order[tied]
    order[tied] = rows[np.lexsort((labels[rows], *X[rows].T[::-1]))]
    return order, np.append(True, ~ties)


def _transposed_rows(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return ``X[rows].T``, contiguous, reading ``X`` along whichever axis it is stored by."""
    values = np.empty((X.shape[1], len(rows)))
    if X.flags.c_contiguous:
        for start in range(0, len(rows), 1024):  # A piece at a time, to stay in cache.
            values[:, start : start + 1024] = X.take(rows[start : start + 1024], axis=0).T
    else:
        for cells, column in zip(values, X.T, strict=True):
            cells[:] = column[rows]
    return values


def centre_and_variance(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and pooled within-class variance, over its observed cells.

    A column that varies only between classes gets a hundredth of its total variance.
    """
    centres, variances = np.zeros((2, len(rows.values)))
    complete = _Weighting(rows.labels, rows.weights)
    for d, cells in enumerate(rows.values):
        weighting = complete
        if rows.has_gaps[d]:
            observed = ~np.isnan(cells)
            if not observed.any():
                continue
            cells = cells[observed]
            weighting = _Weighting(rows.labels[observed], rows.weights[observed])
        centres[d], variances[d] = weighting.centre_and_variance(cells)
    return centres, variances


class _Weighting:
    """The weights of rows sorted by label, with the sums that every column needs."""

    def __init__(self, labels: np.ndarray, weights: np.ndarray) -> None:
        bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))
        self.weights, self.total = weights, weights.sum()
        self.largest_share = weights.max() / self.total
        self.labelled_total = weights[bounds[0] :].sum()
        self.classes = [(slice(a, b), weights[a:b].sum()) for a, b in pairwise(bounds) if a < b]

    def centre_and_variance(self, cells: np.ndarray) -> tuple[float, float]:
        if cells[0] == cells[-1] and cells.min() == cells.max():
            return cells[0], 0.0
        centre = cells @ self.weights / self.total
        scatter = 0.0
        for members, class_total in self.classes:
            part, share = cells[members] - centre, self.weights[members]
            part -= part @ share / class_total
            scatter += np.square(part, out=part) @ share
        within = scatter / self.labelled_total if scatter else 0.0
        # The total variance is below this quick bound, so it seldom needs to be computed.
        if within > 1e-10 * self.largest_share * (cells @ cells):
            return centre, within
        total = (cells - centre) ** 2 @ self.weights / self.total
        return centre, within if within > 1e-10 * total else total / 100


def within_class_residuals(rows: Rows) -> np.ndarray:
    """Return a matrix R, with a column for each labelled row, whose R Rᵀ is the pooled covariance.

    A missing cell counts as its class's mean, and each variance is that of the observed cells.
    So gaps weaken the correlations, but R Rᵀ stays positive semidefinite.
    """
    labelled = slice(np.searchsorted(rows.labels, 0), None)
    labels, residuals = rows.labels[labelled], np.zeros(rows.values[:, labelled].shape)
    for cells, own in zip(rows.values[:, labelled], residuals, strict=True):
        observed = ~np.isnan(cells)
        classes, weights = labels[observed], rows.weights[labelled][observed]
        means = np.bincount(classes, weights * cells[observed])[classes]
        means = means / np.bincount(classes, weights)[classes]
        own[observed] = (cells[observed] - means) * np.sqrt(weights / weights.sum())
    return residuals


def group_by_gaps(rows: Rows, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Split some columns into sub-tables, each given as rows and positions among ``columns``.

    Within a sub-table every row has the same number of gaps, and for a common pattern none.
    """
    all_rows, all_columns = np.arange(len(rows.labels)), np.arange(len(columns))
    if not rows.has_gaps[columns].any():
        yield all_rows, all_columns
        return
    gaps = np.isnan(rows.values)[columns].T
    packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
    _, examples, patterns, counts = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    n_gaps = gaps.sum(axis=1)
    is_complete_or_empty = np.isin(n_gaps[examples], [0, len(columns)])
    common = (counts >= COMMON_PATTERN_ROWS) | is_complete_or_empty
    for pattern in np.flatnonzero(common):
        yield all_rows[patterns == pattern], all_columns[~gaps[examples[pattern]]]
    rare = ~common[patterns]
    for count in np.unique(n_gaps[rare]):
        yield all_rows[rare & (n_gaps == count)], all_columns
