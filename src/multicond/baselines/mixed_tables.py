"""Standard ways to predict from, draw and check a table of numbers and text."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from multicond.preprocessing import TableEncoder

N_NEIGHBOURS = 10


def standardised() -> Pipeline:
    """Return a step that standardises numbers, one-hot encodes text, and puts means in the gaps."""
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")), remainder=TableEncoder()
    )
    return make_pipeline(encoder, SimpleImputer())


def boosting_classifier(random_state: int) -> Pipeline:
    """Return scikit-learn's boosting at its defaults, with its own handling of categories."""
    boosting = HistGradientBoostingClassifier(random_state=random_state)
    return make_pipeline(FunctionTransformer(_text_as_categories), boosting)


def boosting_regressor(random_state: int) -> Pipeline:
    """Return the same for a numeric target."""
    boosting = HistGradientBoostingRegressor(random_state=random_state)
    return make_pipeline(FunctionTransformer(_text_as_categories), boosting)


def _text_as_categories(X: Any) -> pd.DataFrame:
    """Dates become numbers."""
    X = pd.DataFrame(X).infer_objects()
    for name, dates in X.select_dtypes(["datetime", "datetimetz"]).items():
        X[name] = (pd.to_datetime(dates, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))


def without_random_codes() -> FunctionTransformer:
    """Return a step that drops the columns which ``damage.codes`` added."""
    return FunctionTransformer(pd.DataFrame.filter, kw_args={"regex": r"^(?!random_code_\d+$)"})


class ShuffledColumns(BaseEstimator):
    """Draws each column by itself, from its training values."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.known_ = {name: column.dropna().to_numpy() for name, column in pd.DataFrame(X).items()}
        return self

    def sample(self, n_samples: int, random_state: int) -> pd.DataFrame:
        random = np.random.default_rng(random_state)
        return pd.DataFrame(
            {name: random.choice(values, n_samples) for name, values in self.known_.items()}
        )


class NearestRows(BaseEstimator):
    """Gives a low score to a row that is far from its ten nearest training rows."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.encoder_ = standardised()
        encoded = self.encoder_.fit_transform(pd.DataFrame(X))
        self.index_ = NearestNeighbors(n_neighbors=N_NEIGHBOURS).fit(encoded)
        return self

    def distances(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's distances to its nearest training rows, the nearest first."""
        return self.index_.kneighbors(self.encoder_.transform(pd.DataFrame(X)))[0]

    def score_samples(self, X: pd.DataFrame) -> np.ndarray:
        return -self.distances(X).mean(axis=1)


class OutOfFoldLogistic(ClassifierMixin, BaseEstimator):
    """Finds wrong labels by logistic regression's loss on rows that it was not fitted to."""

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_ = np.unique(y)
        return self

    def surprise(self, X: Any, y: Any) -> np.ndarray:
        model = make_pipeline(standardised(), LogisticRegression(max_iter=1000))
        logs = cross_val_predict(model, pd.DataFrame(X), y, method="predict_log_proba")
        return -logs[y[:, None] == np.unique(y)]
