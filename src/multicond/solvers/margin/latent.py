"""The latent step: a posterior over hidden variables, regularised by the margin.

With the weights fixed, and r(z) the posterior that ignores the label, it minimises

    KL(q ‖ r) + C max_y E_q H(y, z)

for one example. The solution is q(z) ∝ r(z) exp(Σ_y ω(y) [F(y_i, z) − F(y, z)]), where F is the
score and ω maximises the dual. The dual's gradient is E_q H(y), so the solver's pairwise moves
serve here too. The published algorithms keep the solver's ω instead, which can oscillate.
"""

from typing import NamedTuple

import numpy as np

from multicond.kernels.dense import add_scaled_row, clear, row_dot
from multicond.kernels.elementary import exp
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, store
from multicond.solvers.margin.duals import (
    END,
    Duals,
    copy_of,
    labels_in,
    score_slots,
    slot_for,
    with_room,
)
from multicond.solvers.margin.oracle import decode, score_of
from multicond.solvers.margin.problem import Problem

MAX_MOVES = 100
SPARE_LABELLINGS = 8
"""The room to give each example, on average, before a round of latent steps."""


class Hidden(NamedTuple):
    """One example's hidden variables, independent under r, in blocks that share their gains.

    A block's *tally* is the sum of its variables' posteriors, each counted ``counts`` times. A link
    adds tally · gains[link, :, label] to the score of a label at one node. A document is one block
    of words with one link; a tagger has a block for each hidden node.
    """

    priors: np.ndarray
    """r, a positive row for each variable, not necessarily normalised."""
    counts: np.ndarray
    block_starts: np.ndarray
    link_blocks: np.ndarray
    link_nodes: np.ndarray
    gains: np.ndarray
    """Shape (n_links, n_states, n_labels)."""


class Links(NamedTuple):
    """A whole data set's links, each from one hidden variable to one node, in order of the nodes.

    An example's variables are consecutive.
    """

    variables: np.ndarray
    nodes: np.ndarray
    gains: np.ndarray


def tilts_of(
    problem: Problem,
    duals: Duals,
    log_priors: np.ndarray,
    links: Links,
    transitions: np.ndarray,
    C: float,
    tol: float,
) -> np.ndarray:
    """Take the latent step for every example, from a copy of the solver's duals.

    Every score passes through a hidden variable. Returns what to add to each row of ``log_priors``.
    """
    priors = np.exp(np.maximum(log_priors - log_priors.max(axis=1, keepdims=True), -300))
    starts = np.searchsorted(links.nodes, problem.forest.starts)
    room = with_room(copy_of(duals), problem, SPARE_LABELLINGS)
    losses, gains = problem.losses[problem.loss_rows], np.ascontiguousarray(links.gains)
    counts, block_starts = np.ones(len(priors)), np.arange(len(priors) + 1)
    singles = Hidden(priors, counts, block_starts, links.variables, links.nodes, gains)
    return _tilts_of(problem, room, singles, starts, losses, transitions, C, tol)


@kernel
def _tilts_of(
    problem: Problem,
    duals: Duals,
    singles: Hidden,
    link_starts: np.ndarray,
    losses: np.ndarray,
    transitions: np.ndarray,
    C: float,
    tol: float,
) -> np.ndarray:
    """``singles`` has all the variables and links of the data set, with a block per variable."""
    starts, tilts = problem.forest.starts, np.zeros(singles.priors.shape)
    for example in range(len(starts) - 1):
        start, stop = link_starts[example], link_starts[example + 1]
        if start == stop:
            continue
        first = last = singles.link_blocks[start]
        for link in range(start, stop):
            first, last = (
                min(first, singles.link_blocks[link]),
                max(last, singles.link_blocks[link]),
            )
        blocks, nodes = np.empty(stop - start, np.intp), np.empty(stop - start, np.intp)
        for link in range(start, stop):
            blocks[link - start] = singles.link_blocks[link] - first
            nodes[link - start] = singles.link_nodes[link] - starts[example]
        block_starts, gains = singles.block_starts[first : last + 2], singles.gains[start:stop]
        hidden = Hidden(singles.priors, singles.counts, block_starts, blocks, nodes, gains)
        own = losses[starts[example] : starts[example + 1]]
        found = latent_step(problem, duals, example, hidden, own, transitions, C, tol)
        for block in range(len(found)):
            for state in range(found.shape[1]):
                tilts[first + block, state] = found[block, state]
    return tilts


@step
def one_block(priors: np.ndarray, counts: np.ndarray, gains: np.ndarray) -> Hidden:
    """Return variables whose one tally scores the labels of a one-node example by ``gains[0]``."""
    block_starts, link = np.zeros(2, np.intp), np.zeros(1, np.intp)
    block_starts[1] = len(priors)
    return Hidden(priors, counts, block_starts, link, link, gains)


