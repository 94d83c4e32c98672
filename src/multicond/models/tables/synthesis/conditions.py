"""Reading ``given``: for each column a value, a range or a set, as closed intervals of numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.given import as_given, given_number, positions_of
from multicond.models.tables.encoding.privacy import (
    is_rare,
    pooled_index,
    revealing,
    with_rare_pooled,
)
from multicond.models.tables.synthesis.sequence import ColumnSequence, Step
from multicond.utils.errors import listed
from multicond.utils.validation import warn_user

SETS = list, set, frozenset, range, np.ndarray, pd.Series, pd.Index
MAX_INTERVALS = 1024


@dataclass(frozen=True)
class Conditions:
    fields: list[Field]
    """The fields, which show any rare category that was given."""
    intervals: dict[int, np.ndarray]
    """For each column that has a condition, rows of (low, high)."""
    stand_ins: dict[int, np.ndarray]
    """For a column, the rare categories that were given. They are drawn as the pooled one."""
    is_inside: bool
    """Whether every condition is within what would be drawn without it."""

    @classmethod
    def read(
        cls,
        given: Mapping[Any, Any] | None,
        fields: list[Field],
        sequence: ColumnSequence,
        ranges: dict[int, np.ndarray],
    ) -> Self:
        """``ranges`` has the least and the greatest training value of each column of numbers."""
        given, fields = as_given(given), list(fields)
        steps = {step.position: step for step in sequence.steps}
        intervals, stand_ins, beyond, is_inside = {}, {}, [], True
        for j, wanted in zip(positions_of(fields, given), given.values(), strict=True):
            if pd.isna(wanted) is True:
                continue
            field = fields[j]
            if j not in steps or field.pattern:
                raise ValueError(
                    f"given has {field.name!r}: {wanted!r}, which the model has not learnt."
                )
            if field.kind == "category":
                values = pd.Series(_categories(field, wanted), dtype=object)
                indices = np.unique([_index(field, steps[j], value) for value in values])
                pooled = with_rare_pooled(field, indices)
                fields[j], stand_ins[j] = revealing(field, values), indices[is_rare(field, indices)]
                intervals[j] = np.unique(pooled)[:, None].repeat(2, axis=1)
                continue
            intervals[j] = own = _merged(_intervals(field, steps[j], wanted))
            least, greatest = ranges.get(j, steps[j].ends)
            if ((own[:, 1] < least) | (own[:, 0] > greatest)).any():
                beyond.append(field.name)
            is_inside &= bool(
                ((own[:, 1] >= steps[j].ends[0]) & (own[:, 0] <= steps[j].ends[1])).all()
            )
        if beyond:
            warn_user(
                f"The condition on {listed(beyond)} is beyond the training range. The other "
                "columns are drawn as at the end of that range."
            )
        return cls(fields, intervals, stand_ins, is_inside)

    def restore_rare(self, numbers: np.ndarray, random: np.random.Generator) -> None:
        """Put the rare categories that were given in place of the pooled one."""
        for j, indices in self.stand_ins.items():
            if len(indices):
                rows = numbers[:, j] == pooled_index(self.fields[j])
                numbers[rows, j] = random.choice(indices, np.count_nonzero(rows))


def _members(field: Field, wanted: Any) -> list[Any]:
    if not isinstance(wanted, SETS):
        return [wanted]
    if not len(wanted) or pd.Series(list(wanted), dtype=object).isna().any():
        raise ValueError(f"given has an empty set or a gap among the values of {field.name!r}.")
    return list(wanted)


def _categories(field: Field, wanted: Any) -> list[Any]:
    if not isinstance(wanted, slice):
        return _members(field, wanted)
    if not field.ordered:
        raise ValueError(f"given has a range for {field.name!r}, whose values have no order.")
    first, last = (
        default if end is None else int(given_number(field, end))
        for end, default in ((wanted.start, 0), (wanted.stop, len(field.values)))
    )
    within = np.arange(first, min(last + 1, len(field.values)))
    within = within[is_rare(field, within) | [field.values[k] is not None for k in within]]
    return _members(field, [field.shown_values[k] for k in within])


def _index(field: Field, step: Step, value: Any) -> float:
    if field.hidden and value == field.hidden.placeholder:
        return pooled_index(field)
    index = given_number(field, value)
    (pooled,) = with_rare_pooled(field, np.array([index]))
    amount = step.conditional.amount
    if pooled not in step.conditional.atoms and not (amount and pooled in amount.marginal.values):
        raise ValueError(f"given has {field.name!r}: {value!r}, which the model has not learnt.")
    return index


def _intervals(field: Field, step: Step, wanted: Any) -> np.ndarray:
    if isinstance(wanted, tuple):
        raise ValueError(
            f"given has a tuple for {field.name!r}. Use slice(low, high) for a range, or a list "
            "for a set."
        )
    members = _members(field, wanted)
    if len(members) > MAX_INTERVALS:
        raise ValueError(f"given has over {MAX_INTERVALS:,} values of {field.name!r}. Use a slice.")
    return np.array([_interval(field, step, each) for each in members])


def _interval(field: Field, step: Step, wanted: Any) -> list[float]:
    if not isinstance(wanted, slice | pd.Interval):
        # In single precision, the column's own 0.1 is not the double 0.1.
        (number,) = field.to_numbers(field.to_series(np.array([given_number(field, wanted)])))
        return [number, number]
    if isinstance(wanted, slice):
        if wanted.step is not None:
            raise ValueError(f"given has a slice with a step for {field.name!r}. Use a list.")
        ends, is_open = [wanted.start, wanted.stop], [False, False]
    else:
        ends, is_open = [wanted.left, wanted.right], [wanted.open_left, wanted.open_right]
    low, high = (
        default if end is None else field.to_numbers(pd.Series([end]))[0]
        for end, default in zip(ends, (-np.inf, np.inf), strict=True)
    )
    low, high = step.grid.inside(low, high, *is_open)
    if not (low <= high and low < np.inf and high > -np.inf):
        raise ValueError(f"given has {field.name!r}: {wanted!r}, which holds none of its values.")
    return [low, high]


def _merged(intervals: np.ndarray) -> np.ndarray:
    """Sort intervals, and join those that overlap."""
    lows, highs = intervals[np.argsort(intervals[:, 0], kind="stable")].T
    reach = np.maximum.accumulate(highs)
    starts = np.flatnonzero(np.append(True, lows[1:] > reach[:-1]))
    return np.column_stack([lows[starts], reach[np.append(starts[1:], len(lows)) - 1]])
