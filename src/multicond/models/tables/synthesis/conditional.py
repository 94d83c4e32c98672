"""One column's distribution given the earlier ones: a choice among atoms, or else an amount.

A category is all atoms, and most numbers have none. A column that is often 0 has both parts.
"""

from dataclasses import dataclass

import numpy as np

from multicond.models.tables.synthesis.marginal import Marginal
from multicond.models.tables.synthesis.router import Places, Router
from multicond.utils.state import ANY, SOME, Checker

LEVELS = np.array([0, 0.02, 0.06, 0.12, *np.linspace(0.2, 0.8, 7), 0.88, 0.94, 0.98, 1])
"""The probabilities at which a leaf's quantiles are kept."""
FLOOR = 1e-6
"""The share of the column's own distribution in each leaf's, so that any condition can be met."""
MIN_WINDOW = 0.005
"""A condition is as likely as the window around it that holds at least this share of the rows."""


@dataclass(frozen=True)
class Choice:
    router: Router
    chances: np.ndarray
    """A row for each leaf, and a column for each outcome."""

    def __call__(self, places: Places, rows: np.ndarray) -> np.ndarray:
        return self.chances[self.router(places, rows)[0]] + FLOOR * self.chances.mean(axis=0)

    def check(self, n_knots: dict[int, int], n_outcomes: int) -> None:
        n_leaves, _ = Checker(self).array("chances", np.float32, SOME, n_outcomes)
        self.router.check(n_knots, n_leaves)


@dataclass(frozen=True)
class Amount:
    """A leaf gives the quantiles of a cell's rank in the marginal.

    Going by rank keeps the column's own bounds, common values and empty stretches.
    """

    router: Router
    quantiles: np.ndarray
    """A row for each leaf: of ranks, or of residuals if the leaf follows the line."""
    follows_line: np.ndarray
    link: np.ndarray
    """Two rows: some values of the line plus a residual, and the rank that each stands for."""
    marginal: Marginal

    def __call__(self, places: Places, rows: np.ndarray) -> np.ndarray:
        leaves, lines = self.router(places, rows)
        quantiles, follows = self.quantiles[leaves].astype(np.float64), self.follows_line[leaves]
        quantiles[follows] = np.interp(quantiles[follows] + lines[follows, None], *self.link)
        return quantiles

    def check(self, n_knots: dict[int, int]) -> None:
        check = Checker(self)
        (n_leaves,) = check.array("follows_line", np.bool_, SOME)
        check.array("quantiles", np.float32, n_leaves, len(LEVELS))
        check.array("link", np.float64, 2, SOME)
        self.marginal.check()
        self.router.check(n_knots, n_leaves)


