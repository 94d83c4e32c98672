"""Stochastic gradient ascent on a signed sum of a harmonium's log marginals.

The gradient of log p(S) is the mean statistic with the variables S clamped to the data, less the
mean with nothing clamped. The second part is the gradient of log Z, which cancels in a conditional,
so Z is never estimated. For a marginal over all the columns, the first part is exact. For any other
it is estimated by a *phase*: a set of Gibbs chains that resample the variables outside S.
"""

from typing import NamedTuple

import numpy as np

from multicond.kernels.dense import product
from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel
from multicond.kernels.sparse import copy_row, entries_of_rows
from multicond.models.harmonium.sampler import (
    Model,
    add_products,
    add_statistics,
    binary_hidden_means,
    clamp_entries,
    draw_hidden,
    draw_visible,
    project,
)
from multicond.solvers.adam import Adam, adam_step
from multicond.solvers.objective import Objective
from multicond.solvers.sgd import sgd_step


class Plan(NamedTuple):
    """How to estimate an objective's gradient. The arrays have an entry for each phase."""

    with_label: float
    without_label: float
    coefficients: np.ndarray
    clamps_label: np.ndarray
    clamps_units: np.ndarray
    clamped: np.ndarray
    """Shape (n_phases, n_visible)."""
    n_steps: int
    persistent: bool
    first_chain: np.ndarray
    chains: np.ndarray
    """The hidden state of every persistent chain, from which it can be resumed."""


class Data(NamedTuple):
    """The training documents: a CSR matrix of words and categories, the reals, and the labels."""

    indptr: np.ndarray
    indices: np.ndarray
    reals: np.ndarray
    labels: np.ndarray


class Hinge(NamedTuple):
    """A classifier on the hidden means, whose loss C · hinge is also to be lowered."""

    weights: np.ndarray
    """A row for each class, laid out as a hidden vector is."""
    labels: np.ndarray
    C: float
    margin: float


class Optimiser(NamedTuple):
    """Adam, or plain steps with momentum. Both use the penalties in ``adam``."""

    is_adam: bool
    adam: Adam
    velocities: np.ndarray
    momentum: float


NO_HINGE = Hinge(np.empty((0, 0), np.float32), np.empty(0, np.int32), 0.0, 0.0)


def plan_gradient(
    objective: Objective,
    model: Model,
    unit_columns: np.ndarray,
    n_documents: int,
    batch_size: int,
    n_steps: int,
    persistent: bool,
    random_state: np.random.RandomState,
) -> Plan:
    """Sort an objective's marginals into the exact ones and phases, and start their chains."""
    n_classes = len(model.table) - model.n_visible
    exact, phases = (0.0, 0.0), []
    for marginal in objective.marginals:
        pair = marginal.with_label, marginal.without_label
        if len(marginal.columns) == len(objective.column_weights):
            exact = pair
            continue
        held = np.isin(unit_columns, marginal.columns)
        if model.binary:  # The unit that carries the hidden biases needs no clamping.
            held = np.append(held, False)
        signed = zip(pair, (True, False), strict=True) if n_classes else [(sum(pair), False)]
        phases += [(weight, has_label, held) for weight, has_label in signed if weight]

    clamped = np.array([phase[2] for phase in phases], dtype=bool).reshape(-1, model.n_visible)
    clamps_units = clamped.sum(axis=1) > 0
    # A phase that clamps units has a chain for each document; any other, a set for each label.
    sizes = np.where(clamps_units, n_documents, (n_classes + 1) * batch_size)
    if not persistent:
        sizes[:] = 0
    chains = np.zeros((sizes.sum(), model.table.shape[1]), dtype=np.float32)
    generator = np.random.default_rng(random_state.randint(2**31))
    chains[:, : model.n_hidden] = generator.standard_normal((len(chains), model.n_hidden), f32)
    chains[:, -1] = 1
    return Plan(
        *exact,
        coefficients=np.array([phase[0] for phase in phases], dtype=float),
        clamps_label=np.array([phase[1] for phase in phases], dtype=bool),
        clamps_units=clamps_units,
        clamped=clamped,
        n_steps=int(n_steps),
        persistent=persistent,
        first_chain=np.cumsum(sizes) - sizes,
        chains=chains,
    )


@kernel
def _chain_slots(
    plan: Plan, phase: int, rows: np.ndarray, labels: np.ndarray, n_classes: int
) -> np.ndarray:
    """Give each document a persistent chain that has always had the same values clamped."""
    slots = np.empty(len(rows), np.int32)
    n_taken = np.zeros(n_classes + 1, np.int32)
    for i in range(len(rows)):
        group = labels[i] + 1
        slot = rows[i] if plan.clamps_units[phase] else n_taken[group] * (n_classes + 1) + group
        slots[i] = plan.first_chain[phase] + slot
        n_taken[group] += 1
    return slots


