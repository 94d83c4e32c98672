"""Latent Dirichlet allocation."""

from collections.abc import Collection, Sequence
from itertools import chain
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from multicond.models.topics.base import BaseTopicModel
from multicond.models.topics.fit import Priors
from multicond.models.topics.gibbs import Hinges
from multicond.models.topics.quality import completion_log_likelihood
from multicond.models.topics.seeds import Seeds, checked_seed_words, find_seeds
from multicond.models.topics.variational import MeanField, SeededMeanField
from multicond.solvers.margin.problem import bare_forest, labelling
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.state import Checker
from multicond.utils.validation import Seed, fit_method


class TopicModel(BaseTopicModel):
    """Latent Dirichlet allocation, on texts or on a matrix of word counts.

    Parameters
    ----------
    n_components : int, default=20
        The number of topics.
    seed_words : list of lists of str, default=None
        Words that steer the topics: the first list is for topic 0, and so on, and any further
        topics are free. Every use of a seed word goes to a topic that lists it, and draws the words
        around it there. For a matrix, give the names of columns, or their positions if it has none.
    inference : {"gibbs", "variational"}, default="gibbs"
        Collapsed Gibbs sampling, or batch variational expectation-maximisation.
    doc_topic_prior : float, "auto" or "learn", default="auto"
        α, the Dirichlet prior on the topics of a document. "auto" is 6.4 / ``n_components`` for
        Gibbs sampling, and 0.1 for variational inference. "learn" lets the Gibbs sampler fit an α
        for each topic, every ten sweeps, which usually gives more coherent topics.
    topic_word_prior : float or "auto", default="auto"
        β, the Dirichlet prior on the words of a topic. "auto" is 0.01.
    stop_words : "english", list of str or None, default="english"
        Words to leave out. This parameter, ``min_df`` and ``max_df`` apply only to raw texts.
    min_df : int, float or "auto", default="auto"
        Leave out words that are in fewer texts than this number (int) or fraction (float). "auto"
        is 2, or 1 if there are under 20 texts.
    max_df : int, float or "auto", default="auto"
        Leave out words that are in more texts than this number (int) or fraction (float). "auto" is
        0.5, or 0.95 if there are under 500 distinct words.
    max_iter : int, default=100
        The number of sweeps over the corpus.
    random_state : int, RandomState or None, default=None
        Seeds the fit. ``transform`` draws no random numbers.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        p(word | topic).
    vocabulary_ : dict or None
        The column of each word. None if ``X`` was a matrix.
    unseen_words_ : ndarray of shape (n_unseen_words,)
        The indices of the words that no training document has. Predictions ignore them.
    topic_shares_ : ndarray of shape (n_components,)
        The fraction of the training tokens that is in each topic.
    coherence_ : ndarray of shape (n_components,)
        Each topic's coherence in the training documents, as ``describe_topics`` explains.
    n_components_ : int
        The number of topics.
    doc_topic_prior_ : float, or ndarray of shape (n_components,)
        The value of α that was used, or those that were learnt.
    history_ : ndarray of shape (n_iter_,)
        The loss per token after each sweep: −log p(words, topics) for Gibbs sampling, or the
        objective of variational inference.
    n_iter_ : int
        The number of sweeps made.
    n_features_in_ : int
        Number of words, or of columns, seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    MedLDAClassifier, MedLDARegressor : Topics that are chosen to predict a label.

    References
    ----------
    Blei, Ng and Jordan, "Latent Dirichlet allocation", 2003.

    Andrzejewski and Zhu, "Latent Dirichlet allocation with topic-in-set knowledge", 2009.

    Griffiths and Steyvers, "Finding scientific topics", 2004.

    Examples
    --------
    >>> texts = ["A goal wins the match", "Bake the bread"] * 10
    >>> model = TopicModel(2, doc_topic_prior=0.1, random_state=0).fit(texts)
    >>> sorted(model.top_words(n_words=2).tolist())
    [['bake', 'bread'], ['goal', 'match']]
    >>> model.set_params(seed_words=[["bread"], ["goal"]]).fit(texts).top_words()[0, :2].tolist()
    ['bake', 'bread']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = (
        BaseTopicModel._parameter_constraints
        | {
            "doc_topic_prior": [
                Interval(Real, 1e-8, None, closed="left"),
                StrOptions({"auto", "learn"}),
            ],
            "seed_words": [list, tuple, np.ndarray, None],
        }
    )
    _auto_values: ClassVar[dict[str, dict[str, float]]] = {
        "gibbs": {"total_prior": 6.4, "topic_word_prior": 0.01},
        "variational": {"doc_topic_prior": 0.1, "topic_word_prior": 0.01},
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        seed_words: Sequence[Collection[str | int]] | None = None,
        inference: str = "gibbs",
        doc_topic_prior: float | str = "auto",
        topic_word_prior: float | str = "auto",
        stop_words: str | Collection[str] | None = "english",
        min_df: float | str = "auto",
        max_df: float | str = "auto",
        max_iter: int = 100,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.seed_words = seed_words
        self.inference = inference
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the topics.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        if self.doc_topic_prior == "learn" and self.inference != "gibbs":
            raise ValueError('doc_topic_prior="learn" needs inference="gibbs".')
        seed_words = checked_seed_words(self.seed_words, self.n_components)
        counts = self._training_counts(X, wanted=chain.from_iterable(seed_words))
        self._train(counts, np.zeros(counts.shape[0], np.int32), self.n_components)
        return self

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return the mean log-likelihood of a token, by document completion.

        Each document's words are split at random into halves, and each half is predicted from the
        other. The split depends only on that document, not on the others in ``X``. Words outside
        the vocabulary are not scored, so compare only models that have the same vocabulary.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.
        y : None
            Ignored.

        Returns
        -------
        score : float
            In nats. Higher is better.
        """
        counts = self._all_counts(X)
        return completion_log_likelihood(counts, self.components_, self.doc_topic_prior_)

    def perplexity(self, X: ArrayLike) -> float:
        """Return exp(−``score``): how many equally likely words would be as hard to guess.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. A text is a string, or a list of its words.

        Returns
        -------
        perplexity : float
            Lower is better.
        """
        return float(np.exp(-self.score(X)))

    def _hinges(self, targets: np.ndarray) -> Hinges:
        return Hinges.none(len(targets))

    def _seeds(self) -> Seeds | None:
        if self.seed_words is None:
            return None
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        words, unseen = list(self.vocabulary_ or names), set(self.unseen_words_.tolist())
        columns = {word: column for column, word in enumerate(words) if column not in unseen}
        seed_words = checked_seed_words(self.seed_words, self.n_components)
        return find_seeds(seed_words, columns, (len(words), self.n_components))

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        problem = labelling(bare_forest(len(targets)), targets, n_labels=1)
        if seeds := self._seeds():
            return SeededMeanField(counts, priors, problem, seeds, random)
        return MeanField(counts, priors, problem, 0.0, 0.0, random)

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        check.length("components_", self.n_components_)
        if isinstance(self.doc_topic_prior_, np.ndarray):
            check.array("doc_topic_prior_", np.float64, self.n_components_)
        else:
            check.numbers("doc_topic_prior_")
