"""What the plots of a table classifier or regressor share."""

from datetime import datetime, time
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

LONGEST_TEXT = 28


def check_predictor(model: Any, label: Any) -> None:
    """Refuse anything but a fitted table predictor, and a class for a regressor."""
    if not hasattr(model, "explain"):
        raise TypeError(
            f"model must be a TableClassifier or a TableRegressor, not a {type(model).__name__}."
        )
    check_is_fitted(model)
    if label is not None and not is_classifier(model):
        raise ValueError("label names a class, and a regressor has none.")


def column_text(model: Any, name: Any) -> str:
    """Return a column's name, or its position if the model was fitted on an array."""
    is_position = model.schema_.names == list(range(model.n_features_in_))
    return f"column {name}" if is_position else short_text(name)


def class_text(model: Any, index: int) -> str:
    """Return the name of the axis for one class's probability."""
    return f"probability of {short_text(model.target_.name)} = {short_text(model.classes_[index])}"


def short_text(value: Any) -> str:
    """Return a name or a cell on one short line."""
    if isinstance(value, float | np.floating):
        return format(value, ",.0f" if 1e5 <= abs(float(value)) < 1e12 else ".6g")
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    text = " ".join(str(value).split()) or "(blank)"
    if len(text) <= LONGEST_TEXT:
        return text
    half = LONGEST_TEXT // 2  # Long names often differ only at the end, so the middle goes.
    return f"{text[:half]}…{text[1 - half :]}"
