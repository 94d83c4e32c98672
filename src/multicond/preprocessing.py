"""Transformers that turn a raw DataFrame into the input that a model needs.

The commands save them with a model, so they keep their fitted state in plain lists and dicts.
"""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from multicond.utils.errors import InputError, listed
from multicond.utils.formulas import unescape_formula
from multicond.utils.identifiers import holds_documents
from multicond.utils.words import ENGLISH, split_words, warn_of_no_known_word


def as_text(cell: Any) -> str:
    """Return a cell as trimmed text, "" if it is missing. A whole number has no ".0"."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    if cell is None or pd.isna(cell) is True:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _category(cell: Any) -> str:
    """Return a cell as text, with one spelling for each of true and false."""
    text = as_text(cell)
    return text.lower() if text.lower() in ("true", "false") else text


def _loose_spelling(cell: Any) -> str:
    """Return a spelling that ignores how a file was parsed: "true" for TRUE, "7" for 07 or 7.0."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", unescape_formula(_category(cell)))


def exact_number(cell: Any) -> Decimal | None:
    """Return the number that a cell is or spells, if any."""
    text = as_text(cell)
    return Decimal(text) if re.fullmatch(r"[-+]?(\d*\.)?\d+([eE][-+]?\d{1,3})?", text) else None


def _by_key(categories: Sequence[Any], key: Callable[[Any], Any]) -> dict[Any, Any]:
    """Return each category under its key, unless it has none or shares it."""
    counts = Counter(keys := list(map(key, categories)))
    pairs = zip(keys, categories, strict=True)
    return {own: each for own, each in pairs if own is not None and counts[own] == 1}


def match_categories(cells: pd.Series, categories: Sequence[Any]) -> pd.Series:
    """Return the category that each cell matches, or else its own text, or None if it is empty.

    An exact match comes first. Otherwise a cell matches a category that differs only in how it was
    parsed, as 7 matches "007" and 0.1 matches "0.10", if there is just one such category. The
    texts "1.1" and "1.10" stay apart, because they may be versions or codes.
    """
    by_text = {as_text(each): each for each in categories}
    by_loose, by_value = _by_key(categories, _loose_spelling), _by_key(categories, exact_number)

    def match(cell: Any) -> Any:
        if (text := as_text(cell)) in by_text:
            return by_text[text]
        equal = by_value.get(exact_number(text))
        if equal is not None and not (isinstance(cell, str) and isinstance(equal, str)):
            return equal
        return by_loose.get(_loose_spelling(text), text or None)

    positions, distinct = pd.factorize(cells, use_na_sentinel=False)
    matched = np.fromiter(map(match, distinct), object)
    return pd.Series(matched[positions], cells.index, object, cells.name)


def _parsable_categories(cells: pd.Series, min_count: int) -> list[str]:
    """Return the common categories that look like numbers or booleans, and like no other."""
    counts = cells.value_counts().groupby(as_text).sum()
    numbers = _by_key(counts.index, exact_number).values()
    by_loose = _by_key(counts.index, _loose_spelling)
    parsable = [*numbers, *(by_loose[word] for word in ("true", "false") if word in by_loose)]
    return sorted(text for text in parsable if counts[text] >= min_count)


def _is_date(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells.dropna()) in ("datetime64", "datetime", "date")


def _columns(table: Any, names: list[str]) -> list[pd.Series]:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"This model needs a DataFrame with the columns {listed(names)}.")
    present = [as_text(name) for name in table.columns]
    if absent := [name for name in names if name not in present]:
        raise InputError(f"The table lacks the columns {listed(absent)}. It has {listed(present)}.")
    if repeated := [name for name in names if present.count(name) > 1]:
        raise InputError(f"The table has the columns {listed(repeated)} more than once.")
    return [table.iloc[:, present.index(name)] for name in names]


def _texts(table: Any, name: str) -> list[str]:
    return [as_text(cell) for cell in _columns(table, [name])[0]]


