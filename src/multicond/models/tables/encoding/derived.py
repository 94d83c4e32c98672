"""Features that a predictor computes from a column: whether it is empty, or a part of a date."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.rows import Rows

MIN_GAPS_FOR_INDICATOR = 10
GAP_INDICATOR_P_VALUE = 0.001
Aspect = Literal["gap", "hour", "day_of_week", "month"]
CYCLE_SECONDS: dict[Aspect, int] = {
    "hour": 86_400,
    "day_of_week": 7 * 86_400,
    "month": 365 * 86_400,
}


@dataclass(frozen=True)
class Derived:
    """One such feature. Hiding its field hides it too."""

    field: int
    aspect: Aspect

    def read(self, fields: list[Field], numbers: np.ndarray) -> np.ndarray:
        column = numbers[:, self.field]
        if self.aspect == "gap":
            return np.isnan(column).astype(float)
        times = pd.DatetimeIndex((column * fields[self.field].step).astype("datetime64[s]"))
        return getattr(times, self.aspect).to_numpy(float)


def choose_derived(
    fields: list[Field], rows: Rows, strata: np.ndarray, min_cycles: int
) -> list[Derived]:
    """Return the features that may help. ``strata`` are the labelled rows' classes or quartiles.

    A part of a date needs its column to span more than ``min_cycles`` of its cycles.
    """
    derived, gaps, labelled = [], np.isnan(rows.numbers), ~np.isnan(rows.targets)
    for j, field in enumerate(fields):
        if depends_on_target(gaps[labelled, j], strata):
            derived.append(Derived(j, "gap"))
        if field.kind == "date" and not gaps[:, j].all():
            span = np.ptp(rows.numbers[~gaps[:, j], j]) * field.step
            for aspect, cycle in CYCLE_SECONDS.items():
                each = Derived(j, aspect)
                if span > min_cycles * cycle and np.nanstd(each.read(fields, rows.numbers)) > 0:
                    derived.append(each)
    return derived


def depends_on_target(is_marked: np.ndarray, strata: np.ndarray) -> bool:
    """Test by χ² whether a mark, such as a gap, depends on the target's class or quartile."""
    if min(np.count_nonzero(is_marked), np.count_nonzero(~is_marked)) < MIN_GAPS_FOR_INDICATOR:
        return False
    sizes, share = np.bincount(strata), is_marked.mean()
    excess = (np.bincount(strata, is_marked) - share * sizes)[sizes > 0]
    statistic = (excess**2 / sizes[sizes > 0]).sum() / (share * (1 - share))
    return bool(chdtrc(len(excess) - 1, statistic) < GAP_INDICATOR_P_VALUE)
