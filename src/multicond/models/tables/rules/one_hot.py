"""Columns of 0 and 1, of which exactly one or at most one is 1 in a row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE, MIN_CHANCE_RATIO, Evidence
from multicond.models.tables.rules.rule import Bounds, Rule

ROWS_TO_SEARCH = 20_000
MIN_OVERLAP_BY_CHANCE = 8
"""In a group that leaves rows with no 1, each column must avoid this many expected clashes."""


@dataclass(frozen=True, repr=False, eq=False)
class OneHot(Rule):
    is_exhaustive: bool

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        others = numbers[:, self.positions[self.positions != position]]
        is_taken = (others == 1).any(axis=1)
        is_left = (others == 0).all(axis=1) & self.is_exhaustive
        decided = np.select([is_taken, is_left], [0.0, 1.0], np.nan)
        return decided, decided

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        cells = numbers[:, self.positions]
        has_none = (cells == 0).all(axis=1) & self.is_exhaustive
        return ((cells == 1).sum(axis=1) > 1) | has_none


def find_one_hot_groups(table: Evidence) -> Iterator[OneHot]:
    columns = np.array([j for j in range(len(table.fields)) if _is_flag(table, j)])
    if len(columns) < 2:
        return
    counts = table.holders.counts[:ROWS_TO_SEARCH]
    rows = np.arange(len(counts)).repeat(counts.clip(max=ROWS_TO_SEARCH // len(counts)))
    cells = table.numbers[:, columns][rows]
    ones, known = (cells == 1).astype(np.float32), (~np.isnan(cells)).astype(np.float32)
    shares = ones.sum(axis=0) / known.sum(axis=0).clip(1)
    clashes, by_chance = ones.T @ ones, np.outer(shares, shares) * (known.T @ known)

    # A rare column may avoid another group by chance. So the common ones are placed first.
    waiting = np.argsort(-shares, kind="stable").tolist()
    while waiting:
        group = [waiting.pop(0)]
        n_clashes, n_expected = clashes[group[0]].copy(), by_chance[group[0]].copy()
        is_evident = []
        for each in waiting:
            if n_clashes[each] <= n_expected[each] / MIN_CHANCE_RATIO:
                group.append(each)
                is_evident.append(n_expected[each] >= MIN_OVERLAP_BY_CHANCE)
                n_clashes, n_expected = n_clashes + clashes[each], n_expected + by_chance[each]
        evident = np.array(group)[[True, *is_evident]]
        for members, is_exhaustive in (np.array(group), True), (evident, False):
            if _holds(table, cells[:, members], shares[members], is_exhaustive):
                waiting = [each for each in waiting if each not in members]
                positions = np.sort(columns[members])
                names = ", ".join(map(table.name, positions))
                text = f"{'exactly' if is_exhaustive else 'at most'} one of {names} is set"
                yield OneHot(text, positions, is_exhaustive)
                break


def _is_flag(table: Evidence, position: int) -> bool:
    field = table.fields[position]
    if table.n_distinct[position] != 2:
        return False
    if field.kind == "category":
        return field.values == [False, True]  # This is equal to [0, 1] too.
    return field.kind == "number" and table.values(position).tolist() == [0, 1]


def _holds(table: Evidence, cells: np.ndarray, shares: np.ndarray, is_exhaustive: bool) -> bool:
    n_set = cells.sum(axis=1)
    n_set, chance_of_none = n_set[~np.isnan(n_set)], np.prod(1 - shares)
    chance_of_one = chance_of_none * np.sum(shares / (1 - shares).clip(1e-9))
    n_broken, chance = np.sum(n_set > 1), 1 - chance_of_one - chance_of_none
    if is_exhaustive:
        # More empty rows than clashes would be a level that was dropped, and not mistakes.
        if np.sum(n_set == 0) > n_broken + MAX_EXCEPTION_SHARE / 10 * len(n_set):
            return False
        n_broken, chance = np.sum(n_set != 1), 1 - chance_of_one
    return len(shares) > 1 and table.is_beyond_chance(n_broken, len(n_set), chance * len(n_set))
