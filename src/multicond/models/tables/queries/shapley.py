"""Shapley values of the game v(S) = the prediction from the cells in S alone.

The members marginalise the other cells exactly, so no background data set is needed.
"""

from collections.abc import Callable
from math import comb

import numpy as np
from scipy import sparse

from multicond.models.tables.encoding.cells import Cells

MOST_ENUMERATED = 10
N_COALITIONS = 2**MOST_ENUMERATED
MIN_PAIRS = 4
CELLS_AT_ONCE = 2_000_000


def shapley_values(
    value: Callable[[Cells, np.ndarray], np.ndarray],
    cells: Cells,
    sources: np.ndarray,
    on_rows: Callable[[int], object],
) -> np.ndarray:
    """Return a value for each row and each source column.

    ``value`` is given masked copies of rows, and the index of the row that each came from.
    """
    n_columns = sources.max() + 1
    coalitions, weights = (_enumerated if n_columns <= MOST_ENUMERATED else _sampled)(n_columns)
    hidden, values = ~coalitions[:, sources], np.empty((len(cells), n_columns))
    n_at_once = max(1, CELLS_AT_ONCE // hidden.size)
    for start in range(0, len(cells), n_at_once):
        rows = np.arange(start, min(start + n_at_once, len(cells)))
        # Copies with the same gaps are neighbours, so that they share a Gaussian's factorisation.
        copied = np.tile(rows, len(hidden))
        payoffs = value(cells[copied].hiding(hidden.repeat(len(rows), axis=0)), copied)
        values[rows] = payoffs.reshape(-1, len(rows)).T @ weights
        on_rows(len(rows))
    return values


def _enumerated(n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return every subset of the columns, and the matrix from their v(S) to Shapley values."""
    coalitions = (np.arange(2**n_columns)[:, None] >> np.arange(n_columns)) % 2 == 1
    # A column joins each set of s others with probability 1 / (n C(n − 1, s)).
    chances = np.array([1 / (n_columns * comb(n_columns - 1, s)) for s in range(n_columns)])
    n_others = coalitions.sum(axis=1, keepdims=True) - coalitions
    return coalitions, np.where(coalitions, 1, -1) * chances[n_others]


def _sampled(n_columns: int) -> tuple[np.ndarray, sparse.csr_array]:
    """Return what ``_enumerated`` does, for the prefixes of random orderings and their reverses.

    The orderings are fixed, so a row's explanation never depends on the other rows.
    """
    n_pairs = max(MIN_PAIRS, N_COALITIONS // (2 * n_columns))
    random = np.random.default_rng(0)
    # positions[i, j] is the step at which ordering i reveals column j.
    positions = random.permuted(np.tile(np.arange(n_columns), (n_pairs, 1)), axis=1)
    positions = np.vstack([positions, n_columns - 1 - positions])
    sizes = np.arange(n_columns + 1)[:, None]
    coalitions = (positions[:, None] < sizes).reshape(-1, n_columns)
    has_joined, is_next = (
        (positions[:, None] == sizes - lag).reshape(-1, n_columns) for lag in (1, 0)
    )
    weights = sparse.csr_array((has_joined.astype(np.int8) - is_next) / len(positions))
    # The orderings share many of their small and their large subsets, and each is evaluated once.
    _, firsts, copy_of = np.unique(
        np.packbits(coalitions, axis=1), return_index=True, return_inverse=True, axis=0
    )
    merge = sparse.csr_array((np.ones(len(copy_of)), (copy_of.ravel(), np.arange(len(copy_of)))))
    return coalitions[firsts], merge @ weights


def covariance_shares(
    predict: Callable[[Cells], np.ndarray],
    errors: Callable[[np.ndarray], np.ndarray],
    cells: Cells,
    sources: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Return terms whose means are the columns' Shapley shares of Cov(truth, prediction).

    Each row's cells are revealed in a random order, and each moves the prediction by a step Δ. The
    truth is the base value plus all the steps plus the last error e. The steps are uncorrelated, so
    a column's share is E[Δ (Δ + e)]. If the members learnt only noise from it, e cancels Δ.
    """
    n_columns = sources.max() + 1
    positions = random.permuted(np.tile(np.arange(n_columns), (len(cells), 1)), axis=1)
    hidden = (positions[:, None, sources] >= np.arange(n_columns + 1)[:, None]).reshape(
        -1, len(sources)
    )
    copies = cells[np.arange(len(cells)).repeat(n_columns + 1)].hiding(hidden)
    paths = predict(copies).reshape(len(cells), n_columns + 1, -1)
    steps = np.diff(paths, axis=1)
    terms = (steps * (steps + errors(paths[:, -1])[:, None])).sum(axis=2)
    return np.take_along_axis(terms, positions, axis=1)


def beyond_chance(terms: np.ndarray) -> np.ndarray:
    """Sum each column and shrink it by 1 − 1/z², or chance sums would add up in a wide table."""
    sums = np.maximum(terms.sum(axis=0), 0)
    variances = len(terms) * terms.var(axis=0)
    shrunk = np.maximum(sums - np.divide(variances, sums, np.zeros(len(sums)), where=sums > 0), 0)
    return shrunk if shrunk.any() else sums
