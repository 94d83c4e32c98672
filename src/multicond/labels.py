"""Labels of any type, some of which may be absent."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

UNLABELLED = -1


def present_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the labelled rows, and their labels. None, NaN and "" are no label."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple | pd.Series | pd.DataFrame):
        y = np.asarray(y, dtype=object)  # or NumPy turns a NaN among text into the text "nan"
    labels = pd.Series(column_or_1d(y, warn=True))
    labelled = ~(labels.isna() | labels.isin([""])).to_numpy()
    if not labelled.any():
        raise ValueError("y has no label at all: every entry is None, NaN or empty.")
    present = labels[labelled].infer_objects().to_numpy()
    assert_all_finite(present, input_name="y")
    return labelled, present


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's index among them or ``UNLABELLED``."""
    labelled, present = present_labels(y)
    check_classification_targets(present)
    codes = np.full(len(labelled), UNLABELLED, dtype=np.int32)
    classes, codes[labelled] = np.unique(present, return_inverse=True)
    return classes, codes


def class_codes(classes: np.ndarray, y: Any, n_rows: int) -> np.ndarray:
    """Return indices among ``classes`` for one label, or for a label for each of ``n_rows``."""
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
        """Return p(class | x), of shape (n_samples, n_classes), in the order of ``classes_``."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class of each row."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the labelled rows."""
        labelled, present = present_labels(y)
        check_consistent_length(X, labelled, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return accuracy_score(present, self.predict(X)[labelled], sample_weight=weights)
