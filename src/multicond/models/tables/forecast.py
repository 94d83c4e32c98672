"""Predicting rows that are later than the training rows.

A copy of the model is fitted to the earlier rows, and predicts the latest. That backtest gives the
scores, decides whether a trend goes on, and measures how much wider the intervals must be.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Numbers
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.schema import Schema
from multicond.models.tables.queries.extrapolation import deviation_of
from multicond.utils.errors import listed
from multicond.utils.state import Checker
from multicond.utils.validation import check_unmasked

LATER_SHARE = 0.2
MIN_EARLIER_SHARE = 0.2
N_PERIODS = 40
"""The internal folds keep this many periods whole, so that neighbours in time do not leak."""
TREND_POINTS = 12
TREND_ROWS = 500
MIN_TREND_GAIN = 0.02
"""A trend goes on only if it lowers the backtest's loss by this share."""
CLASS_FORMS, NUMBER_FORMS = ("odds",), ("line", "proportion")


@dataclass(frozen=True)
class Timeline:
    ranks: np.ndarray
    """Each row's rank among the distinct times. A row with no time has −1, as the earliest."""

    @classmethod
    def read(cls, times: Any, frame: pd.DataFrame) -> Self:
        """``times`` has a number or a date for each row, or is the name of a column."""
        if np.ndim(times) == 0:
            if times not in frame.columns:
                raise ValueError(
                    f"times is {times!r}, but the columns are {listed(frame.columns)}."
                )
            times = frame[times]
        check_unmasked(times, "times")
        if np.shape(times) not in ((len(frame),), (len(frame), 1)):
            raise ValueError(
                f"times must have a value for each of the {len(frame)} rows, but has shape "
                f"{np.shape(times)}."
            )
        series = frames.as_frame(pd.DataFrame(times)).iloc[:, 0]
        field = Field.of(series)
        if field.kind in ("category", "nested") and not field.ordered:
            raise ValueError("times must be numbers or dates. If they are text, convert them.")
        return cls(_ranks(field.to_numbers(series)))

    def split(
        self, is_labelled: np.ndarray, is_used: np.ndarray, groups: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return which rows the backtest trains on, and which it predicts."""
        ranks = self.ranks[is_labelled & is_used]
        if len(distinct := np.unique(ranks)) < 3:
            raise ValueError("times must have at least 3 different values among the labelled rows.")
        start = max(np.quantile(ranks, 1 - LATER_SHARE, method="higher"), distinct[2])
        later = (self.ranks >= start) & is_labelled & is_used
        earlier = (self.ranks < start) & is_used
        if groups is not None:
            earlier &= ~np.isin(groups, groups[later])
            if np.count_nonzero(earlier & is_labelled) < MIN_EARLIER_SHARE * len(ranks):
                raise ValueError(
                    "Too few rows are both earlier than the latest ones and in other groups. To "
                    "predict the future of the same groups, give times and no groups."
                )
        return earlier, later

    def periods(self, is_used: np.ndarray) -> np.ndarray:
        distinct = np.unique(self.ranks[is_used])
        return np.searchsorted(distinct, self.ranks) * N_PERIODS // len(distinct)

    def column_in(self, schema: Schema, numbers: np.ndarray) -> int | None:
        """Return the modelled column that is in the same order as the times, if there is one."""
        for position, (j, column) in enumerate(zip(schema.modelled, schema.columns, strict=False)):
            if isinstance(column, Numbers) and np.array_equal(_ranks(numbers[:, j]), self.ranks):
                return position
        return None


def _ranks(numbers: np.ndarray) -> np.ndarray:
    return pd.factorize(numbers, sort=True)[0]


@dataclass(frozen=True)
class Forecast:
    """What the backtest showed."""

    column: int | None
    """The modelled column that holds the time, if any does."""
    form: str | None = None
    """The trend: a "line", a "proportion" of each prediction, a line in the log-"odds", or none."""
    slopes: np.ndarray | None = None
    """The change in each output for each deviation of the time."""
    drift: float = 0.0
    """The deviation of the error that later rows have, beyond that of the held-out folds."""
    horizon: float = 1.0
    """How far ahead the backtest looked, in deviations of the time."""

    def extended(self, predictions: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Carry predictions from the end of the training range to the rows' own times."""
        if self.slopes is None:
            return predictions
        steps = distances[:, [self.column]] * self.slopes
        if self.form == "odds":
            return softmax(np.log(predictions + 1e-300) + steps, axis=1)
        return (
            predictions + steps if self.form == "line" else predictions * np.maximum(1 + steps, 0)
        )

    def check(self, n_modelled: int, n_outputs: int) -> None:
        check = Checker(self)
        check.require(self.column in (None, *range(n_modelled)), "column", "is not modelled")
        check.require(self.form in (None, *CLASS_FORMS, *NUMBER_FORMS), "form", "is unknown")
        check.array("slopes", np.float64, n_outputs, optional=True)
        check.require(self.slopes is None or self.column is not None, "slopes", "has no column")
        check.numbers("drift", "horizon")


def trend_slopes(
    predict: Callable[[Cells], np.ndarray], cells: Cells, position: int, column: Any, form: str
) -> np.ndarray:
    """Fit a line to the mean prediction of some rows, as they are all moved through time."""
    times = column.at_ranks((np.arange(TREND_POINTS) + 0.5) / TREND_POINTS)
    copies = cells[np.tile(np.arange(len(cells)), TREND_POINTS)]
    copies.codes[:, position] = column.encode(times).repeat(len(cells))
    copies.warped[:, position] = column.warp(times).repeat(len(cells))
    predictions = predict(copies).reshape(TREND_POINTS, len(cells), -1)
    means = (np.log(predictions + 1e-12) if form == "odds" else predictions).mean(axis=1)
    ahead = (times - column.quantiles[-1]) / deviation_of(column)
    (slopes, ends), *_ = np.linalg.lstsq(np.column_stack([ahead, np.ones(len(ahead))]), means)
    if form == "proportion":
        return np.divide(slopes, ends, np.zeros(len(slopes)), where=ends > 0)
    return slopes
