"""A column's type, and the conversion between its values and float64 numbers with NaN for gaps."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from decimal import Decimal
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api import types

from multicond.models.tables.encoding.hidden import Hidden
from multicond.models.tables.encoding.patterns import Pattern
from multicond.utils.state import Checker
from multicond.utils.validation import warn_user

Kind = Literal["number", "category", "date", "duration", "nested"]
KINDS: dict[str, Kind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta"], "duration"),
}
"""The kind for each result of ``infer_dtype``. Others are "category", or "nested" if unhashable."""
TIME_STEPS = (86_400.0, 3_600.0, 60.0, 1.0, 1e-3, 1e-6)
EPOCH = pd.Timestamp(0, unit="s")
OBJECT = np.dtype(object)


@dataclass(frozen=True)
class Field:
    """The type of one input column.

    As a number, a category is the index of its value, and a time is a count of steps since 1970.
    """

    name: Any
    kind: Kind
    dtype: Any
    """The column's type. For a pandas ``Categorical``, it is the type of the categories."""
    values: list[Any]
    """A category's values. Those that a fitted model does not keep are None."""
    is_categorical: bool = False
    ordered: bool = False
    contents: str = "floating"
    """The result of ``infer_dtype``, which tells apart columns that all have the object dtype."""
    places: int = 0
    """The most digits after the point in a column of ``Decimal``."""
    step: float = 1.0
    """The seconds in the coarsest unit that measures every training time exactly."""
    zone: tzinfo | None = None
    hidden: Hidden | None = None
    """Recognises the rare values of a category."""
    pattern: Pattern | None = None
    """For an identifier, how new ones are made."""
    chance_of_new: float | None = None
    """For a category, the chance that a correct cell has a value that training did not have."""

    @classmethod
    def of(cls, series: pd.Series, force_categorical: bool = False) -> Self:
        """Infer the type of a column. ``force_categorical`` treats numbers as categories."""
        name, dtype, present = series.name, series.dtype, _numpy_backed(series).dropna()
        if isinstance(present.dtype, pd.CategoricalDtype):
            is_categorical, categories = (
                isinstance(dtype, pd.CategoricalDtype),
                present.cat.categories,
            )
            dtype = categories.dtype if is_categorical else dtype
            ordered = bool(present.cat.ordered)
            return cls(name, "category", dtype, categories.tolist(), is_categorical, ordered)
        contents = _contents(series)
        force_categorical |= contents in ("integer", "decimal") and _are_huge_codes(present)
        kind = "category" if force_categorical else KINDS.get(contents, "category")
        field = cls(name, kind, dtype, [], contents=contents)
        if kind == "category":
            try:
                return replace(field, values=_sorted_values(present))
            except (TypeError, NotImplementedError):
                return replace(field, kind="nested", dtype=OBJECT)
        if contents == "decimal":
            exponents = (each.as_tuple().exponent for each in present if each.is_finite())
            return replace(field, places=max(0, -min(exponents, default=0)))
        if kind == "number" or present.empty:
            return field
        field = replace(field, zone=_zone(present) if kind == "date" else None)
        return replace(field, step=_coarsest_step(field.to_numbers(present)))

    @property
    def is_single_precision(self) -> bool:
        return self.dtype.kind == "f" and getattr(self.dtype, "itemsize", 8) < 8

    def to_numbers(self, series: pd.Series) -> np.ndarray:
        """Return a column as numbers. A category that training did not have is a gap."""
        if self.kind == "nested":
            return np.full(len(series), np.nan)
        try:
            series = _numpy_backed(series)
            return self._indices(series) if self.kind == "category" else self._to_floats(series)
        except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
            wanted = "categories" if self.kind == "category" else f"{self.kind}s"
            raise ValueError(f"Column {self.name!r} must hold {wanted}: {error}") from error

    def _indices(self, series: pd.Series) -> np.ndarray:
        positions, present = pd.factorize(series)
        # A gap can turn integers into floats, but a dict treats 1, 1.0 and True as the same key.
        index_of = {value: index for index, value in enumerate(self.values)}
        indices = [index_of.get(value, np.nan) for value in present.tolist()]
        if self.hidden is not None:
            for k in np.flatnonzero(np.isnan(indices)):
                indices[k] = self.hidden.index_of(present[k])
        return np.array([*indices, np.nan], np.float64)[positions]

    def is_unseen(self, series: pd.Series) -> np.ndarray:
        """Return which cells hold a category that training did not have, nor ``sample`` gives."""
        if self.kind != "category":
            return np.zeros(len(series), bool)
        is_unseen = np.isnan(self.to_numbers(series)) & ~is_gap(series)
        if self.hidden:
            is_unseen[is_unseen] = [
                v != self.hidden.placeholder for v in series[is_unseen].tolist()
            ]
        return is_unseen

    @property
    def shown_values(self) -> list[Any]:
        """The values, with the placeholder for each rare one."""
        placeholder = self.hidden.placeholder if self.hidden else None
        return [placeholder if value is None else value for value in self.values]

    def _to_floats(self, series: pd.Series) -> np.ndarray:
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(object)
        if series.isna().all():
            return np.full(len(series), np.nan)
        found = KINDS.get(_contents(series), self.kind)
        if found != self.kind:
            raise TypeError(f"it held {self.kind}s in fit, but now it holds {found}s.")
        if self.kind == "number":
            return series.to_numpy(np.float64, na_value=np.nan)
        if self.kind == "duration":
            return pd.TimedeltaIndex(series).total_seconds().to_numpy() / self.step
        if (zone := _zone(series)) is None:
            times = pd.DatetimeIndex(series, dtype="datetime64[us]")
        else:  # Use local wall-clock time, so that midnight stays midnight.
            instants = pd.DatetimeIndex(pd.to_datetime(series, utc=True, cache=False))
            times = instants.tz_convert(self.zone or zone).tz_localize(None)
        return (times - EPOCH).total_seconds().to_numpy() / self.step

    def warn_if_all_unseen(self, series: pd.Series, is_few_levels: bool) -> None:
        """Warn of a categorical column in which no value was seen in ``fit``, as OSLO for Oslo.

        Among many levels a new one is ordinary. But then too, a CSV parser may have turned codes
        such as "01" into numbers.
        """
        values = [value for value in self.shown_values if value is not None]
        present = series.dropna()
        if values and len(present) and present.iloc[0] not in values:  # It may be the placeholder.
            is_text = isinstance(present.iloc[0], str)
            is_retyped = all(isinstance(value, str) != is_text for value in values)
            if is_retyped or (is_few_levels and present.count() > 1):
                warn_user(
                    f"Column {self.name!r} has values such as {present[:1].tolist()[0]!r}, but in "
                    f"fit it had values such as {values[0]!r}. They are all treated as "
                    "missing."
                )

    def to_series(self, numbers: np.ndarray, dtype: Any = None) -> pd.Series:
        """Return numbers as a column of the training type, or of ``dtype``."""
        if self.kind == "category":
            codes, shown = pd.factorize(np.fromiter(self.shown_values, object))
            codes = np.append(codes, -1)[np.nan_to_num(numbers, nan=-1).astype(np.intp)]
            if dtype is None and self.is_categorical:
                categories = pd.Index(shown.tolist(), dtype=self.dtype, tupleize_cols=False)
                return pd.Series(pd.Categorical.from_codes(codes, categories, self.ordered))
            numbers = np.where(codes < 0, np.nan, numbers)
        is_gap = np.isnan(numbers)
        dtype = self.dtype if dtype is None else dtype
        if is_gap.any():
            # Taking from position -1 gives a gap, in a type that can hold one.
            present = self.to_series(numbers[~is_gap], dtype)
            if isinstance(present.dtype, np.dtype) and present.dtype.kind in "iub":
                present = present.convert_dtypes()
            positions = np.where(is_gap, -1, np.cumsum(~is_gap) - 1)
            return pd.Series(present.array.take(positions, allow_fill=True), dtype=present.dtype)
        return self._to_values(numbers, dtype).astype(dtype)

    def _to_values(self, numbers: np.ndarray, dtype: Any) -> pd.Series:
        """Return numbers as values that can be cast to ``dtype`` with no loss."""
        if not len(numbers):
            return pd.Series([], dtype=dtype)
        if self.kind in ("category", "nested"):
            values = np.fromiter(self.shown_values, object)
            return pd.Series(values[numbers.astype(int)], dtype=object)
        if self.kind != "number":
            times = pd.Series(self._times(np.rint(numbers) * self.step))
            return times.dt.date if self.contents == "date" and dtype == OBJECT else times
        if self.contents == "decimal" and dtype.kind == "O":
            return pd.Series([Decimal(f"{each:.{self.places}f}") for each in numbers], dtype=object)
        if dtype.kind in "iub" or (self.contents == "integer" and dtype == OBJECT):
            return _integers(numbers)
        return pd.Series(numbers)

    def _times(self, seconds: np.ndarray) -> pd.Index:
        spans = pd.TimedeltaIndex(np.rint(seconds * 1e6).astype("timedelta64[us]"))
        if self.kind == "duration":
            return spans
        is_summer_time = np.zeros(len(spans), bool)
        return (EPOCH + spans).tz_localize(
            self.zone, ambiguous=is_summer_time, nonexistent="shift_forward"
        )

    def filled(self, series: pd.Series, gaps: np.ndarray, numbers: np.ndarray) -> pd.Series:
        """Return a column with ``numbers`` in its ``gaps``, and every other cell untouched."""
        dtype = series.dtype
        if gaps.all() and (self._is_default_missing_dtype(dtype) or not self._fits_in(series)):
            return self.to_series(numbers).set_axis(series.index)
        if isinstance(dtype, pd.CategoricalDtype):
            fills = self.to_series(numbers, OBJECT)
            new = pd.Index(fills[~fills.isin(dtype.categories)].unique()).infer_objects()
            series = series.cat.add_categories(new) if len(new) else series
            fills = fills.astype(series.dtype)
        else:
            field = self._with_zone_like(series) if self.kind == "date" else self
            fills = field.to_series(numbers, dtype if self._fits_in(series) else OBJECT)
        positions = np.where(gaps, len(series) + np.cumsum(gaps) - 1, np.arange(len(series)))
        return pd.concat([series, fills]).take(positions).set_axis(series.index)

    def _is_default_missing_dtype(self, dtype: Any) -> bool:
        """Return whether pandas may have chosen this dtype only because every cell is missing."""
        if dtype == np.float64:
            return self.kind != "number"
        return dtype == OBJECT or (types.is_datetime64_dtype(dtype) and self.zone is not None)

    def _with_zone_like(self, series: pd.Series) -> Self:
        """Return the field with a time zone if the column has one, and otherwise with none."""
        zone = _zone(_numpy_backed(series))
        return replace(self, zone=None if zone is None else self.zone or zone)

    def _fits_in(self, series: pd.Series) -> bool:
        """Return whether a column's type can hold this field's values."""
        if series.dtype in (self.dtype, OBJECT) or isinstance(series.dtype, pd.CategoricalDtype):
            return True
        found = _contents(series)
        if self.kind != "category":
            return found != "empty" and KINDS.get(found) == self.kind
        own = types.infer_dtype(self.shown_values)
        families = {**KINDS, "boolean": "number", "empty": "empty", "categorical": own}
        return families.get(found, found) == families.get(own, own)

    def check(self) -> None:
        if self.hidden is not None:
            are_indices = set(self.hidden.indices.values()) <= set(range(len(self.values)))
            Checker(self).require(self.hidden.indices and are_indices, "hidden", "has no value")
        if self.pattern is not None:
            self.pattern.check()
        is_chance = self.chance_of_new is None or 0 < self.chance_of_new <= 1
        Checker(self).require(is_chance, "chance_of_new", "is not a probability")


