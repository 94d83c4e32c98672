"""The infinite latent SVM."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from multicond.models.nonparametric.buffet import (
    Buffet,
    features_by_class,
    first_features,
    without_surplus,
)
from multicond.solvers.margin.alternation import Classifier
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.state import ANY, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators, progress_bar, validate_dense
from multicond.utils.views import balancing_scales

TRAINING_SWEEPS = 2
STEP_SIZES = (1, 1 / 2, 1 / 4, 1 / 16)


class InfiniteLatentSVM(
    ScoringClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Binary latent features that explain the rows and separate the classes.

    This is the infinite latent support vector machine (iLSVM). A row is a sum of the features that
    it has, plus noise, under an Indian buffet process prior. Class y scores μ_y·ψ, where ψ is the
    probability that the row has each feature. The fit minimises −ELBO + ½‖μ‖² + C Σ hinge loss,
    where ELBO is the evidence lower bound. Columns are standardised, so they may be in any units.
    In training, a row's ψ has seen its label. So μ is fitted once more at the end, to the ψ that
    prediction uses.

    Parameters
    ----------
    max_components : int, default=50
        The maximum number of latent features. No more are used than the rank of ``X``.
    C : float, default=0.1
        The weight of the hinge.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice. Each
        is scaled to the same total variance, so that a wide one does not take every feature.
    concentration : float, default=1.0
        α of the Indian buffet process. A larger one expects more features.
    supervised : bool, default=True
        If False, the features are learnt without the labels, and a linear SVM is fitted to them.
    init_params : {"unlabelled", "by_class"}, default="unlabelled"
        "unlabelled" starts the features from principal components. "by_class" first gives each
        class a feature, which a large ``C`` keeps even if it explains little of the rows.
    temperature : float, default=4.0
        When ψ is inferred for ``transform`` and for prediction, the log-likelihood is divided by
        this. Where the true features are not binary, a softer ψ keeps more of a row. With 1, ψ
        is the model's own posterior.
    max_iter : int, default=20
        The number of rounds. The last one also removes features if that lowers the objective.
    tol : float, default=1e-3
        The duality gap at which each inner solve stops.
    random_state : int, RandomState or None, default=None
        Seeds the first features and the solver.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    components_ : ndarray of shape (max_components, n_features)
        What each feature adds to a row, on scaled columns.
    component_variances_ : ndarray of shape (max_components,)
        The posterior variance of each of those numbers.
    offset_ : ndarray of shape (n_features,)
        The scaled row that has no feature.
    noise_variance_ : float
        The variance σ² of the noise, on scaled columns.
    pseudo_counts_ : ndarray of shape (2, max_components)
        The Beta posterior of each feature's frequency: on, then off.
    n_components_ : int
        The features found: those almost surely on in some training row, and off in another.
    coef_ : ndarray of shape (n_classes, max_components)
        The weights of ``transform``'s columns. With two classes, one row that favours the second.
    intercept_ : ndarray of shape (n_classes,)
        The intercepts. With two classes there is just one.
    mean_ : ndarray of shape (n_features,)
        The mean of each column.
    scale_ : ndarray of shape (n_features,)
        What each column is divided by.
    history_ : ndarray of shape (n_iter_,)
        The objective per row, after each round.
    n_iter_ : int
        Rounds made.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    InfiniteSVM : Gives each row one cluster in place of several binary features.
    MaxMarginHarmonium : A max-margin embedding with a fixed number of features.

    References
    ----------
    Zhu and Xing, "Posterior Regularization: an integrative paradigm for learning GMs", lecture
    slides, 2016.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = InfiniteLatentSVM(5, random_state=0).fit(X, y)
    >>> model.transform(X).shape
    (150, 5)
    >>> model.predict([[5.0, 3.4, 1.4, 0.2]])
    array([0])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "max_components": [Interval(Integral, 1, None, closed="left")],
        "C": [Interval(Real, 0, None, closed="neither")],
        "views": [Mapping, None],
        "concentration": [Interval(Real, 0, None, closed="neither")],
        "supervised": ["boolean"],
        "init_params": [StrOptions({"unlabelled", "by_class"})],
        "temperature": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        max_components: int = 50,
        *,
        C: float = 0.1,
        views: Mapping[str, Any] | None = None,
        concentration: float = 1.0,
        supervised: bool = True,
        init_params: str = "unlabelled",
        temperature: float = 4.0,
        max_iter: int = 20,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.max_components = max_components
        self.C = C
        self.views = views
        self.concentration = concentration
        self.supervised = supervised
        self.init_params = init_params
        self.temperature = temperature
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the features and the classes' weights.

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
        self._fit(data, labels)
        return self

    def _fit(self, data: np.ndarray, labels: np.ndarray) -> None:
        """Fit the model. Any rows past the last label are unlabelled."""
        rows, (random,) = self._learn_scale(data), generators(self.random_state)
        classifier = Classifier(labels, len(self.classes_), self.C, 1.0, random, self.tol)
        history, alpha = [], self.concentration
        n_supervised = len(labels) if self.supervised else 0
        with_labels, without_labels = slice(n_supervised), slice(n_supervised, None)

        weights: np.ndarray

        def features(psi: np.ndarray) -> np.ndarray:
            return np.column_stack([psi[: len(labels)], np.ones(len(labels))])

        def label_cost(psi: np.ndarray, goal: float) -> float:
            """A refit is slow, so it is made only if the present weights miss the goal."""
            nonlocal weights
            if not self.supervised:
                return 0.0
            hinges = classifier.hinges(psi[: len(labels)] @ weights[:-1] + weights[-1])
            if (bound := np.sum(weights**2) / 2 + self.C * hinges.sum()) < goal:
                return float(bound)
            weights = classifier.refit(features(psi))
            return classifier.objective

        with one_blas_thread(), progress_bar(self, self.max_iter, "round") as bar:
            if self.supervised and self.init_params == "by_class":
                psi = features_by_class(rows, labels, self.max_components, random)
            else:
                psi = first_features(rows, self.max_components, random)
            buffet = Buffet.given(rows, psi, alpha, 1.0, 1.0)
            weights = classifier.refit(features(psi))
            for n_rounds in range(1, self.max_iter + 1):
                if self.supervised:
                    psi[with_labels] = _supervised_step(
                        rows[with_labels], psi[with_labels], buffet, classifier, weights
                    )
                psi[without_labels] = buffet.swept(
                    rows[without_labels], psi[without_labels], TRAINING_SWEEPS
                )
                buffet = Buffet.given(rows, psi, alpha, buffet.noise, buffet.spread)
                if n_rounds == self.max_iter:  # Until then, useful features can look weak.
                    psi, buffet = without_surplus(rows, psi, buffet, alpha, label_cost)
                cost = buffet.cost(rows, psi, alpha)
                if self.supervised:
                    weights = classifier.refit(features(psi))
                    cost += classifier.objective
                history.append(cost / len(rows))
                bar.update()
            inferred = buffet.inferred(rows[: len(labels)], self.temperature)
            weights = classifier.finish(features(inferred))

        self.components_, self.component_variances_, self.offset_ = buffet[:3]
        self.noise_variance_, self.pseudo_counts_ = float(buffet.noise), buffet.betas
        self.n_components_ = int(np.sum((psi.max(axis=0) > 0.99) & (psi.min(axis=0) < 0.01)))
        by_class = against_first_if_binary(weights.T)
        self.coef_, self.intercept_ = by_class[:, :-1].copy(), by_class[:, -1].copy()
        self.history_, self.n_iter_ = np.array(history), self.max_iter

    def _learn_scale(self, data: np.ndarray) -> np.ndarray:
        """Set the scaling, and return the scaled rows."""
        names, scaler = getattr(self, "feature_names_in_", None), StandardScaler().fit(data)
        self.mean_ = scaler.mean_
        self.scale_ = scaler.scale_ * balancing_scales(
            self.views, np.ones(data.shape[1], bool), names
        )
        return (data - self.mean_) / self.scale_

    def _infer(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "components_")
        rows = (validate_dense(self, X, reset=False) - self.mean_) / self.scale_
        learnt = self.components_, self.component_variances_, self.offset_, self.noise_variance_
        buffet = Buffet(*learnt, spread=np.nan, betas=self.pseudo_counts_)
        with one_blas_thread():
            return buffet.inferred(rows, self.temperature)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the probability that each row has each latent feature.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, max_components)
            The probabilities ψ, inferred without labels.
        """
        return self._infer(X)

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
        return flat_if_binary(self._infer(X) @ self.coef_.T + self.intercept_)

    def _check_state(self, check: Checker) -> None:
        _, n_scores = check.classes()
        for name in "mean_", "scale_", "offset_":
            check.array(name, np.float64, self.n_features_in_)
        (n_latent,) = check.array("component_variances_", np.float64, ANY)
        check.array("components_", np.float64, n_latent, self.n_features_in_)
        check.array("pseudo_counts_", np.float64, 2, n_latent)
        check.numbers("noise_variance_")
        check.array("coef_", np.float64, n_scores, n_latent)
        check.array("intercept_", np.float64, n_scores)


