"""One Gibbs sweep of MedLDA over the tokens' topics.

With counts that leave the token out, N the document's length and G = Σ_l a_l η_l η_lᵀ/N²,

    p(z = k) ∝ (n_dk + α) (n_kw + β)/(n_k + Vβ) · exp(h_k − (G n_d)_k),
    h_k = Σ_l b_l η_lk/N − G_kk/2.

Done naively, that costs tasks × topics for each token. Instead a document keeps its *field*
g = h − G n_d with all its tokens counted. A token now in topic j has the exponent g + G_j, and a
move from j to k adds G_j − G_k to g. Row G_j is built when first needed, and a document uses few
topics. Most tokens stay where they are, so that is tested first and writes nothing.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from multicond.kernels.elementary import exp, f32
from multicond.kernels.intrinsics import prefetch
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, larger, load, splat, store, total
from multicond.kernels.random import uniform
from multicond.models.topics.fit import Priors

LARGEST_EXPONENT = 40
TOKENS_AHEAD = 4
FLOATS_IN_A_CACHE_LINE = 16


class State(NamedTuple):
    """Tokens with their topics, and the counts of those. Tables are float32, with padded rows."""

    words: np.ndarray
    starts: np.ndarray
    topics: np.ndarray
    by_document: np.ndarray
    by_word: np.ndarray
    totals: np.ndarray


@step
def _start_field(
    field: np.ndarray, counts: np.ndarray, weights: np.ndarray, a: np.ndarray, b: np.ndarray, n: int
) -> None:
    """Set g = Σ_l η_l ∘ (b_l/N − a_l (η_l·n_d + η_l/2)/N²)."""
    width = len(field)
    field[:] = 0
    for task in range(len(weights)):
        score = splat(f32(0))
        for lane in range(0, width, LANES):
            score += load(weights, task * width + lane) * load(counts, lane)
        scale = a[task] / n**2
        linear = b[task] / n - scale * total(score)
        for lane in range(0, width, LANES):
            eta = load(weights, task * width + lane)
            store(field, lane, load(field, lane) + eta * (linear - scale / 2 * eta))


@kernel
def _build_coupling(
    couplings: np.ndarray, topic: int, weights: np.ndarray, a: np.ndarray, n: int
) -> None:
    """Set row ``topic`` of G."""
    width = weights.shape[1]
    for lane in range(0, width, LANES):
        row = splat(f32(0))
        for task in range(len(weights)):
            row += a[task] * weights[task, topic] * load(weights, task * width + lane)
        store(couplings, topic * width + lane, row * (1 / n**2))


@step
def _tilt(
    tilted: np.ndarray,
    odds: np.ndarray,
    field: np.ndarray,
    couplings: np.ndarray,
    j: int,
    shift: Any,
) -> tuple[Any, bool]:
    """Set tilted = odds ∘ exp(g + G_j − shift). Return its sum, and whether that may overflow."""
    mass, excess = splat(f32(0)), splat(f32(LARGEST_EXPONENT))
    for lane in range(0, len(field), LANES):
        exponent = load(field, lane) + load(couplings, j * len(field) + lane) - shift
        weight = load(odds, lane) * exp(exponent)
        store(tilted, lane, weight)
        mass, excess = mass + weight, larger(exponent, excess)
    return total(mass), total(excess) > LANES * LARGEST_EXPONENT


@kernel
def sweep(
    state: State, priors: Priors, weights: np.ndarray, a: np.ndarray, b: np.ndarray, key: np.uint64
) -> float:
    """Redraw every token's topic in turn, and return the change in log p(words, topics)."""
    words, topics, by_word, totals = state.words, state.topics, state.by_word, state.totals
    n_topics, width = priors.n_topics, by_word.shape[1]
    alpha, beta, smoothing = f32(priors.alpha), f32(priors.beta), len(by_word) * priors.beta
    inverse, odds, field = np.zeros(width, f32), np.zeros(width, f32), np.zeros(width, f32)
    tilted = np.zeros(width, f32)
    for k in range(n_topics):
        inverse[k] = 1 / (totals[k] + smoothing)
    # The slice others[width − j:] is all ones but for a zero at j. It masks out the current topic.
    others = np.ones(2 * width, f32)
    others[width] = 0
    couplings, built_for = np.zeros((n_topics, width), f32), np.full(n_topics, -1)

    change = 0.0
    for document in range(len(state.starts) - 1):
        first, end = state.starts[document], state.starts[document + 1]
        counts, own_a = state.by_document[document], a[document]
        _start_field(field, counts, weights, own_a, b[document], end - first)
        field[n_topics:] = -1e30
        for token in range(first, end):
            word, j = words[token], topics[token]
            upcoming = words[min(token + TOKENS_AHEAD, len(words) - 1)]
            for line in range(0, width, FLOATS_IN_A_CACHE_LINE):
                prefetch(by_word, upcoming * width + line)

            for lane in range(0, width, LANES):
                weight = (load(counts, lane) + alpha) * (load(by_word, word * width + lane) + beta)
                weight = weight * (load(inverse, lane) * load(others, width - j + lane))
                store(odds, lane, weight)
            own = (counts[j] - 1 + priors.alpha) * (by_word[word, j] - 1 + priors.beta)
            own /= totals[j] - 1 + smoothing
            if built_for[j] != document:
                _build_coupling(couplings, j, weights, own_a, end - first)
                built_for[j] = document
            staying, shift = own, field[j] + couplings[j, j]
            leaving, overflows = _tilt(tilted, odds, field, couplings, j, shift)
            if overflows:
                peak = shift
                for k in range(n_topics):
                    peak = max(peak, field[k] + couplings[j, k])
                leaving, _ = _tilt(tilted, odds, field, couplings, j, peak)
                staying *= math.exp(shift - peak)

            remaining = uniform(key, token) * (staying + leaving) - staying
            if remaining <= 0:
                continue
            k = 0
            while k < n_topics and remaining > tilted[k]:
                remaining -= tilted[k]
                k += 1
            if k == n_topics:  # Rounding has carried the draw past the last topic.
                continue

            topics[token] = k
            change += math.log(odds[k] / own)
            for topic, step_size in ((np.intp(j), -1), (k, 1)):
                counts[topic] += step_size
                by_word[word, topic] += step_size
                totals[topic] += step_size
                inverse[topic] = 1 / (totals[topic] + smoothing)
            if built_for[k] != document:
                _build_coupling(couplings, k, weights, own_a, end - first)
                built_for[k] = document
            for lane in range(0, width, LANES):
                moved = load(couplings, j * width + lane) - load(couplings, k * width + lane)
                store(field, lane, load(field, lane) + moved)
    return change
