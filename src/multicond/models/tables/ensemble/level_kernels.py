"""Loops over tables that have a row for each level and a column for each component.

Column j of the data owns the table's rows ``starts[j]`` to ``starts[j + 1]``. The first of these
stands for a gap and the rest for its levels, so the code −1 needs no branch. All tables are
float32, and their width is a multiple of ``LANES``.
"""

import numpy as np

from multicond.kernels.dense import clear
from multicond.kernels.elementary import exp, f32, log_lanes
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, load, splat, store


@kernel
def sum_levels(
    codes: np.ndarray, columns: np.ndarray, starts: np.ndarray, table: np.ndarray, sums: np.ndarray
) -> None:
    """Add to each row of ``sums`` the table's row for each of its cells in ``columns``."""
    width = table.shape[1]
    wide = width - width % (4 * LANES)
    offsets = np.empty(len(columns), np.int64)
    for i in range(len(codes)):
        for j in range(len(columns)):
            offsets[j] = (starts[j] + 1 + codes[i, columns[j]]) * width
        for k in range(0, wide, 4 * LANES):  # Four sums at once hide the latency of each.
            at = i * width + k
            first, second = load(sums, at), load(sums, at + LANES)
            third, fourth = load(sums, at + 2 * LANES), load(sums, at + 3 * LANES)
            for offset in offsets:
                first += load(table, offset + k)
                second += load(table, offset + k + LANES)
                third += load(table, offset + k + 2 * LANES)
                fourth += load(table, offset + k + 3 * LANES)
            store(sums, at, first)
            store(sums, at + LANES, second)
            store(sums, at + 2 * LANES, third)
            store(sums, at + 3 * LANES, fourth)
        for k in range(wide, width, LANES):
            first = load(sums, i * width + k)
            for offset in offsets:
                first += load(table, offset + k)
            store(sums, i * width + k, first)


@kernel
def tally_levels(
    codes: np.ndarray, columns: np.ndarray, starts: np.ndarray, amounts: np.ndarray
) -> np.ndarray:
    """Sum ``amounts`` over the rows at each level. This is the transpose of ``sum_levels``."""
    width = amounts.shape[1]
    table = np.zeros((starts[-1], width), np.float32)
    offsets = np.empty(len(columns), np.int64)
    for i in range(len(codes)):
        for j in range(len(columns)):
            offsets[j] = (starts[j] + 1 + codes[i, columns[j]]) * width
        for k in range(0, width, LANES):
            amount = load(amounts, i * width + k)
            for offset in offsets:
                store(table, offset + k, load(table, offset + k) + amount)
    return table


