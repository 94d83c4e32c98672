"""scikit-learn's imputers, on a table of numbers and text."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import impute
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import StandardScaler

from multicond.preprocessing import TableEncoder

# Experiments name IterativeImputer, which is experimental before scikit-learn 1.10.
if "IterativeImputer" not in vars(impute):
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401


class EncodedImputer(BaseEstimator):
    """Runs ``imputer`` on standardised numbers and on indicators, and decodes what it fills in.

    The imputer is fitted to the table that it fills. One that has ``sample_posterior`` runs a new
    chain for each draw, and any other gives its best fill every time.
    """

    def __init__(self, imputer: Any, random_state: int = 0) -> None:
        self.imputer = imputer
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        X = pd.DataFrame(X)
        numbers = X.select_dtypes("number")
        steps = [
            (str(j), StandardScaler() if name in numbers else TableEncoder(), [j])
            for j, name in enumerate(X)
        ]
        self.encoder_ = ColumnTransformer(steps).fit(X)
        self.levels_ = {n: X[[n]].dropna().drop_duplicates() for n in X if n not in numbers}
        return self

    def impute(self, X: pd.DataFrame, draws: int | None = None) -> Any:
        X = pd.DataFrame(X)
        matrix = self.encoder_.transform(X)
        if draws is None or not hasattr(self.imputer, "sample_posterior"):
            filled = self._filled(X, clone(self.imputer).fit_transform(matrix))
            return filled if draws is None else [filled] * draws
        seeds = np.random.default_rng(self.random_state).integers(2**31, size=draws)
        chains = (
            clone(self.imputer).set_params(sample_posterior=True, random_state=s) for s in seeds
        )
        return [self._filled(X, chain.fit_transform(matrix)) for chain in chains]

    def _filled(self, X: pd.DataFrame, matrix: np.ndarray) -> pd.DataFrame:
        """A cell of text takes the level whose indicators are the nearest."""
        columns = {}
        for name, (key, step, _) in zip(X, self.encoder_.transformers_, strict=True):
            block = matrix[:, self.encoder_.output_indices_[key]]
            if (levels := self.levels_.get(name)) is None:
                columns[name] = step.inverse_transform(block)[:, 0]
            else:
                nearest = pairwise_distances_argmin(block, step.transform(levels))
                columns[name] = levels[name].to_numpy()[nearest]
        return X.fillna(pd.DataFrame(columns, X.index))
