"""One column that determines another, as a city does its region."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.rules.evidence import MAX_EXCEPTION_SHARE, Evidence
from multicond.models.tables.rules.rule import Bounds, Rule
from multicond.utils.state import SOME, Checker

PAIRS_TO_SCREEN = 400
MIN_SHARE_OF_REPEATS = 0.5
MIN_AGREEMENT = 0.75
"""A key whose rows agree less than this has no entry. It may be a city that lies in two regions."""


@dataclass(frozen=True, repr=False, eq=False)
class Lookup(Rule):
    keys: np.ndarray
    """The first column's values that have an entry, the commonest first. Rare ones have none."""
    values: np.ndarray
    is_one_to_one: bool

    def keys_of(self, numbers: np.ndarray) -> np.ndarray:
        return numbers[:, self.positions[0]]

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        second = self.positions[1]
        if position == second:
            found = _look_up(self.keys_of(numbers), self.keys, self.values)
        elif self.is_one_to_one:
            found = _look_up(numbers[:, second], self.values, self.keys)
        else:
            return super().bounds(position, numbers)
        return found, found

    def mended(self, position: int, numbers: np.ndarray, guesses: np.ndarray) -> np.ndarray:
        """A key that contradicts the second column becomes the commonest that does not."""
        if position == self.positions[1]:
            return super().mended(position, numbers, guesses)
        values, firsts = np.unique(self.values, return_index=True)
        wanted = numbers[:, self.positions[1]]
        commonest = _look_up(wanted, values, self.keys[firsts])
        is_wrong = np.abs(_look_up(guesses, self.keys, self.values) - wanted) > 0
        return np.where(is_wrong & ~np.isnan(commonest), commonest, guesses)

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        check = Checker(self)
        check.length("positions", 2)
        check.array("values", np.float64, *check.array("keys", np.float64, SOME))
        for name, position in zip(("keys", "values"), self.positions, strict=True):
            if (count := n_values[position]) is not None:
                check.indices(name, count)


def _look_up(numbers: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.append(values, np.nan)[pd.Index(keys).get_indexer(numbers)]


def find_lookups(table: Evidence) -> Iterator[Lookup]:
    """Yield the lookups, except for those that follow from two others."""
    # A key has at least as many values as what it determines. So this order allows no cycle.
    order = np.argsort(-table.n_distinct, kind="stable")[: np.sum(table.n_distinct > 1)]
    found = {
        key: {int(rule.positions[1]): rule for rule in lookups_by(table, key, order[rank + 1 :])}
        for rank, key in enumerate(order.tolist())
    }
    for of_key in found.values():
        implied = {last for middle in of_key for last in found[middle]}
        yield from (lookup for dependent, lookup in of_key.items() if dependent not in implied)


def lookups_by(table: Evidence, key: int, others: np.ndarray) -> Iterator[Lookup]:
    rows = _observations(table, key)
    for dependent in _screen(table, key, others, rows).tolist():
        if lookup := _lookup(table, key, dependent, rows):
            yield lookup


def _observations(table: Evidence, key: int) -> np.ndarray:
    """Return the rows that have the key.

    Copies of a row count for a category, since a table of cities and regions has nothing else. They
    do not for a number, which would then determine every column of a table that was duplicated.
    """
    rows = np.flatnonzero(table.codes[:, key] != GAP)
    return rows if table.is_amount[key] else rows.repeat(table.holders.counts[rows])


def _screen(table: Evidence, key: int, others: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the other columns that seldom differ between two rows with the same key."""
    if table.n_distinct[key] > (1 - MIN_SHARE_OF_REPEATS) * len(rows):
        return others[:0]
    rows = rows[np.argsort(table.codes[rows, key], kind="stable")]
    repeats = np.flatnonzero(np.diff(table.codes[rows, key]) == 0)
    repeats = repeats[:: 1 + len(repeats) // PAIRS_TO_SCREEN]
    first, second = (table.codes[rows[each]][:, others] for each in (repeats, repeats + 1))

    def share_that_differ(partners: np.ndarray) -> np.ndarray:
        are_known = (first != GAP) & (partners != GAP)
        return np.sum((first != partners) & are_known, axis=0) / are_known.sum(axis=0).clip(1)

    within, between = share_that_differ(second), share_that_differ(second[::-1])
    return others[(within < 4 * MAX_EXCEPTION_SHARE) & (within < between / 3)]


def _lookup(table: Evidence, key: int, dependent: int, rows: np.ndarray) -> Lookup | None:
    rows = rows[table.codes[rows, dependent] != GAP]
    keys, values = table.codes[rows, key].astype(np.int64), table.codes[rows, dependent]
    n_values = table.n_distinct[dependent]
    pairs, counts = np.unique(keys * n_values + values, return_counts=True)
    order = np.lexsort((-counts, pairs // n_values))
    present, firsts = np.unique(pairs[order] // n_values, return_index=True)
    commonest, n_agreeing = pairs[order[firsts]] % n_values, counts[order[firsts]]

    n_repeats = len(rows) - len(present)
    n_by_chance = n_repeats * (1 - np.bincount(values).max() / len(rows))
    has_entry = n_agreeing >= np.maximum(2, MIN_AGREEMENT * np.bincount(keys)[present])
    has_entry &= table.is_common(key)[present] & table.is_common(dependent)[commonest]
    listed = np.flatnonzero(has_entry)[np.argsort(-n_agreeing[has_entry], kind="stable")]
    entries = commonest[listed]
    n_broken = len(rows) - n_agreeing.sum()
    if len(set(entries)) < 2 or not table.is_beyond_chance(n_broken, n_repeats, n_by_chance):
        return None
    first, second = table.name(key), table.name(dependent)
    is_one_to_one = bool((np.bincount(commonest)[entries] == 1).all())
    text = f"{first} determines {second}"
    if is_one_to_one:
        text = f"{first} and {second} determine each other"
    return Lookup(
        text,
        np.array([key, dependent]),
        table.values(key)[present[listed]],
        table.values(dependent)[entries],
        is_one_to_one,
    )
