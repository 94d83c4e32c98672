"""The best value for each hidden cell, given the cells that are seen.

The mixtures are better at clusters and interactions, and the regressions at columns that are nearly
collinear. So each column has its own blend of the two.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from multicond.models.tables.chained_equations.chain import Conditionals, Expected
from multicond.models.tables.chained_equations.conditional import Conditional, RareValues
from multicond.models.tables.encoding.cells import Cells, Query
from multicond.models.tables.encoding.columns import (
    GAP,
    Categories,
    Column,
    Numbers,
    centre_and_scale,
)
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.training.blending import HeldOut, blend_errors

# Gauss–Hermite quadrature for a standard normal.
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(3)
NODE_WEIGHTS /= NODE_WEIGHTS.sum()
SHARE_DEVIATION = 0.2
"""The prior's standard deviation for a column's share of regression, around that of all columns."""


def expectations(columns: list[Column], member: Member, cells: Cells) -> np.ndarray:
    """Return E[cell | seen cells] for the hidden cells, side by side as ``spans`` lays them out.

    A numeric column has one entry, its mean. A categorical column has one probability per level.
    """
    gaussians, places = member.gaussians, list(spans(columns))
    scored = member.posterior(cells, n_moments=len(gaussians.means))
    shares, is_hidden = scored.scores.astype(np.float64), cells.codes == GAP
    expected = np.zeros((len(cells), places[-1].stop))
    for position, j in enumerate(member.levels.columns):
        table, column = member.levels.probabilities(position), columns[j]
        table = column.means[None] @ table if isinstance(column, Numbers) else table
        expected[is_hidden[:, j], places[j]] = shares[is_hidden[:, j]] @ table.T
    for position, j in enumerate(gaussians.columns, gaussians.n_targets):
        rows, column = np.flatnonzero(is_hidden[:, j]), columns[j]
        assert isinstance(column, Numbers)
        means, deviations = scored.means[rows, position], np.sqrt(scored.variances[rows, position])
        by_component = (
            column.unwarp(means[..., None] + deviations[..., None] * NODES) @ NODE_WEIGHTS
        )
        expected[rows, places[j].start] = np.einsum("nk,nk->n", shares[rows], by_component)
    return expected


def spans(columns: list[Column]) -> Iterator[slice]:
    """Yield the slice that each column occupies in a row of ``expectations``."""
    start = 0
    for column in columns:
        width = 1 if isinstance(column, Numbers) else len(column.shares)
        yield slice(start, start + width)
        start += width


def best_values(columns: list[Column], expected: np.ndarray) -> np.ndarray:
    """Return each number's mean, and the index of each category's likeliest value."""
    values = np.empty((len(expected), len(columns)))
    for j, (column, span) in enumerate(zip(columns, spans(columns), strict=True)):
        if isinstance(column, Categories):
            by_value = expected[:, span][:, column.levels] * column.shares_within_levels()
            values[:, j] = by_value.argmax(axis=1)
        else:
            values[:, j] = np.clip(expected[:, span.start], column.lows[0], column.highs[-1])
    return values


def mixture_values(ensemble: Ensemble, columns: list[Column], query: Query) -> np.ndarray:
    return best_values(columns, ensemble.average_block(partial(expectations, columns), query.cells))


def blended_values(
    ensemble: Ensemble,
    columns: list[Column],
    conditionals: Conditionals,
    shares: np.ndarray,
    query: Query,
) -> np.ndarray:
    """Return the best values, whole in a column of whole numbers.

    ``shares`` has the regression's share of each column: without the row's label, and with it.
    """
    expected = ensemble.average_block(partial(expectations, columns), query.cells)
    n_modelled, places = shares.shape[1], list(spans(columns))
    has_label = ~np.isnan(query.numbers[:, n_modelled:]).all(axis=1)
    for j, own in conditionals.expect(query.numbers, None)[0].items():
        if j < n_modelled:
            share = shares[has_label[own.rows].astype(int), j, None]
            by_regression = _as_expectation(columns[j], conditionals.columns[j], own)
            expected[own.rows, places[j]] += share * (by_regression - expected[own.rows, places[j]])
    values = best_values(columns, expected)
    is_whole = [isinstance(column, Numbers) and column.decimals == 0 for column in columns]
    return np.where(is_whole, values.round() + 0.0, values)  # Adding 0 turns −0.0 into 0.0.


def _as_expectation(column: Column, conditional: Conditional, own: Expected) -> np.ndarray:
    """Return a regression's answer in the form of ``expectations``."""
    if isinstance(column, Numbers):
        return np.clip(own.means, column.lows[0], column.highs[-1])[:, None]
    to_levels = np.zeros((len(own.chances), len(column.shares)))
    to_levels[np.arange(len(conditional.atoms)), column.encode(conditional.atoms)] = 1
    if isinstance(rare := conditional.rest, RareValues):
        np.add.at(to_levels[-1], column.encode(rare.values), rare.shares)
    return own.chances.T @ to_levels


