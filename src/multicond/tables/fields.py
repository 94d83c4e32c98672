"""A column's type, and the way between its own values and float64 numbers with NaN for gaps."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api import types

Kind = Literal["number", "category", "date", "duration"]
KINDS: dict[str, Kind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta"], "duration"),
}
"""By the names that pandas infers. Anything else is a category."""
TIME_STEPS = (86_400.0, 3_600.0, 60.0, 1.0, 1e-3, 1e-6)
EPOCH = pd.Timestamp(0, unit="s")


@dataclass(frozen=True)
class Field:
    """A category becomes the index of its value, and a time a count of steps since 1970."""

    name: Any
    kind: Kind
    dtype: str
    values: list[Any]
    """A category's values."""
    ordered: bool = False
    step: float = 1.0
    """The seconds in the coarsest unit that measures every training time exactly."""
    zone: str | None = None

    @classmethod
    def of(cls, series: pd.Series, is_coded: bool = False) -> Self:
        """Describe a column. ``is_coded`` makes categories of numbers."""
        dtype = str(series.dtype)
        if isinstance(series.dtype, pd.CategoricalDtype):
            values = series.cat.categories.tolist()
            return cls(series.name, "category", dtype, values, bool(series.cat.ordered))
        inferred = types.infer_dtype(series, skipna=True)
        if inferred == "complex":
            raise ValueError(f"Complex data not supported: column {series.name!r}.")
        kind = "category" if is_coded else KINDS.get(inferred, "category")
        if kind == "category":
            try:
                values = series.dropna().unique().tolist()
            except (TypeError, NotImplementedError) as error:
                raise TypeError(
                    f"Column {series.name!r} holds lists or other containers. Each argument must "
                    "be a string, a number, a boolean or a date."
                ) from error
            values.sort(key=lambda value: (type(value).__name__, value))
            return cls(series.name, kind, dtype, values)
        if kind == "number":
            return cls(series.name, kind, "float64" if "decimal" in dtype else dtype, [])

        zone = (
            getattr(pd.to_datetime(series.dropna()[:1]).dt, "tz", None) if kind == "date" else None
        )
        zone = zone and str(zone)
        if inferred == "date" and dtype == "object":
            dtype = "date"
        seconds = cls(series.name, kind, dtype, [], zone=zone).to_numbers(series.dropna())
        whole = (
            step
            for step in TIME_STEPS
            if np.allclose(seconds / step, np.rint(seconds / step), 0, 1e-6 / step)
        )
        return cls(series.name, kind, dtype, [], step=next(whole, TIME_STEPS[-1]), zone=zone)

    def to_numbers(self, series: pd.Series) -> np.ndarray:
        """Return a column as numbers. A category that training did not have is a gap."""
        if self.kind == "category":
            return self._indices(series)
        if series.isna().all():
            return np.full(len(series), np.nan)
        try:
            numbers = self._measure(series)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(
                f"Column {self.name!r} must hold {self.kind}s, as it did in fit: {error}"
            ) from error
        if np.isinf(numbers).any():
            raise ValueError(f"Column {self.name!r} contains infinity. Use NaN for a missing cell.")
        return numbers

    def _indices(self, series: pd.Series) -> np.ndarray:
        positions, present = pd.factorize(series)
        # A dict takes 1, 1.0 and True for one value, as they are once a gap has changed the type.
        index_of = {value: index for index, value in enumerate(self.values)}
        indices = [index_of.get(value, np.nan) for value in present.tolist()]
        return np.array([*indices, np.nan], np.float64)[positions]

    def _measure(self, series: pd.Series) -> np.ndarray:
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(object)
        found = KINDS.get(types.infer_dtype(series, skipna=True), self.kind)
        if found != self.kind:
            raise TypeError(f"it holds {found}s.")
        if self.kind == "number":
            return series.to_numpy(np.float64, na_value=np.nan)
        if self.kind == "duration":
            spans = pd.TimedeltaIndex(series.astype(object) if _is_arrow(series) else series)
        else:
            times = pd.DatetimeIndex(series.astype(object) if _is_arrow(series) else series)
            if times.tz and self.zone:
                times = times.tz_convert(self.zone)
            spans = times.tz_localize(None) - EPOCH  # on the clock, so that midnight stays midnight
        return spans.total_seconds().to_numpy() / self.step

    def to_series(self, numbers: np.ndarray, dtype: Any = None) -> pd.Series:
        """Return numbers as a column of the training type, or of ``dtype``."""
        if dtype is None:
            is_categorical = self.dtype == "category"
            dtype = pd.CategoricalDtype(self.values, self.ordered) if is_categorical else self.dtype
        if self.kind == "category":
            values = np.fromiter([*self.values, None], object)
            natural = pd.Series(values[np.nan_to_num(numbers, nan=-1).astype(int)], dtype=object)
        elif self.kind == "number":
            natural = pd.Series(np.rint(numbers) if types.is_integer_dtype(dtype) else numbers)
        else:
            natural = pd.Series(self._times(np.rint(numbers) * self.step))
            if self.dtype == "date" and dtype in ("date", object):
                natural, dtype = natural.dt.date, object
        if np.isnan(numbers).any() and (
            types.is_integer_dtype(dtype) or types.is_bool_dtype(dtype)
        ):
            return natural.astype(pd.Series([], dtype=dtype).convert_dtypes().dtype).rename(
                self.name
            )
        return natural.astype(dtype).rename(self.name)

    def _times(self, seconds: np.ndarray) -> pd.Index:
        spans = pd.TimedeltaIndex(np.rint(seconds * 1e6).astype("timedelta64[us]"))
        if self.kind == "duration":
            return spans
        is_summer_time = np.zeros(len(spans), bool)
        return (EPOCH + spans).tz_localize(self.zone, is_summer_time, nonexistent="shift_forward")

    def filled(self, series: pd.Series, gaps: np.ndarray, numbers: np.ndarray) -> pd.Series:
        """Return a column with ``numbers`` in its ``gaps``, and every other cell untouched."""
        if (
            gaps.all()
            and series.dtype in (np.float64, object, "null[pyarrow]")
            and self.kind != "number"
        ):
            return self.to_series(numbers).set_axis(series.index)  # An empty column has no type.
        dtype = series.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            fills = self.to_series(numbers, object)
            series = series.cat.add_categories(fills[~fills.isin(dtype.categories)].unique())
        else:
            fills, series = self.to_series(numbers, dtype), series.copy()
        series.iloc[np.flatnonzero(gaps)] = fills.array
        return series


def _is_arrow(series: pd.Series) -> bool:
    return isinstance(series.dtype, pd.ArrowDtype)
