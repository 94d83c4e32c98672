"""Views, which are named groups of columns."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np


def view_columns(
    name: str, columns: Any, n_features: int, feature_names: np.ndarray | None
) -> frozenset[int]:
    """Return the indices of a view's columns, which it may give by position, name or slice."""
    if isinstance(columns, slice):
        columns = range(n_features)[columns]
    elif isinstance(columns, str) or not isinstance(columns, Iterable):
        columns = [columns]
    by_name = {} if feature_names is None else {known: i for i, known in enumerate(feature_names)}
    indices = set()
    for column in columns:
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if is_position and 0 <= column < n_features:
            indices.add(int(column))
        elif isinstance(column, str) and column in by_name:
            indices.add(by_name[column])
        else:
            names = f"the names {list(by_name)}" if by_name else "no column names"
            raise ValueError(
                f"The view {name!r} has the unknown column {column!r}: "
                f"X has positions 0 to {n_features - 1} and {names}."
            )
    if not indices:
        raise ValueError(f"The view {name!r} has no columns.")
    return frozenset(indices)


def balancing_scales(
    views: Mapping[str, Any] | None, is_scaled: np.ndarray, feature_names: np.ndarray | None
) -> np.ndarray:
    """Return divisors that give every view of standardised columns the same total variance.

    Only the columns where ``is_scaled`` is true count, and their mean variance stays 1. Columns
    are grouped by the views that they are in, so those in no view form a group, as do those in
    which two views overlap.
    """
    membership = np.zeros((len(is_scaled), len(views or ())), bool)
    for position, (name, columns) in enumerate((views or {}).items()):
        membership[list(view_columns(name, columns, len(is_scaled), feature_names)), position] = 1
    _, groups, widths = np.unique(
        membership[is_scaled], axis=0, return_inverse=True, return_counts=True
    )
    return np.sqrt(widths[groups.ravel()] * len(widths) / len(groups))
