"""What every tagger shares, ours or a baseline: its input, its output and its score."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from multicond.models.taggers.reading import read_trees
from multicond.models.taggers.trees import Trees
from multicond.utils.labels import encode_all_labels, present_labels


class TaggerMixin(ABC):
    """An estimator whose examples are chains or trees, with a label for each node."""

    supervision = "nodes"
    vocabulary_: dict[str, int] | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.two_d_array, tags.input_tags.sparse = False, True
        tags.target_tags.required = True
        return tags

    def _labelled(self, trees: Trees) -> Trees:
        """Return the nodes that have labels."""
        return trees.leaves() if self.supervision == "leaves" else trees

    def _read_training(self, X: Any, y: Any) -> tuple[Trees, Trees, np.ndarray]:
        """Set ``classes_``. Return all the nodes, those with labels, and the labels' indices."""
        trees = read_trees(self, X, reset=True)
        labelled = self._labelled(trees)
        self.classes_, labels = encode_all_labels(labelled.gather(y))
        return trees, labelled, labels

    @abstractmethod
    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        """Return the index among ``classes_`` for each of the labelled nodes."""

    def _read(self, X: Any) -> tuple[Trees, Trees]:
        """Return all the nodes of new examples, and those that get labels."""
        check_is_fitted(self, "classes_")
        trees = read_trees(self, X, reset=False)
        return trees, self._labelled(trees)

    def _as_output(self, labelled: Trees, labels: np.ndarray) -> list[Any]:
        """Split labels by example: lists for named features (as seqeval expects), else arrays."""
        arrays = labelled.scatter(labels)
        return arrays if self.vocabulary_ is None else [array.tolist() for array in arrays]

    def _tag(self, X: Any) -> tuple[Trees, np.ndarray]:
        trees, labelled = self._read(X)
        return labelled, self.classes_[self._decode(trees, labelled) if trees.starts[-1] else []]

    def predict(self, X: Any) -> list[Any]:
        """Return the best labelling of each example, in the order of its rows."""
        return self._as_output(*self._tag(X))

    def score(self, X: Any, y: Any) -> float:
        """Return the fraction of nodes that are labelled correctly.

        Parameters
        ----------
        X : list
            Examples, in the form that ``fit`` was given.
        y : list
            For each example, a sequence of true labels. Nodes labelled None, NaN or "" are skipped.

        Returns
        -------
        score : float
            The accuracy over nodes. A true label that ``fit`` did not see counts as an error.
        """
        labelled, labels = self._tag(X)
        known, truth = present_labels(labelled.gather(y))
        return float(np.mean(truth.astype(object) == labels[known]))
