"""The steps that take a raw DataFrame to the numbers that a model reads.

They are saved with ``compare``'s model, and so hold their state in plain lists.
"""

import re
import unicodedata
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from multicond.errors import InputError


def as_text(cell: Any) -> str:
    """Return a cell as trimmed text, "" if it is missing. A whole number has no ".0"."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    if cell is None or pd.isna(cell) is True:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _category(cell: Any) -> str:
    """Spell a category as it would be after any reader turned TRUE or 07 into a value."""
    text = as_text(cell)
    if text.lower() in ("true", "false"):
        return text.lower()
    return re.sub(r"^0+(?=\d+$)", "", text)


def _columns(table: Any, names: list[str]) -> list[pd.Series]:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"This model needs a DataFrame with the columns {names}.")
    present = [as_text(name) for name in table.columns]
    if absent := [name for name in names if name not in present]:
        raise InputError(f"The table lacks the columns {absent}. It has {present}.")
    if repeated := [name for name in names if present.count(name) > 1]:
        raise InputError(f"The table has the columns {repeated} more than once.")
    return [table.iloc[:, present.index(name)] for name in names]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Pass numeric columns through and one-hot encode the others, matching columns by name.

    A missing or unseen category is NaN in all of its column's indicators.

    Attributes
    ----------
    columns_ : list of str
        The columns that are read.
    categories_ : dict
        For each column that is not numeric, its categories.
    """

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.columns_ = [as_text(name) for name in X.columns[X.notna().any()]]
        self.categories_ = {
            name: sorted(set(map(_category, cells.unique())) - {""})
            for name, cells in zip(self.columns_, _columns(X, self.columns_), strict=True)
            if not pd.api.types.is_numeric_dtype(cells)
        }
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        parts = []
        for name, cells in zip(self.columns_, _columns(X, self.columns_), strict=True):
            if name in self.categories_:
                parts.append(self._indicators(name, cells))
                continue
            try:
                parts.append(pd.to_numeric(cells).to_numpy(dtype=float, na_value=np.nan)[:, None])
            except (TypeError, ValueError) as error:
                raise InputError(f"The column {name!r} must be numeric: {error}") from error
        return np.hstack(parts)

    def _indicators(self, name: str, cells: pd.Series) -> np.ndarray:
        positions, distinct = pd.factorize(cells, use_na_sentinel=False)
        spelt, categories = [_category(cell) for cell in distinct], self.categories_[name]
        if unseen := sorted(set(spelt) - {"", *categories}):
            message = f"The column {name!r} has new categories, taken as missing: {unseen[:5]}"
            warnings.warn(message, stacklevel=2)
        codes = pd.Index(categories).get_indexer(spelt)[positions, None]
        # The first of two categories is just the second's absence.
        return np.where(
            codes < 0, np.nan, codes == np.arange(len(categories) == 2, len(categories))
        )


class TextEncoder(TransformerMixin, BaseEstimator):
    """Count the words in one column of documents. A missing document is an empty one.

    Parameters
    ----------
    column : str
        The name of the column.
    max_words : int, default=5000
        The vocabulary is this many words, those found in the most documents.
    stop_words : "english" or None, default=None
        Words to leave out.

    Attributes
    ----------
    columns_ : list of str
        The one column that is read.
    vocabulary_ : list of str
        The word of each output column.
    """

    def __init__(
        self, column: str = "text", max_words: int = 5000, stop_words: str | None = None
    ) -> None:
        self.column = column
        self.max_words = max_words
        self.stop_words = stop_words

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.columns_ = [self.column]
        vectorizer = CountVectorizer(
            binary=True, max_features=self.max_words, stop_words=self.stop_words
        )
        try:
            vectorizer.fit(self._documents(X))
        except ValueError as error:
            raise InputError(f"The column {self.column!r} has no words to learn from.") from error
        self.vocabulary_ = vectorizer.get_feature_names_out().tolist()
        return self

    def transform(self, X: pd.DataFrame) -> sparse.csr_array:
        check_is_fitted(self)
        vectorizer = CountVectorizer(vocabulary=self.vocabulary_, dtype=np.float32)
        return sparse.csr_array(vectorizer.transform(self._documents(X)))

    def _documents(self, X: pd.DataFrame) -> list[str]:
        return [as_text(cell) for cell in _columns(X, self.columns_)[0]]
