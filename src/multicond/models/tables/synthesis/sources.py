"""The earlier columns of the training rows, as the regressors that a conditional chooses among."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri

from multicond.models.tables.encoding.shapes import Shape, compress, expand
from multicond.models.tables.synthesis.marginal import Marginal
from multicond.models.tables.synthesis.router import Places, places_among

KNOTS_BY_RANK, KNOTS_BY_SIZE = 25, 13
MAX_INDICATORS = 32
MAX_CLOSEST = 32


@dataclass(frozen=True)
class Source:
    knots: np.ndarray
    is_unordered: bool
    curves: np.ndarray
    """Each regressor's value at each place."""
    regressors: np.ndarray
    """Their values in the training rows, with a mean of 0 and a variance of 1."""


@dataclass
class Sources:
    """It grows as the columns are learnt in turn."""

    min_count: int
    n_rows: int
    by_key: dict[int, Source] = field(default_factory=dict)
    places: Places = field(default_factory=dict)

    def add_number(self, key: int, numbers: np.ndarray, marginal: Marginal) -> None:
        """Its regressors are itself, its logarithm if it is skewed, and two curves in its rank."""
        unit = log_unit(numbers)
        by_rank = np.interp(np.linspace(0, 1, KNOTS_BY_RANK), marginal.ranks, marginal.values)
        least, greatest = compress(marginal.ends, unit)
        by_size = expand(np.linspace(least, greatest, KNOTS_BY_SIZE), unit)
        knots = np.unique([*by_rank, *by_size[1:-1].clip(*marginal.ends)])
        ranks = np.mean(marginal.ranks_between(knots, knots), axis=0)
        scores = ndtri(ranks.clip(0.005, 0.995))
        curves = [knots - knots[0], scores, scores**2, *([compress(knots, unit)] if unit else [])]
        self._add(key, numbers, knots, np.array(curves), is_unordered=False)

    def add_category(
        self, key: int, numbers: np.ndarray, is_ordered: bool, n_levels: int = 0
    ) -> None:
        """Its regressors mark its commonest levels. The first ``n_levels`` are always knots."""
        known = np.append(numbers[~np.isnan(numbers)], np.arange(n_levels))
        knots, counts = np.unique(known, return_counts=True)
        n_marked = min(MAX_INDICATORS, np.count_nonzero(counts >= self.min_count))
        commonest = np.argsort(-counts, kind="stable")[:n_marked]
        curves = 1.0 * (commonest[:, None] == np.arange(len(knots)))
        if is_ordered:
            curves = np.vstack([np.arange(len(knots)), curves])
        self._add(key, numbers, knots, curves, not is_ordered)

    def closest(self, rows: np.ndarray, responses: np.ndarray) -> tuple[list[int], np.ndarray]:
        """Return the sources that go most with some centred responses, and their cross-products."""
        padded = np.zeros((self.n_rows, len(responses)), np.float32)
        padded[rows] = responses.T
        crosses = {key: each.regressors @ padded for key, each in self.by_key.items()}

        def closeness(key: int) -> float:
            squares = np.sum(crosses[key] ** 2, axis=1)
            return squares.sum() if self.by_key[key].is_unordered else squares.max()

        keys = sorted((key for key in crosses if len(crosses[key])), key=closeness, reverse=True)
        keys = keys[:MAX_CLOSEST]
        return keys, np.vstack([np.zeros(len(responses)), *(crosses[key] for key in keys)])

    def _add(
        self,
        key: int,
        numbers: np.ndarray,
        knots: np.ndarray,
        curves: np.ndarray,
        is_unordered: bool,
    ) -> None:
        places, is_empty = places_among(knots, numbers), np.arange(len(knots) + 1) == len(knots)
        curves = np.vstack([np.column_stack([curves, curves.mean(axis=1)]), is_empty])
        regressors = np.array([np.interp(places, np.arange(len(own)), own) for own in curves])
        varies = np.ptp(regressors, axis=1) > 0
        curves, regressors = curves[varies], regressors[varies]
        centres, scales = regressors.mean(axis=1)[:, None], regressors.std(axis=1)[:, None]
        self.by_key[key] = Source(
            knots,
            is_unordered,
            (curves - centres) / scales,
            ((regressors - centres) / scales).astype(np.float32),
        )
        self.places[key] = places


def log_unit(numbers: np.ndarray) -> float:
    """Return the unit for ``compress``, which is 0 unless the numbers are skewed."""
    known = numbers[~np.isnan(numbers)]
    return Shape.fit(known).unit if len(known) else 0.0
