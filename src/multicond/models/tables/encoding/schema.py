"""Which of a table's columns are modelled, and how a table becomes ``Cells``."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP, MAX_LEVELS, Categories, Column, Numbers
from multicond.models.tables.encoding.fields import Field, is_gap
from multicond.models.tables.encoding.rows import Rows
from multicond.utils.errors import listed
from multicond.utils.identifiers import is_identifier
from multicond.utils.state import SOME, Checker
from multicond.utils.validation import check_magnitude, warn_user

REASONS_TO_SET_ASIDE = "empty", "constant", "identifier-like", "nested"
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
    """A feature that is computed from an input column: whether it is missing, or a part of a date.

    Only models with a target use these. Hiding the input column hides its derived columns too.
    """

    field: int
    aspect: Aspect

    def read(self, fields: list[Field], numbers: np.ndarray) -> np.ndarray:
        column = numbers[:, self.field]
        if self.aspect == "gap":
            return np.isnan(column).astype(float)
        times = pd.DatetimeIndex((column * fields[self.field].step).astype("datetime64[s]"))
        return getattr(times, self.aspect).to_numpy(float)


@dataclass(frozen=True)
class Schema:
    """A table's fields, and the columns that the members see."""

    fields: list[Field]
    modelled: np.ndarray
    """The fields that become columns. The others are set aside."""
    derived: list[Derived]
    columns: list[Column]
    """Those of the modelled fields, and then the derived ones."""
    constants: np.ndarray
    """For each field, its only value if it has just one, and otherwise NaN."""
    had_gaps: np.ndarray

    @classmethod
    def choose(cls, fields: list[Field], rows: Rows, strata: np.ndarray | None) -> Self:
        """Choose what to model. ``with_columns`` then learns the columns.

        ``strata`` holds the labelled rows' classes or target quartiles. If it is given, derived
        columns are added where they help.
        """
        gaps = np.isnan(rows.numbers)
        derived = [] if strata is None else _choose_derived(fields, rows, gaps, strata)
        flagged = {each.field for each in derived if each.aspect == "gap"}
        constants, modelled = np.full(len(fields), np.nan), []
        set_aside: dict[str, list[Any]] = {reason: [] for reason in REASONS_TO_SET_ASIDE}
        for j, field in enumerate(fields):
            numbers = rows.numbers[~gaps[:, j], j]
            check_magnitude(numbers, f"Column {field.name!r}")
            if field.kind == "nested":
                set_aside["nested"].append(field.name)
            elif not len(numbers):
                set_aside["empty"].append(field.name)
            elif numbers.min() == numbers.max() and j not in flagged:
                set_aside["constant"].append(field.name)
                constants[j] = numbers[0]
            elif field.kind == "category" and is_identifier(pd.Series(numbers)):
                set_aside["identifier-like"].append(field.name)
            else:
                modelled.append(j)
        reasons = [f"{reason} {listed(names)}" for reason, names in set_aside.items() if names]
        if not modelled:
            raise ValueError(
                f"No column can be modelled, with n_samples={len(gaps)}: {'; '.join(reasons)}."
            )
        if reasons:
            message = f"These columns are set aside: {'; '.join(reasons)}."
            if set_aside["identifier-like"]:
                message += " If text holds numbers or dates, convert it."
            warn_user(message)

        derived = [each for each in derived if each.field in modelled]
        # An identifier's values would identify the training rows, so they are not stored.
        fields = [
            replace(field, values=[]) if field.name in set_aside["identifier-like"] else field
            for field in fields
        ]
        return cls(fields, np.array(modelled), derived, [], constants, gaps.any(axis=0))

    def with_columns(self, rows: Rows, completed: np.ndarray) -> Self:
        """Learn the levels and bins from a completion of the modelled columns."""
        pairs = zip(self.modelled, completed.T, strict=False)
        columns = [_fit_column(self.fields[j], own, rows.weights) for j, own in pairs]
        by_field = self.by_field(completed) if self.derived else completed
        for each in self.derived:
            numbers = each.read(self.fields, rows.numbers if each.aspect == "gap" else by_field)
            columns.append(Numbers.fit(numbers, rows.weights))
        return replace(self, columns=columns)

    @property
    def names(self) -> list[Any]:
        return [field.name for field in self.fields]

    @property
    def fillable(self) -> np.ndarray:
        """The fields that are modelled or constant."""
        return np.union1d(self.modelled, np.flatnonzero(~np.isnan(self.constants)))

    @property
    def sources(self) -> np.ndarray:
        """For each column, the position among ``modelled`` of the field that it comes from."""
        fields = [*self.modelled, *(each.field for each in self.derived)]
        return np.searchsorted(self.modelled, fields)

    def by_field(self, by_column: np.ndarray, set_aside: ArrayLike = np.nan) -> np.ndarray:
        """Expand the modelled columns to all input columns, with ``set_aside`` in the others."""
        by_field = np.full((len(by_column), len(self.fields)), set_aside, np.float64, order="F")
        by_field[:, self.modelled] = by_column[:, : len(self.modelled)]
        return by_field

    def gaps_chosen_by(self, codes: np.ndarray, strata: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return which columns some labelled rows alone would keep. Only gap indicators vary."""
        is_kept = np.ones(len(self.columns), bool)
        for j, each in enumerate(self.derived, len(self.modelled)):
            if each.aspect == "gap":
                is_kept[j] = depends_on_target(codes[rows, j] == 1, strata[rows])
        return is_kept

    def read(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the numbers of a frame with the fields' names. Those set aside are left NaN."""
        numbers = np.full((len(frame), len(self.fields)), np.nan, order="F")
        for j in self.modelled:
            field = self.fields[j]
            numbers[:, j] = field.to_numbers(frame[field.name])
            if field.kind == "category" and np.isnan(numbers[:, j]).all():
                field.warn_if_retyped(frame[field.name])
        return numbers

    def read_given(self, fields: list[Field], given: Mapping[Any, Any] | None) -> np.ndarray:
        """Return a number for each of ``fields``, which is NaN unless its value is given."""
        given = as_given(given)
        names, numbers = [field.name for field in fields], np.full(len(fields), np.nan)
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"given has {listed(unknown)}, but the columns are {listed(names)}.")
        columns = dict(zip(self.modelled.tolist(), self.columns, strict=False))
        for name, value in given.items():
            j = names.index(name)
            numbers[j] = _given_number(fields[j], columns.get(j), value)
        return numbers

    def unseen_levels(self, frame: pd.DataFrame, numbers: np.ndarray) -> np.ndarray:
        """Return which of a frame's ``numbers`` are NaN although their cells are not empty."""
        is_unseen = np.zeros(numbers.shape, bool)
        for j in self.modelled:
            if (field := self.fields[j]).kind == "category":
                is_unseen[:, j] = np.isnan(numbers[:, j]) & ~is_gap(frame[field.name])
        return is_unseen

    def encode(
        self, numbers: np.ndarray, derive: bool, is_unseen: np.ndarray | None = None
    ) -> Cells:
        """Return rows as cells. The derived columns are gaps, unless ``derive`` is true.

        A level that training did not have is marginalised, but it does not set its column's gap
        indicator.
        """
        columns = [numbers[:, j] for j in self.modelled]
        if not (derive and self.derived):
            return Cells.encode(self.columns, columns)
        # If a row has a gap in a column that was always complete in training, its cells went
        # missing for a new reason. So its gap indicators are treated as unknown.
        is_unseen = np.zeros(numbers.shape, bool) if is_unseen is None else is_unseen
        is_empty = np.isnan(numbers) & ~is_unseen
        has_new_gaps = is_empty[:, self.modelled[~self.had_gaps[self.modelled]]].any(axis=1)
        for each in self.derived:
            column = each.read(self.fields, numbers)
            if each.aspect == "gap":
                column[(has_new_gaps | is_unseen[:, each.field]) & (column == 1)] = np.nan
            columns.append(column)
        return Cells.encode(self.columns, columns)

    def check(self, n_fields: int) -> None:
        check = Checker(self)
        check.length("fields", n_fields)
        check.array("modelled", np.int64, SOME)
        check.array("constants", np.float64, n_fields)
        check.array("had_gaps", np.bool_, n_fields)
        check.indices("modelled", n_fields)
        check.require((np.diff(self.modelled) > 0).all(), "modelled", "is not in increasing order")
        is_modelled = {each.field for each in self.derived} <= set(self.modelled.tolist())
        check.require(is_modelled, "derived", "refers to a field that is not modelled")
        check.length("columns", len(self.modelled) + len(self.derived))
        fields = [self.fields[j] for j in self.modelled] + [None] * len(self.derived)
        for field, column in zip(fields, self.columns, strict=True):
            if isinstance(column, Categories):
                column.check(len(field.values) if field else 0)
            else:
                check.require(not field or field.kind != "category", "columns", "has a wrong type")
                column.check()


