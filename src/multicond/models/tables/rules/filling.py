"""Filling gaps within the rules. Rows are arrays of ``Field.to_numbers``."""

import numpy as np

from multicond.models.tables.rules.ordering import in_deciding_order
from multicond.models.tables.rules.rule import Rule, joint_bounds


def deduced(rules: list[Rule], numbers: np.ndarray) -> np.ndarray:
    """Return the rows with each gap filled for which the rules leave one value."""
    numbers, is_changed = numbers.copy(), True
    while is_changed:
        is_changed = False
        for j in _ruled_columns(rules, np.isnan(numbers)):
            rows = np.flatnonzero(np.isnan(numbers[:, j]))
            low, high = joint_bounds(rules, j, numbers[rows])
            numbers[rows[low == high], j] = low[low == high]
            is_changed |= bool((low == high).any())
    return numbers


def settled(
    rules: list[Rule], known: np.ndarray, guesses: np.ndarray, ranges: dict[int, np.ndarray]
) -> np.ndarray:
    """Fill the gaps of ``known`` with guesses, each moved as little as the rules need.

    No guess is moved out of its column's range. So if two parts of a known total are missing, and
    the first guess leaves too little for the second, a further pass lowers the first.
    """
    is_open = np.isnan(known)
    numbers, guesses = known.copy(), np.where(is_open, guesses, known)
    order = in_deciding_order(rules, _ruled_columns(rules, is_open))
    for j in order + order:
        rows = np.flatnonzero(is_open[:, j])
        own = moved = guesses[rows, j]
        # Where rules conflict, those that decide the column have the last word.
        for rule in sorted(rules, key=lambda rule: bool(rule.positions[-1] == j)):
            if j in rule.positions:
                low, high = rule.bounds(j, numbers[rows])
                moved = np.fmin(np.fmax(moved, low), high)
        least, greatest = ranges.get(j, (-np.inf, np.inf))
        moved = moved.clip(np.minimum(own, least), np.maximum(own, greatest))
        numbers[rows, j] = guesses[rows, j] = moved
    return guesses


def _ruled_columns(rules: list[Rule], is_gap: np.ndarray) -> list[int]:
    """Return the columns that are in a rule and have a gap."""
    with_gaps = np.flatnonzero(is_gap.any(axis=0)).tolist()
    return sorted({j for rule in rules for j in rule.positions.tolist()}.intersection(with_gaps))
