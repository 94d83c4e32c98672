"""Cells that are empty because they do not apply, as a loan's amount is for people with no loan."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE, Evidence
from multicond.models.tables.rules.rule import Rule
from multicond.utils.errors import joined
from multicond.utils.state import SOME, Checker

MIN_ROWS = 5
MAX_LEVELS = 1024
FALSE_LEVEL_CHANCE = 0.01
ROWS_AT_AN_EDGE = 20
MAX_GAP_SHARE_PAST_AN_EDGE = 0.4
"""Gaps that only grow likelier along a column have no such edge. They are ordinary gaps."""


@dataclass(frozen=True, repr=False, eq=False)
class EmptyWhere(Rule):
    """The second column is empty where the first is in one of some closed intervals."""

    lows: np.ndarray
    highs: np.ndarray
    usual_key: float
    """A value of the first column with which the second is not empty."""

    def applies(self, numbers: np.ndarray) -> np.ndarray:
        keys = numbers[:, self.positions[0]]
        return keys >= np.append(self.lows, np.nan)[np.searchsorted(self.highs, keys)]

    def mended(self, position: int, numbers: np.ndarray, guesses: np.ndarray) -> np.ndarray:
        if position == self.positions[1]:
            return guesses
        guessed = numbers.copy()
        guessed[:, position] = guesses
        return np.where(self.breaks(guessed), self.usual_key, guesses)

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        return self.applies(numbers) & ~np.isnan(numbers[:, self.positions[1]])

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        check = Checker(self)
        check.length("positions", 2)
        check.array("highs", np.float64, *check.array("lows", np.float64, SOME))
        check.numbers("usual_key")


def does_not_apply(rules: list[Rule], position: int, numbers: np.ndarray) -> np.ndarray:
    """Return the rows in which a column is empty by rule."""
    is_empty = np.zeros(len(numbers), bool)
    for rule in rules:
        if isinstance(rule, EmptyWhere) and rule.positions[1] == position:
            is_empty |= rule.applies(numbers)
    return is_empty


def find_empty_cells(table: Evidence, n_inputs: int) -> Iterator[EmptyWhere]:
    """Yield the rules for the first ``n_inputs`` columns. A label is never empty by rule."""
    is_gap = table.codes[:, :n_inputs] == GAP
    columns = np.flatnonzero((is_gap.sum(axis=0) >= MIN_ROWS) & ~is_gap.all(axis=0))
    if not len(columns):
        return
    gaps, found = np.ascontiguousarray(is_gap[:, columns], np.float32), list[EmptyWhere]()
    for key in np.argsort(table.n_distinct, kind="stable").tolist():
        if table.is_amount[key] and table.n_distinct[key] > 2:
            found += _beyond_a_threshold(table, key, columns, gaps)
        if 1 < table.n_distinct[key] <= min(MAX_LEVELS, len(gaps) / 2):
            found += _at_some_values(table, key, columns, gaps)

    # Several columns may tell the same rows apart. The one that explains the most is named.
    for rule in sorted(found, key=lambda rule: -rule.applies(table.numbers).sum()):
        unexplained = is_gap[:, rule.positions[1]]
        if np.count_nonzero(unexplained & (rows := rule.applies(table.numbers))) >= MIN_ROWS:
            unexplained[rows] = False
            yield rule


def _at_some_values(
    table: Evidence, key: int, columns: np.ndarray, gaps: np.ndarray
) -> Iterator[EmptyWhere]:
    rows = np.flatnonzero(table.codes[:, key] != GAP)
    codes, n_levels = table.codes[rows, key], table.n_distinct[key]
    sizes = np.bincount(codes)
    indicators = np.ones(len(rows), np.float32), (codes, rows)
    n_gaps = sparse.csr_array(indicators, (n_levels, len(gaps))) @ gaps
    is_empty = n_gaps >= (1 - MAX_EXCEPTION_SHARE) * sizes[:, None]
    is_empty[(sizes < MIN_ROWS) | ~table.is_common(key)] = False
    for own in np.flatnonzero(is_empty.any(axis=0) & ~is_empty.all(axis=0)):
        others = ~is_empty[:, own]
        usual = (n_gaps[others, own].sum() + 1) / (sizes[others].sum() + 2)
        levels = is_empty[:, own] & (usual**sizes * n_levels < FALSE_LEVEL_CHANCE)
        if _holds(table, n_gaps[levels, own].sum(), sizes[levels].sum(), n_gaps[:, own], sizes):
            values = table.values(key)[levels]
            usual_key = table.values(key)[np.argmax(sizes - n_gaps[:, own])]
            named = joined(table.value(key, each) for each in values)
            condition = f"is {'one of ' if len(values) > 1 else ''}{named}"
            yield _rule(table, key, columns[own], condition, values, values, usual_key)


def _beyond_a_threshold(
    table: Evidence, key: int, columns: np.ndarray, gaps: np.ndarray
) -> Iterator[EmptyWhere]:
    rows = np.flatnonzero(table.codes[:, key] != GAP)
    rows = rows[np.argsort(table.codes[rows, key], kind="stable")]
    for order, is_below in (rows, True), (rows[::-1], False):
        keys = table.numbers[order, key]
        ends = np.flatnonzero(np.diff(keys)) + 1
        ends = ends[ends >= max(MIN_ROWS, table.min_count)]
        for own in np.flatnonzero(gaps[order[:ROWS_AT_AN_EDGE]].sum(axis=0) >= MIN_ROWS):
            is_gap = gaps[order, own]
            n_gaps = is_gap.cumsum(dtype=np.float64)
            # A known cell inside the range costs as much as nine gaps gain.
            gains = n_gaps[ends - 1] - 0.9 * ends
            if not len(ends) or gains.max() <= 0:
                continue
            end = ends[gains.argmax()]
            is_edge = is_gap[end : end + ROWS_AT_AN_EDGE].mean() <= MAX_GAP_SHARE_PAST_AN_EDGE
            if is_edge and _holds(table, n_gaps[end - 1], end, is_gap, np.ones(len(order))):
                limit = keys[end - 1]
                side = "" if limit == keys[0] else "at most " if is_below else "at least "
                low, high = (-np.inf, limit) if is_below else (limit, np.inf)
                condition = f"is {side}{table.value(key, limit)}"
                lows, highs = np.array([[low], [high]])
                yield _rule(table, key, columns[own], condition, lows, highs, keys[end])


def _holds(
    table: Evidence, n_empty: float, n_rows: int, all_gaps: np.ndarray, all_sizes: np.ndarray
) -> bool:
    """Whether some rows are nearly all empty, which the column's share of gaps would not give."""
    from scipy.stats import hypergeom  # Here, because it is slow to import.

    if n_rows < MIN_ROWS or n_rows - n_empty > MAX_EXCEPTION_SHARE * n_rows:
        return False
    n_all, n_gaps = round(all_sizes.sum()), round(all_gaps.sum())
    is_usual_elsewhere = n_all - n_gaps >= 10 * (n_rows - n_empty) * (n_all - n_rows) / n_rows
    p_value = hypergeom.sf(round(n_empty) - 1, n_all, n_gaps, n_rows)
    return bool(is_usual_elsewhere and table.is_significant(p_value * min(len(all_sizes), 100)))


def _rule(
    table: Evidence,
    key: int,
    column: int,
    condition: str,
    lows: np.ndarray,
    highs: np.ndarray,
    usual_key: float,
) -> EmptyWhere:
    text = f"{table.name(column)} is empty where {table.name(key)} {condition}"
    return EmptyWhere(text, np.array([key, column]), lows, highs, float(usual_key))
