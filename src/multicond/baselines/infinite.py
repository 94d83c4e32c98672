"""Variants of the infinite SVMs that serve only in comparisons."""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from multicond.models.nonparametric.latent_svm import InfiniteLatentSVM
from multicond.models.nonparametric.svm import InfiniteSVM
from multicond.solvers.margin.alternation import Classifier
from multicond.utils.labels import encode_all_labels, flat_if_binary
from multicond.utils.validation import fit_method, validate_dense


class MixtureThenSVMs(InfiniteSVM):
    """The infinite SVM with clusters that never see the labels, at any ``cluster_weight``.

    Lowering ρ does two things to an infinite SVM: it softens the clusters, and it lets the margin
    move them. This control keeps the first and drops the second. In place of the start
    "by_class" it has k-means on all the rows, whose clusters are likewise not merged first.
    """

    def _first_shares(
        self, rows: np.ndarray, labels: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        return super()._first_shares(rows, np.zeros_like(labels), random)

    def _latent_step(
        self, rows: np.ndarray, classifier: Classifier, gains: np.ndarray
    ) -> np.ndarray:
        return softmax(self._log_priors(rows), axis=1)


class TransductiveLatentSVM(InfiniteLatentSVM):
    """The infinite latent SVM, learning its features from the rows to be classified as well.

    ``fit`` only stores the rows. Each prediction then fits a model to those and, without labels,
    to its own rows.
    """

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows and their labels."""
        self.rows_ = validate_dense(self, X, reset=True)
        self.classes_, self.labels_ = encode_all_labels(y)
        check_consistent_length(self.rows_, self.labels_)
        return self

    def _fitted_with(self, X: ArrayLike) -> InfiniteLatentSVM:
        """Return a model that is fitted to the stored rows and to ``X``."""
        check_is_fitted(self, "rows_")
        model, rows = copy(self), np.vstack([self.rows_, validate_dense(self, X, reset=False)])
        model._fit(rows, self.labels_)
        return model

    def _infer(self, X: ArrayLike) -> np.ndarray:
        return InfiniteLatentSVM._infer(self._fitted_with(X), X)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score or, for two classes, the second's minus the first's."""
        model = self._fitted_with(X)
        return flat_if_binary(InfiniteLatentSVM._infer(model, X) @ model.coef_.T + model.intercept_)
