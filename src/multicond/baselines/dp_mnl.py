"""A Dirichlet-process mixture of multinomial logistic regressions (dpMNL)."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from multicond.models.nonparametric.sticks import Sticks, first_shares
from multicond.utils.compat import Interval
from multicond.utils.labels import encode_all_labels
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators, validate_dense

NEGLIGIBLE_SHARE = 1e-6


class DirichletProcessMNL(ClassifierMixin, BaseEstimator):
    """Clusters that each have a diagonal Gaussian over the columns and a softmax over the classes.

    Shahbaba and Neal sample this model's posterior. Here variational EM maximises

        ρ · ELBO(x | assignments) − KL(assignments) + Σ_dt φ_dt log p(y_d | x_d, t) − ‖w‖² / 2C.

    The clusters, their start and the scaling are those of ``InfiniteSVM``, so the two differ in
    having a likelihood or a margin for the labels.

    Parameters
    ----------
    max_components : int, default=20
        The maximum number of clusters.
    C : float, default=1.0
        The prior variance of each weight and intercept.
    concentration : float, default=1.0
        α of the Dirichlet process.
    cluster_weight : float, default=1.0
        ρ, the weight of the Gaussians, as in ``InfiniteSVM``. The original model has 1.
    max_iter : int, default=100
        The maximum number of supervised rounds.
    tol : float, default=1e-3
        The fit stops when a round raises the bound by less than this, in nats per row.
    random_state : int, RandomState or None, default=None
        Seeds the first clusters.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_components_ : int
        The number of clusters to which ``predict_component`` assigns a training row.
    weights_ : ndarray of shape (max_components, n_classes, n_features + 1)
        Each cluster's weights on standardised columns, with the intercept last.
    history_ : ndarray of shape (n_iter_,)
        The lower bound per row, after each round.
    converged_ : bool
        Whether ``tol`` stopped the fit.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "max_components": [Interval(Integral, 1, None, closed="left")],
        "C": [Interval(Real, 0, None, closed="neither")],
        "concentration": [Interval(Real, 0, None, closed="neither")],
        "cluster_weight": [Interval(Real, 0, 1, closed="right")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        max_components: int = 20,
        *,
        C: float = 1.0,
        concentration: float = 1.0,
        cluster_weight: float = 1.0,
        max_iter: int = 100,
        tol: float = 1e-3,
        random_state: Seed = None,
    ) -> None:
        self.max_components = max_components
        self.C = C
        self.concentration = concentration
        self.cluster_weight = cluster_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the clusters and their regressions."""
        data = validate_dense(self, X, reset=True)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(data, labels)
        self.scaler_, (random,) = StandardScaler().fit(data), generators(self.random_state)
        rows, rho = self.scaler_.transform(data), self.cluster_weight
        regressions = [
            LogisticRegression(fit_intercept=False, warm_start=True)
            for _ in range(self.max_components)
        ]
        history: list[float] = []
        with one_blas_thread():
            shares = first_shares(rows, self.max_components, self.concentration, rho, random)
            for _ in range(self.max_iter):
                self.sticks_ = Sticks.given(rows, shares, self.concentration)
                self.weights_ = _refit(regressions, _with_constant(rows), labels, shares, self.C)
                log_truths = self._log_classes(rows)[np.arange(len(rows)), :, labels]
                assignments, density = self.sticks_.log_evidences()
                bound = assignments + entr(shares).sum() + rho * density
                bound += np.sum(shares * log_truths) - np.sum(self.weights_**2) / (2 * self.C)
                history.append(bound / len(rows))
                self.converged_ = len(history) > 1 and history[-1] - history[-2] < self.tol
                if self.converged_:
                    break
                shares = softmax(self.sticks_.log_shares(rows, rho) + log_truths, axis=1)
            self.n_components_ = len(np.unique(self.sticks_.log_shares(rows, rho).argmax(axis=1)))
        self.history_, self.n_iter_ = np.array(history), len(history)
        return self

    def _log_classes(self, rows: np.ndarray) -> np.ndarray:
        """Return log p(class | x, cluster), of shape (n_rows, max_components, n_classes)."""
        return log_softmax(np.tensordot(_with_constant(rows), self.weights_, (1, 2)), axis=2)

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "weights_")
        return (validate_dense(self, X, reset=False) - self.scaler_.mean_) / self.scaler_.scale_

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return Σ_t p(cluster t | x) p(class | x, t)."""
        rows = self._rows(X)
        with one_blas_thread():
            shares = softmax(self.sticks_.log_shares(rows, self.cluster_weight), axis=1)
            return np.einsum("nt,ntc->nc", shares, np.exp(self._log_classes(rows)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_component(self, X: ArrayLike) -> np.ndarray:
        """Return each row's most probable cluster."""
        rows = self._rows(X)
        return self.sticks_.log_shares(rows, self.cluster_weight).argmax(axis=1)


def _with_constant(rows: np.ndarray) -> np.ndarray:
    """Intercepts are penalised like weights, so they stay finite if a cluster lacks a class."""
    return np.column_stack([rows, np.ones(len(rows))])


def _refit(
    regressions: list[LogisticRegression],
    features: np.ndarray,
    labels: np.ndarray,
    shares: np.ndarray,
    C: float,
) -> np.ndarray:
    """Fit each cluster's regression to its shares of the rows, and return all their weights."""
    one_of_each_class = np.unique(labels, return_index=True)[1]
    weights = np.zeros((len(regressions), len(one_of_each_class), features.shape[1]))
    for cluster, regression in enumerate(regressions):
        members = np.flatnonzero(shares[:, cluster] > NEGLIGIBLE_SHARE)
        if len(members) == 0:
            continue
        # A regression must see every class, even one that has no weight in its cluster.
        seen = np.union1d(members, one_of_each_class)
        # Multiplying the weights by C divides the penalty, which is 1 by default.
        row_weights = C * np.maximum(shares[seen, cluster], np.finfo(float).eps)
        # The next round goes on from where this one stops.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            regression.fit(features[seen], labels[seen], sample_weight=row_weights)
        # With two classes there is one row of weights, and the first class keeps its zeros.
        weights[cluster, -len(regression.coef_) :] = regression.coef_
    return weights