@kernel
def latent_step(
    problem: Problem,
    duals: Duals,
    example: int,
    hidden: Hidden,
    observed: np.ndarray,
    transitions: np.ndarray,
    C: float,
    tol: float,
) -> np.ndarray:
    """Move an example's duals until its gap is below ``tol`` nats; return each block's tilt.

    ``observed`` has each label's loss plus the part of its score that needs no hidden variable, a
    padded row for each node. A variable's posterior is its prior times exp(tilt), normalised.
    """
    first, end = problem.forest.starts[example], problem.forest.starts[example + 1]
    parents, truth = problem.forest.parents[first:end], problem.truth[first:end]
    shape = len(hidden.block_starts) - 1, hidden.priors.shape[1]
    tilts, direction, tallies = np.zeros(shape), np.zeros(shape), np.empty(shape)
    slot = example
    while slot != END:
        _add_gains(tilts, hidden, truth, labels_in(duals, slot, len(truth)), C * duals.shares[slot])
        slot = duals.following[slot]

    scores, beliefs = np.empty(observed.shape), np.empty(observed.shape)
    best = np.empty(len(truth), np.int32)
    _tally(hidden, tilts, direction, 0.0, tallies)
    for _ in range(MAX_MOVES):
        for offset in range(0, observed.size, LANES):
            store(scores, offset, load(observed, offset))
        for link in range(len(hidden.link_blocks)):
            block, row = hidden.link_blocks[link], scores[hidden.link_nodes[link]]
            for state in range(shape[1]):
                tally, gains = tallies[block, state], hidden.gains[link, state]
                for label in range(len(problem.signs)):
                    row[label] += tally * gains[label]
        decode(parents, scores, transitions, len(problem.signs), beliefs, best)
        highest = score_of(best, parents, scores, transitions)
        source, least, mean = score_slots(duals, example, parents, scores, transitions)
        if not C * (highest - mean) > tol:
            break
        target = slot_for(duals, example, best)
        if target in (END, source):
            break

        clear(direction)
        _add_gains(direction, hidden, labels_in(duals, source, len(truth)), best, C)
        moved = _best_move(
            hidden, tilts, direction, C * (highest - least), duals.shares[source], tallies
        )
        _add_gains(tilts, hidden, labels_in(duals, source, len(truth)), best, C * moved)
        duals.shares[source] -= moved
        duals.shares[target] += moved
    return tilts


@kernel
def _add_gains(
    tilts: np.ndarray, hidden: Hidden, gaining: np.ndarray, losing: np.ndarray, size: float
) -> None:
    """Add size · [F(gaining, z) − F(losing, z)] for each state of each block."""
    for link in range(len(hidden.link_blocks)):
        up, down = gaining[hidden.link_nodes[link]], losing[hidden.link_nodes[link]]
        if up != down:
            block, gains = hidden.link_blocks[link], hidden.gains[link]
            for state in range(tilts.shape[1]):
                tilts[block, state] += size * (gains[state, up] - gains[state, down])


@step
def _best_move(
    hidden: Hidden,
    tilts: np.ndarray,
    direction: np.ndarray,
    slope: float,
    available: float,
    tallies: np.ndarray,
) -> float:
    """Return the share to move, by bracketed Newton steps, and leave ``tallies`` at that point.

    The dual is concave along the move: its slope falls by as much as tallies · direction rises.
    """
    start = np.dot(tallies.reshape(-1), direction.reshape(-1))
    low, high, moved = 0.0, available, available
    for attempt in range(30):
        variance = _tally(hidden, tilts, direction, moved, tallies)
        slope_here = slope + start - np.dot(tallies.reshape(-1), direction.reshape(-1))
        if abs(slope_here) < slope / 10 or (slope_here > 0 and moved == available) or attempt == 29:
            break
        low, high = (moved, high) if slope_here > 0 else (low, moved)
        newton = moved + slope_here / variance
        moved = newton if low < newton < high else (low + high) / 2
    return moved


@kernel
def _tally(
    hidden: Hidden, tilts: np.ndarray, direction: np.ndarray, size: float, tallies: np.ndarray
) -> float:
    """Set the tallies at tilts + size · direction; return the total variance of the direction."""
    n_states, variance = tilts.shape[1], 0.0
    priors, counts = hidden.priors, hidden.counts
    factors, weighted_factors = np.empty(n_states), np.empty(n_states)
    for block in range(len(tilts)):
        tally, along, peak = tallies[block], direction[block], -np.inf
        for state in range(n_states):
            factors[state] = tilts[block, state] + size * along[state]
            peak = max(peak, factors[state])
        for state in range(n_states):
            factors[state], tally[state] = exp(factors[state] - peak), 0.0
            weighted_factors[state] = factors[state] * along[state]
        for variable in range(hidden.block_starts[block], hidden.block_starts[block + 1]):
            inverse = 1 / row_dot(priors, variable, factors)
            weighted_sum = row_dot(priors, variable, weighted_factors)
            variance -= counts[variable] * (weighted_sum * inverse) ** 2
            add_scaled_row(tally, counts[variable] * inverse, priors, variable)
        for state in range(n_states):
            tally[state] *= factors[state]
        for state in range(n_states):
            variance += tally[state] * along[state] ** 2
    return variance
