"""A target as users give it: a list, an array, or a pandas or polars column, with gaps."""

from typing import Any

import numpy as np
import pandas as pd

from multicond.models.tables.encoding import frames
from multicond.utils.labels import present_labels


def unwrap_target(y: Any) -> Any:
    """Return a target with its gaps marked as pandas marks them, and its type kept."""
    if frames.is_polars(y):
        y = frames.as_frame(y if hasattr(y, "columns") else y.to_frame())
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        return y.iloc[:, 0]
    if np.ma.isMaskedArray(y):
        return np.where(np.ma.getmaskarray(y), np.nan, y.data.astype(object))
    return pd.Series(y) if isinstance(y, pd.api.extensions.ExtensionArray) else y


def read_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which rows have a label, and those labels."""
    labelled, present = present_labels(unwrap_target(y), may_be_empty=True)
    if len(labelled) != n_rows:
        raise ValueError(f"y has {len(labelled):,} labels, but X has {n_rows:,} rows.")
    return labelled, present


def target_series(y: Any) -> pd.Series:
    """Return a series that has the type of a target, which has been unwrapped and checked."""
    if isinstance(y, pd.Series):
        return y
    return pd.Series(np.ravel(np.asarray(y, dtype=object))).dropna().infer_objects()
