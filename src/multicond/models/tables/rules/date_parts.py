"""A column that follows from a part of a date, as a weekday's name or a season does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multicond.models.tables.rules.evidence import Evidence
from multicond.models.tables.rules.lookups import Lookup, lookups_by
from multicond.utils.state import Checker

PARTS = {
    "year": "year",
    "month": "month",
    "day_of_week": "weekday",
    "day": "day of the month",
    "hour": "hour",
}
"""From pandas' name to the word in a rule's text."""


@dataclass(frozen=True, repr=False, eq=False)
class DatePart(Lookup):
    part: str
    step: float
    """The seconds in a unit of the date."""

    def keys_of(self, numbers: np.ndarray) -> np.ndarray:
        return _part_of(numbers[:, self.positions[0]], self.step, self.part)

    def mended(self, position: int, numbers: np.ndarray, guesses: np.ndarray) -> np.ndarray:
        is_date = position == self.positions[0]
        return guesses if is_date else super().mended(position, numbers, guesses)

    def check(self, n_values: list[int | None]) -> None:
        super().check(n_values)
        Checker(self).require(self.part in PARTS, "part", "is unknown")
        Checker(self).numbers("step")


def find_date_parts(table: Evidence) -> Iterator[DatePart]:
    is_date = np.array([field.kind == "date" for field in table.fields])
    for key in np.flatnonzero(is_date & table.is_amount).tolist():
        step = table.fields[key].step
        for part, word in PARTS.items():
            of_part = table.with_column(key, _part_of(table.numbers[:, key], step, part))
            is_coarser = (table.n_distinct > 1) & (table.n_distinct <= of_part.n_distinct[key])
            for rule in lookups_by(of_part, key, np.flatnonzero(is_coarser & ~is_date)):
                text = f"the {word} of {table.name(key)} determines {table.name(rule.positions[1])}"
                yield DatePart(text, rule.positions, rule.keys, rule.values, False, part, step)


def _part_of(times: np.ndarray, step: float, part: str) -> np.ndarray:
    seconds = np.floor(times * step).astype("datetime64[s]")
    return getattr(pd.DatetimeIndex(seconds), part).to_numpy(float)
