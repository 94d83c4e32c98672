"""One Gibbs sweep of plain LDA, in which p(z = k) ∝ (n_dk + α_k)/(n_k + Vβ) · (n_kw + β).

The first factor is kept as a vector throughout a document, so a token costs one multiply-add per
topic. Cumulative sums are kept for each SIMD lane. A draw picks a lane, and then a topic within
that lane, by counting the sums that lie below a uniform number. Counting with booleans, instead of
searching, leaves the processor no branch to mispredict. A seed word has only its own topics.
"""

import math

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.intrinsics import prefetch
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, load, splat, store, total
from multicond.kernels.random import uniform
from multicond.models.topics.seeds import FREE, Seeds
from multicond.models.topics.sweep import FLOATS_IN_A_CACHE_LINE, TOKENS_AHEAD, State

LARGEST_RATIO = 1e100


@kernel
def plain_sweep(
    state: State, alpha: np.ndarray, word_prior: float, seeds: Seeds, key: np.uint64
) -> float:
    """Redraw every token's topic in turn, and return the change in log p(words, topics)."""
    words, topics, by_word, totals = state.words, state.topics, state.by_word, state.totals
    by_document, n_topics, width = state.by_document, len(alpha), by_word.shape[1]
    beta, smoothing = f32(word_prior), len(by_word) * word_prior
    factors, running, before = np.zeros(width, f32), np.zeros(width, f32), np.zeros(LANES, f32)
    # The slice others[width − j:] is all ones but for a zero at j. It masks out the current topic.
    # The last third is the mask of the latest seed word.
    others, has_seeds = np.zeros(3 * width, f32), len(seeds.allowed) > 0
    for place in range(2 * width):
        others[place] = place != width

    change, ratio = 0.0, 1.0  # Ratios are multiplied up, to save a logarithm for each move.
    for document in range(len(state.starts) - 1):
        d = np.uint64(document)
        for k in range(n_topics):
            factors[k] = (by_document[d, k] + alpha[k]) / f32(totals[k] + smoothing)
        for token in range(state.starts[document], state.starts[document + 1]):
            word, j = np.uint64(words[token]), np.uint64(topics[token])
            upcoming = words[min(token + TOKENS_AHEAD, len(words) - 1)]
            for line in range(0, width, FLOATS_IN_A_CACHE_LINE):
                prefetch(by_word, upcoming * width + line)

            own_factor = (by_document[d, j] - f32(1) + alpha[j]) / f32(totals[j] - 1 + smoothing)
            staying = own_factor * (by_word[word, j] - f32(1) + beta)
            sums, row, window = splat(f32(0)), np.intp(word) * width, width - np.intp(j)
            if has_seeds and seeds.rows[word] != FREE:
                for k in range(n_topics):
                    others[2 * width + k] = seeds.allowed[seeds.rows[word], k] * others[window + k]
                window = 2 * width
            for lane in range(0, width, LANES):
                odds = (load(by_word, row + lane) + beta) * load(others, window + lane)
                sums += odds * load(factors, lane)
                store(running, lane, sums)
            remaining = uniform(key, token) * (staying + total(sums)) - staying
            if remaining <= 0:
                continue

            lane, passed = 0, f32(0)
            for each in range(1, LANES):
                passed += running[np.uint64(width - LANES + each - 1)]
                before[each] = passed
                lane += passed < remaining
            remaining -= before[lane]
            drawn = lane
            for place in range(lane, width, LANES):
                drawn += LANES * (running[np.uint64(place)] < remaining)
            if drawn >= n_topics or others[window + drawn] == 0:  # Only rounding can lead here.
                continue

            topics[token] = new = np.uint64(drawn)
            ratio *= np.float64(factors[new] * (by_word[word, new] + beta)) / staying
            if not 1 / LARGEST_RATIO < ratio < LARGEST_RATIO:
                change, ratio = change + math.log(ratio), 1.0
            by_document[d, j] -= 1
            by_word[word, j] -= 1
            totals[j] -= 1
            by_document[d, new] += 1
            by_word[word, new] += 1
            totals[new] += 1
            factors[j] = own_factor
            factors[new] = (by_document[d, new] + alpha[new]) / f32(totals[new] + smoothing)
    return change + math.log(ratio)
