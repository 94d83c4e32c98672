"""``Dataset``, the form in which every experiment receives its data."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Analysis:
    """A regression that is to be run on a table once its gaps are filled, and its true result."""

    outcome: str
    regressors: list[str]
    truth: dict[str, float]
    """The outcome's "mean", the first regressor's "slope", or both."""
    unit: float = 1.0
    """What an error is divided by."""

    def run(self, table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """Return the mean and the slope, and their variances. The slope's is a sandwich."""
        X = pd.get_dummies(table[self.regressors], drop_first=True, dtype=float).assign(one=1.0)
        first = pd.get_dummies(table[self.regressors[:1]], drop_first=True).columns[0]
        projection, y = np.linalg.pinv(X.to_numpy(float)), table[self.outcome].to_numpy(float)
        residuals = y - X.to_numpy(float) @ (projection @ y)
        influences = projection[X.columns.get_loc(first)]
        variance = influences**2 @ residuals**2 * len(X) / (len(X) - X.shape[1])
        return (
            pd.Series({"mean": y.mean(), "slope": influences @ y}),
            pd.Series({"mean": y.var(ddof=1) / len(y), "slope": variance}),
        )


@dataclass(frozen=True)
class Dataset:
    """Examples and their labels. A label of None marks an unlabelled example."""

    X: Any
    """An array, a sparse matrix, a DataFrame, or chains and trees from ``ragged``."""
    y: np.ndarray
    groups: np.ndarray | None = None
    """Examples of one group, such as a speaker, stay on one side of every split."""
    is_test: np.ndarray | None = None
    """Which examples are in the data set's standard test split, if it has one."""
    views: dict[str, range] = field(default_factory=dict)
    """The columns of each view, such as the image and the text, of multi-view data."""
    feature_names: list[str] | None = None
    has_numeric_target: bool = False
    """Whether ``y`` holds measurements, even if they are all whole numbers."""
    taken_from: np.ndarray | None = None
    """Each example's row in the whole data set, if this is a part of one."""
    clean: "Dataset | None" = None
    """The same examples before an experiment damaged them. Only metrics may look at it."""
    analysis: Analysis | None = None
    notices: tuple[str, ...] = ()
    """What the report must say about how the data were read."""
    times: np.ndarray | None = None
    """Each example's rank in time. Held-out examples are then later than those that are fitted."""
    positive: Any = None
    """The class that the user wants to find."""

    @classmethod
    def from_columns(cls, X: Any, y: Any, groups: Any = None) -> "Dataset":
        """Wrap a user's data, inferring the labels' dtype and coding the groups as integers."""
        labels = pd.Series(y)
        if labels.isna().any():
            y = labels.to_numpy(dtype=object, na_value=None)
        else:
            y = labels.astype(object).infer_objects().to_numpy()
        if isinstance(X, pd.DataFrame):
            # Plain Python strings can be unpickled in an environment that has no Arrow.
            X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), object))
            X = X.set_axis(X.columns.astype(object), axis=1)
        return cls(X, y, None if groups is None else pd.factorize(pd.Series(groups))[0])

    @property
    def has_classes(self) -> bool:
        """Whether ``y`` holds classes, and not measurements or sequences of labels."""
        if self.has_numeric_target:
            return False
        if self.y.dtype.kind == "f":
            return not np.any(self.y % 1 > 0)
        return not isinstance(self.y[0], np.ndarray)

    @property
    def row_numbers(self) -> np.ndarray:
        return np.arange(len(self.y)) if self.taken_from is None else self.taken_from

    @property
    def units(self) -> np.ndarray:
        """What a bootstrap resamples: each example's group, or else its own row."""
        return self.row_numbers if self.groups is None else self.groups

    def take(self, rows: np.ndarray) -> "Dataset":
        """Return the examples at some indices."""
        X = self.X.iloc[rows] if hasattr(self.X, "iloc") else self.X[rows]
        groups, times = (None if own is None else own[rows] for own in (self.groups, self.times))
        return replace(
            self,
            X=X,
            y=self.y[rows],
            groups=groups,
            times=times,
            is_test=None,
            taken_from=self.row_numbers[rows],
            clean=self.clean and self.clean.take(rows),
        )


def ragged(items: list[Any]) -> np.ndarray:
    """Return a 1-D object array of items, such as sequences of different lengths."""
    return np.fromiter(items, object, len(items))
