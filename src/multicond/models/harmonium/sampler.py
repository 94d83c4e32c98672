"""Gibbs sampling and expected sufficient statistics for a batch of documents.

With visible units x, label y and Gaussian hidden units h (Pal et al., equations 5 to 8, μ = 0),

    log p(x, y, h) = a·x + c_y + h·(Wᵀx + U_y) − ‖h‖²/2 − log Z.

Binary hidden units have no ‖h‖²/2, and Gaussian visible ones add −‖x‖²/2.

All parameters live in one float32 *table*. It has a row [W_j, 0…, a_j] for each visible unit and
then a row [U_y, 0…, c_y] for each class, padded to whole vector registers. A hidden vector carries
a constant 1 in its last place, so biases need no code of their own. In the same way binary hidden
units take their biases from a last visible unit that is always 1.

The visible units are words, then categories, then reals. The first two are held as lists of
(document, unit) entries, and the reals as a matrix. A label of −1 is left free, and without classes
y drops out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multicond.kernels.dense import product
from multicond.kernels.elementary import f32, sigmoid_single, softmax_columns, softplus_single
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, load, padded, store
from multicond.kernels.random import add_normal, draw_bernoulli, draw_categorical, next_key, uniform
from multicond.kernels.sparse import add_row, add_rows

CACHED_LOGITS = 2**16
"""About this many logits fit in the processor's cache."""


class Model(NamedTuple):
    """A harmonium in the kernels' layout."""

    table: np.ndarray
    n_words: int
    category_starts: np.ndarray
    """The first row of each categorical variable, followed by the first row of the reals."""
    n_visible: int
    n_hidden: int
    binary: bool


def pack(
    weights: np.ndarray,
    biases: np.ndarray,
    n_words: int,
    category_sizes: Sequence[int] = (),
    n_reals: int = 0,
    binary: bool = False,
) -> Model:
    """Build a model from W stacked on U, and a followed by c. ``n_reals`` counts any constant."""
    n_rows, n_hidden = weights.shape
    table = np.zeros((n_rows, padded(n_hidden + 1)), dtype=np.float32)
    table[:, :n_hidden], table[:, -1] = weights, biases
    starts = np.cumsum([n_words, *category_sizes])
    n_visible = int(starts[-1]) + n_reals
    return Model(table, n_words, starts, n_visible, n_hidden, binary)


@kernel
def project(model: Model, entries: np.ndarray, reals: np.ndarray) -> np.ndarray:
    """Return [Wᵀx, 0…, 1] for each document."""
    if reals.shape[1]:
        projected = product(reals, model.table[model.category_starts[-1] : model.n_visible])
    else:
        projected = np.zeros((len(reals), model.table.shape[1]), np.float32)
    add_rows(projected, entries[0], model.table, entries[1])
    for i in range(len(reals)):
        projected[i, -1] = 1
    return projected


@kernel
def binary_hidden_means(inputs: np.ndarray, shift: np.ndarray, n_hidden: int) -> np.ndarray:
    """Return [σ(input + shift), 0…, 1] for each document: the means of binary hidden units."""
    means = np.zeros(inputs.shape, np.float32)
    for i in range(len(inputs)):
        for j in range(n_hidden):
            means[i, j] = sigmoid_single(inputs[i, j] + shift[j])
        means[i, -1] = 1
    return means


@kernel
def _class_scores(model: Model, projected: np.ndarray) -> np.ndarray:
    """Return log p(y | x) up to a constant, classes by documents.

    Integrating h out gives c_y + ‖U_y‖²/2 + U_y·Wᵀx or, if it is binary,
    c_y + Σ_j softplus((Wᵀx + U_y)_j).
    """
    classes = model.table[model.n_visible :]
    if model.binary:
        scores = np.empty((len(classes), len(projected)), np.float32)
        for y in range(len(classes)):
            for i in range(len(projected)):
                score = classes[y, -1]
                for j in range(model.n_hidden):
                    score += softplus_single(projected[i, j] + classes[y, j])
                scores[y, i] = score
        return scores
    scores = product(classes, projected.T)
    for y in range(len(classes)):
        offset = f32(0)
        for j in range(model.n_hidden):
            offset += f32(0.5) * classes[y, j] ** 2
        for i in range(len(projected)):
            scores[y, i] += offset
    return scores


