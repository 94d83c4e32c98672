"""What the topic models share: input, chains, and inference for new documents."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, check_non_negative

from multicond.models.topics.describing import DescribingMixin
from multicond.models.topics.fit import Fit, Priors, infer_shares
from multicond.models.topics.gibbs import Chain, Hinges
from multicond.models.topics.quality import coherence
from multicond.models.topics.seeds import Seeds
from multicond.models.topics.texts import as_documents, count_and_choose_words, count_known_words
from multicond.models.topics.variational import Corpus, MeanField
from multicond.solvers.calibration import held_out_folds
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.state import ANY, SOME, Checker
from multicond.utils.threads import map_in_threads, one_blas_thread
from multicond.utils.validation import (
    generators,
    progress_bar,
    validate_matrix,
    warn_user,
    without_columns,
)
from multicond.utils.words import warn_of_no_known_word

AUTO = StrOptions({"auto"})
MAX_TOKENS = 2**31 - 1
MAX_TOKENS_OF_A_WORD = 2**24
"""Counts are held in float32, which is exact this far."""
MAX_HELD_OUT_DOCUMENTS = 1000
SHARE_OF_SWEEPS_WITH_HELD_OUT = 0.25
DOCUMENT_FREQUENCY = [
    Interval(Integral, 1, None, closed="left"),
    Interval(Real, 0, 1, closed="both"),
    AUTO,
]


class Trained(NamedTuple):
    """The results of training that a supervised model needs, for all its chains together."""

    weights: np.ndarray
    """Shape (n_tasks, n_chains * n_topics)."""
    scores: np.ndarray
    """The training documents' scores, from topic assignments that were fitted to their labels."""
    held: np.ndarray
    """The indices of the documents that were held out for calibration."""
    held_scores: np.ndarray | None
    """Their scores, from chains that had not seen them."""