def draw_categorical(odds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a column index for each row, with chances in proportion to ``odds``.

    A row of zeros gives the number of columns.
    """
    running = odds.cumsum(axis=1, dtype=np.float64)
    return (running <= random.random((len(odds), 1)) * running[:, -1:]).sum(axis=1)


def level_at(quantiles: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Undo ``quantile_at``, for quantiles of ranks."""
    if np.isin(ranks, (0, 1)).all():
        return ranks
    after = (quantiles <= ranks[:, None]).sum(axis=1).clip(1, len(LEVELS) - 1)
    below, above = np.take_along_axis(quantiles, np.column_stack([after - 1, after]), 1).T
    within = np.clip((ranks - below) / np.maximum(above - below, 1e-12), 0, 1)
    return np.where(ranks % 1, LEVELS[after - 1] + within * np.diff(LEVELS)[after - 1], ranks)


def quantile_at(quantiles: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Interpolate each row of quantiles at its own level."""
    after = np.searchsorted(LEVELS, levels).clip(1, len(LEVELS) - 1)
    below, above = np.take_along_axis(quantiles, np.column_stack([after - 1, after]), 1).T
    return below + (above - below) * (levels - LEVELS[after - 1]) / np.diff(LEVELS)[after - 1]


@dataclass(frozen=True)
class Conditional:
    atoms: np.ndarray
    choice: Choice | None
    """Among the atoms and then any amount. It is None if there is only one of those."""
    amount: Amount | None

    @property
    def ends(self) -> np.ndarray:
        """The least and the greatest value that it draws."""
        values = [*self.atoms, *(self.amount.marginal.ends if self.amount else ())]
        return np.array([min(values), max(values)])

    @property
    def common_values(self) -> np.ndarray:
        return np.append(self.atoms, self.amount.marginal.atoms()[0] if self.amount else [])

    def given(self, places: Places, rows: np.ndarray) -> "Distributions":
        chances = self.choice(places, rows) if self.choice else np.ones((len(rows), 1))
        return Distributions(self, chances, self.amount(places, rows) if self.amount else None)

    def check(self, n_knots: dict[int, int], n_values: int | None) -> None:
        check = Checker(self)
        n_outcomes = check.array("atoms", np.float64, ANY)[0] + (self.amount is not None)
        check.require(n_outcomes > 1 if self.choice else n_outcomes == 1, "atoms", "do not fit")
        if self.choice is not None:
            self.choice.check(n_knots, n_outcomes)
        if self.amount is not None:
            self.amount.check(n_knots)
        is_a_value = n_values is None or 0 <= self.ends[0] <= self.ends[1] < n_values
        check.require(is_a_value, "atoms", "are not the column's values")


@dataclass(frozen=True)
class Distributions:
    """A column's distribution in each of some rows.

    Its methods take closed intervals, as two arrays of shape (n_intervals, n_rows).
    """

    conditional: Conditional
    chances: np.ndarray
    quantiles: np.ndarray | None

    def chance_within(self, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
        return self._masses(lows, highs)[0].sum(axis=1)

    def draw(self, lows: np.ndarray, highs: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw within the intervals. If they hold no value, take the nearest point of the first."""
        atoms, amount = self.conditional.atoms, self.conditional.amount
        masses, windows = self._masses(lows, highs)
        outcomes = draw_categorical(masses, random)
        numbers = np.append(atoms, np.nan)[np.minimum(outcomes, len(atoms))]
        rows = np.flatnonzero((len(atoms) <= outcomes) & (outcomes < masses.shape[1]))
        if amount is not None and self.quantiles is not None:
            chosen = outcomes[rows] - len(atoms), rows
            first, last, least, most = windows[:, *chosen]
            uniform = random.random(len(rows))
            ranks = quantile_at(self.quantiles[rows], least + uniform * (most - least))
            ranks = np.where(most > least, ranks, first + uniform * (last - first))
            numbers[rows] = amount.marginal.at_ranks(ranks).clip(lows[chosen], highs[chosen])
        nearest = np.clip(self.conditional.ends[0], lows[0], highs[0])
        return np.where(np.isnan(numbers), nearest, numbers)

    def _masses(self, lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the chance of each allowed atom, and then of an amount in each interval.

        Also return the ranks of each interval's ends in the marginal, and their levels in the row.
        """
        atoms, amount = self.conditional.atoms, self.conditional.amount
        is_allowed = np.zeros((lows.shape[1], len(atoms)), bool)
        masses, windows = [], np.zeros((4, *lows.shape))
        for k, (low, high) in enumerate(zip(lows, highs, strict=True)):
            has_atom = (low[:, None] <= atoms) & (atoms <= high[:, None])
            is_allowed |= has_atom
            if amount is None or self.quantiles is None:
                continue
            first, last = amount.marginal.ranks_between(low, high)
            # Beside an atom that is allowed, an interval with no amounts must not be widened.
            is_open = (low <= high) & ((last > first) | ~has_atom.any(axis=1))
            margin = np.maximum(MIN_WINDOW - (last - first), 0) / 2
            ranks = np.clip([first - margin, last + margin], 0, 1)
            least, most = (level_at(self.quantiles, own) for own in ranks)
            windows[:, k] = *ranks, least, most
            within = most - least + FLOOR * (ranks[1] - ranks[0])
            masses.append(self.chances[:, -1] * within * is_open)
        return np.column_stack([self.chances[:, : len(atoms)] * is_allowed, *masses]), windows
