"""Likelihoods of a harmonium's words: a cheap proxy to monitor, and an estimate by annealing.

Both use the model with h integrated out (Pal et al., equation 9):

    log p(x, y) = a·x + c_y + ‖Wᵀx + U_y‖²/2 − log Z.
"""

import math

import numpy as np
from scipy.special import logit, logsumexp

from multicond.kernels.dense import product
from multicond.kernels.elementary import f32, softplus_single
from multicond.kernels.jit import kernel
from multicond.kernels.random import new_streams
from multicond.models.harmonium.sampler import (
    Model,
    draw_hidden,
    draw_visible,
    label_shares,
    pack,
    project,
)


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
        shift = product(label_shares(model, hidden, labels, 1.0, 0.0).T, classes)
        for i in range(len(labels)):
            if labels[i] >= 0:
                total += label_weight * math.log(posterior[labels[i], i])
            for j in range(model.n_hidden):
                hidden[i, j] += shift[i, j]
    change = product(hidden, words.T)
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
    tends to be too low, most of all when the chains miss a mode.
    """
    base = logit(frequencies)
    start = pack(np.zeros(weights.shape), base, len(base))
    target = pack(weights, biases, len(base))
    log_weights = _anneal(start, target.table, n_chains, n_temperatures, new_streams(random_state))
    return float(logsumexp(log_weights) - np.log(n_chains) - np.log1p(-frequencies).sum())


@kernel
def _anneal(
    model: Model, target: np.ndarray, n_chains: int, n_temperatures: int, streams: np.ndarray
) -> np.ndarray:
    """Move a model without weights to the ``target`` table, and return each chain's log weight."""
    table, no_labels = model.table, np.full(n_chains, -1, np.int32)
    base, log_weights = table[:, -1].copy(), np.zeros(n_chains)
    hidden = np.zeros((n_chains, table.shape[1]), np.float32)
    for i in range(n_chains):
        hidden[i, -1] = 1
    for level in range(1, n_temperatures + 1):
        entries, reals = draw_visible(model, hidden, streams)
        t = level / n_temperatures
        root = f32(math.sqrt(t))
        for word in range(model.n_words):
            for j in range(model.n_hidden):
                table[word, j] = root * target[word, j]
            table[word, -1] = base[word] + t * (target[word, -1] - base[word])
        # log f_t is linear in t, so each level adds its slope over the number of levels.
        projected = project(model, entries, reals)
        for entry in range(entries.shape[1]):
            word = entries[1, entry]
            log_weights[entries[0, entry]] += (target[word, -1] - base[word]) / n_temperatures
        for i in range(n_chains):
            square = f32(0)
            for j in range(model.n_hidden):
                square += projected[i, j] ** 2
            log_weights[i] += square / (2 * level)
        hidden, _ = draw_hidden(model, projected, no_labels, streams)
    return log_weights