def is_gap(series: pd.Series) -> np.ndarray:
    """Return which cells are missing. NaN is missing even in a dtype that has a separate null."""
    return _numpy_backed(series).isna().to_numpy()


def _numpy_backed(series: pd.Series) -> pd.Series:
    """Convert sparse, nullable and Arrow columns for which pandas is slow or lacks operations."""
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return series.sparse.to_dense()
    if dtype.kind == "f" and not isinstance(dtype, np.dtype):
        return pd.Series(series.to_numpy(np.float64, na_value=np.nan))
    if isinstance(dtype, pd.ArrowDtype) and (dtype.kind in "mM" or "dictionary" in dtype.name):
        return series.array.__arrow_array__().to_pandas(date_as_object=False)
    return series


def _contents(series: pd.Series) -> str:
    if series.dtype == OBJECT or isinstance(series.dtype, pd.SparseDtype):
        # NaT or NaN among other values would make pandas infer "mixed".
        series = _numpy_backed(series).dropna()
        contents = types.infer_dtype(series) if len(series) else "empty"
    else:
        contents = types.infer_dtype(series)
    if contents == "complex":
        raise ValueError(f"Complex data not supported: column {series.name!r}.")
    return contents


def _are_huge_codes(integers: pd.Series) -> bool:
    """Whether integers are beyond the precision of floats, and repeat or would as floats."""
    if integers.empty or integers.astype(float).abs().max() < 2**53:
        return False
    return integers.astype(float).nunique() <= 0.6 * len(integers)


def _zone(times: pd.Series) -> tzinfo | None:
    """Return a column's time zone, or that of its first time if each has its own."""
    if times.dtype.kind == "M":
        return times.dt.tz
    return pd.Timestamp(times.iloc[times.notna().argmax()]).tz


def _sorted_values(present: pd.Series) -> list[Any]:
    values = present.unique().tolist()
    try:
        return sorted(values, key=lambda value: (type(value).__name__, value))
    except TypeError:
        return sorted(values, key=repr)


def _coarsest_step(seconds: np.ndarray) -> float:
    for step in TIME_STEPS:
        if np.allclose(seconds / step, np.rint(seconds / step), rtol=0, atol=5e-7 / step):
            return step
    return TIME_STEPS[-1]


def _integers(numbers: np.ndarray) -> pd.Series:
    if np.abs(numbers).max(initial=0) < 2**53:
        return pd.Series(np.rint(numbers).astype(np.int64))
    # As a float, the largest integer of a type rounds up to one that the type cannot hold.
    integers = [int(each) - 1 if each in (2**63, 2**64) else int(each) for each in numbers]
    return pd.Series(integers, dtype=object)