def training_numbers(fields: list[Field], frame: pd.DataFrame) -> np.ndarray:
    """Return a training table as numbers, with each infinity at its column's finite extreme."""
    numbers, with_infinities = np.empty(frame.shape, order="F"), []
    for j, field in enumerate(fields):
        column = field.to_numbers(frame.iloc[:, j])
        if np.isinf(column).any():
            with_infinities.append(field.name)
            finite = column[np.isfinite(column)]
            if len(finite):
                column = column.clip(finite.min(), finite.max())
            else:
                column = np.full(len(column), np.nan)
        numbers[:, j] = column
    if with_infinities:
        warn_user(
            f"These columns hold infinities: {listed(with_infinities)}. Each counts as its "
            "column's largest or smallest finite value. Use NaN for a missing cell."
        )
    return numbers


def as_given(given: Any) -> dict[Any, Any]:
    """Return a mapping, a row of a pandas frame or None as a dict from columns to values."""
    if not isinstance(given, Mapping | pd.Series | None):
        raise TypeError(f"given must map columns to values, but is a {type(given).__name__}.")
    return {} if given is None else dict(given.items())


def _given_number(field: Field, column: Column | None, value: Any) -> float:
    series, entry = pd.Series([value]), f"given has {field.name!r}: {value!r}"
    if isinstance(value, list | set | range | np.ndarray | pd.Series):
        raise ValueError(f"given must have one value for {field.name!r}, not several.")
    if series.isna().all():
        return np.nan
    number = field.to_numbers(series)
    if np.isnan(number[0]) or (column is not None and column.encode(number)[0] == GAP):
        raise ValueError(f"{entry}, which the model has not learnt.")
    try:
        is_representable = np.isfinite(number) and np.isclose(
            field.to_numbers(field.to_series(number)), number, rtol=_precision(field), atol=0
        )
    except (TypeError, ValueError, OverflowError):
        is_representable = False
    if not is_representable:
        raise ValueError(f"{entry}, which is beyond that column's type or precision.")
    return number[0]


