"""A column that is a sum, a difference or a multiple of others.

The slopes of a nearly exact regression are rounded to the simplest numbers with which it holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from multicond.models.tables.encoding.grid import DOUBLE_ERROR, SINGLE_ERROR, Grid
from multicond.models.tables.rules.empty_cells import EmptyWhere
from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE, Evidence
from multicond.models.tables.rules.linear_search import (
    MAX_NOISE,
    ROWS_TO_REGRESS,
    TRIMMED_SHARE,
    LinearSearch,
    tame_spreads,
)
from multicond.models.tables.rules.rule import Bounds, Rule
from multicond.utils.state import Checker

TOTAL_PREFERENCE = 1.25


@dataclass(frozen=True, repr=False, eq=False)
class Sum(Rule):
    """The relation |Σ coefficient · cell − total| ≤ tolerance."""

    coefficients: np.ndarray
    total: float
    tolerance: float
    slack: float
    """The error that a drawn or filled cell may leave. It is 0 unless the table was rounded."""
    grids: list[Grid]
    zeros: list[EmptyWhere] = field(default_factory=list)
    """The rules by which a part is empty, and then counts as 0."""

    def _cells(self, numbers: np.ndarray) -> np.ndarray:
        cells = numbers[:, self.positions]
        for rule in self.zeros:
            own = self.positions.tolist().index(rule.positions[1])
            cells[np.isnan(cells[:, own]) & rule.applies(numbers), own] = 0
        return cells

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        is_other = self.positions != position
        rest = self._cells(numbers)[:, is_other] @ self.coefficients[is_other]
        own = is_other.argmin()
        grid, coefficient = self.grids[own], self.coefficients[own]
        solved, margin = (self.total - rest) / coefficient, self.slack / abs(coefficient)
        low, high = grid.at_least(solved - margin), grid.at_most(solved + margin)
        return np.minimum(low, grid.nearest(solved)), np.maximum(high, grid.nearest(solved))

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        return np.abs(self._cells(numbers) @ self.coefficients - self.total) > self.tolerance

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        check = Checker(self)
        check.array("coefficients", np.float64, len(self.positions))
        check.numbers("total", "tolerance", "slack")
        check.length("grids", len(self.positions))
        is_numeric = all(n_values[position] is None for position in self.positions)
        check.require(is_numeric, "positions", "refers to a category")
        for rule in self.zeros:
            rule.check(n_values)
            check.require(rule.positions[1] in self.positions, "zeros", "refers to no part")


def find_sums(table: Evidence, decided: list[int], empty: list[EmptyWhere]) -> Iterator[Sum]:
    """Yield the sums. The column that one decides is in no later one, so they form no cycle.

    The columns that other rules have ``decided`` can be parts, but are not decided again.
    """
    is_free = table.is_amount.copy()
    sometimes_empty = [int(rule.positions[1]) for rule in empty]
    search = LinearSearch(table.numbers)
    for own in reversed(range(len(is_free))):  # A derived column usually follows its parts.
        while is_free[own] and own not in decided and table.n_distinct[own] > 2:
            if not (relation := search.relation(own, is_free)):
                break
            if not (
                rule := _simplest_sum(
                    table, np.append(relation[0], own), relation[1], decided + sometimes_empty
                )
            ):
                break
            is_free[rule.positions[-1]] = False
            yield _with_zeros(table, rule, empty)


def _with_zeros(table: Evidence, rule: Sum, empty: list[EmptyWhere]) -> Sum:
    """Count a part as 0 where it does not apply, if the sum then holds there too."""
    for each in empty:
        if each.positions[1] in rule.positions:
            wider, rows = (
                replace(rule, zeros=[*rule.zeros, each]),
                table.numbers[each.applies(table.numbers)],
            )
            rule = wider if wider.breaks(rows).mean() <= MAX_EXCEPTION_SHARE else rule
    return rule


def _simplest_sum(
    table: Evidence, positions: np.ndarray, slopes: np.ndarray, decided: list[int]
) -> Sum | None:
    """Return the relation between the last of some columns and the others, if one holds."""
    cells = table.numbers[:, positions]
    cells = cells[~np.isnan(cells).any(axis=1)]
    first = cells[:ROWS_TO_REGRESS]
    spreads = tame_spreads(first)
    grids = [Grid.fit(table.values(position)) for position in positions]
    magnitudes = np.quantile(np.abs(first), 1 - TRIMMED_SHARE, axis=0) + spreads
    # The largest values have the largest errors, but a typo must not loosen the rule.
    is_single = [table.fields[position].is_single_precision for position in positions]
    errors = np.minimum(np.abs(cells).max(axis=0), 100 * magnitudes)
    errors *= np.where(is_single, SINGLE_ERROR / 4, DOUBLE_ERROR / 10)
    # Numbers that are on no grid may have been stored in single precision.
    steps = np.array([grid.step for grid in grids])
    steps = np.where(steps > 0, steps, SINGLE_ERROR * magnitudes)
    for rounded in _roundings(slopes):
        coefficients = np.append(-rounded, 1)
        exact = np.abs(coefficients) @ errors
        # Either nothing was rounded, or the result was, or every column was.
        tolerances = [exact + steps[-1] / 2, np.abs(coefficients) @ steps / 2 - exact]
        tolerances = [each for each in tolerances if each < MAX_NOISE * spreads[-1]]
        sums = cells @ coefficients
        for tolerance in [exact, *tolerances]:
            if (total := _total(table, cells, coefficients, sums, tolerance)) is not None:
                is_exact = tolerance == exact or not any(grid.step for grid in grids)
                slack = 0.0 if is_exact else 0.99 * float(tolerance)
                rule = Sum("", positions, coefficients, total, float(tolerance), slack, grids)
                if is_exact:
                    rule = _deciding_the_widest(rule, spreads * ~np.isin(positions, decided))
                return replace(rule, text=_text(table, rule))
    return None


def _roundings(slopes: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the slopes to ever more digits. Fractions such as 1/3 and 1/60 come after two."""
    for digits in range(1, 9):
        yield np.array([float(f"{slope:.{digits}g}") for slope in slopes])
        if digits == 2:
            fractions = np.array([float(Fraction(each).limit_denominator(60)) for each in slopes])
            if fractions.all():
                yield fractions


