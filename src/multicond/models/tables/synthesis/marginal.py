"""One column's distribution, without the values that few rows hold."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from multicond.models.tables.encoding.grid import Grid
from multicond.utils.state import SOME, Checker

MAX_GROUPS = 128
KNOT_SPACING, MIN_KOLMOGOROV = 2.0, 1.6


@dataclass(frozen=True)
class Marginal:
    """A quantile function that is linear between its knots, and flat at each common value."""

    ranks: np.ndarray
    values: np.ndarray
    grid: Grid

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        masses: np.ndarray,
        counts: np.ndarray,
        n_holders: np.ndarray,
        min_count: int,
    ) -> Self | None:
        """Learn from sorted distinct values, with their weights and their numbers of rows.

        ``n_holders`` leaves out the rows whose value is itself a draw. Those do not make a value
        common, and need not be on the column's grid. Return None if there are too few rows to hide
        any one among.
        """
        grid, is_common = Grid.fit(values[n_holders > 0]), n_holders >= min_count
        is_rare = ~is_common
        knots, below = _smoothed(values[is_rare], masses[is_rare], counts[is_rare], min_count, grid)
        points = np.union1d(knots, values[is_common])
        if not len(points):
            return None
        atoms = np.zeros(len(points))
        atoms[np.searchsorted(points, values[is_common])] = masses[is_common]
        ends = atoms.cumsum() + (np.interp(points, knots, below) if len(knots) else 0)
        ranks = np.maximum.accumulate(np.column_stack([ends - atoms, ends]).ravel() / ends[-1])
        is_kept = np.column_stack([atoms > 0, np.ones(len(points), bool)]).ravel()
        return cls(ranks[is_kept], points.repeat(2)[is_kept], grid)

    @classmethod
    def of_atoms(cls, indices: np.ndarray, masses: np.ndarray) -> Self:
        """Return the distribution of some of a category's indices."""
        ends = np.append(0, masses.cumsum()) / masses.sum()
        return cls(ends.repeat(2)[1:-1], indices.repeat(2), Grid(1.0, 0))

    def atoms(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the common values, and their shares."""
        is_flat = np.diff(self.values) == 0
        return self.values[:-1][is_flat], np.diff(self.ranks)[is_flat]

    @property
    def ends(self) -> np.ndarray:
        return self.values[[0, -1]]

    def at_ranks(self, ranks: np.ndarray) -> np.ndarray:
        numbers, (atoms, _) = np.interp(ranks, self.ranks, self.values), self.atoms()
        if not len(atoms):
            return self.grid.nearest(numbers)
        # A common value may be a hair off its grid, as 0.20999999 is. It is drawn as it was.
        nearest = atoms[np.searchsorted(atoms[:-1] / 2 + atoms[1:] / 2, numbers)]
        is_atom = np.abs(numbers - nearest) <= self.grid.step / 2
        return np.where(is_atom, nearest, self.grid.nearest(numbers))

    def ranks_between(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and the last rank whose value is in a closed interval."""
        half_step = self.grid.step / 2
        first = -np.interp(half_step - low, -self.values[::-1], -self.ranks[::-1], left=-1)
        return first, np.interp(high + half_step, self.values, self.ranks, left=0)

    def check(self) -> None:
        check = Checker(self)
        check.array("values", np.float64, *check.array("ranks", np.float64, SOME))
        Checker(self.grid).numbers("step", "decimals")


def _smoothed(
    values: np.ndarray, masses: np.ndarray, counts: np.ndarray, min_count: int, grid: Grid
) -> tuple[np.ndarray, np.ndarray]:
    """Return the knots of a distribution function, and the mass below each.

    Neighbouring values are averaged in groups of at least ``min_count`` rows (microaggregation), so
    no knot is one row's value. The two ends stop short of the extremes.
    """
    n_groups = min(int(counts.sum()) // min_count, MAX_GROUPS)
    if not n_groups or len(values) < 2:
        return np.empty(0), np.empty(0)
    rows, weights = values.repeat(counts), (masses / counts).repeat(counts)
    # The outer groups of a large table are smaller, so that its long tails keep their shape.
    even = np.linspace(0, len(rows), n_groups + 1)[:-1].astype(int)
    outer = min_count * 2 ** np.arange(int(np.log2(len(rows) / n_groups / min_count)))
    starts = np.unique([*even, *outer, *(len(rows) - outer)])
    sizes = np.diff(starts, append=len(rows))
    means = rows[0] + np.add.reduceat(rows - rows[0], starts) / sizes
    group_masses = np.add.reduceat(weights, starts)
    below = group_masses.cumsum() - group_masses / 2

    # Each end mirrors its group's innermost value about the group's mean.
    low = max(2 * means[0] - rows[sizes[0] - 1], values[:2].mean())
    high = min(2 * means[-1] - rows[starts[-1]], values[-2:].mean())
    low, high = float(grid.at_least(low)), float(grid.at_most(high))
    if low >= high:
        return np.empty(0), np.empty(0)
    is_inside = (low < means) & (means < high) & (np.diff(means, prepend=-np.inf) > 0)
    knots = np.array([low, *means[is_inside], high])
    below = np.array([0, *below[is_inside], masses.sum()])
    kept = _supported_knots(knots, below * len(rows) / masses.sum())
    return knots[kept], below[kept]


def _supported_knots(knots: np.ndarray, n_below: np.ndarray) -> list[int]:
    """Return about √n / 2 knots, more in the tails, and any that a line would miss beyond chance.

    The others would only copy the noise in the rows' spacing. The further ones are found by the
    method of Douglas and Peucker, with Kolmogorov's statistic as the distance.
    """
    n_rows, spacing = n_below[-1], KNOT_SPACING * np.sqrt(n_below[-1])
    tail = spacing / 2.0 ** np.arange(1, 12)
    wanted = np.concatenate([np.arange(0, n_rows, spacing), tail, n_rows - tail, [0, n_rows]])
    kept = np.unique(np.interp(wanted, n_below, np.arange(len(knots))).round()).astype(int).tolist()
    stretches = list(pairwise(kept))
    while stretches:
        first, last = stretches.pop()
        own, ends = slice(first, last + 1), [first, last]
        misses = np.abs(n_below[own] - np.interp(knots[own], knots[ends], n_below[ends]))
        if last - first > 1 and misses.max() > MIN_KOLMOGOROV * np.sqrt(np.ptp(n_below[own])):
            kept.append(middle := first + int(misses.argmax()))
            stretches += [(first, middle), (middle, last)]
    return sorted(kept)