def _precision(field: Field) -> float:
    """Return the relative rounding error that is allowed when a value is cast to the column."""
    return 1e-3 if field.dtype.kind == "f" else 1e-12


def _fit_column(field: Field, numbers: np.ndarray, weights: np.ndarray) -> Column:
    if field.kind != "category":
        return Numbers.fit(numbers, weights)
    column = Categories.fit(numbers, weights, len(field.values), field.ordered)
    if column.levels.max() >= MAX_LEVELS:
        warn_user(
            f"Column {field.name!r} has {len(field.values):,} levels. The {MAX_LEVELS:,} "
            f"commonest are kept. The others, in {column.shares[-1]:.0%} of its cells, are pooled."
        )
    return column


def _choose_derived(
    fields: list[Field], rows: Rows, gaps: np.ndarray, strata: np.ndarray
) -> list[Derived]:
    derived, labelled = [], ~np.isnan(rows.targets)
    for j, field in enumerate(fields):
        if depends_on_target(gaps[labelled, j], strata):
            derived.append(Derived(j, "gap"))
        if field.kind == "date" and not gaps[:, j].all():
            span = np.ptp(rows.numbers[~gaps[:, j], j]) * field.step
            for aspect, cycle in CYCLE_SECONDS.items():
                each = Derived(j, aspect)
                if span > cycle and np.nanstd(each.read(fields, rows.numbers)) > 0:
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
