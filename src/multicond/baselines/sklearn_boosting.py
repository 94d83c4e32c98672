"""Gradient boosting that chooses its number of trees on held-out rows, whatever their classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

HELD_OUT_SHARE = 0.15


class _StoppedEarly:
    """Stops on held-out rows, and then refits that many rounds to all the rows.

    scikit-learn's own early stopping rejects a class that has one row, and never trains on the rows
    that it holds out.
    """

    def fit(self: Any, X: np.ndarray, y: np.ndarray) -> Any:
        order = np.random.default_rng(self.random_state).permutation(len(y))
        if is_classifier(self):  # One row of each class always stays in training.
            order = order[pd.Series(y[order]).duplicated().to_numpy()]
        is_held = np.isin(np.arange(len(y)), order[: max(1, round(HELD_OUT_SHARE * len(y)))])
        settings = self.get_params()
        trial = self._base_class(**settings).set_params(early_stopping=bool(is_held.any()))
        held_out = {"X_val": X[is_held], "y_val": y[is_held]} if is_held.any() else {}
        scores = trial.fit(X[~is_held], y[~is_held], **held_out).validation_score_
        n_rounds = max(1, int(np.argmax(scores))) if len(scores) else trial.n_iter_
        self.set_params(max_iter=n_rounds, early_stopping=False)
        try:
            return self._base_class.fit(self, X, y)
        finally:
            self.set_params(**settings)


class StoppedBoostingClassifier(_StoppedEarly, HistGradientBoostingClassifier):
    """``HistGradientBoostingClassifier``, with ``max_iter`` as the maximum number of rounds."""

    _base_class = HistGradientBoostingClassifier


class StoppedBoostingRegressor(_StoppedEarly, HistGradientBoostingRegressor):
    """``HistGradientBoostingRegressor``, with ``max_iter`` as the maximum number of rounds."""

    _base_class = HistGradientBoostingRegressor
