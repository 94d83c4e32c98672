"""Checking a fitted model's attributes against each other. Kernels trust their sizes.

An estimator says what it should hold in ``_check_state``, which `save` and `load` call. It takes
sizes from its fitted attributes, because ``set_params`` may have changed its parameters.
"""

from numbers import Integral, Real
from typing import Any

import numpy as np

ANY, SOME = -2, -1
"""Lengths of an axis that are left open. ``ANY`` may be 0, and ``SOME`` may not."""


class Checker:
    """Checks the attributes of one object, and raises ValueError at a mismatch."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def array(self, name: str, dtype: type, *shape: int, optional: bool = False) -> tuple[int, ...]:
        """Check an array, and return its shape. ``dtype`` may be a family, like ``np.floating``."""
        value = getattr(self.owner, name, None)
        return () if optional and value is None else self.part(name, value, dtype, *shape)

    def part(self, name: str, value: Any, dtype: type, *shape: int) -> tuple[int, ...]:
        """Do the same for an array that is only a part of an attribute."""
        self.require(value is not None, name, "is missing")
        self.require(isinstance(value, np.ndarray), name, "is not an array")
        is_usual = value.dtype.isnative and value.dtype.kind not in "cV"  # complex, or records
        is_right = is_usual and np.issubdtype(value.dtype, dtype)
        self.require(is_right, name, f"has type {value.dtype}, not {dtype.__name__}")
        self.require(value.ndim == len(shape), name, f"has {value.ndim} axes, not {len(shape)}")
        shape = tuple(
            {ANY: found, SOME: max(found, 1)}.get(wanted, int(wanted))
            for found, wanted in zip(value.shape, shape, strict=True)
        )
        self.require(value.shape == shape, name, f"has shape {value.shape}, not {shape}")
        return shape

    def numbers(self, *names: str, kind: type = Real, optional: bool = False) -> None:
        for name in names:
            if (value := getattr(self.owner, name, None)) is None:
                self.require(optional, name, "is missing")
            else:
                self.require(isinstance(value, kind), name, f"is not of type {kind.__name__}")

    def length(self, name: str, expected: int) -> None:
        """Check the length of a list or dict."""
        found = len(getattr(self.owner, name))
        self.require(found == expected, name, f"has {found} entries, not {expected}")

    def indices(self, name: str, stop: int, start: int = 0) -> None:
        """Check that an array's entries are in ``range(start, stop)``."""
        indices = getattr(self.owner, name)
        is_within = ((start <= indices) & (indices < stop)).all()
        self.require(is_within, name, f"has an entry outside {start} to {stop - 1}")

    def classes(self) -> tuple[int, int]:
        """Return how many classes and scores a max-margin model has. A pair has just one score."""
        (n_classes,) = self.array("classes_", np.generic, SOME)
        self.require(n_classes > 1, "classes_", "has only one class")
        return n_classes, 1 if n_classes == 2 else n_classes

    def vocabulary(self) -> None:
        if (vocabulary := self.owner.vocabulary_) is not None:
            self.length("vocabulary_", self.owner.n_features_in_)
            is_in_order = list(vocabulary.values()) == list(range(len(vocabulary)))
            self.require(is_in_order, "vocabulary_", "does not number the columns in order")

    def require(self, holds: Any, name: str, complaint: str) -> None:
        if not holds:
            raise ValueError(f"{type(self.owner).__name__}.{name} {complaint}")


def is_fitted(model: Any) -> bool:
    return any(name.endswith("_") for name in vars(model))


def check_state(model: Any) -> None:
    """Raise ValueError if a fitted estimator's attributes contradict each other."""
    if hasattr(model, "_check_state") and is_fitted(model):
        check = Checker(model)
        check.numbers("n_features_in_", "n_iter_", kind=Integral)
        check.require(min(model.n_features_in_, model.n_iter_) >= 0, "n_iter_", "is negative")
        check.array("history_", np.floating, model.n_iter_)
        check.array("feature_names_in_", np.generic, model.n_features_in_, optional=True)
        model._check_state(check)