class BaseTopicModel(
    DescribingMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC
):
    """LDA's generative model, fitted in one of two ways by one or more chains."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "inference": [StrOptions({"gibbs", "variational"})],
        "doc_topic_prior": [Interval(Real, 1e-8, None, closed="left"), AUTO],
        "topic_word_prior": [Interval(Real, 1e-8, None, closed="left"), AUTO],
        "stop_words": [StrOptions({"english"}), list, tuple, set, frozenset, np.ndarray, None],
        "min_df": DOCUMENT_FREQUENCY,
        "max_df": DOCUMENT_FREQUENCY,
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }
    _auto_values: ClassVar[dict[str, dict[str, float]]]
    """The value of each "auto" parameter, by inference method. ``total_prior`` is n_topics · α."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of ``transform``.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Checked against the column names seen in ``fit``. A model of texts ignores it.

        Returns
        -------
        names : ndarray of shape (n_topics,)
            The lower-case class name followed by the index of the topic.
        """
        return super().get_feature_names_out(None if self.vocabulary_ else input_features)

    @abstractmethod
    def _hinges(self, targets: np.ndarray) -> Hinges:
        """Return the supervision for the Gibbs sampler."""

    def _seeds(self) -> Seeds | None:
        """Return the topics that each word may be in, if the model has seed words."""
        return None

    @abstractmethod
    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> MeanField:
        """Return the initial state of variational inference."""

    def _resolve_auto(self, name: str) -> float:
        value = getattr(self, name)
        return float(self._auto_values[self.inference][name] if value == "auto" else value)

    def _training_counts(
        self, X: Any, labels: np.ndarray | None = None, wanted: Iterable[Any] = ()
    ) -> sparse.csr_array:
        """Return the counts of ``X``. For texts, first choose a vocabulary that has ``wanted``."""
        self.vocabulary_ = None
        if (documents := as_documents(X, None)) is not None:
            check_consistent_length(documents, labels)
            X, self.vocabulary_ = count_and_choose_words(
                documents, labels, self.stop_words, self.min_df, self.max_df, wanted
            )
        counts = self._validate_counts(X, reset=True)
        self.unseen_words_ = np.flatnonzero(counts.sum(axis=0) == 0)
        return counts

    def _counts(self, X: Any) -> sparse.csr_array:
        """Return the counts of new documents, without the words that ``fit`` never saw."""
        return without_columns(self._all_counts(X), self.unseen_words_)

    def _all_counts(self, X: Any) -> sparse.csr_array:
        """Return the counts of new documents."""
        check_is_fitted(self, "components_")
        if (documents := as_documents(X, self.vocabulary_)) is not None:
            if not self.vocabulary_:
                raise ValueError("X has texts, but this model was fitted to a matrix of counts.")
            X = count_known_words(documents, self.vocabulary_)
            if not X.nnz and any(documents):
                warn_of_no_known_word(self.vocabulary_)
        return self._validate_counts(X, reset=False)

    def _validate_counts(self, X: ArrayLike, reset: bool) -> sparse.csr_array:
        """Return a copy of ``X`` as a CSR matrix of positive whole numbers, held as floats."""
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
        self, counts: sparse.csr_array, targets: np.ndarray, n_topics: int, held_share: float = 0.0
    ) -> Trained:
        """Fit the topics to all the documents, and store them."""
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
        defaults = self._auto_values[self.inference]
        alpha = self.doc_topic_prior
        if alpha in ("auto", "learn"):
            alpha = defaults.get("doc_topic_prior") or defaults["total_prior"] / n_topics
        priors = Priors(int(n_topics), float(alpha), self._resolve_auto("topic_word_prior"))

        n_chains = int(getattr(self, "n_chains", 1))
        randoms = generators(self.random_state, n_chains)
        (splitter,) = randoms[0].spawn(1)
        if self.max_iter == 1 and self.inference == "gibbs":
            held_share = 0.0  # Documents that were held out would never join the chain.
        folds = held_out_folds(len(targets), held_share, MAX_HELD_OUT_DOCUMENTS, splitter, targets)
        is_held = np.isin(np.arange(len(targets)), folds[:1])  # A chain holds out only one fold.
        run = self._run_gibbs if self.inference == "gibbs" else self._run_variational
        n_fits = n_chains * (2 if is_held.any() and self.inference != "gibbs" else 1)
        with one_blas_thread(), progress_bar(self, n_fits * int(self.max_iter), "sweep") as bar:
            results = map_in_threads(
                lambda random: run(counts, priors, targets, is_held, random, bar.update),
                randoms,
                getattr(self, "n_jobs", None),
            )
        fits, fits_without_held = zip(*results, strict=True)
        self.components_ = np.vstack([fit.word_probabilities.T for fit in fits])
        self.n_components_, learnt_alpha = priors.n_topics, fits[0].learnt_alpha
        self.doc_topic_prior_ = priors.alpha if learnt_alpha is None else learnt_alpha
        tokens = np.concatenate([fit.by_document.sum(axis=0) for fit in fits])
        self.topic_shares_ = tokens / tokens.sum()
        self.coherence_ = coherence(counts, self.components_)
        self.history_ = np.mean([fit.history for fit in fits], axis=0) / by_word.sum()
        self.n_iter_ = self.max_iter
        scores = np.zeros((len(lengths), len(fits[0].weights)))
        scores[has_words] = sum(fit.by_document @ fit.weights.T for fit in fits)
        weights, held = np.hstack([fit.weights for fit in fits]), np.flatnonzero(has_words)[is_held]
        held_scores = (
            _mean_scores(counts[is_held], fits_without_held, priors.alpha) if len(held) else None
        )
        return Trained(weights, scores, held, held_scores)

    def _run_gibbs(
        self,
        counts: sparse.csr_array,
        priors: Priors,
        targets: np.ndarray,
        is_held: np.ndarray,
        random: np.random.Generator,
        on_sweep: Callable[[], object],
    ) -> tuple[Fit, Fit]:
        """Return a chain's last state, and its state before the held documents joined it.

        Removing them from a finished chain would leak their labels, which have shaped its topics.
        """
        hinges = self._hinges(targets)
        if not is_held.any():
            chain = Chain(counts, priors, hinges, random, seeds=self._seeds())
            fit = chain.run(self.max_iter, on_sweep, learns_alpha=self.doc_topic_prior == "learn")
            return fit, fit
        n_with_all = int(np.ceil(SHARE_OF_SWEEPS_WITH_HELD_OUT * self.max_iter))
        chain = Chain(rest := counts[~is_held], priors, hinges.of(~is_held), random)
        early = chain.run(self.max_iter - n_with_all, on_sweep)
        late = chain.joined(counts, hinges, is_held).run(n_with_all, on_sweep)
        history = np.append(early.history * counts.sum() / rest.sum(), late.history)
        return late._replace(history=history), early

    def _run_variational(
        self,
        counts: sparse.csr_array,
        priors: Priors,
        targets: np.ndarray,
        is_held: np.ndarray,
        random: np.random.Generator,
        on_sweep: Callable[[], object],
    ) -> tuple[Fit, Fit]:
        """Return a variational fit to all the documents, and another without the held ones."""
        fit = self._mean_field(counts, priors, targets, random).run(self.max_iter, on_sweep)
        if not is_held.any():
            return fit, fit
        rest = self._mean_field(counts[~is_held], priors, targets[~is_held], random)
        return fit, rest.run(self.max_iter, on_sweep)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the share of each document's words in each topic. Rows sum to 1.

        Labels are never used, and a document's result does not depend on the others. With several
        chains, their topics are concatenated, and each chain's columns sum to 1 / ``n_chains``.

        Parameters
        ----------
        X : list of texts, or matrix of counts
            The documents. Words that ``fit`` did not keep are ignored.

        Returns
        -------
        shares : ndarray of shape (n_documents, n_topics)
            The topic proportions.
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

    def _check_state(self, check: Checker) -> None:
        check.vocabulary()
        check.numbers("n_components_", kind=Integral)
        n_topics, n_words = check.array("components_", np.float64, SOME, self.n_features_in_)
        is_whole = self.n_components_ > 0 and n_topics % self.n_components_ == 0
        check.require(is_whole, "components_", f"does not have {self.n_components_} topics a chain")
        check.array("topic_shares_", np.floating, n_topics, optional=True)
        check.array("coherence_", np.floating, n_topics, optional=True)
        check.array("unseen_words_", np.int64, ANY)
        check.indices("unseen_words_", n_words)


def _mean_scores(counts: sparse.csr_array, fits: Sequence[Fit], alpha: float) -> np.ndarray:
    """Return the scores of new documents, averaged over the chains."""
    corpus = Corpus.of(counts)
    topics = (np.ascontiguousarray(fit.word_probabilities) for fit in fits)
    shares = np.hstack([infer_shares(*corpus, each, alpha) for each in topics])
    return shares @ np.hstack([fit.weights for fit in fits]).T / len(fits)


SUPERVISED_CONSTRAINTS = BaseTopicModel._parameter_constraints | {
    "C": [Interval(Real, 0, None, closed="left"), AUTO],
    "n_chains": [Interval(Integral, 1, None, closed="left")],
    "tol": [Interval(Real, 0, None, closed="left")],
    "n_jobs": [Integral, None],
}
