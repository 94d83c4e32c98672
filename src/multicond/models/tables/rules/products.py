"""A column that is a product or a ratio of others, as a cost is of a price and a quantity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from multicond.models.tables.encoding.grid import SINGLE_ERROR, Grid
from multicond.models.tables.rules.evidence import Evidence
from multicond.models.tables.rules.linear_search import MAX_NOISE, LinearSearch, tame_spreads
from multicond.models.tables.rules.rule import Bounds, Rule
from multicond.utils.state import Checker

POWERS = -2, -1, 1, 2


@dataclass(frozen=True, repr=False, eq=False)
class Product(Rule):
    """The last column is factor · Π cell ^ power over the others, rounded to its grid."""

    powers: np.ndarray
    factor: float
    grids: list[Grid]

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        own, cells = self.positions.tolist().index(position), numbers[:, self.positions]
        solved = self._product(np.where(self.positions == position, 1, cells))
        if own < len(self.powers):
            with np.errstate(all="ignore"):
                solved = (cells[:, -1] / solved) ** (1 / self.powers[own])
        solved = self.grids[own].nearest(np.where(np.isfinite(solved), solved, np.nan))
        return solved, solved

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        cells = numbers[:, self.positions]
        tolerance = self.grids[-1].step / 2 + SINGLE_ERROR * np.abs(cells[:, -1])
        return np.abs(self._product(cells) - cells[:, -1]) > tolerance

    def _product(self, cells: np.ndarray) -> np.ndarray:
        """A division by 0 gives NaN, so the rule says nothing of such a row."""
        with np.errstate(all="ignore"):
            product = self.factor * np.prod(cells[:, :-1] ** self.powers, axis=1)
        return np.where(np.isfinite(product), product, np.nan)

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        check = Checker(self)
        check.array("powers", np.float64, len(self.positions) - 1)
        check.numbers("factor")
        check.length("grids", len(self.positions))
        is_numeric = all(n_values[position] is None for position in self.positions)
        check.require(is_numeric, "positions", "refers to a category")


def find_products(table: Evidence) -> Iterator[Product]:
    """A product is a sum of logarithms. The column that one decides is in no later one."""
    is_free = table.is_amount & [field.kind == "number" for field in table.fields]
    sizes = np.abs(table.numbers)
    search = LinearSearch(np.log(np.where(is_free & (sizes > 0), sizes, np.nan)))
    for own in reversed(np.flatnonzero(is_free).tolist()):
        if is_free[own] and (relation := search.relation(own, is_free)):
            positions, powers = np.append(relation[0], own), np.append(relation[1].round(), -1)
            if len(positions) < 3 or not np.isin(powers, POWERS).all():
                continue
            # Prefer cost = price · quantity to price = cost / quantity, which rounding may allow.
            subjects = np.flatnonzero(np.abs(powers) == 1)[::-1].tolist()
            subjects.sort(key=lambda k: np.sum(powers * powers[k] > 0))
            candidates = (_product(table, positions, powers, k) for k in subjects)
            if rule := next(filter(None, candidates), None):
                is_free[rule.positions[-1]] = False
                yield rule


def _product(
    table: Evidence, positions: np.ndarray, powers: np.ndarray, subject: int
) -> Product | None:
    """Solve Π cell ^ power = constant for one column, with the simplest factor that holds."""
    positions = np.append(np.delete(positions, subject), positions[subject])
    powers = np.delete(powers, subject) / -powers[subject]
    grids = [Grid.fit(table.values(position)) for position in positions]
    cells = table.numbers[:, positions]
    cells = cells[~np.isnan(cells).any(axis=1)]
    if grids[-1].step / 2 > MAX_NOISE * tame_spreads(cells)[-1]:
        return None
    nonzero = cells[cells.all(axis=1)]
    factor = np.median(nonzero[:, -1] / np.prod(nonzero[:, :-1] ** powers, axis=1))
    shuffled = np.column_stack([cells[:, :-1], np.roll(cells[:, -1], 1)])
    for digits in range(1, 8):
        rule = Product("", np.arange(len(grids)), powers, float(f"{factor:.{digits}g}"), grids)
        n_broken, n_by_chance = (int(rule.breaks(own).sum()) for own in (cells, shuffled))
        if table.is_beyond_chance(n_broken, len(cells), n_by_chance):
            return replace(rule, text=_text(table, positions, rule), positions=positions)
    return None


def _text(table: Evidence, positions: np.ndarray, rule: Product) -> str:
    terms = sorted(
        zip(rule.powers, map(table.name, positions), strict=False), key=lambda t: t[0] < 0
    )
    right = f"{rule.factor:.10g}"
    for power, name in terms:
        right += f" {'*' if power > 0 else '/'} {name}{'^2' if abs(power) == 2 else ''}"
    return f"{table.name(positions[-1])} = {right.removeprefix('1 * ')}"
