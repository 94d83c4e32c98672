"""Tables in and out: pandas and polars frames, and arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import check_array

from multicond.utils.errors import listed
from multicond.utils.validation import has_masked_entries


def is_polars(X: Any) -> bool:
    return type(X).__module__.partition(".")[0] == "polars"


def has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or is_polars(X)


def as_frame(X: Any, *, needs_rows: bool = True) -> pd.DataFrame:
    """Return any table as a pandas frame. An array's columns are named by their positions."""
    if is_polars(X):
        X = _from_polars(X)
    if isinstance(X, pd.DataFrame):
        if X.columns.has_duplicates:
            repeated = X.columns[X.columns.duplicated()].unique()
            raise ValueError(f"X has more than one column named {listed(repeated)}.")
        if X.empty and (needs_rows or X.columns.empty):
            raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns; it needs both.")
        return X
    is_record_array = isinstance(X, np.ndarray) and X.dtype.names
    if (isinstance(X, Mapping) and not issparse(X)) or hasattr(X, "columns") or is_record_array:
        raise TypeError(
            f"X is a {type(X).__name__}, whose column names would be lost. Convert it to "
            "a pandas or polars DataFrame."
        )
    if isinstance(X, list | tuple) and has_masked_entries(X):
        X = np.ma.array(X, dtype=object)
    elif isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # Otherwise NumPy turns numbers among text into text.
    array = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=int(needs_rows))
    frame = pd.DataFrame(array, dtype=object if array.dtype.kind in "OUS" else None, copy=False)
    return frame.mask(np.ma.getmaskarray(X)) if np.ma.isMaskedArray(X) else frame


def _from_polars(X: Any) -> pd.DataFrame:
    if type(X).__name__ != "DataFrame":
        advice = "collect" if type(X).__name__ == "LazyFrame" else "to_frame"
        raise TypeError(f"X is a polars {type(X).__name__}, not a DataFrame. Pass X.{advice}().")
    frame = X.to_pandas(use_pyarrow_extension_array=True)
    coded = [name for name, dtype in frame.dtypes.items() if str(dtype).startswith("dictionary")]
    for name in coded:
        frame[name] = frame[name].array.__arrow_array__().to_pandas()
    return frame


def to_polars(frame: pd.DataFrame) -> Any:
    """Return a polars frame, in which an ordered category is an ``Enum``."""
    import polars as pl  # An optional dependency, needed only if the user passed a polars frame.

    ordered = {
        name: pl.Enum(dtype.categories.tolist())
        for name, dtype in frame.dtypes.items()
        if getattr(dtype, "ordered", False)
    }
    return pl.from_pandas(frame).cast(ordered)


def select_columns(names: pd.Index, selection: Any, parameter: str) -> list[Any]:
    """Return the names of the columns that are given by name, by position or as a boolean mask."""
    wanted = [selection] if isinstance(selection, str) else list(selection)
    if wanted and all(isinstance(each, bool | np.bool_) for each in wanted):
        if len(wanted) != len(names):
            raise ValueError(
                f"{parameter} is a mask of length {len(wanted)}, but X has {len(names)} columns."
            )
        return names[wanted].tolist()
    by_name = dict(enumerate(names)) | {name: name for name in names}
    if unknown := [each for each in wanted if each not in by_name]:
        raise ValueError(f"{parameter} has {listed(unknown)}, which X lacks.")
    return [by_name[each] for each in wanted]


def with_columns(X: Any, frame: pd.DataFrame, columns: Mapping[int, pd.Series]) -> Any:
    """Return a copy of ``X`` with some columns replaced. ``frame`` is ``as_frame(X)``."""
    if is_polars(X):
        named = pd.DataFrame({X.columns[position]: own for position, own in columns.items()})
        return X.with_columns(to_polars(named).get_columns() if columns else [])
    filled = (X if isinstance(X, pd.DataFrame) else frame).copy()
    for position, column in columns.items():
        filled.isetitem(position, column)
    return like_input(filled, X)


def like_input(frame: pd.DataFrame, X: Any) -> Any:
    """Return a frame in the container that ``X`` came in."""
    if isinstance(X, pd.DataFrame):
        return frame
    if is_polars(X):
        return to_polars(frame)
    return (frame if hasattr(X, "dtype") else frame.infer_objects()).to_numpy(copy=True)


def cell_frame(values: np.ndarray, names: pd.Index, X: Any) -> Any:
    """Return a number for each cell of ``X``: as polars if ``X`` is, and otherwise as pandas."""
    frame = pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, names)
    return to_polars(frame.rename(columns=str)) if is_polars(X) else frame
