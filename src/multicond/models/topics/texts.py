"""Raw texts, turned into counts of the words that are worth modelling."""

from collections.abc import Iterable, Iterator, ValuesView
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from multicond.preprocessing import as_text
from multicond.utils.words import ENGLISH, NEGATIONS, split_words

Document = str | list[str]
"""A text, or a list of words that the user has already tokenised."""

ROWS_TO_INSPECT = 100
MIN_TEXTS_TO_DROP_RARE_WORDS = 20
LARGE_VOCABULARY = 500
MIN_VARIANCE_EXPLAINED = 0.25
"""A word that is in 75% of one class's texts, and in 25% of another's, has this η²."""


def as_documents(X: Any, vocabulary: dict[str, int] | None) -> list[Document] | None:
    """Return the texts in a list or a column, or None if ``X`` must be a matrix of counts."""
    if isinstance(X, str | bytes):
        raise ValueError("X must be a list of texts, but is one text. Pass [X].")
    if isinstance(X, Iterator | ValuesView):
        X = list(X)
    elif not isinstance(X, list | tuple):
        if not hasattr(X, "__array__") or (cells := np.asarray(X)).dtype.kind not in "OSTU":
            return None
        if cells.shape[1:] not in ((), (1,)):
            if any(isinstance(cell, str) and " " in cell.strip() for cell in cells[:10].flat):
                raise ValueError("X has texts, and several columns. Pass one, or join them.")
            return None
        X = (X if np.ma.isMaskedArray(X) else cells).ravel().tolist()  # A masked text gives None.
    if any(isinstance(item, bytes) for item in X):
        raise ValueError("X holds bytes. Decode them to text first.")
    if not (any(map(_has_text, X)) or (vocabulary and all(map(_is_blank, X)))):
        return None
    if not X:
        raise ValueError("X has no texts.")
    documents = [list(map(as_text, item)) if _is_list(item) else as_text(item) for item in X]
    if vocabulary is None and any(isinstance(own, list) and len(own) > 1 for own in documents):
        if _has_a_column_of_texts(documents):
            raise ValueError(
                "X has texts, and several columns. Pass one, or join them. If each row is instead "
                "a list of tokens, write a phrase such as 'new york' without its spaces."
            )
        return documents
    # A list of one item is a row of a table with one column, unless the item is a known word.
    return [
        own[0] if len(own) == 1 and own[0] not in (vocabulary or ()) else own for own in documents
    ]


def _has_a_column_of_texts(documents: list[Document]) -> bool:
    """Whether these are lists of one length, with a place at which most items have a space."""
    if len(documents) < 2 or len({isinstance(own, list) and len(own) for own in documents}) > 1:
        return False
    columns = zip(*documents[:ROWS_TO_INSPECT], strict=True)
    return any(np.mean([" " in cell.strip() for cell in column]) > 0.5 for column in columns)


def _is_list(item: Any) -> bool:
    return isinstance(item, list | tuple | np.ndarray)


def _has_text(item: Any) -> bool:
    return isinstance(item[0] if _is_list(item) and len(item) else item, str)


def _is_blank(item: Any) -> bool:
    return not len(item) if _is_list(item) else pd.isna(item) is True


def _words(document: Document) -> list[str]:
    return split_words(document) if isinstance(document, str) else list(filter(None, document))


def count_known_words(documents: list[Document], vocabulary: dict[str, int]) -> sparse.csr_array:
    """Return the counts of the vocabulary's words. Other words are ignored."""
    # A text's words are in lower case, but a vocabulary of the user's own tokens need not be.
    spellings = {lower: word for word in vocabulary if (lower := word.lower()) not in vocabulary}

    def words_of(document: Document) -> list[str]:
        words = _words(document)
        if spellings and isinstance(document, str):
            return [spellings.get(word, word) for word in words]
        return words

    counter = CountVectorizer(analyzer=words_of, vocabulary=vocabulary, lowercase=False)
    return sparse.csr_array(counter.transform(documents))


def count_and_choose_words(
    documents: list[Document],
    labels: np.ndarray | None,
    stop_words: Any,
    min_df: Any,
    max_df: Any,
    wanted: Iterable[Any] = (),
) -> tuple[sparse.csr_array, dict[str, int]]:
    """Return the counts of the words that are kept, and each one's column.

    No rule drops a word of ``wanted``.
    """
    counter = CountVectorizer(analyzer=_words)
    try:
        counts = sparse.csr_array(counter.fit_transform(documents))
    except ValueError as error:
        raise ValueError("X has no words: no text has two letters or digits together.") from error
    words = counter.get_feature_names_out()
    occurs = counts.astype(bool)
    frequencies = occurs.sum(axis=0)
    if isinstance(stop_words, str):
        # A negation says little about a text's topic, but can reverse its label, as in "not good".
        stopped = ENGLISH if labels is None else ENGLISH - NEGATIONS
    else:
        stopped = _stop_list(stop_words)
    is_kept = np.fromiter((word not in stopped for word in words), bool, len(words))
    if min_df != "auto":
        is_kept &= frequencies >= _as_count(min_df, len(documents))
    if max_df != "auto":
        is_kept &= frequencies <= _as_count(max_df, len(documents))

    def narrowed(passes: np.ndarray) -> np.ndarray:
        """Apply an automatic limit, unless that would leave no word."""
        return is_kept & passes if (is_kept & passes).any() else is_kept

    if min_df == "auto" and len(documents) >= MIN_TEXTS_TO_DROP_RARE_WORDS:
        is_kept = narrowed(frequencies > 1)
    if max_df == "auto":
        # In a small vocabulary, a word may be in half of the texts and still mark a topic.
        max_share = 0.5 if is_kept.sum() >= LARGE_VOCABULARY else 0.95
        is_informative = labels is not None and _separates_classes(occurs, labels)
        is_kept = narrowed(is_informative | (frequencies <= max_share * len(documents)))
    if wanted := set(map(str, wanted)):
        is_kept |= pd.Index(words).isin(wanted.union(*map(split_words, wanted)))
    if not is_kept.any():
        raise ValueError("No word of X is left. Loosen stop_words, min_df or max_df.")
    return counts[:, is_kept], {word: column for column, word in enumerate(words[is_kept])}


def _separates_classes(occurs: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Whether the class explains a large share, η², of the variance of each word's presence."""
    n_texts, (_, groups) = len(labels), np.unique(labels, return_inverse=True)
    members = sparse.csr_array((np.ones(n_texts), (groups, np.arange(n_texts))))
    by_class, sizes = members @ occurs, members.sum(axis=1)
    overall = by_class.sum(axis=0) / n_texts
    between = (1 / sizes) @ by_class.power(2) / n_texts - overall**2
    # Without the floor, a word that is in every text but one would count as informative if that
    # text were alone in its class.
    return between > MIN_VARIANCE_EXPLAINED * np.maximum(overall * (1 - overall), 0.1)


def _stop_list(stop_words: Any) -> set[str]:
    """Return the user's words as they are written, and in the form that a text would give them."""
    given = set() if stop_words is None else set(map(str, stop_words))
    return given.union(*(words for words in map(split_words, given) if len(words) == 1))


def _as_count(limit: float, n_documents: int) -> float:
    return limit if isinstance(limit, Integral) else limit * n_documents
