"""Shapley values of the game v(S) = the prediction from the cells in S alone.

The members marginalise the other cells exactly, so the game needs no background rows.
"""

from collections.abc import Callable
from math import comb

import numpy as np
from scipy import sparse

from multicond.tables.cells import Cells
from multicond.tables.ensemble import Ensemble
from multicond.tables.member import Member

MOST_ENUMERATED = 10
N_COALITIONS = 2**MOST_ENUMERATED
LEAST_PAIRS = 4
CELLS_AT_ONCE = 2_000_000


def shapley_values(
    value: Callable[[Cells, np.ndarray], np.ndarray], cells: Cells, sources: np.ndarray
) -> np.ndarray:
    """Return a value for each row and each source column.

    ``value`` is given masked copies of rows, and the index of the row that each came from.
    """
    n_players = sources.max() + 1
    coalitions, credit = (_enumerated if n_players <= MOST_ENUMERATED else _sampled)(n_players)
    hidden, values = ~coalitions[:, sources], []
    n_at_once = max(1, CELLS_AT_ONCE // hidden.size)
    for start in range(0, len(cells), n_at_once):
        rows = np.arange(start, min(start + n_at_once, len(cells)))
        copied = rows.repeat(len(hidden))
        worth = value(cells[copied].hiding(np.tile(hidden, (len(rows), 1))), copied)
        values.append(worth.reshape(len(rows), -1) @ credit)
    return np.vstack(values)


def _enumerated(n_players: int) -> tuple[np.ndarray, np.ndarray]:
    """Return every coalition, and the matrix that turns their worth into Shapley values."""
    coalitions = (np.arange(2**n_players)[:, None] >> np.arange(n_players)) % 2 == 1
    # A player joins each set of s others with probability 1 / (n C(n − 1, s)).
    chances = np.array([1 / (n_players * comb(n_players - 1, s)) for s in range(n_players)])
    n_others = coalitions.sum(axis=1, keepdims=True) - coalitions
    return coalitions, np.where(coalitions, 1, -1) * chances[n_others]


def _sampled(n_players: int) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the same for the prefixes of some orderings, each with its reverse.

    The orderings are fixed, so a row's explanation never depends on the rows beside it.
    """
    n_pairs = max(LEAST_PAIRS, N_COALITIONS // (2 * n_players))
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(n_players), (n_pairs, 1)), axis=1)
    turns = np.vstack([turns, n_players - 1 - turns])
    sizes = np.arange(n_players + 1)[:, None]
    coalitions = (turns[:, None] < sizes).reshape(-1, n_players)
    has_joined, is_next = ((turns[:, None] == sizes - lag).reshape(-1, n_players) for lag in (1, 0))
    return coalitions, sparse.csr_array((has_joined.astype(np.int8) - is_next) / len(turns))


def squared_steps(
    ensemble: Ensemble, cells: Cells, sources: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Reveal each row's cells in a random order, and return the square of each one's effect.

    The means of these squares are the columns' Shapley shares of the predictions' variance.
    """
    n_players = sources.max() + 1
    turns = random.permuted(np.tile(np.arange(n_players), (len(cells), 1)), axis=1)
    hidden = (turns[:, None, sources] >= np.arange(n_players + 1)[:, None]).reshape(
        -1, len(sources)
    )
    copies = cells[np.arange(len(cells)).repeat(n_players + 1)].hiding(hidden)
    paths = ensemble.average(Member.predict, copies).reshape(len(cells), n_players + 1, -1)
    return np.take_along_axis((np.diff(paths, axis=1) ** 2).sum(axis=2), turns, axis=1)
