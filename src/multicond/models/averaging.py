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

    See Also
    --------
    sklearn.ensemble.VotingClassifier : Averages classifiers too, but must fit them itself.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = [[0], [1]], ["a", "b"]
    >>> models = [DummyClassifier(strategy="constant", constant=c).fit(X, y) for c in y]
    >>> PosteriorAverage(models).predict_proba([[0]])
    array([[0.5, 0.5]])
    """

    def __init__(self, models: list[Any]) -> None:
        self.models = models

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def classes_(self) -> np.ndarray:
        return self.models[0].classes_

    def fit(self, X: Any, y: Any) -> "PosteriorAverage":
        """Fit each of the models again.

        Parameters
        ----------
        X : array-like or DataFrame
            The rows, in the form that the models take.
        y : array-like of shape (n_samples,)
            The class of each row, as text or whole numbers.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        for model in self.models:
            model.fit(X, y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the mean of the models' probabilities.

        Parameters
        ----------
        X : array-like or DataFrame
            The rows, in the form that the models take.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of ``classes_``.
        """
        return np.mean([model.predict_proba(X) for model in self.models], axis=0)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the highest mean probability.

        Parameters
        ----------
        X : array-like or DataFrame
            The rows, in the form that the models take.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label from ``classes_`` for each row.
        """
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
