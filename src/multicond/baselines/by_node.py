"""scikit-learn's estimators, applied to each node of a chain alone."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import LinearSVC

from multicond.baselines.tree_crf import used_columns
from multicond.models.taggers.reading import read_trees
from multicond.models.taggers.tagging import TaggerMixin
from multicond.models.taggers.trees import Trees
from multicond.utils.validation import Seed


class NodeSVM(TaggerMixin, BaseEstimator):
    """A linear SVM that ignores a node's neighbours."""

    def __init__(
        self, C: float = 1.0, supervision: str = "nodes", random_state: Seed = None
    ) -> None:
        self.C = C
        self.supervision = supervision
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        _, labelled, labels = self._read_training(X, y)
        self.svm_ = LinearSVC(C=self.C, random_state=self.random_state).fit(
            labelled.features, labels
        )
        return self

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        return self.svm_.predict(labelled.features)


class PolynomialNodes(TransformerMixin, BaseEstimator):
    """Nyström features of the kernel (1 + x·x′/m)^degree, where m is the mean of ‖x‖²."""

    def __init__(
        self, degree: int = 3, n_components: int = 1000, random_state: Seed = None
    ) -> None:
        self.degree = degree
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        nodes = read_trees(self, X, reset=True).features
        self.map_ = Nystroem(
            "poly",
            gamma=nodes.shape[0] / np.sum(nodes * nodes),
            coef0=1,
            degree=self.degree,
            n_components=min(self.n_components, nodes.shape[0]),
            random_state=self.random_state,
        ).fit(nodes)
        return self

    def transform(self, X: Any) -> list[np.ndarray]:
        chains = read_trees(self, X, reset=False)
        return np.split(self.map_.transform(chains.features), chains.starts[1:-1])


class UsedColumns(TransformerMixin, BaseEstimator):
    """Drops the features that no training node of the chains has, which would get no weight."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.columns_ = used_columns(read_trees(self, X, reset=True).features)
        return self

    def transform(self, X: Any) -> list[Any]:
        chains = read_trees(self, X, reset=False)
        kept = chains.features[:, self.columns_]
        return [kept[first:end] for first, end in pairwise(chains.starts)]