def _total(
    table: Evidence, cells: np.ndarray, coefficients: np.ndarray, sums: np.ndarray, tolerance: float
) -> float | None:
    """Return the simplest number that the rows' sums are all near, if that is beyond chance."""
    low, middle, high = np.quantile(sums, [TRIMMED_SHARE, 0.5, 1 - TRIMMED_SHARE])
    if high - low > 2 * tolerance:
        return None
    # Each column must be needed: with that column taken from other rows, the relation must fail.
    moved = sums[:, None] + coefficients * (np.roll(cells, 1, axis=0) - cells)
    n_by_chance = np.count_nonzero(np.abs(moved - middle) > tolerance, axis=0)
    totals = [0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 16))]
    n_broken = [int(np.sum(np.abs(sums - total) > tolerance)) for total in totals]
    best = int(np.argmin(n_broken))
    holds = table.is_beyond_chance(n_broken[best], len(sums), n_by_chance.max())
    return totals[best] if holds and n_by_chance.min() > n_broken[best] else None


def _deciding_the_widest(rule: Sum, spreads: np.ndarray) -> Sum:
    """Put last the column that varies most, which is the least likely to leave its range.

    Its grid must be fine enough to hold any sum of the others.
    """
    steps = np.abs(rule.coefficients) * [grid.step for grid in rule.grids]
    widths = np.abs(rule.coefficients) * spreads * (steps <= steps.min() * (1 + SINGLE_ERROR))
    if not widths.any():
        return rule
    last = np.argmax(widths * np.where(_is_total(rule.coefficients), TOTAL_PREFERENCE, 1))
    order, scale = (
        np.append(np.delete(np.arange(len(spreads)), last), last),
        rule.coefficients[last],
    )
    return replace(
        rule,
        positions=rule.positions[order],
        coefficients=rule.coefficients[order] / scale,
        total=float(rule.total / scale) + 0.0,
        tolerance=float(rule.tolerance / abs(scale)),
        grids=[rule.grids[k] for k in order],
    )


def _is_total(coefficients: np.ndarray) -> np.ndarray:
    """Return which columns have a coefficient of ±1, and the opposite sign to all the others."""
    signs = np.sign(coefficients)
    return (signs * signs.sum() == 2 - len(signs)) & (np.abs(coefficients) == 1)


def _text(table: Evidence, rule: Sum) -> str:
    """Return "total = a + b", "gain = a + b - c" or "a + b + c = 100"."""
    coefficients, positions = rule.coefficients, rule.positions
    subject = np.lexsort((_is_total(coefficients),))[-1]
    sign = np.sign(coefficients[subject])
    fields = [table.fields[position] for position in positions]
    if fields[subject].kind != "number":  # Times are written in one unit.
        units = [
            1 if each.kind == "number" else fields[subject].step / each.step for each in fields
        ]
        coefficients = np.round(coefficients * units, 12)
    terms = [(coefficients[k] * sign, table.name(positions[k])) for k in np.argsort(positions)]
    if (coefficients * sign > 0).all():
        left, right = terms, [(rule.total * sign, "")]
    else:
        left = [(1.0, table.name(positions[subject]))]
        right = [(-factor, name) for factor, name in terms if name != left[0][1]]
        right.sort(key=lambda term: term[0] < 0)
        right += [(rule.total * sign, "")] if rule.total else []
    return f"{_written(left)} = {_written(right)}{', up to rounding' if rule.slack else ''}"


def _written(terms: list[tuple[float, str]]) -> str:
    words = []
    for factor, name in terms:
        size = "" if name and abs(factor) == 1 else f"{abs(factor):.10g}"
        words += ["-" if factor < 0 else "+", " * ".join(filter(None, [size, name]))]
    return " ".join(words).removeprefix("+ ")
