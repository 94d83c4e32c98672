"""The levels of several columns laid end to end, as the rows of a member's tables."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from multicond.kernels.lanes import LANES
from multicond.models.tables.encoding.columns import Column
from multicond.models.tables.ensemble.level_kernels import smooth, tally_levels

TINY = np.float32(1e-20)
EFFECT_LENGTH = 0.45
"""The distance, on the warped scale, over which learnt effects move together."""
OWN_SHARE = 0.3
"""The size of the part of a bin's effect that is independent of its neighbours."""


@dataclass(frozen=True)
class Grid:
    """The layout of a member's tables: for each column, a row for a gap and then one per level."""

    columns: np.ndarray
    starts: np.ndarray
    shares: np.ndarray
    """The share of the training rows at each level."""
    positions: np.ndarray
    """Each level's position on the warped scale, or NaN for a gap or an unordered level."""
    _bands: dict[tuple[str, float], np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: list[Column]) -> Self:
        shares = [np.append(0, column.shares) for column in columns]
        positions = [
            np.full(len(own), np.nan) if line is None or len(own) < 4 else np.append(np.nan, line)
            for own, line in zip(shares, (column.positions for column in columns), strict=True)
        ]
        return cls(
            np.arange(len(columns)),
            np.cumsum([0, *map(len, shares)]),
            np.concatenate(shares, dtype=np.float32),
            np.concatenate(positions),
        )

    def subset(self, keep: np.ndarray) -> "Grid":
        """Return the grid of the columns for which ``keep`` is true."""
        if keep.all():
            return self
        rows, starts = keep[self.column_of], np.append(0, np.diff(self.starts)[keep].cumsum())
        return Grid(self.columns[keep], starts, self.shares[rows], self.positions[rows])

    @cached_property
    def column_of(self) -> np.ndarray:
        """The position, among the columns, of each row's column."""
        return np.repeat(np.arange(len(self.columns)), np.diff(self.starts))

    def totals(self, table: np.ndarray) -> np.ndarray:
        """Return a table whose every row is the sum over that row's column."""
        return np.add.reduceat(table, self.starts[:-1])[self.column_of] if len(table) else table

    def normalised(self, table: np.ndarray) -> np.ndarray:
        return table / (self.totals(table) + TINY)

    def tally(self, codes: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Return the sum of each column of ``amounts`` over the rows at each level."""
        return tally_levels(codes, self.columns, self.starts, amounts)

    def nearby_sums(self, table: np.ndarray, length: float) -> np.ndarray:
        """Add to each bin the others of its column, weighted by exp(−distance / length)."""
        if ("nearby", length) not in self._bands:
            band = np.zeros((4, len(self.shares)), np.float32)
            band[0, 1:], band[1] = np.nan_to_num(np.exp(-np.diff(self.positions) / length)), 1
            self._bands["nearby", length] = band
        return smooth(table, self.starts, self._bands["nearby", length])

    def nearby_shares(self, length: float) -> np.ndarray:
        return self.nearby_sums(np.tile(self.shares[:, None], LANES), length)[:, 0]

    def blurred(self, counts: np.ndarray, length: float) -> np.ndarray:
        """Spread each count over nearby bins, in proportion to their shares. Totals are kept."""
        spread = counts / (self.nearby_shares(length)[:, None] + TINY)
        return self.nearby_sums(spread, length) * self.shares[:, None]

    def effect_band(self, scales: np.ndarray, trend: float) -> np.ndarray:
        """Return the band with which ``smooth`` turns free parameters into smooth effects.

        If the parameters have variance 1, each column's effects have a standard deviation of about
        its entry in ``scales``, plus a linear trend that is ``trend`` times as large.
        """
        if ("effect", trend) not in self._bands:
            self._bands["effect", trend] = self._unit_effect_band(trend)
        scale = scales[self.column_of]
        factors = [np.ones_like(scale), scale, scale, np.sqrt(scale)]
        return (self._bands["effect", trend] * factors).astype(np.float32)

    def _unit_effect_band(self, trend: float) -> np.ndarray:
        is_ordered = ~np.isnan(self.positions)
        # Squaring an exponential kernel halves its length.
        squares = self.nearby_sums(
            np.ones((len(self.shares), LANES), np.float32), EFFECT_LENGTH / 2
        )
        norms = np.sqrt(self.totals(self.shares * squares[:, 0]) + OWN_SHARE * (2 + OWN_SHARE))
        line = np.nan_to_num(self.positions)
        line = (line - self.totals(self.shares * line)) * is_ordered
        band = np.zeros((4, len(line)))
        band[0, 1:] = np.nan_to_num(np.exp(-np.diff(self.positions) / EFFECT_LENGTH))
        band[1] = is_ordered / norms
        band[2] = np.where(is_ordered, OWN_SHARE / norms, 1)
        band[3] = line * np.sqrt(trend / np.sqrt(self.totals(line**2) + TINY))
        return band
