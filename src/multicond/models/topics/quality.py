"""How good topics are: their coherence, and how well they predict a document's other words."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import gen_batches

from multicond.models.topics.fit import infer_shares
from multicond.models.topics.variational import Corpus

N_COHERENT_WORDS = 10
BLOCK_ENTRIES = 4096


def coherence(counts: sparse.csr_array, topics: np.ndarray) -> np.ndarray:
    """Return each topic's coherence: the mean NPMI over pairs of its ten most probable words.

    The normalised pointwise mutual information is
    NPMI(v, w) = log(p(v, w) / (p(v) p(w))) / −log p(v, w), where p is a share of the documents. It
    is −1 for words that never occur together, 0 for independent words, and 1 for words that always
    occur together.
    """
    n_words = min(N_COHERENT_WORDS, topics.shape[1])
    if n_words < 2:
        return np.full(len(topics), np.nan)
    top = np.argpartition(-topics, n_words - 1, axis=1)[:, :n_words]
    used, places = np.unique(top, return_inverse=True)
    occurs = counts[:, used].astype(bool).astype(float).T.tocsr()
    together = np.array([(occurs[own] @ occurs[own].T).toarray() for own in places])
    together /= counts.shape[0]
    v, w = np.triu_indices(n_words, 1)
    joint, independent = together[:, v, w], together[:, v, v] * together[:, w, w]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(joint / independent) / -np.log(joint)
    return np.select([joint == 0, joint == 1], [-1, 0], npmi).mean(axis=1)


def halves(counts: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Split each document's tokens at random into two halves.

    The random bits are a hash of the document's own words, so the split does not depend on the
    other documents. A word's first 64 tokens get a bit each, and any more are split evenly.
    """
    whole, words = counts.data.astype(np.uint64), counts.indices.astype(np.uint64)
    hashes = pd.util.hash_array((words << np.uint64(32)) + whole)
    running = np.append(np.uint64(0), hashes.cumsum())  # Sums wrap around, so they stay exact.
    keys = np.repeat(np.diff(running[counts.indptr]), np.diff(counts.indptr))
    n_bits = np.minimum(whole, 64)
    n_ones = np.bitwise_count(pd.util.hash_array(keys + words + 1) >> (64 - n_bits))
    first, second = counts.copy(), counts.copy()
    first.data = (n_ones + (whole - n_bits) // 2).astype(float)
    second.data = counts.data - first.data
    first.eliminate_zeros()
    second.eliminate_zeros()
    return first, second


def completion_log_likelihood(
    counts: sparse.csr_array, topics: np.ndarray, alpha: float | np.ndarray
) -> float:
    """Return the mean log p(token | the other half of its document), over all tokens."""
    if not counts.nnz:
        raise ValueError("X has no word that the model knows, so there is nothing to score.")
    by_word, total, (first, second) = topics.T.copy(), 0.0, halves(counts)
    for seen, hidden in (first, second), (second, first):
        lengths = seen.sum(axis=1)[:, None]
        tallies = lengths * infer_shares(*Corpus.of(seen), by_word, alpha)
        mixtures = (tallies + alpha) / (lengths + np.full(len(topics), alpha).sum())
        documents, words = hidden.tocoo().coords
        for block in gen_batches(hidden.nnz, BLOCK_ENTRIES) if hidden.nnz else ():
            chances = np.einsum("nk,nk->n", mixtures[documents[block]], by_word[words[block]])
            total += hidden.data[block] @ np.log(chances)
    return float(total / counts.sum())