@kernel
def add_by_owner(own: np.ndarray, shared: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return ``own + shared[:, owners]``."""
    sums = np.empty_like(own)
    for level in range(len(own)):
        for k in range(len(owners)):
            sums[level, k] = own[level, k] + shared[level, np.uintp(owners[k])]
    return sums


@kernel
def sum_by_owner(table: np.ndarray, owners: np.ndarray, out: np.ndarray) -> None:
    """Write the sum of each owner's columns. This is the transpose of ``add_by_owner``."""
    clear(out)
    for k in range(len(owners)):
        owner = np.uintp(owners[k])
        for level in range(len(table)):
            out[level, owner] += table[level, k]


@kernel
def smooth(table: np.ndarray, starts: np.ndarray, band: np.ndarray) -> np.ndarray:
    """Return A · table, for a symmetric A that makes neighbouring bins move together.

    ``band`` has the rows (decay, near, own, trend), with an entry for each level. Within a column,
    A[l, m] = near · Π decay[l + 1 : m + 1] + own · [l = m] + trend[l] · trend[m]. The product is
    an exponential kernel, so one running sum in each direction applies it in linear time.
    """
    width = table.shape[1]
    decay, near, own, trend = band[0], band[1], band[2], band[3]
    result = np.empty_like(table)
    for j in range(len(starts) - 1):
        for k in range(0, width, LANES):
            running = slope = splat(f32(0))
            store(result, starts[j] * width + k, running)
            for level in range(starts[j] + 1, starts[j + 1]):
                value = load(table, level * width + k)
                running = running * decay[level] + value
                slope += value * trend[level]
                store(result, level * width + k, running * near[level] + value * own[level])
            running = splat(f32(0))
            for level in range(starts[j + 1] - 1, starts[j], -1):
                at = level * width + k
                store(result, at, load(result, at) + running * near[level] + slope * trend[level])
                running = (running + load(table, at)) * decay[level]
    return result


@kernel
def normalise_levels(logits: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Turn logits into log-probabilities within each column, and return the probabilities.

    A gap's row gets 0 in both.
    """
    width = logits.shape[1]
    probabilities = np.empty_like(logits)
    for j in range(len(starts) - 1):
        for k in range(0, width, LANES):
            total = splat(f32(0))
            store(logits, starts[j] * width + k, total)
            store(probabilities, starts[j] * width + k, total)
            for level in range(starts[j] + 1, starts[j + 1]):
                odds = exp(load(logits, level * width + k))
                store(probabilities, level * width + k, odds)
                total += odds
            scale, log_total = 1 / total, log_lanes(total)
            for level in range(starts[j] + 1, starts[j + 1]):
                at = level * width + k
                store(probabilities, at, load(probabilities, at) * scale)
                store(logits, at, load(logits, at) - log_total)
    return probabilities


@kernel
def through_softmax(gradient: np.ndarray, starts: np.ndarray, probabilities: np.ndarray) -> None:
    """Turn a gradient in the log-probabilities into one in the logits: g − p Σ g."""
    width = gradient.shape[1]
    for j in range(len(starts) - 1):
        for k in range(0, width, LANES):
            total = splat(f32(0))
            for level in range(starts[j] + 1, starts[j + 1]):
                total += load(gradient, level * width + k)
            for level in range(starts[j] + 1, starts[j + 1]):
                at = level * width + k
                store(gradient, at, load(gradient, at) - total * load(probabilities, at))


@kernel
def average_effects(
    effects: np.ndarray, starts: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """Put each column's mean effect in its gap's row. Return a table with its variance there."""
    width = effects.shape[1]
    variances = np.zeros_like(effects)
    for j in range(len(starts) - 1):
        for k in range(0, width, LANES):
            mean = variance = splat(f32(0))
            for level in range(starts[j] + 1, starts[j + 1]):
                mean += load(probabilities, level * width + k) * load(effects, level * width + k)
            for level in range(starts[j] + 1, starts[j + 1]):
                deviation = load(effects, level * width + k) - mean
                variance += load(probabilities, level * width + k) * deviation * deviation
            store(effects, starts[j] * width + k, mean)
            store(variances, starts[j] * width + k, variance)
    return variances


@kernel
def through_averages(
    by_log_probabilities: np.ndarray,
    by_effects: np.ndarray,
    by_variances: np.ndarray,
    starts: np.ndarray,
    probabilities: np.ndarray,
    effects: np.ndarray,
) -> None:
    """Backpropagate through ``average_effects``, adding to the gradients of the levels.

    With m = Σ p f and v = Σ p (f − m)²: ∂m/∂f = p, ∂v/∂f = 2p (f − m), and, up to a multiple of p
    that the softmax removes, ∂m/∂log p = p (f − m) and ∂v/∂log p = p (f − m)².
    """
    width = effects.shape[1]
    for j in range(len(starts) - 1):
        for k in range(0, width, LANES):
            mean = load(effects, starts[j] * width + k)
            by_mean = load(by_effects, starts[j] * width + k)
            by_variance = load(by_variances, starts[j] * width + k)
            for level in range(starts[j] + 1, starts[j + 1]):
                at = level * width + k
                probability, deviation = load(probabilities, at), load(effects, at) - mean
                term = probability * (by_mean + by_variance * deviation)
                store(by_log_probabilities, at, load(by_log_probabilities, at) + term * deviation)
                term += probability * by_variance * deviation
                store(by_effects, at, load(by_effects, at) + term)
