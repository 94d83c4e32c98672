"""The one type in which data reach an experiment."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Dataset:
    """Examples and their labels. A label of None marks an unlabelled example."""

    X: Any
    """An array, a sparse matrix, a DataFrame, or chains and trees from ``ragged``."""
    y: np.ndarray
    groups: np.ndarray | None = None
    """Examples of one group, such as a speaker, stay on one side of every split."""
    is_test: np.ndarray | None = None
    """The customary split, where there is one."""
    views: dict[str, range] = field(default_factory=dict)
    feature_names: list[str] | None = None

    @property
    def has_classes(self) -> bool:
        """Whether ``y`` holds classes, and not measurements or sequences of labels."""
        if self.y.dtype.kind == "f":
            return not np.any(self.y % 1 > 0)
        return not isinstance(self.y[0], np.ndarray)

    def take(self, rows: np.ndarray) -> "Dataset":
        """Return the examples at some indices."""
        X = self.X.iloc[rows] if hasattr(self.X, "iloc") else self.X[rows]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, X=X, y=self.y[rows], groups=groups, is_test=None)


def ragged(items: list[Any]) -> np.ndarray:
    """Return a vector of objects, such as sequences of different lengths, that can be indexed."""
    return np.fromiter(items, object, len(items))
