"""Checking and encoding class labels, some of which may be missing, and classifiers' mixins."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

UNLABELLED = -1


def present_labels(y: Any, may_be_empty: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return which rows are labelled, and their labels.

    None, NaN, "" and a masked entry each mark an unlabelled row.
    """
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if np.ma.isMaskedArray(y) and np.ma.is_masked(y):
        y = np.array(y.tolist(), dtype=object)  # tolist gives None for a masked entry.
    elif isinstance(y, list | tuple):  # NumPy would turn a NaN among text into the text "nan".
        y = np.array([None if label is np.ma.masked else label for label in y], dtype=object)
    elif isinstance(y, pd.Series | pd.DataFrame):
        y = np.asarray(y, dtype=object)
    labels = pd.Series(column_or_1d(y, warn=True))
    labelled = ~(labels.isna() | (labels == "")).to_numpy()
    if not (may_be_empty or labelled.any()):
        raise ValueError("y has no label at all: every entry is None, NaN, empty or masked.")
    present = labels[labelled].infer_objects().to_numpy()
    assert_all_finite(present, input_name="y")
    return labelled, present


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's index among them or ``UNLABELLED``."""
    labelled, present = present_labels(y)
    if present.dtype == object and not all(issubclass(t, str) for t in set(map(type, present))):
        kinds = sorted({type(label).__name__ for label in present})
        raise ValueError(
            f"Unknown label type: y holds {kinds}. Use text alone, or whole numbers, and None for "
            "an unlabelled row."
        )
    # Only the distinct labels are sorted and checked: doing so for all can outlast a quick fit.
    distinct_indices, distinct = pd.factorize(present)
    classes, ranks = np.unique(distinct, return_inverse=True)
    # scikit-learn warns when more than half of the labels are distinct. To get that warning it must
    # see all the labels, and otherwise two copies of each class keep it quiet.
    mostly_distinct = 2 * len(classes) > len(present)
    check_classification_targets(present if mostly_distinct else np.repeat(classes, 2))
    codes = np.full(len(labelled), UNLABELLED, dtype=np.int32)
    codes[labelled] = ranks[distinct_indices]
    return classes, codes


def encode_all_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Like ``encode_labels``, but require a label for every row, and two classes or more."""
    classes, codes = encode_labels(y)
    if n_unlabelled := np.count_nonzero(codes == UNLABELLED):
        raise ValueError(
            f"y has {n_unlabelled} entries that are None, NaN or empty (or masked), and this "
            "estimator needs a label for each. Drop those rows."
        )
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}; two are needed.")
    return classes, codes


def class_codes(classes: np.ndarray, y: Any, n_rows: int) -> np.ndarray:
    """Return indices among ``classes`` for one label, or for a label for each of ``n_rows``."""
    if np.ma.isMaskedArray(y) and np.ma.is_masked(y):
        raise ValueError("y has masked entries, but every row needs a label here.")
    labels = np.asarray(y, dtype=object)
    if labels.shape not in ((), (n_rows,)):
        raise ValueError(f"y must be one label or {n_rows} labels, but has shape {labels.shape}.")
    labels = np.broadcast_to(labels, n_rows)
    codes = pd.Index(classes, dtype=object).get_indexer(labels)
    if (codes < 0).any():
        unknown = labels[codes < 0][0]
        raise ValueError(f"y has the label {unknown!r}, which is not among {classes.tolist()}.")
    return codes.astype(np.int32)


class PartlyLabelledClassifierMixin(ClassifierMixin):
    """A probabilistic classifier whose ``y`` may have unlabelled rows."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return p(class | x).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, in a form that ``fit`` takes.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of ``classes_``.
        """
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, in a form that ``fit`` takes.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label from ``classes_`` for each row.
        """
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the labelled rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, in a form that ``fit`` takes.
        y : array-like of shape (n_samples,)
            The true labels. Rows marked None, NaN or "" are not scored.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.

        Returns
        -------
        float
            The share of the labelled rows that are classified correctly.
        """
        labelled, present = present_labels(y)
        check_consistent_length(X, labelled, sample_weight)
        if np.ma.isMaskedArray(sample_weight) and np.ma.is_masked(sample_weight):
            raise ValueError("sample_weight has masked entries. Give those rows a weight of 0.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return accuracy_score(present, self.predict(X)[labelled], sample_weight=weights)


class ScoringClassifierMixin(ClassifierMixin):
    """A classifier that predicts the class with the highest ``decision_function``."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class with the highest score for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, in a form that ``fit`` takes.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label from ``classes_`` for each row.
        """
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return self.classes_[(scores > 0).astype(int)]
        return self.classes_[scores.argmax(axis=1)]


def against_first_if_binary(by_class: np.ndarray) -> np.ndarray:
    """With two classes, return the second's row minus the first's, as scikit-learn does."""
    return by_class[1:] - by_class[:1] if len(by_class) == 2 else by_class


def flat_if_binary(scores: np.ndarray) -> np.ndarray:
    """Return a single column of scores as a vector, as scikit-learn does."""
    return scores.ravel() if scores.shape[1] == 1 else scores
