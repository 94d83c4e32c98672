"""The training rows in one canonical order.

Duplicate rows are merged into one weighted row. So a weight of 3 is the same as three copies, the
order of the rows makes no difference, and a row is not validated against its own duplicate. The
exception is duplicates that new data would have too, which ``recur_by_chance`` finds.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MAX_UNMERGED_ROWS = 20_000
MIN_ASSUMED_ROWS = 100


@dataclass(frozen=True)
class Rows:
    numbers: np.ndarray
    targets: np.ndarray
    """NaN for a row with no label."""
    weights: np.ndarray
    """Scaled to a mean of 1."""
    units: np.ndarray
    """Each row's group, or its own index if there are no groups. A unit is never split by folds."""
    counts: np.ndarray
    """How many of the table's rows each one stands for, whatever their weights."""
    origins: np.ndarray
    """The position in the table of the first of those."""

    def shuffled(self) -> tuple["Rows", np.ndarray]:
        """Return the rows with their copies spread out, so that the first few are a fair sample."""
        order = np.random.default_rng(0).permutation(len(self.weights))
        parts = self.targets, self.weights, self.units, self.counts, self.origins
        return Rows(self.numbers.T[:, order].T, *(own[order] for own in parts)), order


def canonical_rows(
    numbers: np.ndarray, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray | None
) -> Rows:
    """Drop the rows of weight 0, merge copies, and sort by a hash of the contents."""
    # An empty column, as an identifier is by now, must not change the order and so the fit.
    inputs = hash_rows(*([own for own in numbers.T if not np.isnan(own).all()] or [targets]))
    keys = hash_rows(inputs, targets, *([] if groups is None else [groups]))
    present = np.flatnonzero(weights)
    _, first, copy_of = np.unique(keys[present], return_index=True, return_inverse=True)
    # Whole-number weights are counts of observations. Others, such as survey weights, are not.
    are_counts = weights.max() < 2**31 and not (weights % 1).any()
    counts = np.bincount(copy_of, weights[present] if are_counts else None).astype(np.int64)
    chosen, weights = present[first], np.bincount(copy_of, weights[present])

    n_copies = np.ones(len(chosen), int)
    if counts.max() > 1:
        max_copies = max(5, MAX_UNMERGED_ROWS // len(chosen))
        recurs = recur_by_chance(numbers[chosen], inputs[chosen], counts)
        n_copies[recurs] = np.minimum(counts[recurs], max_copies)
    # The table's rows are dealt out to the copies in turn.
    turns = np.arange(n_copies.sum()) - np.repeat(n_copies.cumsum() - n_copies, n_copies)
    dealt = (np.bincount(copy_of).repeat(n_copies) - turns - 1) // n_copies.repeat(n_copies) + 1
    chosen, weights = np.repeat(chosen, n_copies), np.repeat(weights / n_copies, n_copies)
    units = np.arange(len(chosen)) if groups is None else groups[chosen]
    # Each column is read whole, so columns are kept contiguous.
    return Rows(
        numbers.T[:, chosen].T, targets[chosen], weights / weights.mean(), units, dealt, chosen
    )


def hash_rows(*columns: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row. Stored models rely on it to find a row's fold."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        if column.dtype.kind == "f":  # Zero has two patterns of bits, and NaN has many.
            column = np.where(np.isnan(column), np.inf, column + 0.0)
        hashes = pd.util.hash_array(hashes ^ pd.util.hash_array(column))
    return hashes


def recur_by_chance(numbers: np.ndarray, inputs: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return which distinct rows have copies that are separate observations.

    That is so if the same inputs occur with several targets, or if the values are so common that
    the row would be expected even with independent columns. Such copies must be allowed in
    different folds. For example, if all survivors in first class were held out together, a member
    would learn that there were none.
    """
    expected = np.full(len(numbers), float(max(len(numbers), MIN_ASSUMED_ROWS)))
    for column in numbers.T:
        values, _ = pd.factorize(column, use_na_sentinel=False)
        expected *= np.bincount(values, counts)[values] / counts.sum()
        if expected.max() < 1:
            break
    return (expected >= 1) | pd.Series(inputs).duplicated(keep=False).to_numpy()
