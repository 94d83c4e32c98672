"""How each column appears among the regressors of the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from multicond.models.tables.encoding.columns import centre_and_scale
from multicond.models.tables.encoding.shapes import Shape, compress, spikes
from multicond.utils.state import ANY, SOME, Checker

MAX_FEATURES = 2000
"""A wide table's columns share about this many features equally."""
MAX_INDICATORS = 128
MAX_LEVELS_AS_LINES = 8
KNOT_RANKS = np.array([0.03, 0.25, 0.5, 0.75, 0.97])


@dataclass(frozen=True)
class Indicators:
    """The features of a category: whether it has each of its commonest values."""

    values: np.ndarray
    shares: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, shares: np.ndarray, max_features: int) -> Self:
        n_features = min(max_features, 1 if len(values) == 2 else MAX_INDICATORS)
        commonest = np.argsort(-shares, kind="stable")[:n_features]
        return cls(values[commonest], shares[commonest])

    @property
    def are_lines(self) -> np.ndarray:
        return np.full(len(self.values), len(self.values) <= MAX_LEVELS_AS_LINES)

    @property
    def variances(self) -> np.ndarray:
        return self.shares * (1 - self.shares) + 1e-9

    def __call__(self, numbers: np.ndarray) -> np.ndarray:
        return (numbers == self.values[:, None]) - self.shares[:, None]

    def check(self, n_values: int) -> None:
        check = Checker(self)
        check.array("shares", np.float64, *check.array("values", np.float64, ANY))
        check.indices("values", n_values)


@dataclass(frozen=True)
class Curves:
    """The features of a number: a line, and then curves that are orthogonal to it.

    The curves span a natural cubic spline, an indicator of each spike and, if the line is on a
    logarithmic scale, the number itself.
    """

    shape: Shape
    centre: float
    scale: float
    knots: np.ndarray
    spikes: np.ndarray
    mixing: np.ndarray
    """The matrix that makes those functions orthonormal over the training rows."""

    @classmethod
    def fit(cls, values: np.ndarray, shares: np.ndarray, shape: Shape, max_features: int) -> Self:
        compressed = compress(values, shape.unit)
        centre, scale = centre_and_scale(compressed, shares)
        own_spikes = spikes(values, shares)
        ranks = np.where(np.isin(values, own_spikes), 0.01, shares).cumsum()
        knots = np.unique(compressed[np.searchsorted(ranks, KNOT_RANKS * ranks[-1])])
        unmixed = cls(shape, centre, scale, (knots - centre) / scale, own_spikes, np.empty(0))
        functions = unmixed._functions(values)
        mixing = _orthonormalising((functions * shares) @ functions.T)[1 : 1 + max_features]
        return cls(shape, centre, scale, unmixed.knots, own_spikes, mixing)

    @property
    def are_lines(self) -> np.ndarray:
        return np.arange(len(self.mixing)) == 0

    @property
    def variances(self) -> np.ndarray:
        return np.ones(len(self.mixing))

    @property
    def n_functions(self) -> int:
        return 2 + bool(self.shape.unit) + len(self.spikes) + max(len(self.knots) - 2, 0)

    def __call__(self, numbers: np.ndarray) -> np.ndarray:
        return self.mixing @ self._functions(numbers)

    def _functions(self, numbers: np.ndarray) -> np.ndarray:
        functions, knots = np.ones((self.n_functions, len(numbers))), self.knots
        functions[1] = line = (compress(numbers, self.shape.unit) - self.centre) / self.scale
        if self.shape.unit:
            functions[2] = numbers / self.shape.greatest
        start = 2 + bool(self.shape.unit)
        stop = start + len(self.spikes)
        functions[start:stop] = numbers == self.spikes[:, None]
        if len(knots) > 2:  # Hastie, Tibshirani and Friedman, The Elements, equation 5.4.
            beyond = np.maximum(line - knots[:, None], 0)
            cubes = beyond * beyond * beyond
            differences = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
            functions[stop:] = differences[:-1] - differences[-1]
        return functions

    def check(self) -> None:
        check = Checker(self)
        check.array("knots", np.float64, SOME)
        check.array("spikes", np.float64, ANY)
        check.numbers("centre", "scale")
        check.array("mixing", np.float64, ANY, self.n_functions)
        Checker(self.shape).numbers("unit", "least", "greatest", "low_fence", "high_fence")


def _orthonormalising(products: np.ndarray) -> np.ndarray:
    """Run Gram–Schmidt on functions with these inner products, and drop any that is redundant."""
    mixing = np.empty((0, len(products)))
    for function in np.eye(len(products)):
        rest = function - (mixing @ products @ function) @ mixing
        if (square := rest @ products @ rest) > 1e-7 * (function @ products @ function):
            mixing = np.vstack([mixing, rest / np.sqrt(square)])
    return mixing


@dataclass(frozen=True)
class Basis:
    """The features of a whole table. Feature 0 is the constant 1."""

    columns: list[Indicators | Curves]

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of the design that each column has."""
        edges = np.cumsum([1, *(len(each.are_lines) for each in self.columns)]).tolist()
        return list(map(slice, edges[:-1], edges[1:]))

    @cached_property
    def sources(self) -> np.ndarray:
        """The column of each feature, or −1 for the constant."""
        sizes = [1, *(len(each.are_lines) for each in self.columns)]
        return np.repeat(np.arange(-1, len(self.columns)), sizes)

    @cached_property
    def are_lines(self) -> np.ndarray:
        return np.concatenate([[False], *(each.are_lines for each in self.columns)])

    @cached_property
    def variances(self) -> np.ndarray:
        """Those of the features over the training rows, with 1 for the constant."""
        return np.concatenate([[1], *(each.variances for each in self.columns)])

    def design(self, numbers: np.ndarray) -> np.ndarray:
        """Return the features of some rows. Those of a gap are 0, which is their mean."""
        design = np.ones((len(self.sources), len(numbers)), np.float32)
        for column, span, own in zip(self.columns, self.spans, numbers.T, strict=True):
            design[span] = np.where(np.isnan(own), 0, column(own))
        return design

    def without_wild(self, numbers: np.ndarray) -> np.ndarray:
        """Return a copy of some rows in which each wild number is a gap."""
        numbers = np.array(numbers, order="F")
        for column, own in zip(self.columns, numbers.T, strict=True):
            if isinstance(column, Curves):
                own[column.shape.is_wild(own)] = np.nan
        return numbers

    def check(self, n_values: list[int | None]) -> None:
        check = Checker(self)
        check.length("columns", len(n_values))
        for features, count in zip(self.columns, n_values, strict=True):
            if isinstance(features, Indicators):
                features.check(count or 0)
            else:
                check.require(count is None, "columns", "has a wrong type")
                features.check()
