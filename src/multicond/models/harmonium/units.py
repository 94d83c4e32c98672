"""From a user's columns to a harmonium's visible units, and back."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, logit
from sklearn.preprocessing import StandardScaler

from multicond.utils.validation import constant_columns
from multicond.utils.views import view_columns

BERNOULLI, CATEGORICAL, GAUSSIAN = UNIT_TYPES = ("bernoulli", "categorical", "gaussian")
MAX_CATEGORIES = 1000


@dataclass(frozen=True)
class Visible:
    """The states of the visible units for some rows, which this package calls documents.

    ``on`` says which Bernoulli units (words) and categories are 1. ``reals`` holds the standardised
    Gaussian columns.
    """

    on: sparse.csr_array
    reals: np.ndarray

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        return self.on @ weights[: self.on.shape[1]] + self.reals @ weights[self.on.shape[1] :]

    def take(self, rows: np.ndarray) -> "Visible":
        return Visible(self.on[rows], self.reals[rows])

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of documents that have each word or category."""
        return np.bincount(self.on.indices, minlength=self.on.shape[1])

    @property
    def constant_units(self) -> np.ndarray:
        """The indices of the units that have the same state in every document."""
        n_documents, n_discrete = self.on.shape
        discrete = np.flatnonzero((self.counts == 0) | (self.counts == n_documents))
        return np.append(discrete, n_discrete + constant_columns(self.reals))

    @cached_property
    def frequencies(self) -> np.ndarray:
        """The share of documents that have each word or category, smoothed to avoid 0 and 1."""
        n_documents = self.on.shape[0]
        return (np.ones(n_documents, np.float32) @ self.on + 0.5) / (n_documents + 1.0)


def types_of(
    units: str | Mapping[str, str], views: Any, n_features: int, names: np.ndarray | None
) -> np.ndarray:
    """Return each column's type, from an estimator's ``units``."""
    if isinstance(units, str):
        return np.full(n_features, units)
    types: dict[int, str] = {}
    for view, kind in units.items():
        for column in view_columns(view, views[view], n_features, names):
            if types.setdefault(column, kind) != kind:
                raise ValueError(f"units makes column {column} both {types[column]} and {kind}.")
    return np.array([types.get(column, BERNOULLI) for column in range(n_features)])


def _dense(data: Any, columns: np.ndarray) -> np.ndarray:
    if not columns.any():
        return np.empty((data.shape[0], 0))
    part = data[:, np.flatnonzero(columns)]
    return np.ascontiguousarray(part.toarray() if sparse.issparse(part) else part, dtype=float)


def _indicators(column: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    """One-hot encode a column. A cell matches a category even if it was rounded to float32."""
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, column)
    rows = np.flatnonzero(np.isclose(column, values[nearest], rtol=2.0**-23, atol=0))
    return sparse.csr_array(
        (np.ones(len(rows), bool), (rows, nearest[rows])), (len(column), len(values))
    )


class Units(NamedTuple):
    """The units are the Bernoulli columns, then the categories, then the Gaussian columns."""

    types: np.ndarray
    categories: list[np.ndarray]
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(cls, data: Any, types: np.ndarray) -> "Units":
        categories = [np.unique(column) for column in _dense(data, types == CATEGORICAL).T]
        for column, values in zip(np.flatnonzero(types == CATEGORICAL), categories, strict=True):
            if len(values) > MAX_CATEGORIES:
                raise ValueError(
                    f"The categorical column {column} has {len(values):,} values, and the limit is "
                    f"{MAX_CATEGORIES:,}. Is it a measurement?"
                )
        if GAUSSIAN not in types:
            return cls(types, categories, np.empty(0), np.empty(0))
        scaler = StandardScaler().fit(_dense(data, types == GAUSSIAN))
        return cls(types, categories, scaler.mean_, scaler.scale_)

    @property
    def sizes(self) -> tuple[int, list[int], int]:
        """The number of words, of each variable's categories, and of reals."""
        return int(np.sum(self.types == BERNOULLI)), list(map(len, self.categories)), len(self.mean)

    @property
    def columns(self) -> np.ndarray:
        """The column of each unit."""
        words, variables, reals = (np.flatnonzero(self.types == kind) for kind in UNIT_TYPES)
        return np.concatenate([words, np.repeat(variables, np.array(self.sizes[1], int)), reals])

    def encode(self, data: Any, binarize: float | None) -> Visible:
        is_word = self.types == BERNOULLI
        words = data if is_word.all() else data[:, np.flatnonzero(is_word)]
        if binarize is None:
            values = words.data if sparse.issparse(words) else words
            if ((values != 0) & (values != 1)).any():
                raise ValueError("With binarize=None, Bernoulli columns must hold only 0 and 1.")
        on = sparse.csr_array(words > (binarize or 0))
        if self.categories:
            pairs = zip(_dense(data, self.types == CATEGORICAL).T, self.categories, strict=True)
            indicators = [_indicators(column, values) for column, values in pairs]
            on = sparse.hstack([on, *indicators], format="csr")
        return Visible(on, (_dense(data, self.types == GAUSSIAN) - self.mean) / self.scale)

    def erased_columns(self, data: Any, visible: Visible) -> np.ndarray:
        """Return the Bernoulli columns that vary in ``data``, but are all 1 once binarised."""
        always_on = self.types == BERNOULLI
        always_on[np.flatnonzero(always_on)] = visible.counts[: self.sizes[0]] == data.shape[0]
        return np.delete(np.flatnonzero(always_on), constant_columns(_dense(data, always_on)))

    def decode(self, entries: np.ndarray, reals: np.ndarray) -> np.ndarray:
        """Return rows in the user's columns and units."""
        X, (documents, units) = np.zeros((len(reals), len(self.types))), entries
        values = np.concatenate([np.ones(self.sizes[0]), *self.categories])
        X[documents, self.columns[units]] = values[units]
        X[:, self.types == GAUSSIAN] = self.mean + self.scale * reals
        return X

    def biases(self, visible: Visible) -> np.ndarray:
        """Return the biases with which independent units would fit the data."""
        words, categories = np.split(visible.frequencies, [self.sizes[0]])
        return np.concatenate([logit(words), np.log(categories), np.zeros(len(self.mean))])

    def log_probabilities(self, visible: Visible, natural: np.ndarray) -> np.ndarray:
        """Return each unit's part of log p(x), given the units' natural parameters."""
        on, edges = visible.on.toarray(), np.cumsum([self.sizes[0], *self.sizes[1]])
        words, reals = natural[:, : edges[0]], natural[:, edges[-1] :]
        parts = [on[:, : edges[0]] * words - np.logaddexp(0, words)]
        parts += [on[:, a:b] * log_softmax(natural[:, a:b], axis=1) for a, b in pairwise(edges)]
        return np.hstack([*parts, -((visible.reals - reals) ** 2 + np.log(2 * np.pi)) / 2])
