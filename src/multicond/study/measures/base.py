"""What a metric is.

A metric returns *statistics*: functions from weights on the test rows to figures. Equal weights
give the estimate, and bootstrap counts its interval. Shapes are (n_draws, n_rows) in, and
(n_draws, n_points) out, where a curve has many points and a scalar one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from multicond.study.trial import Trial

PREDICTS = ("predict",)


@dataclass(frozen=True)
class Statistic:
    """One scalar or curve. ``variant`` tells apart several that come from one metric."""

    of: Callable[[np.ndarray], np.ndarray]
    x: Sequence[float | None] = (None,)
    variant: str = ""


@dataclass(frozen=True)
class Metric:
    """``sign`` is 1 if higher is better. It applies to models with any attribute in ``needs``."""

    label: str
    sign: int
    needs: tuple[str, ...]
    statistics: Callable[[Trial], Iterator[Statistic]]
    x_name: str | None = None

    def applies_to(self, trial: Trial) -> bool:
        return any(
            hasattr(trial.final, name) or hasattr(trial.encoder, name) for name in self.needs
        )


def mean_of(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the weighted mean of a value, or a row of values, for each test row."""
    columns = np.asarray(values, dtype=float).reshape(len(values), -1)
    return lambda weights: weights @ columns / weights.sum(axis=1, keepdims=True)


def constant(value: float) -> Statistic:
    """Return a figure that does not depend on the test rows."""
    return Statistic(lambda weights: np.full((len(weights), 1), value))


def ratio_of(
    numerators: np.ndarray, denominators: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Return a ratio of weighted totals. With several columns, it is the mean of their ratios."""
    above, below = (
        np.reshape(side, (len(side), -1)).astype(float) for side in (numerators, denominators)
    )

    def ratio(weights: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # A resample may lack a rare class.
            return np.nanmean(weights @ above / (weights @ below), axis=1, keepdims=True)

    return ratio


def macro_f1(true: np.ndarray, predicted: np.ndarray, rows: np.ndarray) -> Statistic:
    """Return the mean F1 of the true labels, given which test row each pair of labels is from."""
    labels, codes = np.unique(np.concatenate([true, predicted]), return_inverse=True)
    hits, totals = np.zeros((2, rows.max() + 1, len(labels)))
    np.add.at(totals, (np.tile(rows, 2), codes), 1)
    np.add.at(hits, (rows, codes[: len(true)]), 2.0 * (true == predicted))
    is_true = np.isin(labels, true)
    return Statistic(ratio_of(hits[:, is_true], totals[:, is_true]))
