"""A column that is a sum, a difference or a multiple of others.

Each column is regressed on the others by forward selection, without the rows that fit worst. If
little is left, the coefficients are rounded to the simplest numbers with which the relation holds.
A null space would not do, since one typo or one gap destroys it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from multicond.models.tables.encoding.grid import Grid
from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE, Evidence
from multicond.models.tables.rules.rule import Bounds, Rule
from multicond.solvers.forward_selection import forward_selection
from multicond.utils.state import Checker

ROWS_TO_SEARCH = 600
MIN_ROWS = 12
MAX_TERMS = 60
MIN_F_STATISTIC = 15.0
MAX_RESIDUALS = 0.5, 0.1, 0.05
"""The search goes on while the usual residual, in standard deviations, is below each in turn."""
TRIMMED_SHARE = 2 * MAX_EXCEPTION_SHARE
MAX_DEVIATIONS = 10
"""In the search, a cell counts as at most this many times as far out as the 98% point."""
MAX_TOLERANCE = 0.03
"""Rounding may account for an error of at most this many standard deviations."""
SINGLE_ERROR, DOUBLE_ERROR = 1e-6, 1e-13
"""Bounds on the relative error of floating-point arithmetic."""


@dataclass(frozen=True, repr=False, eq=False)
class Sum(Rule):
    """The relation |Σ coefficient · cell − total| ≤ tolerance."""

    coefficients: np.ndarray
    total: float
    tolerance: float
    slack: float
    """The error that a drawn or filled cell may leave. It is 0 unless the table was rounded."""
    grids: list[Grid]

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        is_other = self.positions != position
        rest = numbers[:, self.positions[is_other]] @ self.coefficients[is_other]
        own = is_other.argmin()
        grid, coefficient = self.grids[own], self.coefficients[own]
        solved, margin = (self.total - rest) / coefficient, self.slack / abs(coefficient)
        low, high = grid.at_least(solved - margin), grid.at_most(solved + margin)
        return np.minimum(low, grid.nearest(solved)), np.maximum(high, grid.nearest(solved))

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        return np.abs(numbers[:, self.positions] @ self.coefficients - self.total) > self.tolerance

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        check = Checker(self)
        check.array("coefficients", np.float64, len(self.positions))
        check.numbers("total", "tolerance", "slack")
        check.length("grids", len(self.positions))
        is_numeric = all(n_values[position] is None for position in self.positions)
        check.require(is_numeric, "positions", "refers to a category")


def find_sums(table: Evidence) -> Iterator[Sum]:
    """Yield the sums. The column that one decides is in no later one, so they form no cycle."""
    columns = np.flatnonzero(table.is_amount)
    standardised = _standardised(table.numbers[:ROWS_TO_SEARCH, columns].T)
    is_free = np.ones(len(columns), bool)
    for own in reversed(range(len(columns))):  # A derived column usually follows its parts.
        while is_free[own] and table.n_distinct[columns[own]] > 2:
            terms = _search(standardised, own, is_free)
            rule = _simplest_sum(table, columns[[*np.sort(terms), own]]) if len(terms) else None
            if rule is None:
                break
            is_free[columns == rule.positions[-1]] = False
            yield rule


def _standardised(columns: np.ndarray) -> np.ndarray:
    """Scale each row of an array, with NaN for its wild values."""
    standardised = np.full(columns.shape, np.nan)
    for own, out in zip(columns, standardised, strict=True):
        if len(known := own[~np.isnan(own)]) >= MIN_ROWS:
            centre = np.median(known)
            distances = np.abs(known - centre)
            reach = np.quantile(distances[distances > 0], 0.98) if distances.any() else 1.0
            scaled = (own - centre) / reach
            out[:] = np.where(np.abs(scaled) > MAX_DEVIATIONS, np.nan, scaled)
    return standardised


def _search(columns: np.ndarray, own: int, is_free: np.ndarray) -> np.ndarray:
    """Return the columns that nearly add up to one, or none."""
    response, none = columns[own], np.empty(0, np.int64)
    rows = np.flatnonzero(~np.isnan(response))
    for limit in MAX_RESIDUALS:
        if len(rows) < MIN_ROWS:
            return none
        features = np.nan_to_num(columns[:, rows], copy=False)
        features -= features.mean(axis=1, keepdims=True)
        features[~is_free] = features[own] = 0
        centred = response[rows] - response[rows].mean()
        terms, slopes = forward_selection(features, centred, MIN_F_STATISTIC, MAX_TERMS)
        residuals = response - slopes @ columns[terms]
        rows = np.flatnonzero(~np.isnan(residuals))
        if not len(terms) or len(rows) < MIN_ROWS:
            return none
        sizes = np.abs(residuals[rows] - np.median(residuals[rows]))
        if np.median(sizes) > limit * centred.std():
            return none
        rows = rows[sizes <= np.quantile(sizes, 1 - TRIMMED_SHARE)]
    return terms


def _simplest_sum(table: Evidence, positions: np.ndarray) -> Sum | None:
    """Return the relation between the last of some columns and the others, if one holds."""
    cells = table.numbers[:, positions]
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(cells) < MIN_ROWS + len(positions):
        return None
    first = cells[: 5 * ROWS_TO_SEARCH]
    slopes, spreads, noise = _trimmed_regression(first)
    # The search may have taken a column that stood in for others, and is no longer needed.
    is_needed = np.abs(slopes) * spreads[:-1] > max(noise, 1e-7 * spreads[-1])
    if not is_needed.any() or noise > MAX_TOLERANCE * spreads[-1]:
        return None
    if not is_needed.all():
        return _simplest_sum(table, positions[np.append(is_needed, True)])

    grids = [Grid.fit(table.values(position)) for position in positions]
    magnitudes = np.quantile(np.abs(first), 1 - TRIMMED_SHARE, axis=0) + spreads
    # Numbers that are on no grid may have been stored in single precision.
    steps = np.array([grid.step for grid in grids])
    steps = np.where(steps > 0, steps, SINGLE_ERROR * magnitudes)
    for rounded in _roundings(slopes):
        coefficients = np.append(-rounded, 1)
        exact = DOUBLE_ERROR * np.abs(coefficients) @ magnitudes
        # Either nothing was rounded, or the result was, or every column was.
        tolerances = [exact + steps[-1] / 2, np.abs(coefficients) @ steps / 2 - exact]
        tolerances = [each for each in tolerances if each < MAX_TOLERANCE * spreads[-1]]
        sums = cells @ coefficients
        for tolerance in [exact, *tolerances]:
            if (total := _total(table, cells, coefficients, sums, tolerance)) is not None:
                is_exact = tolerance == exact or not any(grid.step for grid in grids)
                slack = 0.0 if is_exact else 0.99 * float(tolerance)
                rule = Sum("", positions, coefficients, total, float(tolerance), slack, grids)
                rule = _deciding_the_widest(rule, spreads) if is_exact else rule
                return replace(rule, text=_text(table, rule))
    return None


def _trimmed_regression(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the last column's slopes on the others, and the deviations of cells and residuals."""
    scaled = _standardised(cells.T)
    rows = ~np.isnan(scaled).any(axis=0)
    for _ in range(4):
        centres, spreads = cells[rows].mean(axis=0), cells[rows].std(axis=0)
        scaled = (cells - centres) / np.where(spreads > 0, spreads, 1)
        slopes = np.linalg.lstsq(scaled[rows, :-1], scaled[rows, -1])[0]
        residuals = scaled[:, -1] - scaled[:, :-1] @ slopes
        sizes = np.abs(residuals - np.median(residuals))
        noise = float(residuals[rows].std() * spreads[-1])
        rows = sizes <= max(2 * np.quantile(sizes, 1 - TRIMMED_SHARE), 1e-9)
    return slopes * spreads[-1] / np.where(spreads[:-1] > 0, spreads[:-1], np.inf), spreads, noise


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
    """Put last the column that varies most, which is the least likely to leave its range."""
    can_be_solved = np.abs(rule.coefficients) == 1
    is_total = _is_total(rule.coefficients)
    last = np.lexsort((is_total, spreads * can_be_solved * (1 + is_total / 4)))[-1]
    order = np.append(np.delete(np.arange(len(spreads)), last), last)
    return replace(
        rule,
        positions=rule.positions[order],
        coefficients=rule.coefficients[order],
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
