"""The search for columns that nearly add up to another, in a table with typos and gaps.

A column is regressed on the others by forward selection, without the rows that fit worst. A null
space would not do, since one typo or one gap destroys it.
"""

import numpy as np

from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE
from multicond.solvers.forward_selection import forward_selection

ROWS_TO_SEARCH, ROWS_TO_REGRESS = 600, 3000
MIN_ROWS = 12
MAX_TERMS = 60
MIN_F_STATISTIC = 15.0
MAX_RESIDUALS = 0.5, 0.1, 0.05
"""The search goes on while the usual residual, in standard deviations, is below each in turn."""
TRIMMED_SHARE = 2 * MAX_EXCEPTION_SHARE
MAX_DISTANCE = 10
"""A cell is left out if it is this many times as far from the median as the 98% point."""
MAX_NOISE = 0.03
"""Rounding may account for an error of at most this many standard deviations."""


class LinearSearch:
    def __init__(self, numbers: np.ndarray) -> None:
        self.numbers = numbers
        self.scaled = _scaled(numbers[:ROWS_TO_SEARCH].T)

    def relation(self, position: int, is_free: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the free columns of which one is nearly a linear function, and their slopes."""
        terms = np.sort(self._select(position, is_free))
        while len(terms):
            cells = self.numbers[:, [*terms, position]]
            cells = cells[~np.isnan(cells).any(axis=1)][:ROWS_TO_REGRESS]
            if len(cells) < MIN_ROWS + len(terms):
                break
            slopes, spreads, noise = _trimmed_regression(cells)
            if noise > MAX_NOISE * spreads[-1]:
                break
            # The search may have taken a column that stood in for others, and is no longer needed.
            is_needed = np.abs(slopes) * spreads[:-1] > max(noise, 1e-7 * spreads[-1])
            if is_needed.all():
                return terms, slopes
            terms = terms[is_needed]
        return None

    def _select(self, position: int, is_free: np.ndarray) -> np.ndarray:
        response, none = self.scaled[position], np.empty(0, np.int64)
        rows = np.flatnonzero(~np.isnan(response))
        others = np.setdiff1d(np.flatnonzero(is_free), position)
        for limit in MAX_RESIDUALS:
            if len(rows) < MIN_ROWS:
                return none
            features = np.nan_to_num(self.scaled[others][:, rows], copy=False)
            features -= features.mean(axis=1, keepdims=True)
            centred = response[rows] - response[rows].mean()
            chosen, slopes = forward_selection(features, centred, MIN_F_STATISTIC, MAX_TERMS)
            residuals = response - slopes @ self.scaled[others[chosen]]
            rows = np.flatnonzero(~np.isnan(residuals))
            if not len(chosen) or len(rows) < MIN_ROWS:
                return none
            sizes = np.abs(residuals[rows] - np.median(residuals[rows]))
            if np.median(sizes) > limit * centred.std():
                return none
            rows = rows[sizes <= np.quantile(sizes, 1 - TRIMMED_SHARE)]
        return others[chosen]


def tame_spreads(cells: np.ndarray) -> np.ndarray:
    """Return each column's standard deviation, in the complete rows that have no wild cell."""
    return cells[~np.isnan(_scaled(cells.T)).any(axis=0)].std(axis=0)


def _scaled(columns: np.ndarray) -> np.ndarray:
    """Centre and scale each row of an array, with NaN for its wild values."""
    result = np.full(columns.shape, np.nan)
    for own, out in zip(columns, result, strict=True):
        if len(known := own[~np.isnan(own)]) >= MIN_ROWS:
            centre = np.median(known)
            distances = np.abs(known - centre)
            reach = np.quantile(distances[distances > 0], 0.98) if distances.any() else 1.0
            scaled = (own - centre) / reach
            out[:] = np.where(np.abs(scaled) > MAX_DISTANCE, np.nan, scaled)
    return result


def _trimmed_regression(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the last column's slopes on the others, and the deviations of cells and residuals."""
    rows = ~np.isnan(_scaled(cells.T)).any(axis=0)
    for _ in range(4):
        centres, spreads = cells[rows].mean(axis=0), cells[rows].std(axis=0)
        scaled = (cells - centres) / np.where(spreads > 0, spreads, 1)
        slopes = np.linalg.lstsq(scaled[rows, :-1], scaled[rows, -1])[0]
        residuals = scaled[:, -1] - scaled[:, :-1] @ slopes
        sizes = np.abs(residuals - np.median(residuals))
        noise = float(residuals[rows].std() * spreads[-1])
        rows = sizes <= max(2 * np.quantile(sizes, 1 - TRIMMED_SHARE), 1e-9)
    return slopes * spreads[-1] / np.where(spreads[:-1] > 0, spreads[:-1], np.inf), spreads, noise
