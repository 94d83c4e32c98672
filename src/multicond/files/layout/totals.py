"""Detecting rows of totals from their numbers."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

LABEL = re.compile(
    r"(?i)tota|\bsum|somm[ae]|\bsoma|gesamt|\ball\b|razem|celkem|yhteensä|i alt|összes|toplam|итог"
    r"|всего|σύνολο|合计|合計|总计|總計|합계|المجموع|कुल"
)
MEAN = re.compile(r"(?i)(mean|average|avg|mittel(wert)?|durchschnitt|moyenne|m[eé]dia|promedio)\W*")
TOTAL = re.compile(r"(?i)(grand )?(total[es]?|sum(me)?|(ins)?gesamt)\b")
MAX_CHANCE = 1e-3
MIN_ROWS = 3
MIN_ROWS_FOR_ONE_COLUMN = 10
"""A sum in a single column counts as evidence only if it covers this many rows."""
ROUNDING_TOLERANCE = 1e-3
MAX_GROUP_ROWS = 2000
"""A subtotal is looked for within this many rows of the one before it."""
MAX_SUMMARY_ROWS = 4
"""A total may have this many rows below it, such as a mean and a count."""
MIN_SUBTOTALS_IN_A_BATCH = 10
"""So many in a row are no coincidence, even though the end of the table is not in sight."""


def rows_of_totals(columns: list[np.ndarray], cells_of: Callable[[int], list[str]]) -> list[int]:
    """Return the positions of any subtotals, of a grand total, and of the few rows below that.

    Among a few rows, one may be a sum by chance. It then counts only if it is labelled as a total,
    or if a column's numbers have so many digits that chance is ruled out.
    """
    if not columns or not len(columns[0]):
        return []
    found = _rows_that_sum(columns)
    if not found and any(map(TOTAL.match, cells_of(0))):  # Subtotals may start below a grand total.
        found = below if 0 in (below := _rows_that_sum(columns, start=1)) else []
    if not found:
        return _labelled_rows(columns, cells_of)
    if len(columns[0]) - len(found) >= MIN_ROWS_FOR_ONE_COLUMN:
        return found
    for column in columns:
        others, total = np.nan_to_num(np.delete(column, found)), column[found[-1]]
        if np.isclose(others.sum(), total, rtol=1e-9, atol=0) and abs(total) < 1e12:
            step = np.gcd.reduce(np.rint(1e6 * others).astype(np.int64)) / 1e6
            if step < MAX_CHANCE * abs(total):
                return found
    return found if any(LABEL.search(cell) for row in found for cell in cells_of(row)) else []


class RunningTotals:
    """Finds the totals in a file's batches, each of which is judged before the next is read."""

    def __init__(self) -> None:
        self.sums = pd.Series(dtype=float)
        """The sums of the rows of data so far."""
        self.open_group: pd.DataFrame | None = pd.DataFrame()
        """The rows since the last subtotal, or None if no more subtotals are expected."""

    def rows_of_totals(
        self, numbers: pd.DataFrame, cells_of: Callable[[int], list[str]], has_more: bool
    ) -> list[int]:
        if numbers.empty:
            return []
        is_first, found = self.sums.empty, list[int]()
        if is_first and not has_more:
            return rows_of_totals(_arrays(numbers), cells_of)
        if is_first and _is_total_at_the_top(numbers, cells_of(0)):
            found = [0]
        found += (subtotals := self._subtotals(numbers.iloc[len(found) :], is_first))
        data = numbers.copy()
        data.iloc[found] = np.nan
        # Each subtotal is borne out by the next. The last has only its label, or the table's end.
        is_at_end = not has_more and subtotals and subtotals[-1] >= len(numbers) - 2
        if subtotals and not (is_at_end or any(map(LABEL.search, cells_of(subtotals[-1])))):
            found.pop()
        if not has_more:  # A few rows stand for all the earlier batches, with the same sums.
            n_before = MIN_ROWS_FOR_ONE_COLUMN
            before = pd.DataFrame([self.sums / n_before] * n_before).reindex(columns=data.columns)
            rows = rows_of_totals(
                _arrays(pd.concat([before, data])), lambda row: cells_of(row - n_before)
            )
            found += [row - n_before for row in rows if row >= n_before]
        self.sums = self.sums.add(data.apply(_sum, raw=True), fill_value=0)
        return sorted(set(found))

    def _subtotals(self, numbers: pd.DataFrame, is_first: bool) -> list[int]:
        if self.open_group is None:
            return []
        rows = pd.concat([self.open_group, numbers])
        found = _chain_of_subtotals(_arrays(rows))
        rest = rows.iloc[found[-1] + 1 if found else 0 :]
        self.open_group = rest if len(rest) < MAX_GROUP_ROWS else None
        if is_first and (self.open_group is None or len(found) < MIN_SUBTOTALS_IN_A_BATCH):
            self.open_group, found = None, []
        n_before = len(rows) - len(numbers)
        return [int(rows.index[row]) for row in found if row >= n_before]


def _arrays(numbers: pd.DataFrame) -> list[np.ndarray]:
    return list(numbers.to_numpy(float).T)


def _sum(column: np.ndarray) -> float:
    """Return the sum of the finite numbers."""
    return total if np.isfinite(total := column.sum()) else column.sum(where=np.isfinite(column))


