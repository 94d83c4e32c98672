"""Drawing rows by a tree for each column, as the R package synthpop does by default."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


class SequentialTrees(BaseEstimator):
    """Each cell is copied from a training row in the leaf that the row's earlier cells reach.

    The method is that of Reiter (2005), "Using CART to generate partially synthetic public use
    microdata". It learns from the complete rows.
    """

    def __init__(self, min_samples_leaf: int = 5, random_state: int | None = None) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self.rows_ = pd.DataFrame(X).dropna().infer_objects()
        self.features_, self.trees_ = list[np.ndarray](), []
        for _, column in self.rows_.items():
            codes, values = pd.factorize(column, sort=True)
            if column.dtype.kind in "iufmM":
                response = column.to_numpy(float) if column.dtype.kind in "iuf" else codes
                tree, features = DecisionTreeRegressor(), response[:, None]
            else:
                response, tree = codes, DecisionTreeClassifier()
                features = sparse.eye_array(len(values), format="csr")[codes].toarray()
            tree.set_params(**self.get_params())
            self.trees_.append(tree.fit(_joined(self.features_, len(column)), response))
            self.features_.append(features)
        return self

    def sample(self, n_samples: int, random_state: int) -> pd.DataFrame:
        random, drawn, features = np.random.default_rng(random_state), {}, list[np.ndarray]()
        for j, (name, column) in enumerate(self.rows_.items()):
            real_leaves = self.trees_[j].apply(_joined(self.features_[:j], len(column)))
            leaves, order = (
                self.trees_[j].apply(_joined(features, n_samples)),
                real_leaves.argsort(),
            )
            first, stop = (np.searchsorted(real_leaves[order], leaves + k) for k in (0, 1))
            donors = order[random.integers(first, stop)]
            drawn[name] = column.array[donors]
            features.append(self.features_[j][donors])
        return pd.DataFrame(drawn)


def _joined(features: list[np.ndarray], n_rows: int) -> np.ndarray:
    """The first column's tree has nothing to split, and so gets a constant."""
    return np.hstack([np.zeros((n_rows, 1)), *features])
