"""MedLDA: topics that are chosen to predict a class by a large margin."""

import math
from collections.abc import Collection
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_consistent_length, check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from multicond.models.topics.base import AUTO, SUPERVISED_CONSTRAINTS, BaseTopicModel
from multicond.models.topics.fit import Priors
from multicond.models.topics.gibbs import Hinges
from multicond.models.topics.variational import MeanField
from multicond.solvers.calibration import fit_temperature
from multicond.solvers.margin.problem import bare_forest, labelling
from multicond.utils.compat import Interval
from multicond.utils.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.state import Checker
from multicond.utils.validation import Seed, fit_method, warn_user

STALLED_ACCURACY = 0.9


class MedLDAClassifier(ScoringClassifierMixin, BaseTopicModel):
    """A topic model whose topics separate the classes, on texts or on a matrix of word counts.

    This is maximum entropy discrimination latent Dirichlet allocation (MedLDA). A class's score is
    linear in the share of a document's words in each topic. The posterior over topics is that of
    latent Dirichlet allocation, regularised by the hinge loss of those scores.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The number of topics in each of the ``n_chains`` independent fits (*chains*). "auto" is 2.5
        per class, and at least 20.
    inference : {"gibbs", "variational"}, default="gibbs"
        "gibbs" is an exact sampler, which penalises the expected one-vs-rest hinge loss
        (Zhu et al., 2014). "variational" penalises the multiclass hinge loss of the expected
        scores (Zhu et al., 2012).
    C : float or "auto", default="auto"
        The weight of the hinge loss. "auto" is 1.6 for Gibbs sampling, and 4 for variational
        inference.
    margin : float, default=64
        The margin that the hinge loss asks for. It is large because one word changes a document's
        topic shares by only 1/length.
    doc_topic_prior : float or "auto", default="auto"
        α, the Dirichlet prior on the topics of a document. "auto" is 6.4 / ``n_components`` for
        Gibbs sampling, and 0.1 for variational inference.
    topic_word_prior : float or "auto", default="auto"
        β, the Dirichlet prior on the words of a topic. "auto" is 0.01.
    stop_words : "english", list of str or None, default="english"
        Words to leave out. "english" keeps negations such as "not". This parameter, ``min_df`` and
        ``max_df`` apply only to raw texts.
    min_df : int, float or "auto", default="auto"
        Leave out words that are in fewer texts than this number (int) or fraction (float). "auto"
        is 2, or 1 if there are under 20 texts.
    max_df : int, float or "auto", default="auto"
        Leave out words that are in more texts than this number (int) or fraction (float). "auto" is
        0.5, or 0.95 if there are under 500 distinct words, and keeps any word that is strongly
        associated with ``y``.
    calibration_fraction : float, default=0.2
        The fraction of the documents, up to 1,000 of them, that is held out to calibrate
        ``predict_proba``. The final model still learns from them: they join the Gibbs sampler for
        the last quarter of its sweeps, and variational inference makes a separate fit without them.
        With 0, ``predict_proba`` is not available.
    n_chains : int, default=1
        The number of independent fits, whose scores are averaged. Five are usually one or two
        percentage points more accurate than one.
    max_iter : int, default=50
        The number of sweeps over the corpus.
    tol : float, default=1e-3
        The duality gap at which each inner solve of the variational method stops.
    n_jobs : int, default=None
        The number of threads that run the chains. The result does not depend on it.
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
        The weights of ``transform``'s columns. With two classes there is one row, which scores the
        second class.
    class_topics_ : ndarray of shape (n_classes, n_chains * n_components_)
        The mean of ``transform`` over each class's training documents.
    class_prior_ : ndarray of shape (n_classes,)
        Each class's share of the training documents.
    calibration_temperature_ : float or None
        The temperature by which ``predict_proba`` divides the scores, or None if not calibrated.
    shrinks_scores_ : bool
        Whether ``decision_function`` and ``predict`` follow the calibrated probabilities.
    vocabulary_ : dict or None
        The column of each word. None if ``X`` was a matrix.
    unseen_words_ : ndarray of shape (n_unseen_words,)
        The indices of the words that no training document has. Predictions ignore them.
    topic_shares_ : ndarray of shape (n_chains * n_components_,)
        The fraction of the training tokens that is in each topic.
    coherence_ : ndarray of shape (n_chains * n_components_,)
        Each topic's coherence in the training documents, as ``describe_topics`` explains.
    n_components_ : int
        The number of topics in each chain.
    doc_topic_prior_ : float
        The value of α that was used.
    history_ : ndarray of shape (n_iter_,)
        The loss per token after each sweep: the negative log of the unnormalised posterior for
        Gibbs sampling, or the objective of variational inference.
    n_iter_ : int
        The number of sweeps made.
    n_features_in_ : int
        Number of words, or of columns, seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    MedLDARegressor : The same for a number.
    TopicModel : Topics with no labels.

    References
    ----------
    Zhu, Ahmed and Xing, "MedLDA: maximum margin supervised topic models", 2012.

    Zhu, Chen, Perkins and Zhang, "Gibbs max-margin topic models with data augmentation", 2014.

    Examples
    --------
    >>> texts = ["A goal wins the match", "Bake the bread"] * 10
    >>> model = MedLDAClassifier(2, random_state=0).fit(texts, ["sport", "food"] * 10)
    >>> model.predict(["Rye bread", "What a goal!"]).tolist()
    ['food', 'sport']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = SUPERVISED_CONSTRAINTS | {
        "n_components": [Interval(Integral, 1, None, closed="left"), AUTO],
        "margin": [Interval(Real, 0, None, closed="neither")],
        "calibration_fraction": [Interval(Real, 0, 1, closed="left")],
    }
    _auto_values: ClassVar[dict[str, dict[str, float]]] = {
        "gibbs": {"C": 1.6, "total_prior": 6.4, "topic_word_prior": 0.01},
        "variational": {"C": 4, "doc_topic_prior": 0.1, "topic_word_prior": 0.01},
    }
    calibration_temperature_: float | None

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        inference: str = "gibbs",
        C: float | str = "auto",
        margin: float = 64,
        doc_topic_prior: float | str = "auto",
        topic_word_prior: float | str = "auto",
        stop_words: str | Collection[str] | None = "english",
        min_df: float | str = "auto",
        max_df: float | str = "auto",
        calibration_fraction: float = 0.2,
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
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.calibration_fraction = calibration_fraction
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
        """Fit the topics and the classes' weights. Empty documents are left out.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.
        y : array-like of shape (n_documents,)
            Their classes.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self.classes_, labels = encode_all_labels(y)
        counts = self._training_counts(X, labels)
        check_consistent_length(counts, labels)
        auto_topics = max(20, math.ceil(2.5 * len(self.classes_)))
        n_topics = auto_topics if self.n_components == "auto" else int(self.n_components)
        trained = self._train(counts, labels, n_topics, self.calibration_fraction)
        self.coef_, scores = against_first_if_binary(trained.weights), trained.scores
        self.class_prior_ = np.bincount(labels) / len(labels)
        self.calibration_temperature_ = None
        if trained.held_scores is not None:
            self.calibration_temperature_ = fit_temperature(
                partial(self._probabilities, trained.held_scores, counts[trained.held]),
                labels[trained.held],
                guess=float(self.margin) / 5,
            )
        self.shrinks_scores_ = trained.held_scores is not None
        members = labels == np.arange(len(self.classes_))[:, None]
        self.class_topics_ = members @ self._infer(counts) / members.sum(axis=1, keepdims=True)

        fitted = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
        accuracy = np.mean((fitted == labels)[counts.sum(axis=1) > 0])
        if accuracy < STALLED_ACCURACY and self._resolve_auto("C") > 0:
            warn_user(
                f"The topics separate only {accuracy:.0%} of the training documents, so the fit "
                "may have stalled. Raise n_components, max_iter or C.",
                ConvergenceWarning,
            )
        return self

    def _hinges(self, targets: np.ndarray) -> Hinges:
        # Each task is one class against the rest. Two classes need only the second's task.
        tasks = np.array([1]) if len(self.classes_) == 2 else np.arange(len(self.classes_))
        signs, c = np.where(targets[:, None] == tasks, 1.0, -1.0)[None], self._resolve_auto("C")
        # The paper's prior variance is 1. On a small corpus that keeps the weights too small.
        variance = max(1.0, 250.0 * float(self.margin) / (c * len(targets))) if c else 1.0
        return Hinges(signs, np.full(signs.shape, float(self.margin)), c, variance)

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        problem = labelling(bare_forest(len(targets)), targets, len(self.classes_), self.margin)
        return MeanField(counts, priors, problem, self._resolve_auto("C"), float(self.tol), random)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the score of each class, of which ``predict`` takes the highest.

        The scores are ``transform(X) @ coef_.T``. A calibrated model shrinks those of a short
        document towards ``class_prior_``, so that they agree with ``predict_proba``.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.

        Returns
        -------
        scores : ndarray of shape (n_documents, n_classes) or (n_documents,)
            With two classes there is one score per document, and a positive one predicts the second
            class.
        """
        counts = self._counts(X)
        scores = self._infer(counts) @ self.coef_.T
        if self.shrinks_scores_:
            scores = self._shrunk(scores, counts, self.calibration_temperature_)
        return flat_if_binary(scores)

    def _is_calibrated(self) -> bool:
        if hasattr(self, "components_"):
            has_probabilities = self.calibration_temperature_ is not None
        else:
            has_probabilities = self.calibration_fraction != 0
        if not has_probabilities:
            raise AttributeError("predict_proba needs calibration_fraction > 0 and max_iter >= 2.")
        return True

    @available_if(_is_calibrated)
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the probability of each class.

        A max-margin model has scores but no likelihood. The probabilities are a softmax of the
        scores, with the temperature that minimises the Brier score on held-out training documents.
        A short document's probabilities are shrunk towards ``class_prior_``.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.

        Returns
        -------
        probabilities : ndarray of shape (n_documents, n_classes)
            In the order of ``classes_``.
        """
        counts = self._counts(X)
        return self._probabilities(
            self._infer(counts) @ self.coef_.T, counts, self.calibration_temperature_
        )

    def _shrunk(self, scores: np.ndarray, counts: Any, temperature: Any) -> np.ndarray:
        """Blend the scores with the prior, by the weight N/(N + Kα) of a document's N words."""
        lengths = np.maximum(counts.sum(axis=1), 1e-3)[:, None]  # so that scores break any tie
        weights = lengths / (lengths + self.n_components_ * self.doc_topic_prior_)
        log_prior = np.log(self.class_prior_ / self.class_prior_.max())
        return weights * scores + (1 - weights) * temperature * against_first_if_binary(log_prior)

    def _probabilities(self, scores: np.ndarray, counts: Any, temperature: Any) -> np.ndarray:
        logits = self._shrunk(scores, counts, temperature) / temperature
        if logits.shape[1] == 1:
            logits = np.hstack([np.zeros_like(logits), logits])
        return softmax(logits, axis=1)

    def _label_columns(self) -> dict[str, Any]:
        """Return the classes that each topic indicates, in order of its weights.

        A topic indicates a class if it raises the class's score, and its share in that class is
        over twice its mean share in the others.
        """
        weights = np.vstack([-self.coef_, self.coef_]) if len(self.coef_) == 1 else self.coef_
        in_others = (self.class_topics_.sum(axis=0) - self.class_topics_) / (len(weights) - 1)
        indicates = (weights > 0) & (self.class_topics_ > 2 * in_others)
        ranked = zip(np.argsort(-weights.T, kind="stable"), indicates.T, strict=True)
        return {"classes": [self.classes_[order[own[order]]].tolist() for order, own in ranked]}

    def top_topics(self, n_topics: int = 3) -> np.ndarray:
        """Return the topics most typical of each class, as rows of ``components_``.

        Topics are ranked by how far their share in the class exceeds their mean share in all
        classes.

        Parameters
        ----------
        n_topics : int, default=3
            The number of topics for each class.

        Returns
        -------
        topics : ndarray of shape (n_classes, n_topics)
            Indices of topics, with the most typical first.
        """
        check_is_fitted(self, "class_topics_")
        check_scalar(n_topics, "n_topics", Integral, min_val=1)
        excess = self.class_topics_ - self.class_topics_.mean(axis=0)
        return np.argsort(-excess, axis=1, kind="stable")[:, :n_topics]

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        n_classes, n_scores = check.classes()
        check.numbers("doc_topic_prior_")
        check.array("coef_", np.float64, n_scores, len(self.components_))
        check.array("class_topics_", np.float64, n_classes, len(self.components_))
        check.numbers("calibration_temperature_", optional=True)
        is_uncalibrated = self.calibration_temperature_ is None
        is_possible = not (is_uncalibrated and self.shrinks_scores_)
        check.require(is_possible, "shrinks_scores_", "is set without a temperature")
        check.array("class_prior_", np.float64, n_classes, optional=is_uncalibrated)
