"""Meinshausen's quantile regression forest (2006)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.preprocessing import OneHotEncoder, normalize


class QuantileForest(RegressorMixin, BaseEstimator):
    """Weighs each training target by how often its row shares a leaf with the new row."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.forest_ = RandomForestRegressor(
            200, min_samples_leaf=5, max_features=0.33, random_state=self.random_state
        ).fit(X, y)
        order = np.argsort(y)
        self.leaves_, self.sorted_targets_ = OneHotEncoder(), y[order]
        membership = self.leaves_.fit_transform(self.forest_.apply(X[order]))
        self.shares_ = normalize(membership.T, "l1") / self.forest_.n_estimators
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.forest_.predict(X)

    def predict_quantiles(self, X: Any, quantiles: ArrayLike) -> np.ndarray:
        weights = self.leaves_.transform(self.forest_.apply(X)) @ self.shares_
        ranks = weights.toarray().cumsum(axis=1)[:, :-1]
        return self.sorted_targets_[[np.searchsorted(row, quantiles) for row in ranks]]
