"""Topics in a form that people can read."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from multicond.models.topics.quality import coherence


class DescribingMixin:
    """The methods that show a fitted topic model."""

    # ``BaseTopicModel`` provides these.
    components_: np.ndarray
    n_features_in_: int
    _counts: Callable[..., Any]
    _infer: Callable[..., np.ndarray]

    # Older model files do not have these.
    vocabulary_: dict[str, int] | None
    topic_shares_: np.ndarray | None
    coherence_: np.ndarray | None

    def _label_columns(self) -> dict[str, Any]:
        """Return what each topic says about the label, as columns of ``describe_topics``."""
        return {}

    def top_words(
        self, vocabulary: Sequence[str] | None = None, n_words: int = 10, *, relevance: float = 1.0
    ) -> np.ndarray:
        """Return the highest-ranked words of each topic.

        Parameters
        ----------
        vocabulary : sequence of str, default=None
            The word of each column, such as ``CountVectorizer.get_feature_names_out()``. By
            default the words or the column names seen in ``fit``, or else the columns' positions.
        n_words : int, default=10
            The number of words for each topic.
        relevance : float, default=1.0
            λ in the ranking of LDAvis, which is by log p(word | topic) − (1 − λ) log p(word). 1
            gives the most probable words. LDAvis's authors advise 0.6, which demotes words that are
            common to all topics.

        Returns
        -------
        words : ndarray of shape (n_topics, n_words)
            The words, with the highest-ranked first.
        """
        check_is_fitted(self, "components_")
        return self._top_words(vocabulary, n_words, relevance, self.topic_shares_)

    def _top_words(
        self, vocabulary: Any, n_words: int, relevance: float, shares: np.ndarray | None
    ) -> np.ndarray:
        check_scalar(n_words, "n_words", Integral, min_val=1)
        check_scalar(relevance, "relevance", Real, min_val=0, max_val=1)
        if vocabulary is None and self.vocabulary_:
            vocabulary = np.array(list(self.vocabulary_), dtype=object)
        known = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
        words = np.asarray(known if vocabulary is None else vocabulary)
        if words.shape != (self.n_features_in_,):
            raise ValueError(
                f"vocabulary must list a word for each of the {self.n_features_in_} columns, in "
                f"order, but has shape {words.shape}. For the number of words, use n_words."
            )
        overall = np.average(self.components_, axis=0, weights=shares)
        scores = self.components_ / overall ** (1 - relevance)
        return words[np.argsort(-scores, axis=1, kind="stable")[:, :n_words]]

    def describe_topics(
        self,
        X: Any = None,
        *,
        vocabulary: Sequence[str] | None = None,
        n_words: int = 10,
        relevance: float = 0.6,
    ) -> pd.DataFrame:
        """Return a table with a row for each topic.

        Parameters
        ----------
        X : list of texts, or matrix of counts, default=None
            The documents on which to measure share and coherence. By default, those of ``fit``.
        vocabulary : sequence of str, default=None
            The word of each column, as for ``top_words``.
        n_words : int, default=10
            The number of words for each topic.
        relevance : float, default=0.6
            How to rank the words, as for ``top_words``.

        Returns
        -------
        topics : DataFrame
            ``share`` is the fraction of all tokens that is in the topic, and ``words`` are its top
            words. ``coherence``, from −1 to 1, is the mean normalised pointwise mutual information
            of its ten most probable words, counted by the documents in which they occur together. A
            classifier adds the ``classes`` that the topic indicates, and a regressor adds the
            topic's ``weight``.
        """
        check_is_fitted(self, "components_")
        shares, coherences = self.topic_shares_, self.coherence_
        if X is not None:
            counts = self._counts(X)
            if not counts.nnz:
                raise ValueError("X has no word that the model knows.")
            shares = np.average(self._infer(counts), axis=0, weights=counts.sum(axis=1))
            coherences = coherence(counts, self.components_)
        elif shares is None:
            raise ValueError("This model was saved without its topics' shares. Pass documents.")
        overall = shares if self.topic_shares_ is None else self.topic_shares_
        top = self._top_words(vocabulary, n_words, relevance, overall)
        columns = {"share": shares, "words": [" ".join(map(str, words)) for words in top]}
        table = pd.DataFrame(columns | {"coherence": coherences} | self._label_columns())
        return table.rename_axis("topic")