def _is_total_at_the_top(numbers: pd.DataFrame, cells: list[str]) -> bool:
    """Whether the first row is labelled as a total, and outweighs the rest of its batch."""
    if len(numbers) <= MIN_ROWS_FOR_ONE_COLUMN or not any(map(TOTAL.match, cells)):
        return False
    first, others = numbers.iloc[0].abs(), numbers.iloc[1:]
    # The factor allows for subtotals, which double the sums.
    dwarfs = (2 * first >= others.sum().abs()) & (first > 2.5 * others.abs().max())
    return bool(2 * dwarfs.sum() > first.count())


def _labelled_rows(columns: list[np.ndarray], cells_of: Callable[[int], list[str]]) -> list[int]:
    """Return the last rows, from one that alone is labelled as a mean or a total, and is one.

    Such a total need only dwarf the rows: it may count withheld cells, or skip filtered ones.
    """
    n_rows = len(columns[0])
    for row in range(max(MIN_ROWS_FOR_ONE_COLUMN, n_rows - 1 - MAX_SUMMARY_ROWS), n_rows):
        labels = {c for c in cells_of(row) if MEAN.fullmatch(c) or TOTAL.match(c)}
        if not labels or any(labels & set(cells_of(k)) for k in range(max(0, row - 50), row)):
            continue
        pairs = [(c[row], c[:row][np.isfinite(c[:row])]) for c in columns if np.isfinite(c[row])]
        if any(map(MEAN.fullmatch, labels)):
            agree = [abs(x - own.mean()) < own.std() / 20 for x, own in pairs if len(own)]
        else:
            agree = [abs(x) > 2.5 * np.abs(own).max() for x, own in pairs if len(own)]
        if 2 * sum(agree) > len(agree):
            return list(range(row, n_rows))
    return []


def _chain_of_subtotals(columns: list[np.ndarray], start: int = 0) -> list[int]:
    """Return the rows that each sum all those since the one before."""
    subtotals = list[int]()
    while (found := _next_total(columns, subtotals[-1] + 1 if subtotals else start)) is not None:
        subtotals.append(found)
    return subtotals


def _rows_that_sum(columns: list[np.ndarray], start: int = 0) -> list[int]:
    n_rows, subtotals = len(columns[0]), _chain_of_subtotals(columns, start)
    # A row of small numbers can be a sum by chance. So subtotals count only if there are several,
    # and the last is at the end of the table.
    if len(subtotals) < 2 or subtotals[-1] < n_rows - 2:
        subtotals = []
    if subtotals:
        is_subtotal = np.isin(np.arange(n_rows), subtotals)
        columns = [np.where(is_subtotal, np.nan, column) for column in columns]
    if n_rows <= MIN_ROWS:
        return subtotals

    sums = np.array(list(map(_sum, columns)))
    if _sums_the_others(columns, 0, slice(1, None), sums - _row(columns, 0)):
        return [0, *subtotals]
    first = max(MIN_ROWS_FOR_ONE_COLUMN, n_rows - 1 - MAX_SUMMARY_ROWS)
    for row in [n_rows - 1, *range(n_rows - 2, first - 1, -1)]:
        sums = sums - _row(columns, row)
        if _sums_the_others(columns, row, slice(0, row), sums):
            return sorted({*subtotals, *range(row, n_rows)})
    return subtotals


def _row(columns: list[np.ndarray], row: int) -> np.ndarray:
    return np.nan_to_num([column[row] for column in columns], posinf=0, neginf=0)


def _sums_the_others(columns: list[np.ndarray], row: int, others: slice, sums: np.ndarray) -> bool:
    cells = np.array([column[row] for column in columns])
    if not np.isclose(cells, sums, rtol=ROUNDING_TOLERANCE, atol=0).any():
        return False
    largest = np.array([np.fmax.reduce(np.abs(column[others])) for column in columns])
    counts = np.array([np.isfinite(column[others]).sum() for column in columns])
    # Beside its sums, a row of totals may have means.
    is_mean = np.isclose(cells, sums / np.maximum(counts, 1), rtol=0.01, atol=0)
    cells = np.where(is_mean & (counts > 1), np.nan, cells)
    return bool(_are_totals(cells[None], sums[None], largest[None], counts.max(keepdims=True))[0])


def _next_total(columns: list[np.ndarray], start: int) -> int | None:
    """Return the first row that sums all those from ``start`` down to it."""
    block = np.column_stack([column[start : start + MAX_GROUP_ROWS] for column in columns])
    above = np.nan_to_num(block[:-1], posinf=0, neginf=0)
    sums, largest = above.cumsum(axis=0), np.maximum.accumulate(np.abs(above), axis=0)
    found = np.flatnonzero(_are_totals(block[1:], sums, largest, np.arange(1, len(block))))
    return start + 1 + int(found[0]) if len(found) else None


def _are_totals(
    cells: np.ndarray, sums: np.ndarray, largest: np.ndarray, n_summed: np.ndarray
) -> np.ndarray:
    """Return which rows equal the sums in at least half of their numbers."""
    errors = np.abs(cells - sums)
    # Cells are often rounded, so a near match counts if the sum is well above every term.
    is_near = (errors <= ROUNDING_TOLERANCE * np.abs(sums)) & (np.abs(sums) > 1.5 * largest)
    is_exact = (errors <= 1e-9 * np.abs(sums)) & (sums != 0) & (np.abs(sums) != largest)
    n_equal, n_numbers = (is_near | is_exact).sum(axis=1), np.isfinite(cells).sum(axis=1)
    is_enough = (n_equal > 1) & (n_summed > 1)
    is_clear = is_near & (np.abs(sums) > 2.5 * largest)  # This excludes a 2 below two 1s.
    is_enough |= is_clear.any(axis=1) & (n_summed >= MIN_ROWS_FOR_ONE_COLUMN)
    return is_enough & (2 * n_equal >= n_numbers)
