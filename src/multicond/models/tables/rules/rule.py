"""What every kind of rule has.

A rule works on rows of ``Field.to_numbers``, with NaN for a cell that is empty or not yet known. It
bounds each of its cells given the others. That one answer serves to draw a cell, to fill it and to
check it.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from multicond.utils.errors import counted
from multicond.utils.state import SOME, Checker

Bounds = tuple[np.ndarray, np.ndarray]
"""The least and the greatest value that a cell may have in each row. NaN is no bound."""


@dataclass(frozen=True, repr=False, eq=False)
class Rule:
    """A relation that holds in all the rows of a table, or in nearly all.

    Attributes
    ----------
    text : str
        The rule in plain words.
    columns : list
        The names of its columns.
    n_exceptions : int
        The number of training rows that break it.
    """

    text: str
    positions: np.ndarray
    """The positions of its columns. The last is the one that the others decide or limit."""
    columns: list[Any] = field(default_factory=list, kw_only=True)
    n_exceptions: int = field(default=0, kw_only=True)

    def __repr__(self) -> str:
        exceptions = f" ({counted(self.n_exceptions, 'exception')})" if self.n_exceptions else ""
        return self.text + exceptions

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        """Return the bounds that the other cells of each row put on one of the rule's columns."""
        return unbounded(len(numbers)), unbounded(len(numbers))

    def mended(self, position: int, numbers: np.ndarray, guesses: np.ndarray) -> np.ndarray:
        """Return guesses for one of the rule's columns, moved as little as the other cells need."""
        low, high = self.bounds(position, numbers)
        return np.fmin(np.fmax(guesses, low), high)

    def breaks(self, numbers: np.ndarray) -> np.ndarray:
        """Return which rows break the rule. A row that lacks a cell to tell by does not."""
        last = self.positions[-1]
        low, high = self.bounds(last, numbers)
        return (numbers[:, last] < low) | (numbers[:, last] > high)

    def check(self, n_values: list[int | None]) -> None:
        """``n_values`` has the number of each categorical column's values, and otherwise None."""
        check = Checker(self)
        check.require(isinstance(self.text, str), "text", "is not text")
        check.length("columns", *check.array("positions", np.int64, SOME))
        check.indices("positions", len(n_values))


def unbounded(n_rows: int) -> np.ndarray:
    return np.full(n_rows, np.nan)


def joint_bounds(rules: list[Rule], position: int, numbers: np.ndarray) -> Bounds:
    """Return the bounds that all the rules put on a column. Where they conflict, low > high."""
    low, high = unbounded(len(numbers)), unbounded(len(numbers))
    for rule in rules:
        if position in rule.positions:
            own_low, own_high = rule.bounds(position, numbers)
            low, high = np.fmax(low, own_low), np.fmin(high, own_high)
    return low, high
