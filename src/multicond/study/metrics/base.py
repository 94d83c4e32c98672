"""The ``Metric`` type, the ``metric`` decorator, and common statistics.

A metric gives *statistics*: functions that map weights on the test rows to values. Equal weights
give the estimate, and bootstrap counts give its interval. The weights have shape (n_draws, n_rows)
and the values (n_draws, n_points), where a scalar metric has one point.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from multicond.utils.errors import InputError

if TYPE_CHECKING:
    from multicond.study.protocol.trial import Trial


@dataclass(frozen=True)
class Statistic:
    """One scalar or curve. ``variant`` tells apart several that come from one metric."""

    of: Callable[[np.ndarray], np.ndarray]
    x: Sequence[float | None] = (None,)
    variant: str = ""
    n_trials: Any = 0
    """For a proportion, the number of independent rows or groups: one number, or one per point."""


@dataclass(frozen=True)
class Description:
    label: str
    higher_is_better: bool | None
    x_name: str | None = None
    variant: str = ""
    """The class, field or view that the metric is about. It is the last word of the label."""

    @property
    def sign(self) -> int:
        return -1 if self.higher_is_better is False else 1


@dataclass(frozen=True)
class Metric:
    function: Callable[["Trial"], Any]
    description: Description
    needs: tuple[str, ...]
    target: str | None

    def applies_to(self, trial: "Trial") -> bool:
        is_numeric = np.array(trial.test.y[:1].tolist()).dtype.kind in "biuf"
        if self.target == "classes" and not trial.test.has_classes:
            return False
        if self.target == "numbers" and not is_numeric:
            return False
        return any(map(trial.has, self.needs))

    def statistics(self, trial: "Trial") -> list[Statistic]:
        measured = self.function(trial)
        if isinstance(measured, Statistic | Iterator):
            return [measured] if isinstance(measured, Statistic) else list(measured)
        if np.shape(measured) != (len(trial.test.y),):
            raise InputError(
                f"The metric {self.description.label!r} must give a number for each of the "
                f"{len(trial.test.y)} test rows, but its result has shape {np.shape(measured)}."
            )
        return [Statistic(mean_of(measured))]

    def score(self, trial: "Trial") -> float:
        """Return the estimate of a scalar metric, with no interval."""
        trial.recall = np.empty(0)  # Skip the precision-recall curve, which is not needed here.
        for statistic in self.statistics(trial) if self.applies_to(trial) else ():
            return float(statistic.of(np.ones((1, len(trial.test.y))))[0, 0])
        name = type(trial.final).__name__
        raise InputError(f"The metric {self.description.label!r} does not apply to {name}.")


def metric(
    label: str,
    *,
    higher_is_better: bool | None,
    needs: str | Sequence[str] = "predict",
    target: str | None = None,
    x_name: str | None = None,
) -> Callable[[Callable[["Trial"], Any]], Metric]:
    """Turn a function into a metric that an experiment can name.

    The function takes a ``Trial`` and returns a number for each test row. The metric is their mean.

    Parameters
    ----------
    label : str
        The metric's name in the report.
    higher_is_better : bool or None
        Whether higher values are better, or None if neither direction is.
    needs : str or list of str, default="predict"
        The metric is left out for a model that has none of these attributes.
    target : {"classes", "numbers"} or None, default=None
        The metric is left out for any other kind of target.
    x_name : str or None, default=None
        The name of the horizontal axis. Only the built-in metrics that are curves use it.

    Returns
    -------
    decorator : callable
        An experiment names the decorated function as ``module:function``.

    Examples
    --------
    >>> from multicond.study import metric
    >>> @metric("cost of a mistake", higher_is_better=False)
    ... def cost(trial):
    ...     return 5 * (trial.predictions != trial.test.y)
    """
    if not isinstance(label, str) or target not in (None, "classes", "numbers"):
        raise InputError("A metric's label is text, and its target 'classes', 'numbers' or None.")
    attributes = (needs,) if isinstance(needs, str) else tuple(needs)
    description = Description(label, higher_is_better, x_name)
    return lambda function: Metric(function, description, attributes, target)


def mean_of(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function that takes weighted means of ``values``, which has a row per test row."""
    columns = np.asarray(values, dtype=float).reshape(len(values), -1)
    return lambda weights: weights @ columns / weights.sum(axis=1, keepdims=True)


def constant(value: float) -> Statistic:
    """Return a statistic that does not depend on the test rows."""
    return Statistic(lambda weights: np.full((len(weights), 1), value))


def ratio_of(
    numerators: np.ndarray, denominators: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Return a ratio of weighted totals. With several columns, it is the mean of their ratios."""
    numerator, denominator = (
        np.reshape(side, (len(side), -1)).astype(float) for side in (numerators, denominators)
    )

    def ratio(weights: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # A resample may lack a rare class.
            return np.nanmean(weights @ numerator / (weights @ denominator), axis=1, keepdims=True)

    return ratio


def macro_f1(true: np.ndarray, predicted: np.ndarray, rows: np.ndarray) -> Statistic:
    """Return the mean F1 of the true labels, given which test row each pair of labels is from."""
    labels, codes = np.unique(np.concatenate([true, predicted]), return_inverse=True)
    hits, totals = np.zeros((2, rows.max() + 1, len(labels)))
    np.add.at(totals, (np.tile(rows, 2), codes), 1)
    np.add.at(hits, (rows, codes[: len(true)]), 2.0 * (true == predicted))
    is_true = np.isin(labels, true)
    return Statistic(ratio_of(hits[:, is_true], totals[:, is_true]))
