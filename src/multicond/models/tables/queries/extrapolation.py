"""Cells beyond their columns' training ranges, and the doubt that they cast on a prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from multicond.models.tables.encoding.columns import Column, Numbers, centre_and_scale
from multicond.models.tables.encoding.schema import Schema

TAIL_SHARE = 0.1
"""A cell is far if it is further out than this share of the range, and than this tail is long."""
MIN_TAIL_ROWS = 15
"""In a small table the tail is longer, since new rows often pass its extremes by chance."""
MAX_DISTANCE = 100.0
MIN_IMPORTANCE = 0.01
"""A column that did not matter within its range may matter beyond it."""
MAX_Z_SCORE = 4.0


@dataclass(frozen=True)
class Excess:
    """Two arrays of shape (n_rows, n_modelled_columns)."""

    distances: np.ndarray
    """How far a number is above its range, or below it if negative, in its column's deviations."""
    is_far: np.ndarray

    @classmethod
    def of(cls, schema: Schema, numbers: np.ndarray) -> Self:
        shape = len(numbers), len(schema.modelled)
        distances, is_far = np.zeros(shape, order="F"), np.zeros(shape, bool, order="F")
        tail = np.clip(MIN_TAIL_ROWS / (schema.n_rows or np.inf), TAIL_SHARE, 0.5)
        for position, (j, column) in enumerate(zip(schema.modelled, schema.columns, strict=False)):
            if not isinstance(column, Numbers):
                continue
            low, high = column.quantiles[[0, -1]]
            if not (rows := (numbers[:, j] < low) | (numbers[:, j] > high)).any():
                continue
            beyond = numbers[rows, j] - np.clip(numbers[rows, j], low, high)
            inner = np.quantile(column.quantiles, [tail, 1 - tail])
            below, above = np.maximum(np.abs(inner - [low, high]), TAIL_SHARE * (high - low))
            is_far[rows, position] = (beyond < -below) | (beyond > above)
            limit = MAX_DISTANCE * deviation_of(column)
            distances[rows, position] = np.clip(beyond, -limit, limit) / deviation_of(column)
        return cls(distances, is_far)


def deviation_of(column: Column) -> float:
    assert isinstance(column, Numbers)
    return centre_and_scale(column.means, column.shares)[1]


def slopes_beyond(importances: np.ndarray, target_scale: float) -> np.ndarray:
    """Return how far the target may move for each deviation that a cell is beyond its range.

    It is the slope of a line that has the column's share of the target's variance.
    """
    return target_scale * np.sqrt(np.maximum(importances, MIN_IMPORTANCE))


def widened(
    quantiles: np.ndarray, medians: np.ndarray, levels: np.ndarray, doubts: np.ndarray
) -> np.ndarray:
    """Move quantiles out as if the target had one more normal error, with deviation ``doubts``."""
    z_scores = np.clip(ndtri(levels), -MAX_Z_SCORE, MAX_Z_SCORE)
    spreads = np.abs(quantiles - medians[:, None])
    return quantiles + np.sign(z_scores) * (np.hypot(spreads, doubts[:, None] * z_scores) - spreads)
