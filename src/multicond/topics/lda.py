"""Latent Dirichlet allocation."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from multicond.fitting import Seed, fit_method
from multicond.margin.problem import bare_forest, labelling
from multicond.topics.base import BaseTopicModel
from multicond.topics.fit import Priors
from multicond.topics.gibbs import Hinges
from multicond.topics.variational import MeanField


class TopicModel(BaseTopicModel):
    """Latent Dirichlet allocation, on a matrix of documents by word counts.

    Parameters
    ----------
    n_components : int, default=20
        Topics.
    inference : {"gibbs", "variational"}, default="gibbs"
        Collapsed Gibbs sampling, or batch variational EM.
    doc_topic_prior : float or "auto", default="auto"
        α. "auto" is 6.4 / ``n_components`` for Gibbs, and 0.1 for variational.
    topic_word_prior : float or "auto", default="auto"
        The count added to every word of every topic. "auto" is 0.01.
    max_iter : int, default=100
        Sweeps over the corpus.
    random_state : int, RandomState or None, default=None
        Seeds the fit. ``transform`` draws no random numbers.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        p(word | topic).
    n_components_ : int
        Topics.
    doc_topic_prior_ : float
        The α used.
    history_ : ndarray of shape (n_iter_,)
        After each sweep, −log p(words, topics) or the variational objective, for each token.
    n_iter_ : int
        Sweeps made.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.
    """

    _automatic: ClassVar[dict[str, dict[str, float]]] = {
        "gibbs": {"total_prior": 6.4, "topic_word_prior": 0.01},
        "variational": {"doc_topic_prior": 0.1, "topic_word_prior": 0.01},
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        inference: str = "gibbs",
        doc_topic_prior: float | str = "auto",
        topic_word_prior: float | str = "auto",
        max_iter: int = 100,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.inference = inference
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the topics to a dense or sparse matrix of counts. ``y`` is ignored."""
        counts = self._counts(X, reset=True)
        self._train(counts, np.zeros(counts.shape[0], np.int32), self.n_components)
        return self

    def _hinges(self, targets: np.ndarray) -> Hinges:
        return Hinges.none(len(targets))

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        problem = labelling(bare_forest(len(targets)), targets, n_labels=1)
        return MeanField(counts, priors, problem, 0.0, 0.0, random)
