"""MedLDA: topics that are chosen to predict a number by a large margin."""

from collections.abc import Collection
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d

from multicond.models.topics.base import SUPERVISED_CONSTRAINTS, BaseTopicModel
from multicond.models.topics.fit import Priors
from multicond.models.topics.gibbs import Hinges
from multicond.models.topics.response import MeanFieldWithResponse
from multicond.models.topics.variational import MeanField
from multicond.solvers.margin.problem import bare_forest, regression
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.state import Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, check_magnitude, check_unmasked, fit_method

REFIT_PENALTY = 0.3
"""With the weights' prior N(0, I), this stands for the share of y's variance that is noise."""


class MedLDARegressor(RegressorMixin, BaseTopicModel):
    """A topic model whose topics predict a number, on texts or on a matrix of word counts.

    This is maximum entropy discrimination latent Dirichlet allocation (MedLDA). The prediction is
    linear in the share of a document's words in each topic. The posterior over topics is that of
    latent Dirichlet allocation (LDA), regularised by the ε-insensitive loss. ``y`` may be in any
    unit.

    Parameters
    ----------
    n_components : int, default=20
        The number of topics in each chain.
    inference : {"gibbs", "variational"}, default="gibbs"
        "gibbs" is an exact sampler, which penalises the expected loss (Zhu et al., 2014).
        "variational" penalises the loss of the expected prediction (Zhu et al., 2012).
    variant : {"full", "partial"}, default="full"
        Used only by variational inference. "partial" has the ε-insensitive loss alone. "full" adds
        a Gaussian likelihood for ``y``, and with ``C=0, refit=False`` is supervised LDA. "full"
        needs memory for ``n_components`` numbers per non-zero count of ``X``.
    C : float or "auto", default="auto"
        The weight of the loss. "auto" is 25 for Gibbs sampling, and 10 for variational inference.
    epsilon : float, default=0.1
        Errors up to this many standard deviations of ``y`` cost nothing.
    refit : bool, default=True
        Whether to end by fitting the weights again, by ridge regression, to the topic shares that
        ``predict`` uses. The published models keep the weights that were learnt with the topics,
        on shares that had seen ``y``. Those predict worse, above all at a large ``C``.
    doc_topic_prior : float or "auto", default="auto"
        α, the Dirichlet prior on the topics of a document. "auto" is 20 / ``n_components`` for
        Gibbs sampling, and 1 for variational inference.
    topic_word_prior : float or "auto", default="auto"
        β, the Dirichlet prior on the words of a topic. "auto" is 0.2 for Gibbs sampling, and 0.01
        for variational inference.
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
    n_chains : int, default=1
        The number of independent fits, whose predictions are averaged.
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
    components_ : ndarray of shape (n_chains * n_components, n_features)
        p(word | topic), for one chain after another.
    coef_ : ndarray of shape (n_chains * n_components,)
        The weights of ``transform``'s columns, in the unit of ``y``.
    intercept_ : float
        The mean of ``y``.
    vocabulary_ : dict or None
        The column of each word. None if ``X`` was a matrix.
    unseen_words_ : ndarray of shape (n_unseen_words,)
        The indices of the words that no training document has. Predictions ignore them.
    topic_shares_ : ndarray of shape (n_chains * n_components,)
        The fraction of the training tokens that is in each topic.
    coherence_ : ndarray of shape (n_chains * n_components,)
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
    MedLDAClassifier : The same for a class.
    TopicModel : Topics with no labels.

    References
    ----------
    Zhu, Ahmed and Xing, "MedLDA: maximum margin supervised topic models", 2012.

    Zhu, Chen, Perkins and Zhang, "Gibbs max-margin topic models with data augmentation", 2014.

    Examples
    --------
    >>> texts = ["A goal wins the match", "Bake the bread"] * 10
    >>> model = MedLDARegressor(2, random_state=0).fit(texts, [9, 1] * 10)
    >>> low, high = model.predict(["Rye bread", "What a goal!"])
    >>> bool(low < 5 < high)
    True
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = SUPERVISED_CONSTRAINTS | {
        "variant": [StrOptions({"full", "partial"})],
        "epsilon": [Interval(Real, 0, None, closed="left")],
        "refit": ["boolean"],
    }
    _auto_values: ClassVar[dict[str, dict[str, float]]] = {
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
        refit: bool = True,
        doc_topic_prior: float | str = "auto",
        topic_word_prior: float | str = "auto",
        stop_words: str | Collection[str] | None = "english",
        min_df: float | str = "auto",
        max_df: float | str = "auto",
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
        self.refit = refit
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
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
        """Fit the topics and their weights. Empty documents are left out.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.
        y : array-like of shape (n_documents,)
            The target values.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        check_unmasked(y, "y")
        targets = column_or_1d(
            check_array(y, ensure_2d=False, dtype=float, input_name="y"), warn=True
        )
        check_magnitude(targets, "y")
        counts = self._training_counts(X, targets > targets.mean())
        check_consistent_length(counts, targets)
        self.intercept_, scale = float(targets.mean()), targets.std()
        standard = (targets - self.intercept_) / (scale or 1)
        (weights,) = self._train(counts, standard, self.n_components).weights
        self.coef_ = scale * (self._refitted_weights(counts, standard) if self.refit else weights)
        return self

    def _refitted_weights(self, counts: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
        has_words = counts.sum(axis=1) > 0
        # Equal chains then get the weights, and give the predictions, of a single one.
        ridge = Ridge(REFIT_PENALTY / int(self.n_chains), fit_intercept=False)
        with one_blas_thread():
            return ridge.fit(self._infer(counts[has_words]), targets[has_words]).coef_

    def _hinges(self, targets: np.ndarray) -> Hinges:
        signs = np.broadcast_to([[[1.0]], [[-1.0]]], (2, len(targets), 1))
        return Hinges(signs, signs * targets[:, None] - self.epsilon, self._resolve_auto("C"), 1.0)

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        problem = regression(bare_forest(len(targets)), targets, self.epsilon)
        arguments = counts, priors, problem, self._resolve_auto("C"), float(self.tol), random
        if self.variant == "partial":
            # From near-uniform topics, this model would fit the targets by shifting each document's
            # topic shares regardless of its words. So it starts from more varied topics.
            return MeanField(*arguments, start_concentration=3)
        return MeanFieldWithResponse(targets, float(self.epsilon), *arguments)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the predicted number for each document.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.

        Returns
        -------
        predictions : ndarray of shape (n_documents,)
            In the unit of ``y``.
        """
        return self._infer(self._counts(X)) @ self.coef_ + self.intercept_

    def _label_columns(self) -> dict[str, Any]:
        return {"weight": self.coef_}

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        check.numbers("doc_topic_prior_", "intercept_")
        check.array("coef_", np.float64, len(self.components_))
