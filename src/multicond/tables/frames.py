"""Tables in and out: pandas and polars frames, and arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

MOST_NAMES_LISTED = 8


def is_polars(X: Any) -> bool:
    return type(X).__module__.partition(".")[0] == "polars"


def has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or is_polars(X)


def as_frame(X: Any) -> pd.DataFrame:
    """Return any table as a pandas frame. An array's columns are named by their positions."""
    if is_polars(X) and hasattr(X, "to_pandas") and len(X.shape) == 2:
        X = X.to_pandas(use_pyarrow_extension_array=True)
        coded = [name for name, dtype in X.dtypes.items() if str(dtype).startswith("dictionary")]
        X = X.assign(**{name: X[name].array.__arrow_array__().to_pandas() for name in coded})
    if isinstance(X, pd.DataFrame):
        if X.columns.has_duplicates:
            repeated = X.columns[X.columns.duplicated()].unique()
            raise ValueError(f"X has more than one column named {listed(repeated)}.")
        if X.empty:
            raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns; it needs both.")
        return X
    if np.ma.isMaskedArray(X):
        return pd.DataFrame(X)
    dtype = object if isinstance(X, list | tuple) else None  # or a number beside text becomes text
    array = check_array(np.array(X, dtype) if dtype else X, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(array, dtype=object if array.dtype.kind in "OUS" else None, copy=False)


def to_polars(frame: pd.DataFrame) -> Any:
    """Return a polars frame, in which an ordered category is an ``Enum``."""
    import polars as pl  # Optional: it is needed only by those who brought a polars frame.

    ordered = {
        name: pl.Enum(dtype.categories.tolist())
        for name, dtype in frame.dtypes.items()
        if getattr(dtype, "ordered", False)
    }
    return pl.from_pandas(frame).cast(ordered)


def like_input(frame: pd.DataFrame, X: Any) -> Any:
    """Return a filled copy of ``X`` in the container that ``X`` came in."""
    if isinstance(X, pd.DataFrame):
        return frame
    if is_polars(X):
        return to_polars(frame)
    return frame.to_numpy() if hasattr(X, "dtype") else frame.infer_objects().to_numpy()


def cell_frame(values: np.ndarray, names: Sequence[Any], X: Any) -> Any:
    """Return a number for each cell of ``X``: as polars if ``X`` is, and otherwise as pandas."""
    frame = pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, list(names))
    return to_polars(frame.rename(columns=str)) if is_polars(X) else frame


def listed(names: Any) -> str:
    """Return a few names for a message, and a count of the rest."""
    names = list(names)
    shown = ", ".join(map(repr, names[:MOST_NAMES_LISTED]))
    n_more = len(names) - MOST_NAMES_LISTED
    return f"{shown} and {n_more} more" if n_more > 0 else shown
