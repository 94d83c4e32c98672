"""The probability of counts under a Dirichlet prior, and the prior that maximises it."""

import numpy as np
from scipy.special import digamma, gammaln

FIXED_POINT_STEPS = 100
MIN_PRIOR = 1e-5
"""At 0, a topic that has lost all its tokens could never win one back."""


def log_evidence(counts: np.ndarray, prior: float | np.ndarray) -> float:
    """Return log p(tokens), where each row of ``counts`` has its own draw from the Dirichlet."""
    prior, present = np.broadcast_to(prior, counts.shape[1]), counts > 0
    own = np.broadcast_to(prior, counts.shape)[present]
    within = gammaln(counts[present] + own).sum() - present.sum(axis=0) @ gammaln(prior)
    totals, whole = counts.sum(axis=1, dtype=float), prior.sum()
    return within - (gammaln(totals + whole) - gammaln(whole)).sum()


def fit_prior(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Raise ``log_evidence`` from a starting prior, by Minka's fixed-point iteration.

    α_k ← α_k Σ_d (ψ(n_dk + α_k) − ψ(α_k)) / Σ_d (ψ(N_d + Σα) − ψ(Σα)). Equal counts give equal
    terms, so each distinct count is evaluated once.
    """
    rows, columns = np.nonzero(counts)
    pairs = counts[rows, columns].astype(np.int64) * len(prior) + columns
    pairs, n_pairs = np.unique(pairs, return_counts=True)
    values, columns = np.divmod(pairs, len(prior))
    totals, n_totals = np.unique(counts.sum(axis=1, dtype=float), return_counts=True)
    for _ in range(FIXED_POINT_STEPS):
        terms = n_pairs * (digamma(values + prior[columns]) - digamma(prior[columns]))
        divisor = n_totals @ (digamma(totals + prior.sum()) - digamma(prior.sum()))
        prior = np.maximum(prior * np.bincount(columns, terms, len(prior)) / divisor, MIN_PRIOR)
    return prior