@kernel
def _clamp_reals(drawn: np.ndarray, observed: np.ndarray, clamped: np.ndarray) -> None:
    """Put back the ``observed`` values of the clamped reals, which are the last visible units."""
    n_documents, n_reals = observed.shape
    for unit in range(n_reals):
        if clamped[unit - n_reals]:
            for i in range(n_documents):
                drawn[i, unit] = observed[i, unit]


@kernel
def add_batch_gradient(
    gradient: np.ndarray,
    model: Model,
    plan: Plan,
    rows: np.ndarray,
    entries: np.ndarray,
    reals: np.ndarray,
    labels: np.ndarray,
    streams: np.ndarray,
) -> None:
    """Add an estimate of the objective's gradient, summed over a batch of documents."""
    n_documents, n_classes = len(rows), len(model.table) - model.n_visible
    projected = project(model, entries, reals)
    add_statistics(
        gradient, model, entries, reals, projected, labels, plan.with_label, plan.without_label
    )
    free, chains = np.empty(n_documents, np.int32), plan.chains
    for i in range(n_documents):
        free[i] = -1
    for phase in range(len(plan.coefficients)):
        held = labels if plan.clamps_label[phase] else free
        slots = _chain_slots(plan, phase, rows, held, n_classes)
        if plan.persistent:
            hidden = np.empty(projected.shape, np.float32)
            for i in range(n_documents):
                copy_row(hidden, i, chains, slots[i])
        else:
            hidden, _ = draw_hidden(model, projected, labels, streams)
        for sweep in range(plan.n_steps):
            drawn, drawn_reals = draw_visible(model, hidden, streams)
            if plan.clamps_units[phase]:
                drawn = clamp_entries(drawn, entries, plan.clamped[phase])
                _clamp_reals(drawn_reals, reals, plan.clamped[phase])
            drawn_projected = project(model, drawn, drawn_reals)
            if plan.persistent or sweep < plan.n_steps - 1:
                hidden, _ = draw_hidden(model, drawn_projected, held, streams)
        if plan.persistent:
            for i in range(n_documents):
                copy_row(chains, slots[i], hidden, i)
        add_statistics(
            gradient,
            model,
            drawn,
            drawn_reals,
            drawn_projected,
            held,
            plan.coefficients[phase],
            0.0,
        )


@kernel
def add_hinge_gradient(
    gradient: np.ndarray,
    model: Model,
    hinge: Hinge,
    rows: np.ndarray,
    entries: np.ndarray,
    reals: np.ndarray,
) -> None:
    """Add the gradient of −C Σ hinge: x (C (μ_y − μ_y⁺) ∘ ∂h̄/∂input)ᵀ, y⁺ being the worst rival."""
    means = project(model, entries, reals)
    if model.binary:
        means = binary_hidden_means(means, np.zeros(means.shape[1], np.float32), model.n_hidden)
    scores, by_input = product(means, hinge.weights.T), np.zeros(means.shape, np.float32)
    for i, row in enumerate(rows):
        scores[i, hinge.labels[row]] -= hinge.margin
        worst = 0
        for label in range(scores.shape[1]):
            if scores[i, label] > scores[i, worst]:
                worst = label
        true, rival = hinge.weights[hinge.labels[row]], hinge.weights[worst]
        for j in range(model.n_hidden):
            slope = means[i, j] * (1 - means[i, j]) if model.binary else 1.0
            by_input[i, j] = hinge.C * (true[j] - rival[j]) * slope
    add_products(gradient, model, entries, reals, by_input)


@kernel
def train_epoch(
    model: Model,
    plan: Plan,
    optimiser: Optimiser,
    data: Data,
    hinge: Hinge,
    order: np.ndarray,
    batch_size: int,
    first_update: int,
    rates: np.ndarray,
    streams: np.ndarray,
) -> None:
    """Make one update for each batch of the documents, taken in ``order``, at its rate."""
    gradient, n_reals = np.zeros(model.table.shape, np.float32), data.reals.shape[1]
    values, slopes, share = model.table.reshape(-1), gradient.reshape(-1), 1 / batch_size
    is_adam, adam, velocities, momentum = optimiser
    for batch in range(len(rates)):
        rows = order[batch * batch_size : (batch + 1) * batch_size]
        labels, reals = np.empty(len(rows), np.int32), np.empty((len(rows), n_reals), np.float32)
        for i in range(len(rows)):
            labels[i] = data.labels[rows[i]]
            for unit in range(n_reals):
                reals[i, unit] = data.reals[rows[i], unit]
        entries = entries_of_rows(data.indptr, data.indices, rows)
        add_batch_gradient(gradient, model, plan, rows, entries, reals, labels, streams)
        if hinge.C:
            add_hinge_gradient(gradient, model, hinge, rows, entries, reals)
        if is_adam:
            adam_step(adam, values, slopes, share, rates[batch], first_update + batch + 1)
        else:
            sgd_step(velocities, momentum, adam.penalties, values, slopes, share, rates[batch])
