"""Columns that a predictor reads through their learnt effects on the target.

A postcode has too many levels for the members to learn each one, and free text has no levels at
all. So such a column is replaced by a number for each class, or one for a numeric target.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from multicond.models.tables.encoding.fields import is_gap
from multicond.preprocessing import as_text
from multicond.utils.state import SOME, Checker
from multicond.utils.words import split_words


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    rarities: np.ndarray
    """Each word's inverse document frequency."""

    def weigh(self, texts: list[str]) -> sparse.csr_array:
        """Return a row of unit length for each text: (1 + log count) · rarity for each word."""
        counter = CountVectorizer(analyzer=split_words, vocabulary=self.words, dtype=np.float64)
        counts = sparse.csr_array(counter.transform(texts))
        counts.data = (1 + np.log(counts.data)) * self.rarities[counts.indices]
        return normalize(counts)


@dataclass(frozen=True)
class Effects:
    field: int
    table: np.ndarray
    """A row for each of the field's values, or else for each word. Each column is one effect."""
    vocabulary: Vocabulary | None = None

    def read(self, indices: np.ndarray, cells: pd.Series | None) -> np.ndarray:
        """Return each row's effects, from its value's index or from its cell as it was given.

        A level or a word that training did not have has no effect. A gap gives NaN.
        """
        effects = np.full((len(indices), self.table.shape[1]), np.nan)
        is_present = np.zeros(len(indices), bool) if cells is None else ~is_gap(cells)
        if self.vocabulary is None:
            is_known = ~np.isnan(indices)
            effects[is_present] = 0
            effects[is_known] = self.table[indices[is_known].astype(np.intp)]
        elif cells is not None and is_present.any():
            positions, texts = pd.factorize(cells[is_present].astype(object).map(as_text))
            effects[is_present] = (self.vocabulary.weigh(list(texts)) @ self.table)[positions]
        return effects

    def check(self, n_values: int) -> None:
        if self.vocabulary is not None:
            n_values = len(self.vocabulary.words)
            Checker(self.vocabulary).array("rarities", np.float64, n_values)
        Checker(self).array("table", np.float64, n_values, SOME)
