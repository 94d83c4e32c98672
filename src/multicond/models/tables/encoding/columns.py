"""What is learnt about one column alone: its levels, or its bins and warp.

Models see a column only through these. A cell's *code* is the index of its level or bin, or
``GAP``. A number also has a *warped* value: the mean of its z-score and its normal score,
which is the standard normal quantile at its rank.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from multicond.utils.state import SOME, Checker

GAP = -1
N_BINS = 32
N_KNOTS = 65
N_QUANTILES = 1025
MAX_LEVELS = 1024
MIN_ROWS_PER_LEVEL = 2
LARGEST_Z_SCORE = 6.0


@dataclass(frozen=True)
class Categories:
    """A categorical column. Its cells are given as indices into its ``Field``'s list of values."""

    levels: np.ndarray
    """The code of each value. Rare values share one."""
    value_shares: np.ndarray
    """The share of the training rows that had each value."""
    ordered: bool

    @classmethod
    def fit(cls, indices: np.ndarray, weights: np.ndarray, n_values: int, ordered: bool) -> Self:
        """Learn the levels from the cells that are present."""
        indices = indices.astype(np.intp)
        counts = np.bincount(indices, minlength=n_values)
        common = counts >= MIN_ROWS_PER_LEVEL
        common[np.argsort(-counts, kind="stable")[MAX_LEVELS:]] = False
        # A single rare value has nothing to be pooled with, and pooling would break an order.
        if np.count_nonzero(counts[~common]) == 1 or (ordered and n_values <= MAX_LEVELS):
            common = counts > 0
        levels = np.where(common, common.cumsum() - 1, np.where(counts > 0, common.sum(), GAP))
        return cls(levels, np.bincount(indices, weights, n_values) / weights.sum(), ordered)

    @property
    def shares(self) -> np.ndarray:
        """The share of the training rows at each level."""
        return np.bincount(self.levels + 1, self.value_shares)[1:]

    @property
    def positions(self) -> np.ndarray | None:
        """The normal score of each level, or None if the levels are unordered."""
        return _normal_scores(self.shares) if self.ordered else None

    def encode(self, indices: np.ndarray) -> np.ndarray:
        """Return the codes of indices, among which NaN is a gap."""
        return np.append(self.levels, GAP)[np.nan_to_num(indices, nan=GAP).astype(np.intp)]

    def shares_within_levels(self) -> np.ndarray:
        """Return p(value | its level), which is 1 unless the value was pooled."""
        return self.value_shares / self.shares[self.levels]

    def draw(self, codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Return the index of a value at each level."""
        indices = np.empty(len(codes))
        within = self.shares_within_levels()
        for code in np.unique(codes):
            at_level, values = codes == code, np.flatnonzero(self.levels == code)
            indices[at_level] = random.choice(values, at_level.sum(), p=within[values])
        return indices

    def check(self, n_values: int) -> None:
        check = Checker(self)
        check.array("levels", np.int64, n_values)
        check.array("value_shares", np.float64, n_values)
        check.indices("levels", n_values, start=GAP)  # A value that no training row had is a gap.


@dataclass(frozen=True)
class Numbers:
    """A column of numbers."""

    lows: np.ndarray
    """The least training value in each bin."""
    highs: np.ndarray
    """The greatest training value in each bin."""
    means: np.ndarray
    shares: np.ndarray
    knots: np.ndarray
    """Values at which the warp is stored. It is linear between them, and flat beyond."""
    warped_knots: np.ndarray
    quantiles: np.ndarray
    """Training values at evenly spaced ranks."""
    decimals: int | None
    """The decimal places to which every training value was rounded, if they were."""

    @classmethod
    def fit(cls, numbers: np.ndarray, weights: np.ndarray) -> Self:
        """Learn the bins and the warp from the cells that are present."""
        values, inverse = np.unique(numbers, return_inverse=True)
        shares = np.bincount(inverse, weights) / weights.sum()
        ranks = shares.cumsum()
        centre, scale = centre_and_scale(values, shares)
        z_scores = np.clip((values - centre) / scale, -LARGEST_Z_SCORE, LARGEST_Z_SCORE)
        warped = (z_scores + _normal_scores(shares)) / 2

        firsts = _bin_starts(shares, warped)
        lasts = np.append(firsts[1:], len(values)) - 1
        bin_shares = np.add.reduceat(shares, firsts)
        means = np.add.reduceat(shares * values, firsts) / bin_shares
        spread = np.searchsorted(warped, np.linspace(warped[0], warped[-1], N_KNOTS)[:-1])
        knots = np.unique(np.concatenate([spread, firsts, lasts]))
        inner = np.searchsorted(ranks, (np.arange(1, N_QUANTILES - 1)) / (N_QUANTILES - 1))
        return cls(
            values[firsts],
            values[lasts],
            np.clip(means, values[firsts], values[lasts]),
            bin_shares,
            values[knots],
            warped[knots],
            values[np.concatenate([[0], inner, [-1]])],
            decimal_places(values),
        )

    @property
    def positions(self) -> np.ndarray:
        """Where the bins lie on the warped scale."""
        return self.warp(self.means)

    @property
    def edges(self) -> np.ndarray:
        """The values at which one bin ends and the next begins."""
        return self.highs[:-1] / 2 + self.lows[1:] / 2

    def encode(self, numbers: np.ndarray) -> np.ndarray:
        """Return the codes of numbers, among which NaN is a gap."""
        return np.where(np.isnan(numbers), GAP, np.searchsorted(self.edges, numbers))

    def warp(self, numbers: np.ndarray) -> np.ndarray:
        return np.interp(numbers, self.knots, self.warped_knots)

    def unwarp(self, warped: np.ndarray) -> np.ndarray:
        return np.interp(warped, self.warped_knots, self.knots)

    def rounded(self, numbers: np.ndarray) -> np.ndarray:
        """Return numbers to the precision of the training values."""
        if self.decimals is None:
            return numbers
        return numbers.round(self.decimals) + 0.0  # Adding 0 turns −0.0 into 0.0.

    def at_ranks(self, ranks: np.ndarray) -> np.ndarray:
        """Return the value at each rank from 0 to 1. A bin of one value gives just that value."""
        codes = np.searchsorted(self.shares.cumsum()[:-1], ranks)
        numbers = np.interp(ranks, np.linspace(0, 1, len(self.quantiles)), self.quantiles)
        return self.rounded(np.clip(numbers, self.lows[codes], self.highs[codes]))

    def draw(self, codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Return a value in each bin."""
        below = random.uniform(1e-9, 1 - 1e-9, len(codes)) * self.shares[codes]
        return self.at_ranks(self.shares.cumsum()[codes] - below)

    def check(self) -> None:
        check = Checker(self)
        (n_bins,) = check.array("lows", np.float64, SOME)
        for name in "highs", "means", "shares":
            check.array(name, np.float64, n_bins)
        check.array("warped_knots", np.float64, *check.array("knots", np.float64, SOME))
        check.array("quantiles", np.float64, 1025)


Column = Categories | Numbers


def centre_and_scale(values: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """Return the mean and the standard deviation, or 1 if that is 0, without overflow."""
    centre = shares @ values
    widest = np.abs(values - centre).max() or 1.0
    return float(centre), float(widest * np.sqrt(shares @ ((values - centre) / widest) ** 2) or 1)


def _normal_scores(shares: np.ndarray) -> np.ndarray:
    """Return Φ⁻¹ of the middle rank of each of some sorted values."""
    return ndtri(np.clip(shares.cumsum() - shares / 2, ndtr(-6), ndtr(6)))


def _bin_starts(shares: np.ndarray, warped: np.ndarray) -> np.ndarray:
    """Return the index of the first distinct value in each bin.

    Bins have equal widths in a weighted mean of rank and warped value, so long tails get more bins
    than quantiles would give them. A very common value, such as a spike at zero, gets its own bin.
    """
    if len(shares) <= N_BINS:
        return np.arange(len(shares))
    is_spike = shares >= 1 / N_BINS
    capped = np.minimum(shares, 1 / N_BINS)
    ranks = (capped.cumsum() - capped / 2) / capped.sum()
    position = 0.7 * ranks + 0.3 * (warped - warped[0]) / (warped[-1] - warped[0])
    bins = np.floor(position * N_BINS)
    changes = (bins[1:] != bins[:-1]) | is_spike[1:] | is_spike[:-1]
    return np.flatnonzero(np.append(True, changes))


def decimal_places(values: np.ndarray) -> int | None:
    """Return the fewest decimal places, up to 6, that represent every value exactly, or None."""
    if np.abs(values).max() >= 2**53:
        return None
    for decimals in range(7):
        if all(np.array_equal(part, part.round(decimals)) for part in (values[:50], values)):
            return decimals
    return None
