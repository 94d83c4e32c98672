"""The infinite SVM."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, softmax
from sklearn.base import BaseEstimator
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from multicond.models.nonparametric.sticks import Sticks, first_shares, shares_by_class
from multicond.solvers.margin.alternation import Classifier
from multicond.solvers.margin.problem import kronecker_rows
from multicond.solvers.margin.sharing import sharing_matrix
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.state import SOME, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators, progress_bar, validate_dense

NEGLIGIBLE_SHARE = 1e-3
AUTO_C = 10
"""C="auto" is this over the mean of ‖f(x)‖², which is n_features, or about 1 for a kernel."""


class InfiniteSVM(ScoringClassifierMixin, BaseEstimator):
    """A Dirichlet-process mixture with a max-margin classifier in each cluster.

    This is the infinite support vector machine (iSVM). A class's score is Σ_t φ_t μ_t·f(x), where φ
    is the row's posterior over the clusters, μ_t are the weights in cluster t, and f gives the
    features. The fit minimises

        KL(assignments) − ρ · ELBO(x | assignments) + (1 − ρ) (½‖μ‖² + C Σ hinge loss),

    where KL is the Kullback–Leibler divergence from the prior and ELBO the evidence lower bound.
    In training, a row's φ has seen its label. So μ is fitted once more at the end, to the φ that
    prediction uses.

    It suits data that fall into clusters, each with a simple boundary of its own. Columns are
    standardised, so they may be in any units.

    Parameters
    ----------
    max_components : int, default=20
        The maximum number of clusters. Those that the data do not need are left empty.
    kernel : {"linear", "rbf"}, default="linear"
        The classifiers' features f: the columns, or Nyström features of a Gaussian kernel.
    C : float or "auto", default="auto"
        The weight of the hinge. "auto" is 10 / n_features, or 10 with the "rbf" kernel.
    gamma : float or "auto", default="auto"
        The kernel is exp(−gamma · distance²) on standardised rows. "auto" is 1 / n_features.
    n_landmarks : int, default=300
        The number of Nyström features, for the "rbf" kernel.
    concentration : float, default=1.0
        α of the Dirichlet process. A larger one expects more clusters.
    cluster_weight : float, default=0.9
        The weight ρ above. At 1 the labels play no part in the clustering, which is done first.
        A smaller one gives fewer and softer clusters.
    shared_variance : float, default=0.5
        The prior correlation between two clusters' weights. It lets a small cluster learn from the
        rows of the others. In the published model it is 0.
    init_params : {"unlabelled", "by_class"}, default="unlabelled"
        "unlabelled" starts from k-means and 100 rounds without labels, which keep only the clusters
        that the density needs. "by_class" starts from k-means within each class, so the margin can
        keep clusters that only the labels need.
    max_iter : int, default=10
        The number of rounds that use the labels.
    tol : float, default=1e-3
        The duality gap at which each inner solve stops.
    random_state : int, RandomState or None, default=None
        Seeds the first clusters, the landmarks and the solver.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_components_ : int
        The clusters found: those to which ``predict_component`` gives a training row.
    counts_ : ndarray of shape (max_components,)
        The expected number of training rows in each cluster, largest first.
    means_ : ndarray of shape (max_components, n_features)
        The clusters' means, on standardised columns.
    variances_ : ndarray of shape (max_components, n_features)
        The clusters' variances, on standardised columns.
    coef_ : ndarray of shape (max_components, n_classes, n_classifier_features)
        The weights of f. With two classes, each cluster has one row, which favours the second.
    intercept_ : ndarray of shape (max_components, n_classes)
        The intercepts. With two classes, each cluster has just one.
    mean_ : ndarray of shape (n_features,)
        The mean of each column.
    scale_ : ndarray of shape (n_features,)
        The standard deviation of each column.
    landmarks_ : ndarray of shape (n_landmarks, n_features) or None
        The standardised rows at which the kernel is centred.
    whitening_ : ndarray of shape (n_landmarks, n_landmarks) or None
        The map from kernel values to Nyström features.
    history_ : ndarray of shape (n_iter_,)
        The objective per row, after each round.
    n_iter_ : int
        Rounds made with the labels.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    InfiniteLatentSVM : Gives each row several binary features in place of one cluster.
    MixtureClassifier : A mixture of fixed size that gives probabilities.

    References
    ----------
    Zhu and Xing, "Posterior Regularization: an integrative paradigm for learning GMs", lecture
    slides, 2016.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> InfiniteSVM(random_state=0).fit(X, y).predict([[5.0, 3.4, 1.4, 0.2]])
    array([0])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "max_components": [Interval(Integral, 1, None, closed="left")],
        "kernel": [StrOptions({"linear", "rbf"})],
        "C": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"})],
        "gamma": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"})],
        "n_landmarks": [Interval(Integral, 1, None, closed="left")],
        "concentration": [Interval(Real, 0, None, closed="neither")],
        "cluster_weight": [Interval(Real, 0, 1, closed="right")],
        "shared_variance": [Interval(Real, 0, 1, closed="left")],
        "init_params": [StrOptions({"unlabelled", "by_class"})],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        max_components: int = 20,
        *,
        kernel: str = "linear",
        C: float | str = "auto",
        gamma: float | str = "auto",
        n_landmarks: int = 300,
        concentration: float = 1.0,
        cluster_weight: float = 0.9,
        shared_variance: float = 0.5,
        init_params: str = "unlabelled",
        max_iter: int = 10,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.max_components = max_components
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.concentration = concentration
        self.cluster_weight = cluster_weight
        self.shared_variance = shared_variance
        self.init_params = init_params
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the clusters and their classifiers.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,)
            The class of each row, as text or whole numbers.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        data = validate_dense(self, X, reset=True)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(data, labels)
        scaler, (random,) = StandardScaler().fit(data), generators(self.random_state)
        self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        rows, rho = (data - self.mean_) / self.scale_, self.cluster_weight
        classifier = Classifier(labels, len(self.classes_), self._C, 1.0, random, self.tol)
        sharing, history = sharing_matrix(self.max_components, self.shared_variance), []
        with one_blas_thread(), progress_bar(self, self.max_iter, "round") as bar:
            self._choose_landmarks(rows, random)
            shares = self._first_shares(rows, labels, random)
            with_constant = np.column_stack([self._features(rows), np.ones(len(rows))])

            def refit(shares: np.ndarray, solve: Callable[[Any], np.ndarray]) -> np.ndarray:
                """Return the weights, by cluster, feature and class."""
                # Most shares are negligible, which makes the classifier's features sparse.
                blocks = shares * (shares > NEGLIGIBLE_SHARE) @ sharing
                weights = solve(kronecker_rows(blocks, with_constant))
                by_block = weights.reshape(blocks.shape[1], -1, len(self.classes_))
                return np.tensordot(sharing, by_block, 1)

            gains = None
            for _ in range(self.max_iter):
                if gains is not None:
                    shares = self._latent_step(rows, classifier, gains)
                assignments, density = self._update_clusters(rows, shares).log_evidences()
                gains = np.tensordot(with_constant, refit(shares, classifier.refit), (1, 1))
                unsupervised = assignments + entr(shares).sum() + rho * density
                history.append(((1 - rho) * classifier.objective - unsupervised) / len(rows))
                bar.update()
            shares = softmax(self._log_priors(rows), axis=1)
            weights = refit(shares, classifier.finish)
        self.n_components_ = len(np.unique(shares.argmax(axis=1)))
        by_class = against_first_if_binary(weights.transpose(2, 0, 1)).swapaxes(0, 1)
        self.coef_, self.intercept_ = by_class[:, :, :-1].copy(), by_class[:, :, -1].copy()
        self.history_, self.n_iter_ = np.array(history), self.max_iter
        return self

    def _first_shares(
        self, rows: np.ndarray, labels: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        size = self.max_components
        if self.init_params == "by_class":
            return shares_by_class(rows, labels, size, random)
        return first_shares(rows, size, self.concentration, self.cluster_weight, random)

    @property
    def _C(self) -> float:
        squared_norm = self.n_features_in_ if self.kernel == "linear" else 1
        return AUTO_C / squared_norm if self.C == "auto" else float(self.C)

    @property
    def _gamma(self) -> float:
        return 1 / self.n_features_in_ if self.gamma == "auto" else float(self.gamma)

    def _choose_landmarks(self, rows: np.ndarray, random: np.random.Generator) -> None:
        self.landmarks_ = self.whitening_ = None
        if self.kernel == "rbf":
            size, seed = min(self.n_landmarks, len(rows)), int(random.integers(2**31))
            nystroem = Nystroem(gamma=self._gamma, n_components=size, random_state=seed).fit(rows)
            self.landmarks_, self.whitening_ = nystroem.components_, nystroem.normalization_.T

    def _features(self, rows: np.ndarray) -> np.ndarray:
        if self.landmarks_ is None:
            return rows
        return rbf_kernel(rows, self.landmarks_, gamma=self._gamma) @ self.whitening_

    def _latent_step(
        self, rows: np.ndarray, classifier: Classifier, gains: np.ndarray
    ) -> np.ndarray:
        """Return φ, tilted towards the clusters whose classifiers give each row its margin."""
        log_priors = self._log_priors(rows)[:, None]
        tilts = classifier.tilts(log_priors, gains[:, None], 1 - self.cluster_weight)
        return softmax(log_priors + tilts, axis=2)[:, 0]

    def _update_clusters(self, rows: np.ndarray, shares: np.ndarray) -> Sticks:
        sticks = Sticks.given(rows, shares, self.concentration)
        self.counts_, self.means_, self.variances_, _ = sticks
        return sticks

    def _sticks(self) -> Sticks:
        return Sticks(self.counts_, self.means_, self.variances_, self.concentration)

    def _log_priors(self, rows: np.ndarray) -> np.ndarray:
        """Return log φ without the label, up to a constant."""
        return self._sticks().log_shares(rows, self.cluster_weight)

    def _rows(self, X: ArrayLike) -> np.ndarray:
        """Return standardised rows, with 0 in any column that was constant in ``fit``."""
        check_is_fitted(self, "coef_")
        rows = (validate_dense(self, X, reset=False) - self.mean_) / self.scale_
        # The mean square of a standardised column is 1, unless the column was constant.
        rows[:, self._sticks().mean_squares() < 0.5] = 0
        return rows

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            A column for each of ``classes_``. With two classes, the second's score minus the
            first's.
        """
        rows = self._rows(X)
        with one_blas_thread():
            shares = softmax(self._log_priors(rows), axis=1)
            gains = np.tensordot(self._features(rows), self.coef_, (1, 2)) + self.intercept_
        return flat_if_binary(np.einsum("nt,ntc->nc", shares, gains))

    def predict_component(self, X: ArrayLike) -> np.ndarray:
        """Return each row's most probable cluster.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            Indices into the rows of ``means_``.
        """
        return self._log_priors(self._rows(X)).argmax(axis=1)

    def _check_state(self, check: Checker) -> None:
        _, n_scores = check.classes()
        n_inputs = n_features = self.n_features_in_
        if self.landmarks_ is not None or self.whitening_ is not None:
            n_inputs, _ = check.array("landmarks_", np.float64, SOME, n_features)
            check.array("whitening_", np.float64, n_inputs, n_inputs)
        check.array("mean_", np.float64, n_features)
        check.array("scale_", np.float64, n_features)
        (n_clusters,) = check.array("counts_", np.float64, SOME)
        check.array("means_", np.float64, n_clusters, n_features)
        check.array("variances_", np.float64, n_clusters, n_features)
        check.array("coef_", np.float64, n_clusters, n_scores, n_inputs)
        check.array("intercept_", np.float64, n_clusters, n_scores)