@kernel
def label_shares(
    model: Model, projected: np.ndarray, labels: np.ndarray, with_label: float, without_label: float
) -> np.ndarray:
    """Return with_label · p(y | x, any label) + without_label · p(y | x), classes by documents."""
    n_classes = len(model.table) - model.n_visible
    scale = np.empty(len(labels), np.float32)
    needs_posterior = False
    for i in range(len(labels)):
        scale[i] = without_label + (with_label if labels[i] < 0 else 0.0)
        needs_posterior |= scale[i] != 0
    if needs_posterior and n_classes:
        shares = _class_scores(model, projected)
        softmax_columns(shares, scale)
    else:
        shares = np.zeros((n_classes, len(labels)), np.float32)
    for i in range(len(labels)):
        if labels[i] >= 0:
            shares[labels[i], i] += with_label
    return shares


@kernel
def draw_hidden(
    model: Model, projected: np.ndarray, labels: np.ndarray, streams: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draw the free labels from p(y | x), then h given Wᵀx + U_y. Return h and y.

    Drawing y with h integrated out mixes far better than drawing it given h.
    """
    hidden = projected.copy()
    classes = model.table[model.n_visible :]
    if len(classes):
        labels = draw_categorical(label_shares(model, projected, labels, 1.0, 0.0), streams)
        for i in range(len(labels)):
            add_row(hidden, i, classes, labels[i])
    inputs = hidden.reshape(-1)
    if model.binary:
        key = next_key(streams)
        for i in range(len(inputs)):
            inputs[i] = uniform(key, i) <= sigmoid_single(inputs[i])
    else:
        add_normal(inputs, streams)
    for j in range(model.n_hidden, hidden.shape[1]):
        for i in range(len(hidden)):
            hidden[i, j] = j == hidden.shape[1] - 1
    return hidden, labels


@kernel
def _appended(
    entries: np.ndarray, documents: np.ndarray, units: np.ndarray, first: int
) -> np.ndarray:
    """Return the entries followed by more, whose units are counted from ``first``."""
    n_earlier = entries.shape[1]
    longer = np.empty((2, n_earlier + len(units)), np.int32)
    for i in range(n_earlier):
        longer[0, i], longer[1, i] = entries[0, i], entries[1, i]
    new_documents, new_units = longer[0, n_earlier:], longer[1, n_earlier:]
    for i in range(len(units)):
        new_documents[i], new_units[i] = documents[i], first + units[i]
    return longer


@kernel
def draw_visible(
    model: Model, hidden: np.ndarray, streams: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draw the entries and the reals, whose natural parameters are a + W h.

    The vocabulary is taken in parts, so that the logits are read back from the cache.
    """
    part_size = max(CACHED_LOGITS // len(hidden), model.n_words // 64 + 1)
    entries = np.empty((2, 0), np.int32)
    for first in range(0, model.n_words, part_size):
        words = model.table[first : min(first + part_size, model.n_words)]
        drawn = draw_bernoulli(product(words, hidden.T), streams)
        entries = _appended(entries, drawn[1], drawn[0], first)

    starts = model.category_starts
    for variable in range(len(starts) - 1):
        logits = product(model.table[starts[variable] : starts[variable + 1]], hidden.T)
        ones, documents = np.empty(len(hidden), np.float32), np.empty(len(hidden), np.int32)
        for i in range(len(hidden)):
            ones[i], documents[i] = 1, i
        softmax_columns(logits, ones)
        entries = _appended(entries, documents, draw_categorical(logits, streams), starts[variable])

    if starts[-1] == model.n_visible:
        return entries, np.empty((len(hidden), 0), np.float32)
    reals = product(hidden, model.table[starts[-1] : model.n_visible].T)
    add_normal(reals.reshape(-1), streams)
    if model.binary:
        for i in range(len(reals)):
            reals[i, -1] = 1
    return entries, reals


@kernel
def clamp_entries(drawn: np.ndarray, observed: np.ndarray, clamped: np.ndarray) -> np.ndarray:
    """Return the ``observed`` entries of the clamped units and the ``drawn`` ones of the rest."""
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
def add_products(
    gradient: np.ndarray,
    model: Model,
    entries: np.ndarray,
    reals: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """Add Σ x hᵀ to the visible units' rows."""
    add_rows(gradient, entries[1], hidden, entries[0])
    if reals.shape[1]:
        products = product(reals.T, hidden)
        for unit in range(len(products)):
            add_row(gradient, model.category_starts[-1] + unit, products, unit)


@kernel
def _weighted_hidden_means(
    model: Model,
    by_class: np.ndarray,
    projected: np.ndarray,
    shares: np.ndarray,
    total: np.float32,
) -> np.ndarray:
    """Return Σ_y share_y E[h | x, y] for each document, and add its sums to ``by_class``.

    A document's shares add up to ``total``, which is all that matters if there are no classes.
    """
    classes = model.table[model.n_visible :]
    hidden: np.ndarray = np.zeros(projected.shape, np.float32)
    if model.binary:
        for y in range(len(classes)):
            means = binary_hidden_means(projected, classes[y], model.n_hidden)
            for i in range(len(hidden)):
                for j in range(hidden.shape[1]):
                    hidden[i, j] += shares[y, i] * means[i, j]
                    by_class[y, j] += shares[y, i] * means[i, j]
        if len(classes):
            return hidden
        projected = binary_hidden_means(projected, hidden[0], model.n_hidden)
    elif len(classes):
        hidden, sums = product(shares.T, classes), product(shares, projected)
        for y in range(len(classes)):
            for j in range(classes.shape[1]):
                own = sums[y, -1] * classes[y, j] if j < model.n_hidden else f32(0)
                by_class[y, j] += sums[y, j] + own
    for lane in range(0, hidden.size, LANES):
        store(hidden, lane, load(hidden, lane) + total * load(projected, lane))
    return hidden


@kernel
def add_statistics(
    gradient: np.ndarray,
    model: Model,
    entries: np.ndarray,
    reals: np.ndarray,
    projected: np.ndarray,
    labels: np.ndarray,
    with_label: float,
    without_label: float,
) -> None:
    """Add the gradient of with_label · log p̃(x, y) + without_label · log p̃(x), p̃ = Z p.

    That is E[x hᵀ] for the visible units and E[1(y) hᵀ] for the classes, with h and any free label
    summed out exactly (equations 10 to 12).
    """
    shares = label_shares(model, projected, labels, with_label, without_label)
    by_class, total = gradient[model.n_visible :], f32(with_label + without_label)
    hidden = _weighted_hidden_means(model, by_class, projected, shares, total)
    for i in range(len(hidden)):
        hidden[i, -1] = total
    add_products(gradient, model, entries, reals, hidden)


@kernel
def run_chains(
    model: Model,
    entries: np.ndarray,
    reals: np.ndarray,
    labels: np.ndarray,
    n_steps: int,
    streams: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Advance a chain for each label from the given documents; return the documents and labels."""
    hidden, drawn = draw_hidden(model, project(model, entries, reals), labels, streams)
    for _ in range(n_steps):
        entries, reals = draw_visible(model, hidden, streams)
        hidden, drawn = draw_hidden(model, project(model, entries, reals), labels, streams)
    return entries, reals, drawn