class ColumnMatcher(TransformerMixin, BaseEstimator):
    """Find columns by their trimmed names, and spell their categories as in training.

    This lets a table model take a frame from any file reader, even one that parsed the category
    "TRUE" as a boolean or "07" as a number.

    Parameters
    ----------
    min_count : int, default=5
        A category that fewer rows hold is not stored, and must be spelt as it was.

    Attributes
    ----------
    columns_ : list of str
        The columns that are read.
    categories_ : dict
        For each column that holds no numbers, dates or free text, those of its categories that a
        reader might have parsed. Any other is its own text, and need not be stored.

    See Also
    --------
    TableEncoder : Also turns the categories into numbers.

    Examples
    --------
    >>> matcher = ColumnMatcher().fit(pd.DataFrame({"code": ["07", "12"] * 5}))
    >>> matcher.transform(pd.DataFrame({"code": [7]}))["code"].tolist()
    ['07']
    """

    def __init__(self, min_count: int = 5) -> None:
        self.min_count = min_count

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Record the columns and their categories.

        Parameters
        ----------
        X : DataFrame
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self.columns_ = [as_text(name) for name in X.columns]
        self.categories_ = {
            name: _parsable_categories(cells, self.min_count)
            for name, cells in zip(self.columns_, _columns(X, self.columns_), strict=True)
            if not (
                pd.api.types.is_numeric_dtype(cells) or _is_date(cells) or holds_documents(cells)
            )
        }
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Select the columns, and spell their categories as in training.

        Parameters
        ----------
        X : DataFrame
            A table with the columns in ``columns_``, in any order.

        Returns
        -------
        DataFrame
            The columns in ``columns_``, in that order.
        """
        check_is_fitted(self)
        columns = dict(zip(self.columns_, _columns(X, self.columns_), strict=True))
        for name, categories in self.categories_.items():
            columns[name] = match_categories(columns[name], categories)
        return pd.DataFrame({name: cells.array for name, cells in columns.items()}, X.index)


class TableEncoder(TransformerMixin, BaseEstimator):
    """Pass numeric columns through and one-hot encode the others, matching columns by name.

    A missing or unseen category is NaN in all of its column's indicators. If a column holds only
    one value and "", as a column of tick marks does, then "" is a category too.

    Parameters
    ----------
    max_categories : int, default=None
        Only this many of a column's commonest categories are kept. The others count as unseen.
    split_dates : bool, default=True
        Whether a date becomes four numbers: its days since 1970, its month, its day of the week and
        its hour. Otherwise it is a category.

    Attributes
    ----------
    columns_ : list of str
        The columns that are read.
    categories_ : dict
        For each column that holds neither numbers nor dates, its categories.
    dates_ : list of str
        The columns of dates.

    See Also
    --------
    ColumnMatcher : Matches columns and categories, but keeps the table a DataFrame.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [30, 40], "smokes": ["no", "yes"]})
    >>> TableEncoder().fit_transform(table).tolist()
    [[30.0, 0.0], [40.0, 1.0]]
    """

    def __init__(self, max_categories: int | None = None, split_dates: bool = True) -> None:
        self.split_dates = split_dates
        self.max_categories = max_categories

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Record the columns that are not empty, and their categories.

        Parameters
        ----------
        X : DataFrame
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self.columns_ = [as_text(name) for name in X.columns[X.notna().any()]]
        columns = dict(zip(self.columns_, _columns(X, self.columns_), strict=True))
        self.dates_ = [
            name for name, cells in columns.items() if self.split_dates and _is_date(cells)
        ]
        self.categories_ = {
            name: self._commonest(cells)
            for name, cells in columns.items()
            if not (pd.api.types.is_numeric_dtype(cells) or name in self.dates_)
        }
        return self

    def _commonest(self, cells: pd.Series) -> list[str]:
        counts = cells.astype(object).value_counts()
        counts = counts.groupby(list(map(_category, counts.index))).sum()
        if len(counts) != 2:
            counts = counts.drop("", errors="ignore")
        return sorted(counts.nlargest(self.max_categories or len(counts)).index)

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """Encode a table as numbers.

        Parameters
        ----------
        X : DataFrame
            A table with the columns in ``columns_``, in any order.

        Returns
        -------
        ndarray of shape (n_samples, n_outputs)
            Numbers and indicators, with NaN for missing cells.
        """
        check_is_fitted(self)
        parts = []
        for name, cells in zip(self.columns_, _columns(X, self.columns_), strict=True):
            if name in self.categories_:
                parts.append(self._indicators(name, cells))
                continue
            if name in self.dates_:
                dates = pd.DatetimeIndex(pd.to_datetime(cells, utc=True))
                days = (dates - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
                parts.append(np.column_stack([days, dates.month, dates.day_of_week, dates.hour]))
                continue
            try:
                parts.append(pd.to_numeric(cells).to_numpy(dtype=float, na_value=np.nan)[:, None])
            except (TypeError, ValueError) as error:
                raise InputError(f"The column {name!r} must be numeric: {error}") from error
        return np.hstack(parts)

    def _indicators(self, name: str, cells: pd.Series) -> np.ndarray:
        categories = self.categories_[name]
        spelt = match_categories(cells, categories)
        if unseen := sorted(set(spelt.dropna()) - set(categories)):
            message = f"The column {name!r} has new categories, taken as missing: {unseen[:5]}"
            warnings.warn(message, stacklevel=2)
        codes = pd.Index(categories).get_indexer(spelt)[:, None]
        indicated = np.arange(len(categories))
        if len(categories) == 2:  # One indicator is enough to tell two categories apart.
            indicated = indicated[1:]
        return np.where(codes < 0, np.nan, codes == indicated)


class TextColumn(TransformerMixin, BaseEstimator):
    """Take one column of documents from a table, for a model that reads raw texts.

    Parameters
    ----------
    column : str
        The name of the column.

    Attributes
    ----------
    columns_ : list of str
        The one column that is read.

    See Also
    --------
    TextEncoder : Counts the words as well.

    Examples
    --------
    >>> TextColumn().fit_transform(pd.DataFrame({"text": ["red fox", None]}))
    ['red fox', '']
    """

    def __init__(self, column: str = "text") -> None:
        self.column = column

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Record the name of the column.

        Parameters
        ----------
        X : DataFrame
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self.columns_ = [self.column]
        return self

    def transform(self, X: pd.DataFrame) -> list[str]:
        """Return the texts in the column.

        Parameters
        ----------
        X : DataFrame
            A table with the columns in ``columns_``, in any order.

        Returns
        -------
        list of str
            A text for each row, which is "" where the cell is missing.
        """
        check_is_fitted(self)
        return _texts(X, self.columns_[0])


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
    any_script_ : bool
        Whether words are cut as the topic models cut them. A model saved by release 0.1 keeps
        the rule of ``CountVectorizer``, by which its vocabulary was made.

    See Also
    --------
    TextColumn : Passes the texts on unchanged.

    Examples
    --------
    >>> TextEncoder().fit(pd.DataFrame({"text": ["red fox", "red hen"]})).vocabulary_
    ['fox', 'hen', 'red']
    """

    def __init__(
        self, column: str = "text", max_words: int = 5000, stop_words: str | None = None
    ) -> None:
        self.column = column
        self.max_words = max_words
        self.stop_words = stop_words

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Choose the vocabulary.

        Parameters
        ----------
        X : DataFrame
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self.columns_, self.any_script_ = [self.column], True
        stopped = sorted(ENGLISH) if self.stop_words == "english" else self.stop_words
        vectorizer = self._vectorizer(binary=True, max_features=self.max_words, stop_words=stopped)
        try:
            vectorizer.fit(_texts(X, self.column))
        except ValueError as error:
            raise InputError(f"The column {self.column!r} has no words to learn from.") from error
        self.vocabulary_ = vectorizer.get_feature_names_out().tolist()
        return self

    def transform(self, X: pd.DataFrame) -> sparse.csr_array:
        """Count the words of the vocabulary in each document.

        Parameters
        ----------
        X : DataFrame
            A table with the columns in ``columns_``, in any order.

        Returns
        -------
        sparse array of shape (n_samples, n_words)
            Counts, in the order of ``vocabulary_``.
        """
        check_is_fitted(self)
        vectorizer = self._vectorizer(vocabulary=self.vocabulary_, dtype=np.float32)
        counts = sparse.csr_array(vectorizer.transform(texts := _texts(X, self.columns_[0])))
        if not counts.nnz and any(texts):
            warn_of_no_known_word(self.vocabulary_)
        return counts

    def _vectorizer(self, **options: Any) -> CountVectorizer:
        if self.any_script_:
            options |= {"tokenizer": split_words, "token_pattern": None, "lowercase": False}
        return CountVectorizer(**options)
