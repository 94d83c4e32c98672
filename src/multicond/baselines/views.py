"""Steps that prepare the views of a data set in the same way for every method."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from multicond.solvers.objective import view_columns
from multicond.utils.validation import fit_method, validate_dense


class BalancedViews(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Standardise the columns, and then scale each view to the same total variance.

    This is the scaling that ``InfiniteLatentSVM`` applies for itself. The mean variance of a
    column stays 1. A model that standardises its own input undoes it.

    Parameters
    ----------
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
        Columns in no view count as one more view.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
        The mean of each column.
    scale_ : ndarray of shape (n_features,)
        What each column is divided by.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"views": [Mapping, None]}

    def __init__(self, views: Mapping[str, Any] | None = None) -> None:
        self.views = views

    @fit_method
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn each column's mean and scale."""
        data = validate_dense(self, X, reset=True)
        names, view_of = getattr(self, "feature_names_in_", None), np.zeros(data.shape[1], int)
        for number, (name, columns) in enumerate((self.views or {}).items(), 1):
            members = list(view_columns(name, columns, data.shape[1], names))
            if view_of[members].any():
                raise ValueError(f"The view {name!r} overlaps another.")
            view_of[members] = number
        scaler, widths = StandardScaler().fit(data), np.bincount(view_of)[view_of]
        mean_width = len(view_of) / len(set(view_of))
        self.mean_, self.scale_ = scaler.mean_, scaler.scale_ * np.sqrt(widths / mean_width)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the centred and scaled columns."""
        check_is_fitted(self, "scale_")
        return (validate_dense(self, X, reset=False) - self.mean_) / self.scale_
