"""The rows in which rules are looked for, and the test that a rule is not chance."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import pdtr

from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.holders import Holders
from multicond.preprocessing import as_text

MAX_EXCEPTION_SHARE = 0.03
MIN_CHANCE_RATIO = 10
"""Independent columns must break a rule this many times as often as the table does."""
FALSE_RULE_CHANCE = 1e-3
"""About the chance that a table of independent columns yields a rule of one kind."""


@dataclass(frozen=True)
class Evidence:
    fields: list[Field]
    numbers: np.ndarray
    """The distinct rows, in no meaningful order. A column that is not to be searched is NaN."""
    holders: Holders
    min_count: int
    """A rule may name a value only if it has this many holders."""

    @cached_property
    def codes(self) -> np.ndarray:
        """The rank of each cell among its column's distinct values, or ``GAP``."""
        codes = np.empty(self.numbers.shape, np.int32, order="F")
        for j, own in enumerate(self.numbers.T):
            codes[:, j] = pd.factorize(own, sort=True)[0]
        return codes

    @cached_property
    def n_distinct(self) -> np.ndarray:
        return self.codes.max(axis=0) + 1

    @cached_property
    def is_amount(self) -> np.ndarray:
        """Which columns are numbers or times that vary."""
        return np.array([each.kind != "category" for each in self.fields]) & (self.n_distinct > 1)

    def values(self, position: int) -> np.ndarray:
        """Return the number that each of a column's codes stands for."""
        values = np.empty(self.n_distinct[position] + 1)
        values[self.codes[:, position]] = self.numbers[:, position]
        return values[:GAP]

    def is_common(self, position: int) -> np.ndarray:
        """Return whether a rule may name the value of each of a column's codes."""
        holders = self.holders.of(self.numbers[:, position])
        return np.bincount(self.codes[:, position] - GAP, holders)[1:] >= self.min_count

    def with_column(self, position: int, numbers: np.ndarray) -> Self:
        changed = replace(self, numbers=self.numbers.copy(order="F"))
        changed.numbers[:, position] = numbers
        vars(changed)["codes"] = self.codes.copy(order="F")  # This fills the cached property.
        changed.codes[:, position] = pd.factorize(numbers, sort=True)[0]
        return changed

    def is_beyond_chance(self, n_broken: float, n_rows: float, n_by_chance: float) -> bool:
        """Whether few enough rows break a rule, of which independent columns would break more."""
        is_rare = n_broken <= min(MAX_EXCEPTION_SHARE * n_rows, n_by_chance / MIN_CHANCE_RATIO)
        return bool(is_rare and self.is_significant(pdtr(n_broken, n_by_chance)))

    def is_significant(self, p_value: float) -> bool:
        """Allow for a search through all pairs of columns."""
        return p_value * len(self.fields) ** 2 < FALSE_RULE_CHANCE

    def name(self, position: int) -> str:
        """Return a column's name for a rule's text: in quotes, unless it is one word."""
        name = self.fields[position].name
        if isinstance(name, str):
            return name if re.fullmatch(r"[^\W\d][\w.]*", name) else repr(name)
        return f"column {name!r}"

    def value(self, position: int, number: float) -> str:
        (value,) = self.fields[position].to_series(np.array([number])).tolist()
        return repr(value) if isinstance(value, str) else as_text(value).removesuffix(" 00:00:00")
