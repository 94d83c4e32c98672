"""The training rows' order in time."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.schema import Schema
from multicond.utils.errors import listed
from multicond.utils.validation import check_unmasked

LATER_SHARE = 0.2
MIN_EARLIER_SHARE = 0.2
N_PERIODS = 40
"""The internal folds keep this many periods whole, so that neighbours in time do not leak."""


@dataclass(frozen=True)
class Timeline:
    ranks: np.ndarray
    """Each row's rank among the distinct times. A row with no time has −1, as the earliest."""
    name: Any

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
        if isinstance(series.dtype, pd.PeriodDtype):
            series = series.dt.start_time
        field = Field.of(series)
        if field.kind in ("category", "nested") and not field.ordered:
            raise ValueError("times must be numbers or dates. If they are text, convert them.")
        return cls(_ranks(field.to_numbers(series)), getattr(times, "name", None))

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

    def periods(self, is_counted: np.ndarray) -> np.ndarray:
        """Cut time into periods that share the times of some rows equally."""
        distinct = np.unique(self.ranks[is_counted])
        return np.searchsorted(distinct, self.ranks) * N_PERIODS // len(distinct)

    def column_in(self, schema: Schema, numbers: np.ndarray) -> int | None:
        """Return a modelled column in the times' order: the one of their name, or else a date."""
        alike = {
            position: schema.fields[j]
            for position, j in enumerate(schema.modelled)
            if schema.fields[j].kind != "category"
            and np.array_equal(_ranks(numbers[:, j]), self.ranks)
        }
        return max(
            alike, key=lambda p: (alike[p].name == self.name, alike[p].kind == "date"), default=None
        )


def _ranks(numbers: np.ndarray) -> np.ndarray:
    return pd.factorize(numbers, sort=True)[0]
