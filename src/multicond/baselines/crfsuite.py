"""CRFsuite's linear-chain conditional random field, behind the taggers' interface."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pycrfsuite
from scipy import sparse
from sklearn.base import BaseEstimator

from multicond.models.taggers.tagging import TaggerMixin
from multicond.models.taggers.trees import Trees


class CRFsuite(TaggerMixin, BaseEstimator):
    """Nodes are read as a chain. ``c2`` and ``c1`` are the weights of the L2 and L1 penalties.

    CRFsuite gives a feature a weight only for the labels with which it occurs in training.
    """

    def __init__(
        self, c2: float = 1.0, max_iter: int = 1000, supervision: str = "nodes", c1: float = 0.0
    ) -> None:
        self.c2 = c2
        self.max_iter = max_iter
        self.supervision = supervision
        self.c1 = c1

    def fit(self, X: Any, y: Any) -> Self:
        _, labelled, labels = self._read_training(X, y)
        trainer = pycrfsuite.Trainer(verbose=False)
        for items, tags in zip(
            _items(labelled), np.split(labels, labelled.starts[1:-1]), strict=True
        ):
            trainer.append(items, list(map(str, tags)))
        # By default CRFsuite drops a feature whose values sum to less than zero.
        features = {"feature.minfreq": -1e300, "feature.possible_transitions": True}
        trainer.set_params(
            {"c1": self.c1, "c2": self.c2, "max_iterations": self.max_iter} | features
        )
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(str(path := Path(folder, "model")))
            self.model_ = path.read_bytes()
        self.converged_ = len(trainer.logparser.iterations) < self.max_iter
        return self

    @property
    def coef_(self) -> np.ndarray:
        """The features' weights, of shape (n_classes, n_features), to six decimal places."""
        tagger, weights = pycrfsuite.Tagger(), np.zeros((len(self.classes_), self.n_features_in_))
        with tagger.open_inmemory(self.model_):
            for (feature, label), weight in tagger.info().state_features.items():
                if feature != "constant":
                    weights[int(label), int(feature)] = weight
        return weights

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        tagger = pycrfsuite.Tagger()
        with tagger.open_inmemory(self.model_):
            return np.array([int(tag) for items in _items(labelled) for tag in tagger.tag(items)])


def _items(trees: Trees) -> Iterator[list[dict[str, float]]]:
    matrix = sparse.csr_array(trees.features)
    names, values = list(map(str, matrix.indices.tolist())), matrix.data.tolist()
    for first, end in pairwise(trees.starts):
        spans = pairwise(matrix.indptr[first : end + 1].tolist())
        yield [dict(zip(names[a:b], values[a:b], strict=True), constant=1.0) for a, b in spans]