def blend_for_filling(
    members: list[list[Member]],
    columns: list[Column],
    conditionals: Conditionals,
    held_out: HeldOut,
    numbers: np.ndarray,
    n_modelled: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the kinds' weights and the regressions' shares that fill masked cells best.

    ``numbers`` are the held-out rows as the conditionals take them.
    """
    by_kind = held_out.answers(members, partial(expectations, columns), held_out.masked)
    was_masked, places = held_out.masked.codes != held_out.whole.codes, list(spans(columns))

    def errors(j: int, expected: np.ndarray) -> np.ndarray:
        """Return the weighted errors in a column's masked cells, relative to its spread."""
        column, rows = columns[j], was_masked[:, j]
        if isinstance(column, Numbers):
            truth = column.unwarp(held_out.whole.warped[rows, j, None])
            scale = centre_and_scale(column.means, column.shares)[1]
        else:
            truth = np.eye(len(column.shares))[held_out.whole.codes[rows, j]]
            scale = np.sqrt(max(0, 1 - column.shares @ column.shares)) or 1.0
        return ((expected - truth) * np.sqrt(held_out.weights[rows, None]) / scale).ravel()

    modelled, n_kinds = range(n_modelled), by_kind.shape[-1]
    of_kinds = [
        np.column_stack(
            [errors(j, by_kind[was_masked[:, j], places[j], k]) for k in range(n_kinds)]
        )
        for j in modelled
    ]
    weights = blend_errors(np.vstack(of_kinds), np.ones(sum(map(len, of_kinds))))

    numbers, n_rows = numbers.copy(), len(numbers)
    numbers[:, :n_modelled][was_masked[:, :n_modelled]] = np.nan
    # A predictor's rows are filled twice: without their labels, and with them.
    copies = [numbers]
    if numbers.shape[1] > n_modelled:
        copies.insert(0, np.column_stack([numbers[:, :-1], np.full(n_rows, np.nan)]))
    expected, _ = conditionals.expect(np.vstack(copies), np.tile(held_out.folds, len(copies)))
    of_regressions = [[np.empty(0)] * n_modelled for _ in copies]
    for j in np.flatnonzero(was_masked[:, :n_modelled].any(axis=0)).tolist():
        answers = _as_expectation(columns[j], conditionals.columns[j], expected[j])
        copy_of, rows = np.divmod(expected[j].rows, n_rows)
        for copy, own in enumerate(of_regressions):
            own[j] = errors(j, answers[(copy_of == copy) & was_masked[rows, j]])
    of_mixtures = [each @ weights for each in of_kinds]
    return weights, np.array([_best_shares(of_mixtures, of_regressions[i]) for i in (0, -1)])


def _best_shares(first: list[np.ndarray], second: list[np.ndarray]) -> np.ndarray:
    """Return, for each pair of errors, the second's share in the blend with the least squares.

    A column has few masked cells, so its share is shrunk towards the best share for all columns.
    """
    gains, squares, variances = np.array(
        [
            [a @ (a - b), (a - b) @ (a - b), min(a @ a, b @ b) / max(len(a), 1) + 1e-9]
            for a, b in zip(first, second, strict=True)
        ]
    ).T
    prior = variances / SHARE_DEVIATION**2
    overall = (gains.sum() + prior.mean() / 2) / (squares.sum() + prior.mean())
    return np.clip((gains + prior * np.clip(overall, 0, 1)) / (squares + prior), 0, 1)
