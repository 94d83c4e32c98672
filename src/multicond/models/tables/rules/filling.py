"""Filling gaps within the rules. Rows are arrays of ``Field.to_numbers``."""

import numpy as np

from multicond.models.tables.rules.empty_cells import does_not_apply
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
    the first guess leaves too little for the second, a pass backwards lowers the first.
    """
    is_open = np.isnan(known)
    numbers, guesses = known.copy(), np.where(is_open, guesses, known)
    order = in_deciding_order(rules, _ruled_columns(rules, is_open))
    # The last pass mends what rounding has left, and so keeps only the columns' signs.
    signs = {j: np.array([0 if own[0] >= 0 else -np.inf, np.inf]) for j, own in ranges.items()}
    passes = (True, ranges), (False, ranges), (True, ranges), (True, signs)
    for is_forward, limits in passes:
        for j in order if is_forward else reversed(order):
            rows = np.flatnonzero(is_open[:, j])
            own, (least, greatest) = guesses[rows, j], limits.get(j, (-np.inf, np.inf))
            moved = _mended(rules, j, numbers[rows], own, is_forward)
            guesses[rows, j] = moved = moved.clip(np.fmin(own, least), np.fmax(own, greatest))
            # A cell that does not apply gets its guess, but must not bear on the others.
            numbers[rows, j] = np.where(does_not_apply(rules, j, numbers[rows]), np.nan, moved)
    return guesses


def _mended(
    rules: list[Rule], j: int, numbers: np.ndarray, guesses: np.ndarray, is_forward: bool
) -> np.ndarray:
    """Where rules conflict, those that decide the column win, or on the way back the others."""
    own = [rule for rule in rules if j in rule.positions]
    for rule in sorted(own, key=lambda rule: bool(rule.positions[-1] == j) == is_forward):
        guesses = rule.mended(j, numbers, guesses)
    return guesses


def _ruled_columns(rules: list[Rule], is_gap: np.ndarray) -> list[int]:
    """Return the columns that are in a rule and have a gap."""
    with_gaps = np.flatnonzero(is_gap.any(axis=0)).tolist()
    return sorted({j for rule in rules for j in rule.positions.tolist()}.intersection(with_gaps))
