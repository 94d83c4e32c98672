"""The dual variables: for each example, shares that sum to 1 over a few of its labellings.

The dual weight ω_i(y) is C times the share. Because shares are kept by labelling, the weights can
be rebuilt after the features, the prior or C have changed, which is a warm start.
"""

from typing import NamedTuple

import numpy as np

from multicond.kernels.jit import kernel, step
from multicond.solvers.margin.oracle import score_of
from multicond.solvers.margin.problem import Problem

END = -1


class Duals(NamedTuple):
    """The labellings with their shares, as one linked list of slots for each example.

    Example i's list starts at slot i.
    """

    following: np.ndarray
    """The next slot in the list, or ``END``."""
    shares: np.ndarray
    offsets: np.ndarray
    """Where each slot's labelling starts in ``labels``."""
    labels: np.ndarray
    used: np.ndarray
    """Two counts: the slots in use, and the entries of ``labels`` in use."""


def new_duals(problem: Problem) -> Duals:
    """Put each example's whole share on its true labelling, which makes every weight zero."""
    offsets = problem.forest.starts[:-1].copy()
    used = np.array([len(offsets), len(problem.truth)])
    following = np.full(len(offsets), END)
    return Duals(following, np.ones(len(offsets)), offsets, problem.truth.copy(), used)


def with_room(duals: Duals, problem: Problem, per_example: int = 1) -> Duals:
    """Return the duals with space for some more labellings of every example.

    Kernels cannot grow these arrays. A kernel that finds them full leaves its example unchanged.
    """
    n_slots = duals.used[0] + per_example * (len(problem.forest.starts) - 1)
    n_labels = duals.used[1] + per_example * len(problem.truth)
    if n_slots <= len(duals.shares) and n_labels <= len(duals.labels):
        return duals
    following, shares, offsets = (np.resize(array, 3 * n_slots // 2) for array in duals[:3])
    labels = np.resize(duals.labels, 3 * n_labels // 2)
    return Duals(following, shares, offsets, labels, duals.used.copy())


def copy_of(duals: Duals) -> Duals:
    """Return a copy that can be updated without changing the original."""
    return Duals(*(array.copy() for array in duals))


@step
def labels_in(duals: Duals, slot: int, n_nodes: int) -> np.ndarray:
    """Return a slot's labelling."""
    return duals.labels[duals.offsets[slot] : duals.offsets[slot] + n_nodes]


@kernel
def score_slots(
    duals: Duals, example: int, parents: np.ndarray, scores: np.ndarray, transitions: np.ndarray
) -> tuple[int, float, float]:
    """Score an example's labellings that have a positive share.

    Return the lowest-scoring slot, its score, and the mean score weighted by the shares.
    """
    slot, worst, least, mean = example, example, np.inf, 0.0
    while slot != END:
        if duals.shares[slot] > 0:
            score = score_of(labels_in(duals, slot, len(parents)), parents, scores, transitions)
            mean += duals.shares[slot] * score
            if score < least:
                worst, least = slot, score
        slot = duals.following[slot]
    return worst, least, mean


@kernel
def slot_for(duals: Duals, example: int, labels: np.ndarray) -> int:
    """Return the slot that holds a labelling, or a free one; ``END`` if there is no room."""
    slot, last, emptied = example, example, END
    while slot != END:
        held, node = labels_in(duals, slot, len(labels)), 0
        while node < len(labels) and held[node] == labels[node]:
            node += 1
        if node == len(labels):
            return slot
        if duals.shares[slot] == 0:
            emptied = slot
        last, slot = slot, duals.following[slot]
    if emptied == END:
        if duals.used[0] == len(duals.shares) or duals.used[1] + len(labels) > len(duals.labels):
            return END
        emptied = duals.following[last] = duals.used[0]
        duals.following[emptied], duals.shares[emptied] = END, 0.0
        duals.offsets[emptied] = duals.used[1]
        duals.used[0] += 1
        duals.used[1] += len(labels)
    for node in range(len(labels)):
        duals.labels[duals.offsets[emptied] + node] = labels[node]
    return emptied


@kernel
def label_shares(duals: Duals, starts: np.ndarray, n_labels: int) -> np.ndarray:
    """Return the share of each label at each node."""
    shares = np.zeros((starts[-1], n_labels))
    for example in range(len(starts) - 1):
        slot, first = example, starts[example]
        while slot != END:
            for node, label in enumerate(labels_in(duals, slot, starts[example + 1] - first)):
                shares[first + node, label] += duals.shares[slot]
            slot = duals.following[slot]
    return shares
