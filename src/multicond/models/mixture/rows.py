"""Training rows in a canonical order, and cut into blocks for the kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from multicond.kernels.intrinsics import prefetch
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES
from multicond.utils.labels import UNLABELLED

BLOCK_ROWS = 256
BLOCK_FLOATS = 2**21
"""A block has fewer rows if its working arrays would otherwise pass this size."""
PREFETCHED_ROWS = 16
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

    @cached_property
    def bounds(self) -> np.ndarray:
        """Where the unlabelled rows start, then where each class does, then where the last ends."""
        return np.searchsorted(self.labels, np.arange(UNLABELLED, self.labels[-1] + 2))

    def take(self, columns: np.ndarray, rows: np.ndarray | None = None) -> "Rows":
        """Return the sub-table at these ascending indices, or ``self`` if that is all of it."""
        if rows is not None and len(rows) < len(self.labels):
            return Rows(self.values[np.ix_(columns, rows)], self.labels[rows], self.weights[rows])
        if len(columns) < len(self.values):
            return Rows(self.values[columns], self.labels, self.weights)
        return self

    def blocks(self, class_starts: np.ndarray, floats_per_row: int) -> np.ndarray:
        """Return (first row, end row, first component, end component) for runs of one label.

        The components are those of the run's class. An unlabelled row may be from any of them.
        """
        size = int(np.clip(BLOCK_FLOATS // floats_per_row, 8, BLOCK_ROWS))
        blocks = []
        for label, (start, end) in enumerate(pairwise(self.bounds.tolist()), UNLABELLED):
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
    order, keys = _lexical_order(X, labels)
    if not weights.all():
        is_weighted = weights[order] > 0
        order, keys = order[is_weighted], keys[is_weighted]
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

    if (keys[1:] == keys[:-1]).any():
        # Only rows that follow an equal label and an equal key can be repeats.
        candidates = np.flatnonzero((np.diff(sorted_labels) == 0) & (np.diff(keys[by_label]) == 0))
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
    """Return the lexical order of the rows, and in that order a key that equal rows share.

    The key is the leading bits of the first cell. A row's index fits in the other bits, and sorting
    such numbers is several times as quick as ``argsort``. Whole rows are read only where keys tie.
    """
    index_bits = len(X).bit_length()
    first = X[:, 0] + 0.0  # −0 becomes 0.
    first[np.isnan(first)] = np.nan  # NaN has many patterns of bits.
    keys = first.view(np.int64)
    keys ^= (keys >> 63) & np.iinfo(np.int64).max  # As integers, negative floats run backwards.
    keys &= -1 << index_bits
    keys |= np.arange(len(X))
    keys.sort()
    order = keys & ((1 << index_bits) - 1)
    keys >>= index_bits
    ties = keys[1:] == keys[:-1]
    tied = np.append(ties, False) | np.append(False, ties)
    rows = order[tied]
    order[tied] = rows[np.lexsort((labels[rows], *X[rows].T[::-1]))]
    return order, keys


def _transposed_rows(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return ``X[rows].T``, contiguous, reading ``X`` along whichever axis it is stored by."""
    values = np.empty((X.shape[1], len(rows)))
    if X.flags.c_contiguous:
        _gather_transposed(values, X, rows)
    else:
        for cells, column in zip(values, X.T, strict=True):
            cells[:] = column[rows]
    return values


@kernel
def _gather_transposed(values: np.ndarray, X: np.ndarray, rows: np.ndarray) -> None:
    """The copy waits on memory, so what it will read and write is fetched early."""
    n_columns, n_rows = values.shape
    for i in range(n_rows):
        ahead = rows[min(i + PREFETCHED_ROWS, n_rows - 1)]
        for d in range(0, n_columns + LANES - 1, LANES):
            prefetch(X, ahead * n_columns + min(d, n_columns - 1))
        for d in range(i % LANES, n_columns, LANES):
            prefetch(values, d * n_rows + i + PREFETCHED_ROWS)
        cells = X[rows[i]]
        for d in range(n_columns):
            values[d, i] = cells[d]


def within_class_residuals(rows: Rows) -> np.ndarray:
    """Return a matrix R, with a column for each labelled row, whose R Rᵀ is the pooled covariance.

    A missing cell counts as its class's mean, and each variance is that of the observed cells.
    So gaps weaken the correlations, but R Rᵀ stays positive semidefinite.
    """
    labelled = slice(rows.bounds[1], None)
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
