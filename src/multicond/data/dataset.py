"""The one type in which data reach an experiment."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Dataset:
    """Examples and their labels. A label of None marks an unlabelled example."""

    X: Any
    """An array, a sparse matrix or a DataFrame."""
    y: np.ndarray
    groups: np.ndarray | None = None
    """Examples of one group, such as a speaker, stay on one side of every split."""
    is_test: np.ndarray | None = None
    """The customary split, where there is one."""
    views: dict[str, range] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Dataset":
        """Return the examples at some indices."""
        X = self.X.iloc[rows] if hasattr(self.X, "iloc") else self.X[rows]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, X=X, y=self.y[rows], groups=groups, is_test=None)