def _supervised_step(
    rows: np.ndarray, psi: np.ndarray, buffet: Buffet, classifier: Classifier, weights: np.ndarray
) -> np.ndarray:
    """Return a new ψ for each row, which does not raise that row's part of the objective.

    The classifier gives a shift (a tilt) of each feature's logit, found with the other features
    held fixed. The features are coupled, so sweeps with those shifts give only a proposal. Each row
    then takes whichever of a few steps towards the proposal is best, or stays where it is.
    """
    logits = buffet.logits(rows, psi)
    gains = np.stack([np.zeros(weights[:-1].shape), weights[:-1]], axis=1)
    gains[0] += weights[-1]  # Either state of the first feature carries the intercept.
    log_priors = np.stack([np.zeros(logits.shape), logits], axis=2)
    tilts = classifier.tilts(log_priors, np.broadcast_to(gains, (len(rows), *gains.shape)))
    proposal = buffet.swept(rows, psi, TRAINING_SWEEPS, tilts[:, :, 1] - tilts[:, :, 0])

    candidates = np.array([psi, *((1 - step) * psi + step * proposal for step in STEP_SIZES)])
    costs = [
        buffet.row_costs(rows, each)
        + classifier.C * classifier.hinges(each @ weights[:-1] + weights[-1])
        for each in candidates
    ]
    return candidates[np.argmin(costs, axis=0), np.arange(len(rows))]
