"""A column that has one value.

It has no exceptions, because a column that is nearly always 0 may record the rare event that the
table is about.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multicond.models.tables.rules.evidence import Evidence
from multicond.models.tables.rules.rule import Bounds, Rule
from multicond.utils.state import Checker


@dataclass(frozen=True, repr=False, eq=False)
class Constant(Rule):
    value: float

    def bounds(self, position: int, numbers: np.ndarray) -> Bounds:
        return np.full(len(numbers), self.value), np.full(len(numbers), self.value)

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        Checker(self).length("positions", 1)
        Checker(self).numbers("value")


def find_constants(table: Evidence) -> Iterator[Constant]:
    for j in np.flatnonzero(table.n_distinct == 1).tolist():
        is_known = ~np.isnan(table.numbers[:, j])
        if table.is_common(j).all() and not table.fields[j].pattern:
            (value,) = table.values(j).tolist()
            or_empty = "" if is_known.all() else " or empty"
            text = f"{table.name(j)} is always {table.value(j, value)}{or_empty}"
            yield Constant(text, np.array([j]), value)
