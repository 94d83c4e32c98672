"""What the topic models share: input, chains, inference for new documents, and top words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, check_non_negative

from multicond._compat import Interval, StrOptions
from multicond.fitting import (
    generators,
    map_in_threads,
    one_blas_thread,
    progress_bar,
    validate_matrix,
    warn_user,
)
from multicond.topics.fit import Fit, Priors, infer_shares
from multicond.topics.gibbs import Hinges, fit_gibbs
from multicond.topics.variational import Corpus, MeanField

AUTO = StrOptions({"auto"})
MAX_TOKENS = 2**31 - 1
MAX_TOKENS_OF_A_WORD = 2**24
"""Counts are held in float32, which is exact this far."""


class BaseTopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """LDA's generative model, fitted in one of two ways by one or more chains."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "inference": [StrOptions({"gibbs", "variational"})],
        "doc_topic_prior": [Interval(Real, 1e-8, None, closed="left"), AUTO],
        "topic_word_prior": [Interval(Real, 1e-8, None, closed="left"), AUTO],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }
    _automatic: ClassVar[dict[str, dict[str, float]]]
    """For each way of inference, the values of "auto". ``total_prior`` is K times α."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    @abstractmethod
    def _hinges(self, targets: np.ndarray) -> Hinges:
        """Return the supervision for the Gibbs sampler."""

    @abstractmethod
    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        """Return the start of the variational descent."""

    def _setting(self, name: str) -> float:
        value = getattr(self, name)
        return float(self._automatic[self.inference][name] if value == "auto" else value)

    def _counts(self, X: ArrayLike, reset: bool = False) -> sparse.csr_array:
        """Return a copy of ``X`` as a CSR matrix of positive whole numbers, held as floats."""
        if not reset:
            check_is_fitted(self, "components_")
        counts = sparse.csr_array(validate_matrix(self, X, reset=reset), dtype=float, copy=True)
        check_non_negative(counts, type(self).__name__)
        counts.eliminate_zeros()
        if (counts.data != (whole := np.ceil(counts.data))).any():
            warn_user(
                "X has fractions, which were rounded up. A topic model needs counts of words, "
                "as CountVectorizer gives, and not tf-idf.",
            )
        counts.data = whole
        return counts

    def _train(
        self, counts: sparse.csr_array, targets: np.ndarray, n_topics: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit and store the topics. Return the weights, and the training documents' scores."""
        by_word, lengths = counts.sum(axis=0), counts.sum(axis=1)
        if not by_word.any():
            raise ValueError("X has no words: every document is empty.")
        if by_word.sum() > MAX_TOKENS or max(by_word.max(), lengths.max()) > MAX_TOKENS_OF_A_WORD:
            raise ValueError(
                f"X has too many tokens. The limits are {MAX_TOKENS:,} in all, and "
                f"{MAX_TOKENS_OF_A_WORD:,} of one word or in one document."
            )
        has_words = lengths > 0
        if not has_words.all():
            counts, targets = counts[has_words], targets[has_words]
        defaults = self._automatic[self.inference]
        alpha = self.doc_topic_prior
        if alpha == "auto":
            alpha = defaults.get("doc_topic_prior") or defaults["total_prior"] / n_topics
        priors = Priors(int(n_topics), float(alpha), self._setting("topic_word_prior"))

        n_chains = getattr(self, "n_chains", 1)
        with (
            one_blas_thread(),
            progress_bar(self, int(n_chains) * int(self.max_iter), "sweep") as bar,
        ):
            fits = map_in_threads(
                lambda random: self._run_chain(counts, priors, targets, random, bar.update),
                generators(self.random_state, n_chains),
                getattr(self, "n_jobs", None),
            )
        self.components_ = np.vstack([fit.word_probabilities.T for fit in fits])
        self.n_components_, self.doc_topic_prior_ = priors.n_topics, priors.alpha
        self.history_ = np.mean([fit.history for fit in fits], axis=0) / by_word.sum()
        self.n_iter_ = self.max_iter
        scores = np.zeros((len(lengths), len(fits[0].weights)))
        scores[has_words] = sum(fit.by_document @ fit.weights.T for fit in fits)
        return np.hstack([fit.weights for fit in fits]), scores

    def _run_chain(
        self,
        counts: sparse.csr_array,
        priors: Priors,
        targets: np.ndarray,
        random: np.random.Generator,
        on_sweep: Callable[[], object],
    ) -> Fit:
        if self.inference == "gibbs":
            return fit_gibbs(counts, priors, self._hinges(targets), self.max_iter, random, on_sweep)
        return self._mean_field(counts, priors, targets, random).run(self.max_iter, on_sweep)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the share of each document's words in each topic. Rows sum to 1.

        Labels are never used, and a document's result does not depend on the others. With several
        chains their topics stand side by side, and each chain has an equal share.
        """
        return self._infer(self._counts(X))

    def _infer(self, counts: sparse.csr_array) -> np.ndarray:
        corpus = Corpus.of(counts)
        chains = np.split(self.components_, len(self.components_) // self.n_components_)
        shares = map_in_threads(
            lambda topics: infer_shares(*corpus, topics.T.copy(), self.doc_topic_prior_),
            chains,
            getattr(self, "n_jobs", None),
        )
        return np.hstack(shares) / len(chains)

    def top_words(self, vocabulary: Sequence[str] | None = None, n_words: int = 10) -> np.ndarray:
        """Return each topic's most probable words, of shape (n_topics, n_words).

        Parameters
        ----------
        vocabulary : sequence of str, default=None
            The word of each column, such as ``CountVectorizer.get_feature_names_out()``. By
            default the column names seen in ``fit``, or else the columns' positions.
        n_words : int, default=10
            Words for each topic.
        """
        check_is_fitted(self, "components_")
        check_scalar(n_words, "n_words", Integral, min_val=1)
        known = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
        words = np.asarray(known if vocabulary is None else vocabulary)
        if words.shape != (self.n_features_in_,):
            raise ValueError(
                f"vocabulary must list a word for each of the {self.n_features_in_} columns, in "
                f"order, but has shape {words.shape}."
            )
        return words[np.argsort(-self.components_, axis=1, kind="stable")[:, :n_words]]
