"""Logistic regression whose penalty has the same name under every version of scikit-learn."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags


class PenalisedLogistic(ClassifierMixin, BaseEstimator):
    """Minimises C Σ log-loss + ‖w‖² / 2, as ``LogisticRegression`` with every row's weight at C.

    That class calls its penalty ``C`` before scikit-learn 1.10, and ``alpha`` from then on.
    """

    def __init__(self, C: float = 1.0, *, max_iter: int = 100) -> None:
        self.C = C
        self.max_iter = max_iter

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        if not 0 < self.C < np.inf:
            raise ValueError(f"C must be positive and finite, but is {self.C!r}.")
        self.model_ = LogisticRegression(max_iter=self.max_iter)
        self.model_.fit(X, y, sample_weight=np.full(len(y), float(self.C)))
        self.classes_, self.coef_ = self.model_.classes_, self.model_.coef_
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self.model_.decision_function(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.model_.predict(X)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self.model_.predict_proba(X)

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        return self.model_.predict_log_proba(X)
