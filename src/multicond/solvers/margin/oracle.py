"""Scoring labellings, and finding the best one by max-product."""

import numpy as np

from multicond.kernels.intrinsics import prefetch
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, larger, load, splat, store
from multicond.solvers.margin.problem import ROOT, Forest, Problem

CACHED_WEIGHTS = 2**17
"""A table of up to this many weights stays in the processor's cache."""


@step
def _project(forest: Forest, example: int, weights: np.ndarray, scores: np.ndarray) -> None:
    """Set a row of ``scores`` to xW for each of an example's nodes."""
    first, width = forest.starts[example], weights.shape[1]
    indptr, indices, values = forest.indptr, forest.indices, forest.values
    for node in range(forest.starts[example + 1] - first):
        begin, end = indptr[first + node], indptr[first + node + 1]
        if weights.size > CACHED_WEIGHTS:  # Fetch the next node's rows while this one's are summed.
            for at in range(end, indptr[min(first + node + 2, len(indptr) - 1)]):
                for lane in range(0, width, LANES):
                    prefetch(weights, indices[np.uint64(at)] * width + lane)
        for lane in range(0, width, LANES):
            # Two independent sums, so that a multiply-add need not wait for the previous one.
            even, odd = splat(0.0), splat(0.0)
            for at in range(np.uint64(begin + 1), np.uint64(end), np.uint64(2)):
                before = at - np.uint64(1)
                even += values[before] * load(weights, indices[before] * width + lane)
                odd += values[at] * load(weights, indices[at] * width + lane)
            if (end - begin) % 2:
                even += values[end - 1] * load(weights, indices[end - 1] * width + lane)
            store(scores, node * width + lane, even + odd)


@kernel
def augmented_scores(
    problem: Problem, example: int, weights: np.ndarray, scores: np.ndarray
) -> None:
    """For each of an example's nodes, set a row of ``scores`` to the labels' scores plus losses."""
    first, n_labels = problem.forest.starts[example], len(problem.signs)
    _project(problem.forest, example, weights, scores)
    for node in range(problem.forest.starts[example + 1] - first):
        row, losses = scores[node], problem.losses[problem.loss_rows[first + node]]
        # The row is overwritten backwards, which is safe because columns[label] <= label.
        for label in range(n_labels - 1, -1, -1):
            at = np.uintp(label)
            row[at] = problem.signs[at] * row[np.uintp(problem.columns[at])] + losses[at]


@step
def score_of(
    labels: np.ndarray, parents: np.ndarray, scores: np.ndarray, transitions: np.ndarray
) -> float:
    """Return the total of a labelling's node scores and transitions."""
    total = 0.0
    for node in range(len(labels)):
        total += scores[node, labels[node]]
        if parents[node] != ROOT:
            total += transitions[labels[node], labels[parents[node]]]
    return total


@kernel
def decode(
    parents: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    n_labels: int,
    beliefs: np.ndarray,
    best: np.ndarray,
) -> None:
    """Set ``best`` to the labelling with the highest ``score_of``. ``beliefs`` is scratch space.

    The upward pass keeps only maxima, which vectorise. The downward pass recomputes each argmax,
    for only the label that the parent took.
    """
    width = scores.shape[1]
    for offset in range(0, len(parents) * width, LANES):
        store(beliefs, offset, load(scores, offset))
    for node in range(len(parents) - 1, 0, -1):
        if parents[node] == ROOT:
            continue
        for lane in range(0, width, LANES):
            message = beliefs[node, 0] + load(transitions, lane)
            for label in range(1, n_labels):
                through = beliefs[node, label] + load(transitions, label * width + lane)
                message = larger(through, message)
            place = parents[node] * width + lane
            store(beliefs, place, load(beliefs, place) + message)
    for node in range(len(parents)):
        peak, best[node] = -np.inf, 0
        for label in range(n_labels):
            belief = beliefs[node, label]
            if parents[node] != ROOT:
                belief += transitions[label, best[parents[node]]]
            if belief > peak:
                peak, best[node] = belief, label


@kernel
def max_nodes(forest: Forest) -> int:
    """Return the most nodes in any example."""
    most = 0
    for example in range(len(forest.starts) - 1):
        most = max(most, forest.starts[example + 1] - forest.starts[example])
    return most


@kernel
def decode_all(
    starts: np.ndarray,
    parents: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    n_labels: int,
) -> np.ndarray:
    """Return the best label of every node of many examples."""
    labels, beliefs = np.empty(len(parents), np.int32), np.empty(scores.shape)
    for example in range(len(starts) - 1):
        first, end = starts[example], starts[example + 1]
        decode(
            parents[first:end], scores[first:end], transitions, n_labels, beliefs, labels[first:end]
        )
    return labels
