"""How many rows hold a value, or how many people if a person has several rows.

One customer's e-mail address is private however many orders repeat it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.rows import Rows, hash_rows

MIN_PEOPLE = 20
"""Fewer groups than this are taken for sites or shops, and not for people."""
MAX_VALUES_PER_PERSON = 1.1


@dataclass(frozen=True)
class Holders:
    counts: np.ndarray
    """How many of the table's rows each row stands for."""
    people: np.ndarray | None = None

    @classmethod
    def among(
        cls, rows: Rows, groups: np.ndarray | None, fields: list[Field], frame: pd.DataFrame
    ) -> Self:
        """The people are the user's groups, or else the values of an identifier that repeats."""
        candidates = [] if groups is None else [groups]
        for j, field in enumerate(fields):
            if field.pattern:
                codes = pd.factorize(frame.iloc[:, j])[0]
                candidates.append(np.where(codes < 0, -1 - np.arange(len(codes)), codes))
        # Groups that only keep the copies of a row together are no people.
        n_distinct = len(np.unique(rows.origins))
        people = (own[rows.origins] for own in candidates)
        repeated = (own for own in people if MIN_PEOPLE <= len(np.unique(own)) < n_distinct)
        return cls(rows.counts, next(repeated, None))

    def of(self, numbers: np.ndarray) -> np.ndarray:
        """Return what each row adds to the holders of its value in a column. A gap adds 0."""
        if self.people is None:
            return self.counts * ~np.isnan(numbers)
        is_repeat = pd.Series(hash_rows(self.people, numbers)).duplicated().to_numpy()
        return 1 * ~(is_repeat | np.isnan(numbers))

    def learning_weights(self, numbers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For a column that describes people, give each one's first row the weight of them all.

        The other rows get 0. Otherwise one person would be enough to fill a leaf.
        """
        if self.people is None:
            return weights
        is_first = self.of(numbers) > 0
        if is_first.sum() > MAX_VALUES_PER_PERSON * len(np.unique(self.people[is_first])):
            return weights
        pairs = pd.factorize(hash_rows(self.people, numbers))[0]
        return np.bincount(pairs, weights)[pairs] * is_first
