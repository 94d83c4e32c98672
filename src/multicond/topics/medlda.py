"""MedLDA: topics that are chosen to predict a class or a number by a large margin."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_consistent_length, check_scalar, column_or_1d
from sklearn.utils.validation import check_is_fitted

from multicond._compat import Interval, StrOptions
from multicond.fitting import Seed, check_magnitude, fit_method, warn_user
from multicond.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.margin.problem import bare_forest, labelling, regression
from multicond.topics.base import AUTO, BaseTopicModel
from multicond.topics.fit import Priors
from multicond.topics.gibbs import Hinges
from multicond.topics.response import MeanFieldWithResponse
from multicond.topics.variational import MeanField

SUPERVISED_CONSTRAINTS = BaseTopicModel._parameter_constraints | {
    "C": [Interval(Real, 0, None, closed="left"), AUTO],
    "n_chains": [Interval(Integral, 1, None, closed="left")],
    "tol": [Interval(Real, 0, None, closed="left")],
    "n_jobs": [Integral, None],
}
STALLED_ACCURACY = 0.9


class MedLDAClassifier(ScoringClassifierMixin, BaseTopicModel):
    """A topic model whose topics separate the classes, on a matrix of documents by word counts.

    A class's score is linear in z̄, the share of a document's words in each topic. The posterior
    over topics is LDA's, regularised by the hinge loss of those scores.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        Topics for each chain. "auto" is 2.5 for each class, and at least 20.
    inference : {"gibbs", "variational"}, default="gibbs"
        The exact sampler, which penalises the expected hinge of each class against the rest; or
        the lecture's method, which penalises the multiclass hinge of the expected score.
    C : float or "auto", default="auto"
        The weight of the hinge. "auto" is 1.6 for Gibbs, and 4 for variational.
    margin : float, default=64
        The margin ℓ. It is large because one word moves a score by only 1/length.
    doc_topic_prior : float or "auto", default="auto"
        α. "auto" is 6.4 / ``n_components`` for Gibbs, and 0.1 for variational.
    topic_word_prior : float or "auto", default="auto"
        The count added to every word of every topic. "auto" is 0.01.
    n_chains : int, default=1
        Independent fits, whose scores are averaged. Five are usually a point or two better.
    max_iter : int, default=50
        Sweeps over the corpus.
    tol : float, default=1e-3
        The duality gap at which each inner solve of the variational method stops.
    n_jobs : int, default=None
        Threads that share out the chains. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        Seeds the fit. Predictions draw no random numbers.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    components_ : ndarray of shape (n_chains * n_components_, n_features)
        p(word | topic), for one chain after another.
    coef_ : ndarray of shape (n_classes, n_chains * n_components_)
        The weights of ``transform``'s columns. Two classes have one row, in favour of the second.
    class_topics_ : ndarray of shape (n_classes, n_chains * n_components_)
        The mean of ``transform`` over each class's training documents.
    n_components_ : int
        Topics for each chain.
    doc_topic_prior_ : float
        The α used.
    history_ : ndarray of shape (n_iter_,)
        After each sweep, minus the log of the sampler's target, or the variational objective,
        for each token.
    n_iter_ : int
        Sweeps made.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = SUPERVISED_CONSTRAINTS | {
        "n_components": [Interval(Integral, 1, None, closed="left"), AUTO],
        "margin": [Interval(Real, 0, None, closed="neither")],
    }
    _automatic: ClassVar[dict[str, dict[str, float]]] = {
        "gibbs": {"C": 1.6, "total_prior": 6.4, "topic_word_prior": 0.01},
        "variational": {"C": 4, "doc_topic_prior": 0.1, "topic_word_prior": 0.01},
    }

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        inference: str = "gibbs",
        C: float | str = "auto",
        margin: float = 64,
        doc_topic_prior: float | str = "auto",
        topic_word_prior: float | str = "auto",
        n_chains: int = 1,
        max_iter: int = 50,
        tol: float = 1e-3,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.inference = inference
        self.C = C
        self.margin = margin
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.n_chains = n_chains
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on scikit-learn's test data, which are not counts
        return tags

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the topics and the classes' weights. Empty documents are left out."""
        counts = self._counts(X, reset=True)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(counts, labels)
        usual = max(20, -(-5 * len(self.classes_) // 2))
        n_topics = usual if self.n_components == "auto" else int(self.n_components)
        weights, scores = self._train(counts, labels, n_topics)
        self.coef_ = against_first_if_binary(weights)
        members = labels == np.arange(len(self.classes_))[:, None]
        self.class_topics_ = members @ self._infer(counts) / members.sum(axis=1, keepdims=True)

        fitted = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
        accuracy = np.mean((fitted == labels)[counts.sum(axis=1) > 0])
        if accuracy < STALLED_ACCURACY and self._setting("C") > 0:
            warn_user(
                f"The topics separate only {accuracy:.0%} of the training documents, so the fit "
                "may have stalled. Raise n_components, max_iter or C.",
                ConvergenceWarning,
            )
        return self

    def _hinges(self, targets: np.ndarray) -> Hinges:
        tasks = np.arange(len(self.classes_) == 2, len(self.classes_))
        signs, c = np.where(targets[:, None] == tasks, 1.0, -1.0)[None], self._setting("C")
        # With the published ν = 1, a chain on a small corpus stalls at weights that are too small.
        variance = max(1.0, 250.0 * float(self.margin) / (c * len(targets))) if c else 1.0
        return Hinges(signs, np.full(signs.shape, float(self.margin)), c, variance)

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        problem = labelling(bare_forest(len(targets)), targets, len(self.classes_), self.margin)
        return MeanField(counts, priors, problem, self._setting("C"), float(self.tol), random)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score or, for two classes, the second's lead over the first."""
        return flat_if_binary(self._infer(self._counts(X)) @ self.coef_.T)

    def top_topics(self, n_topics: int = 3) -> np.ndarray:
        """Return the topics most typical of each class, as rows of ``components_``.

        Topics are ranked by how far their share in the class exceeds their mean share in all
        classes. The shape is (n_classes, n_topics).
        """
        check_is_fitted(self, "class_topics_")
        check_scalar(n_topics, "n_topics", Integral, min_val=1)
        excess = self.class_topics_ - self.class_topics_.mean(axis=0)
        return np.argsort(-excess, axis=1, kind="stable")[:, :n_topics]


class MedLDARegressor(RegressorMixin, BaseTopicModel):
    """A topic model whose topics predict a number, on a matrix of documents by word counts.

    The prediction is linear in z̄, the share of a document's words in each topic. The posterior
    over topics is LDA's, regularised by the ε-insensitive loss. ``y`` may be in any unit.

    Parameters
    ----------
    n_components : int, default=20
        Topics for each chain.
    inference : {"gibbs", "variational"}, default="gibbs"
        The exact sampler, which penalises the expected loss; or the lecture's method, which
        penalises the loss of the expected prediction.
    variant : {"full", "partial"}, default="full"
        For the variational method only. "full" also has a Gaussian likelihood for ``y``, and with
        ``C=0`` is supervised LDA. It keeps ``n_components`` numbers for each non-zero of ``X``.
    C : float or "auto", default="auto"
        The weight of the loss. "auto" is 25 for Gibbs, and 10 for variational.
    epsilon : float, default=0.1
        Errors up to this many standard deviations of ``y`` cost nothing.
    doc_topic_prior : float or "auto", default="auto"
        α. "auto" is 20 / ``n_components`` for Gibbs, and 1 for variational.
    topic_word_prior : float or "auto", default="auto"
        The count added to every word of every topic. "auto" is 0.2 for Gibbs, and 0.01 for
        variational.
    n_chains : int, default=1
        Independent fits, whose predictions are averaged.
    max_iter : int, default=50
        Sweeps over the corpus.
    tol : float, default=1e-3
        The duality gap at which each inner solve of the variational method stops.
    n_jobs : int, default=None
        Threads that share out the chains. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        Seeds the fit. Predictions draw no random numbers.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_chains * n_components, n_features)
        p(word | topic), for one chain after another.
    coef_ : ndarray of shape (n_chains * n_components,)
        The weights of ``transform``'s columns, in the unit of ``y``.
    intercept_ : float
        The mean of ``y``.
    n_components_ : int
        Topics for each chain.
    doc_topic_prior_ : float
        The α used.
    history_ : ndarray of shape (n_iter_,)
        After each sweep, minus the log of the sampler's target, or the variational objective,
        for each token.
    n_iter_ : int
        Sweeps made.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = SUPERVISED_CONSTRAINTS | {
        "variant": [StrOptions({"full", "partial"})],
        "epsilon": [Interval(Real, 0, None, closed="left")],
    }
    _automatic: ClassVar[dict[str, dict[str, float]]] = {
        "gibbs": {"C": 25, "total_prior": 20, "topic_word_prior": 0.2},
        "variational": {"C": 10, "doc_topic_prior": 1, "topic_word_prior": 0.01},
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        inference: str = "gibbs",
        variant: str = "full",
        C: float | str = "auto",
        epsilon: float = 0.1,
        doc_topic_prior: float | str = "auto",
        topic_word_prior: float | str = "auto",
        n_chains: int = 1,
        max_iter: int = 50,
        tol: float = 1e-3,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.inference = inference
        self.variant = variant
        self.C = C
        self.epsilon = epsilon
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.n_chains = n_chains
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on scikit-learn's test data, which are not counts
        return tags

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the topics and their weights. Empty documents are left out."""
        counts = self._counts(X, reset=True)
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        targets = column_or_1d(
            check_array(y, ensure_2d=False, dtype=float, input_name="y"), warn=True
        )
        check_consistent_length(counts, targets)
        check_magnitude(targets, "y")
        self.intercept_, scale = float(targets.mean()), targets.std()
        standard = (targets - self.intercept_) / (scale or 1)
        self.coef_ = scale * self._train(counts, standard, self.n_components)[0][0]
        return self

    def _hinges(self, targets: np.ndarray) -> Hinges:
        signs = np.broadcast_to([[[1.0]], [[-1.0]]], (2, len(targets), 1))
        return Hinges(signs, signs * targets[:, None] - self.epsilon, self._setting("C"), 1.0)

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        problem = regression(bare_forest(len(targets)), targets, self.epsilon)
        arguments = counts, priors, problem, self._setting("C"), float(self.tol), random
        if self.variant == "partial":
            # From even topics, this model fits the targets by tilts that no word accounts for.
            return MeanField(*arguments, evenness=3)
        return MeanFieldWithResponse(targets, float(self.epsilon), *arguments)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the predicted number for each document."""
        return self._infer(self._counts(X)) @ self.coef_ + self.intercept_
