"""Likelihoods of a harmonium's words: a cheap stand-in for training, and an estimate by annealing.

Both use the model with h integrated out (Pal et al., equation 9):

    log p(x, y) = a·x + c_y + ‖Wᵀx + U_y‖²/2 − log Z.
"""

import math

import numpy as np
from scipy.special import expit, logit, logsumexp

from multicond.harmonium.sampler import Model, label_shares, project
from multicond.kernels.elementary import f32, softplus_single
from multicond.kernels.jit import kernel


@kernel
def pseudo_likelihood(
    model: Model,
    entries: np.ndarray,
    labels: np.ndarray,
    word_weights: np.ndarray,
    label_weight: float,
) -> float:
    """Return the mean of Σ_v weight_v · log p(v | all else), over the label and each word v.

    Flipping word j changes log p(x, y) by ±(a_j + W_j·m) + ‖W_j‖²/2, where m = Wᵀx + U_y. An
    unlabelled document takes the mean of U_y under p(y | x).
    """
    words, classes = model.table[: model.n_words], model.table[model.n_words :]
    hidden = project(model, entries, np.empty((len(labels), 0), np.float32))
    total = 0.0
    if len(classes):
        posterior = label_shares(model, hidden, labels, 0.0, 1.0)
        shift = np.dot(label_shares(model, hidden, labels, 1.0, 0.0).T, classes)
        for i in range(len(labels)):
            if labels[i] >= 0:
                total += label_weight * math.log(posterior[labels[i], i])
            for j in range(model.n_hidden):
                hidden[i, j] += shift[i, j]
    change = np.dot(hidden, words.T)
    for entry in range(entries.shape[1]):
        change[entries[0, entry], entries[1, entry]] *= -1
    half_norms = np.zeros(model.n_words, np.float32)
    for word in range(model.n_words):
        for j in range(model.n_hidden):
            half_norms[word] += f32(0.5) * words[word, j] ** 2
    for i in range(len(labels)):
        loss = f32(0)
        for word in range(model.n_words):
            loss += word_weights[word] * softplus_single(change[i, word] + half_norms[word])
        total -= float(loss)
    return total / len(labels)


def log_partition(
    weights: np.ndarray,
    biases: np.ndarray,
    frequencies: np.ndarray,
    n_chains: int,
    n_temperatures: int,
    random_state: np.random.RandomState,
) -> float:
    """Estimate log Σ_x exp(biases·x + ‖Wᵀx‖²/2) by annealed importance sampling.

    The path runs from independent words with the given frequencies, with log-odds b₀, through

        log f_t(x) = ((1 − t) b₀ + t biases)·x + t ‖Wᵀx‖²/2,

    each a harmonium with weights √t W. The estimate of the sum is unbiased, so its logarithm
    errs low, most of all when the chains miss a mode.
    """
    generator = np.random.default_rng(random_state.randint(2**31))
    base = logit(frequencies)
    words = generator.random((n_chains, len(base))) < frequencies
    log_weights = np.zeros(n_chains)
    for t in np.arange(1, n_temperatures + 1) / n_temperatures:
        projected = words @ weights
        log_weights += (words @ (biases - base) + (projected**2).sum(axis=1) / 2) / n_temperatures
        hidden = np.sqrt(t) * projected + generator.standard_normal(projected.shape)
        logits = base + t * (biases - base) + np.sqrt(t) * hidden @ weights.T
        words = generator.random(logits.shape) < expit(logits)
    return float(logsumexp(log_weights) - np.log(n_chains) - np.log1p(-frequencies).sum())
