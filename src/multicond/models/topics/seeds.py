"""Seed words, which steer topics by a constraint on the posterior.

LDA's posterior is replaced by the nearest distribution, in KL divergence, under which every token
of a seed word is in a topic that lists the word. That is the posterior conditioned on this event,
so either method of inference has only to leave out the word's other topics.
"""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from multicond.utils.errors import listed
from multicond.utils.validation import warn_user
from multicond.utils.words import split_words

FREE = -1
STARTING_PSEUDO_COUNT = 1.0


class Seeds(NamedTuple):
    """The topics that each word may be in."""

    rows: np.ndarray
    """Each word's row of ``allowed``, or ``FREE``."""
    allowed: np.ndarray
    """Ones and zeros, of shape (n_seed_words, n_topics). The words are in their columns' order."""

    @classmethod
    def none(cls, n_words: int, n_topics: int) -> "Seeds":
        return cls(np.full(n_words, FREE, np.int32), np.zeros((0, n_topics), np.float32))

    def starting_shares(self, counts: sparse.csr_array) -> np.ndarray:
        """Return each document's first topic shares, which lean towards those of its seed words.

        Seed words are few among the tokens. From a uniform start, a topic could form around
        another theme, and merely carry its seed words along.
        """
        by_seed = self.allowed / self.allowed.sum(axis=1, keepdims=True, dtype=float)
        tallies = counts[:, self.rows != FREE] @ by_seed + STARTING_PSEUDO_COUNT / by_seed.shape[1]
        return tallies / tallies.sum(axis=1, keepdims=True)

    def starting_topics(self, counts: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
        """Draw a first topic for each token, from its document's shares or its word's topics."""
        n_documents, n_topics = counts.shape[0], self.allowed.shape[1]
        seeds = self.rows[np.repeat(counts.indices, counts.data.astype(np.intp))]
        documents = np.repeat(np.arange(n_documents), counts.sum(axis=1).astype(np.intp))
        sources = np.where(seeds == FREE, documents, n_documents + seeds)
        # Each row's cumulative shares are shifted by its index, so one search serves all rows.
        sums = np.vstack([self.starting_shares(counts), self.allowed]).cumsum(axis=1)
        steps = sums / sums[:, -1:] + np.arange(len(sums))[:, None]
        points = np.minimum(sources + random.random(len(sources)), np.nextafter(sources + 1, 0))
        return (np.searchsorted(steps.ravel(), points, "right") % n_topics).astype(np.int32)


def checked_seed_words(seed_words: Sequence[Any] | None, n_topics: int) -> list[list[Any]]:
    """Return a list of words for each of the first topics."""
    groups = [] if seed_words is None else list(seed_words)
    if not all(map(_is_list_of_words, groups)):
        raise ValueError(
            'seed_words must have a list of words for each topic, such as [["goal", "team"], '
            '["bread"]].'
        )
    if len(groups) > n_topics:
        raise ValueError(f"seed_words has {len(groups)} lists, but n_components is {n_topics}.")
    return [list(own) for own in groups]


def _is_list_of_words(words: Any) -> bool:
    is_list = isinstance(words, Collection) and not isinstance(words, str | bytes)
    return is_list and all(isinstance(word, str | Integral) for word in words)


def find_seeds(
    groups: list[list[Any]], columns: Mapping[Any, int], shape: tuple[int, int]
) -> Seeds:
    """Look the seed words up among the columns that occur. ``shape`` is (n_words, n_topics)."""
    is_listed, absent = np.zeros(shape, bool), []
    for topic, words in enumerate(groups):
        for word in words:
            parts = [word] if word in columns else split_words(str(word))
            found = [columns[part] for part in parts if part in columns]
            is_listed[found, topic] = True
            if not found:
                absent.append(word)
    if absent:
        warn_user(f"These seed words are not in X, and so steer nothing: {listed(absent)}.")
    is_seed = is_listed.any(axis=1)
    rows = np.where(is_seed, np.cumsum(is_seed) - 1, FREE).astype(np.int32)
    return Seeds(rows, is_listed[is_seed].astype(np.float32))
