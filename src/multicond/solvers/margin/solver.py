"""Pairwise block-coordinate Frank-Wolfe, for every max-margin model in the package.

With the prior N(0, diag s), the posterior that meets the expected margins is N(μ, diag s), where

    μ = argmin ½ Σ_k μ_k²/s_k + C Σ_i max_y H_i(y),     H_i(y) = ℓ_i(y) − μ·Δf_i(y),

and Δf_i(y) = f(x_i, y_i) − f(x_i, y). In the dual, μ = s ∘ Σ_iy ω_i(y) Δf_i(y). A visit to an
example moves weight from its labelling with the least H to the one with the most, by the step that
is best for the dual.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import padded
from multicond.solvers.margin.duals import (
    END,
    Duals,
    labels_in,
    new_duals,
    score_slots,
    slot_for,
    with_room,
)
from multicond.solvers.margin.oracle import augmented_scores, decode, max_nodes, score_of
from multicond.solvers.margin.problem import ROOT, Problem

PASSES_BETWEEN_CHECKS = 10
POINTS_TO_AVERAGE = 8


@dataclass(frozen=True)
class Solution:
    """The result of ``solve``."""

    weights: np.ndarray
    """The padded table: a row for each feature, then the transitions."""
    duals: Duals
    hinges: np.ndarray
    """max_y H_i(y) for each example."""
    penalty: float
    objective: float
    gap: float
    """The duality gap as a share of the objective, which is at most that far above its minimum."""
    history: list[float]
    """The dual objective after each pass, a lower bound that never falls."""


def solve(
    problem: Problem,
    C: float,
    *,
    tol: float,
    max_iter: int,
    random: np.random.Generator,
    variances: np.ndarray | float = 1.0,
    start: Duals | None = None,
    on_pass: Callable[[], object] = lambda: None,
    is_final: bool = False,
) -> Solution:
    """Make passes over the examples until the gap is at most ``tol``. ``start`` may be changed.

    ``variances`` is s: one number, or a table shaped like the weights. If a solve that ``is_final``
    runs out of passes, its weights are the mean over the last pass. Until the solver converges, the
    latest examples have moved them far, and more so the longer those examples are.
    """
    forest, n_labels, C = problem.forest, len(problem.signs), float(C)
    n_transition_rows = n_labels if forest.has_edges else 0
    weights = np.zeros((forest.n_features + n_transition_rows, padded(n_labels)))
    scratch, flat_variances = np.zeros(weights.size), np.array(variances, dtype=float).ravel()
    duals = new_duals(problem) if start is None else start
    loss = _rebuild(problem, duals, C, flat_variances, weights.reshape(-1))
    dual = C * loss - _penalty(weights.reshape(-1), flat_variances)
    examples = np.arange(len(forest.starts) - 1)
    hinges, gaps = np.zeros((2, len(examples)))

    def visit(order: np.ndarray, update: bool) -> float:
        return _visit(
            problem, duals, C, flat_variances, weights, scratch, order, update, hinges, gaps
        )

    history: list[float] = []
    while True:
        duals = with_room(duals, problem)
        order, is_last = random.permutation(examples), len(history) + 1 == max_iter
        if is_last and is_final:
            total = np.zeros(weights.shape)
            for part in np.array_split(order, POINTS_TO_AVERAGE):
                dual += visit(part, update=True)
                total += weights
            np.divide(total, POINTS_TO_AVERAGE, out=weights)
        else:
            dual += visit(order, update=True)
            # Most examples soon have a negligible duality gap, so the others get extra visits.
            unsettled = np.flatnonzero(gaps > gaps.mean() / 10)
            for _ in range(min(5, len(examples) // (len(unsettled) + 1))):
                duals = with_room(duals, problem)
                dual += visit(random.permutation(unsettled), update=True)
        history.append(dual)
        on_pass()

        # Gaps measured while μ changes are only estimates. The true gap needs a pass with μ fixed.
        if is_last or C * gaps.sum() <= tol * dual or len(history) % PASSES_BETWEEN_CHECKS == 0:
            visit(examples, update=False)
            penalty = _penalty(weights.reshape(-1), flat_variances)
            objective = penalty + C * hinges.sum()
            if not np.isfinite(objective):
                raise FloatingPointError("The max-margin objective overflowed. Rescale X.")
            # The examples' gaps sum to the whole only for the weights that the duals imply.
            excess = objective - dual if is_last and is_final else C * gaps.sum()
            gap = max(0.0, excess / objective) if objective > 0 else 0.0
            if is_last or gap <= tol:
                return Solution(weights, duals, hinges, penalty, objective, gap, history)


@kernel
def _penalty(weights: np.ndarray, variances: np.ndarray) -> float:
    total = 0.0
    stride = 1 if len(variances) > 1 else 0
    for k in range(len(weights)):
        total += weights[k] ** 2 / variances[k * stride]
    return total / 2


ADD, SQUARE_AND_CLEAR, ADD_SCALED = range(3)


@step
def _update_entry(
    table: np.ndarray, k: int, value: float, variances: np.ndarray, action: int
) -> float:
    # Unsigned indices let Numba skip its check for negative ones. With a single variance the
    # product is 0, which selects it with no branch in this innermost loop.
    at, variance = np.uintp(k), variances[np.uintp(k * (len(variances) > 1))]
    if action == SQUARE_AND_CLEAR:
        held, table[at] = table[at], 0.0
        return variance * held**2
    table[at] += value * variance if action == ADD_SCALED else value
    return 0.0


@kernel
def _apply_difference(
    problem: Problem,
    example: int,
    gaining: np.ndarray,
    losing: np.ndarray,
    size: float,
    table: np.ndarray,
    variances: np.ndarray,
    action: int,
) -> float:
    """Visit the entries of d = size · (f(gaining) − f(losing)) in a flat table.

    ``ADD`` adds d and ``ADD_SCALED`` adds s ∘ d. ``SQUARE_AND_CLEAR`` returns Σ s_k table_k² over
    those entries, and clears them.
    """
    forest, total, width = problem.forest, 0.0, problem.losses.shape[1]
    first = forest.starts[example]
    for node in range(len(gaining)):
        up, down, parent = gaining[node], losing[node], forest.parents[first + node]
        if up != down:
            up_column, up_size = problem.columns[up], size * problem.signs[up]
            down_column, down_size = problem.columns[down], -size * problem.signs[down]
            for at in range(forest.indptr[first + node], forest.indptr[first + node + 1]):
                row, value = forest.indices[np.uintp(at)] * width, forest.values[np.uintp(at)]
                total += _update_entry(table, row + up_column, up_size * value, variances, action)
                total += _update_entry(
                    table, row + down_column, down_size * value, variances, action
                )
        if parent != ROOT and (up != down or gaining[parent] != losing[parent]):
            up_edge = (forest.n_features + up) * width + gaining[parent]
            down_edge = (forest.n_features + down) * width + losing[parent]
            total += _update_entry(table, up_edge, size, variances, action)
            total += _update_entry(table, down_edge, -size, variances, action)
    return total


@kernel
def _rebuild(
    problem: Problem, duals: Duals, C: float, variances: np.ndarray, weights: np.ndarray
) -> float:
    """Add the weights that the duals imply, and return the loss weighted by the shares."""
    starts, loss = problem.forest.starts, 0.0
    for example in range(len(starts) - 1):
        slot, first = example, starts[example]
        truth = problem.truth[first : starts[example + 1]]
        while slot != END:
            labels, share = labels_in(duals, slot, len(truth)), duals.shares[slot]
            if share > 0:
                _apply_difference(
                    problem, example, truth, labels, C * share, weights, variances, ADD_SCALED
                )
                for node in range(len(truth)):
                    loss += share * problem.losses[problem.loss_rows[first + node], labels[node]]
            slot = duals.following[slot]
    return loss


@kernel
def _visit(
    problem: Problem,
    duals: Duals,
    C: float,
    variances: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
    order: np.ndarray,
    update: bool,
    hinges: np.ndarray,
    gaps: np.ndarray,
) -> float:
    """Record some examples' hinges and gaps and, if ``update``, improve each. Return the gain."""
    forest, gained, flat = problem.forest, 0.0, weights.reshape(-1)
    scores = np.empty((max_nodes(forest), weights.shape[1]))
    beliefs, transitions = np.empty(scores.shape), weights[forest.n_features :]
    decoded = np.empty(len(scores), np.int32)
    for example in order:
        first, end = forest.starts[example], forest.starts[example + 1]
        parents, best = forest.parents[first:end], decoded[: end - first]
        augmented_scores(problem, example, weights, scores)
        decode(parents, scores, transitions, len(problem.signs), beliefs, best)
        highest = score_of(best, parents, scores, transitions)
        source, least, mean = score_slots(duals, example, parents, scores, transitions)
        hinges[example] = highest - score_of(problem.truth[first:end], parents, scores, transitions)
        gaps[example] = highest - mean
        if not update or not highest > least + 1e-14 * abs(least):
            continue

        # Nodes share weights, so d is summed in full before it is squared.
        worst = labels_in(duals, source, end - first)
        _apply_difference(problem, example, worst, best, 1.0, scratch, variances, ADD)
        curvature = C * _apply_difference(
            problem, example, worst, best, 1.0, scratch, variances, SQUARE_AND_CLEAR
        )
        moved = min(duals.shares[source], (highest - least) / curvature)
        _apply_difference(problem, example, worst, best, C * moved, flat, variances, ADD_SCALED)
        gained += C * moved * (highest - least - moved * curvature / 2)
        duals.shares[source] -= moved
        duals.shares[slot_for(duals, example, best)] += moved
    return gained
