"""The mean of several fitted classifiers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class PosteriorAverage(ClassifierMixin, BaseEstimator):
    """A classifier whose probabilities are the mean of several others'.

    Parameters
    ----------
    models : list of estimators
        Classifiers with ``predict_proba``, already fitted on the same classes.
    """

    def __init__(self, models: list[Any]) -> None:
        self.models = models

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def classes_(self) -> np.ndarray:
        return self.models[0].classes_

    def fit(self, X: Any, y: Any) -> "PosteriorAverage":
        """Fit each of the models again."""
        for model in self.models:
            model.fit(X, y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the mean of the models' probabilities."""
        return np.mean([model.predict_proba(X) for model in self.models], axis=0)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the highest mean probability."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
