"""Gibbs sampling and expected sufficient statistics for a batch of documents.

With words x, label y and hidden units h (Pal et al., equations 5 to 8, with μ = 0),

    log p(x, y, h) = a·x + c_y + h·(Wᵀx + U_y) − ‖h‖²/2 − log Z.

All parameters live in one float32 *table*. It has a row [W_j, 0…, a_j] for each word and then a
row [U_y, 0…, c_y] for each class, padded to whole vector registers. A hidden vector carries a
constant 1 in its last place, so biases need no code of their own. Documents are lists of
(document, word) entries, and a label of −1 is left free. Without classes, y drops out.
"""

from typing import NamedTuple

import numpy as np

from multicond.kernels.elementary import f32, softmax_columns
from multicond.kernels.intrinsics import LANES
from multicond.kernels.jit import kernel, step
from multicond.kernels.random import add_normal, draw_bernoulli, draw_categorical
from multicond.kernels.sparse import add_row, add_rows

CACHED_LOGITS = 2**16


class Model(NamedTuple):
    """A harmonium in the kernels' layout."""

    table: np.ndarray
    n_words: int
    n_hidden: int


def pack(weights: np.ndarray, biases: np.ndarray, n_words: int) -> Model:
    """Build a model from W stacked on U, and a followed by c."""
    n_rows, n_hidden = weights.shape
    table = np.zeros((n_rows, (n_hidden // LANES + 1) * LANES), dtype=np.float32)
    table[:, :n_hidden], table[:, -1] = weights, biases
    return Model(table, n_words, n_hidden)


@kernel
def project(model: Model, entries: np.ndarray, n_documents: int) -> np.ndarray:
    """Return [Wᵀx, 0…, 1] for each document."""
    projected = np.zeros((n_documents, model.table.shape[1]), np.float32)
    add_rows(projected, entries[0], model.table, entries[1])
    for i in range(n_documents):
        projected[i, -1] = 1
    return projected


@kernel
def label_shares(
    model: Model, projected: np.ndarray, labels: np.ndarray, with_label: float, without_label: float
) -> np.ndarray:
    """Return with_label · p(y | x, known label) + without_label · p(y | x), classes by documents.

    Integrating h out gives p(y | x) ∝ exp(c_y + ‖U_y‖²/2 + U_y·Wᵀx).
    """
    classes = model.table[model.n_words :]
    scale = np.empty(len(labels), np.float32)
    needs_posterior = False
    for i in range(len(labels)):
        scale[i] = without_label + (with_label if labels[i] < 0 else 0.0)
        needs_posterior |= scale[i] != 0
    if needs_posterior and len(classes):
        shares = np.dot(classes, projected.T)
        for y in range(len(classes)):
            offset = f32(0)
            for j in range(model.n_hidden):
                offset += f32(0.5) * classes[y, j] ** 2
            for i in range(len(labels)):
                shares[y, i] += offset
        softmax_columns(shares, scale)
    else:
        shares = np.zeros((len(classes), len(labels)), np.float32)
    for i in range(len(labels)):
        if labels[i] >= 0:
            shares[labels[i], i] += with_label
    return shares


@kernel
def draw_hidden(
    model: Model, projected: np.ndarray, labels: np.ndarray, streams: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draw the free labels from p(y | x), then h from N(Wᵀx + U_y, I). Return h and y.

    Drawing y with h integrated out mixes far better than drawing it given h.
    """
    hidden = projected.copy()
    classes = model.table[model.n_words :]
    if len(classes):
        labels = draw_categorical(label_shares(model, projected, labels, 1.0, 0.0), streams)
        for i in range(len(labels)):
            add_row(hidden, i, classes, labels[i])
    add_normal(hidden.reshape(-1), streams)
    for j in range(model.n_hidden, hidden.shape[1]):
        for i in range(len(hidden)):
            hidden[i, j] = j == hidden.shape[1] - 1
    return hidden, labels


@step
def draw_words(model: Model, hidden: np.ndarray, streams: np.ndarray) -> np.ndarray:
    """Draw each word with probability σ(a + W h), and return the entries.

    The vocabulary is taken in parts, so that the logits are read back from the cache.
    """
    part_size = max(CACHED_LOGITS // len(hidden), model.n_words // 64 + 1)
    entries = np.empty((2, 0), np.int32)
    for first in range(0, model.n_words, part_size):
        words = model.table[first : min(first + part_size, model.n_words)]
        drawn = draw_bernoulli(np.dot(words, hidden.T), streams)
        earlier, n_earlier = entries, entries.shape[1]
        entries = np.empty((2, n_earlier + drawn.shape[1]), np.int32)
        for i in range(n_earlier):
            entries[0, i], entries[1, i] = earlier[0, i], earlier[1, i]
        documents, new_words = entries[0, n_earlier:], entries[1, n_earlier:]
        for i in range(drawn.shape[1]):
            documents[i], new_words[i] = drawn[1, i], first + drawn[0, i]
    return entries


@step
def clamp_words(drawn: np.ndarray, observed: np.ndarray, clamped: np.ndarray) -> np.ndarray:
    """Return the ``observed`` entries of the clamped words and the ``drawn`` ones of the rest."""
    size = 0
    for entries, wanted in ((drawn, False), (observed, True)):
        for entry in range(entries.shape[1]):
            size += clamped[entries[1, entry]] == wanted
    merged = np.empty((2, size), np.int32)
    for entries, wanted in ((drawn, False), (observed, True)):
        for entry in range(entries.shape[1]):
            if clamped[entries[1, entry]] == wanted:
                size -= 1
                merged[0, size], merged[1, size] = entries[0, entry], entries[1, entry]
    return merged


@kernel
def add_statistics(
    gradient: np.ndarray,
    model: Model,
    entries: np.ndarray,
    projected: np.ndarray,
    labels: np.ndarray,
    with_label: float,
    without_label: float,
) -> None:
    """Add the gradient of with_label · log p̃(x, y) + without_label · log p̃(x), p̃ = Z p.

    That is E[x hᵀ] for the words and E[1(y) hᵀ] for the classes, with h and any free label
    summed out exactly (equations 10 to 12).
    """
    classes = model.table[model.n_words :]
    total = f32(with_label + without_label)
    if len(classes):
        shares = label_shares(model, projected, labels, with_label, without_label)
        hidden = np.dot(shares.T, classes)
        by_class = np.dot(shares, projected)
        for y in range(len(classes)):
            for j in range(classes.shape[1]):
                own = by_class[y, -1] * classes[y, j] if j < model.n_hidden else f32(0)
                gradient[model.n_words + y, j] += by_class[y, j] + own
    else:
        hidden = np.zeros(projected.shape, np.float32)
    flat_hidden, flat_projected = hidden.reshape(-1), projected.reshape(-1)
    for i in range(len(flat_hidden)):
        flat_hidden[i] += total * flat_projected[i]
    for i in range(len(hidden)):
        hidden[i, -1] = total
    add_rows(gradient, entries[1], hidden, entries[0])


@kernel
def run_chains(
    model: Model, entries: np.ndarray, labels: np.ndarray, n_steps: int, streams: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Advance a chain for each label from the given documents; return the documents and labels."""
    hidden, drawn = draw_hidden(model, project(model, entries, len(labels)), labels, streams)
    for _ in range(n_steps):
        entries = draw_words(model, hidden, streams)
        hidden, drawn = draw_hidden(model, project(model, entries, len(labels)), labels, streams)
    return entries, drawn
