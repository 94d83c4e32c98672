"""A number or a date that is never above another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.grid import Grid
from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE, Evidence
from multicond.models.tables.rules.rule import Bounds, Rule, unbounded
from multicond.utils.state import Checker

ROWS_TO_SCREEN = 150
MIN_CHANCE = 0.1
"""Independent columns must break an order in this share of rows, so their ranges must overlap."""
MIN_CORRELATION = 0.5
MIN_EDGE_RATIO = 10
"""Just inside an order there must be this many times as many rows as there are just outside."""


@dataclass(frozen=True, repr=False, eq=False)
class Order(Rule):
    """The relation first · ratio ≤ second."""

    ratio: float
    """The first column's unit of time over the second's. It is 1 for numbers."""
    grids: list[Grid]

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        (first, second), none = self.positions, unbounded(len(numbers))
        if position == second:
            return self.grids[1].at_least(numbers[:, first] * self.ratio), none
        return none, self.grids[0].at_most(numbers[:, second] / self.ratio)

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        first, second = numbers[:, self.positions].T
        return first * self.ratio > second

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        check = Checker(self)
        check.length("positions", 2)
        check.length("grids", 2)
        check.numbers("ratio")


def find_orders(table: Evidence) -> Iterator[Order]:
    """Yield the orders, except for those that follow from two others."""
    for kind in "number", "date", "duration":
        is_of_kind = [field.kind == kind for field in table.fields]
        columns = np.flatnonzero(table.is_amount & (table.n_distinct > 2) & is_of_kind)
        steps = np.array([table.fields[j].step for j in columns])
        cells = table.numbers[:ROWS_TO_SCREEN, columns] * steps
        above: dict[int, list[int]] = {}
        for low, own in zip(columns.tolist(), cells.T, strict=True):
            # A sample may have more than its share of the exceptions.
            is_near = np.mean(own[:, None] > cells, axis=0) <= 3 * MAX_EXCEPTION_SHARE
            overlaps = (np.nanmax(own, initial=-np.inf) > cells).any(axis=0)
            if np.isnan(own).all():
                overlaps[:] = True
            candidates = columns[is_near & overlaps & (columns != low)].tolist()
            above[low] = [high for high in candidates if _holds(table, low, high)]
        for low, highs in above.items():
            implied = {last for middle in highs for last in above[middle]}
            yield from (_order(table, low, high) for high in highs if high not in implied)


def _holds(table: Evidence, low: int, high: int) -> bool:
    first, second = (table.numbers[:, j] * table.fields[j].step for j in (low, high))
    are_known = ~np.isnan(first + second)
    first, second = first[are_known], second[are_known]
    gaps, n_by_chance = second - first, int(np.sum(np.roll(first, 1) > second))
    misses = -gaps[gaps < 0]
    if n_by_chance < MIN_CHANCE * len(gaps) or np.count_nonzero(gaps > 0) <= len(misses):
        return False
    if not table.is_beyond_chance(len(misses), len(gaps), n_by_chance):
        return False
    # Correlated columns thin out towards a = b, and a few rows stray past it. A true limit is an
    # edge instead: rows crowd on one side, or else the exceptions are gross.
    if not len(misses):
        return True
    n_inside = np.count_nonzero((gaps > 0) & (gaps <= np.median(misses)))
    if n_inside < MIN_EDGE_RATIO * (len(misses) + 1):
        return False
    # Unrelated numbers on different scales also have a few gross exceptions.
    is_date = table.fields[low].kind == "date"
    return is_date or pd.Series(first).corr(pd.Series(second), "spearman") >= MIN_CORRELATION


def _order(table: Evidence, low: int, high: int) -> Order:
    first, second = table.fields[low], table.fields[high]
    relation = "is never after" if first.kind == "date" else "is at most"
    return Order(
        f"{table.name(low)} {relation} {table.name(high)}",
        np.array([low, high]),
        first.step / second.step,
        [Grid.fit(table.values(j)) for j in (low, high)],
    )
