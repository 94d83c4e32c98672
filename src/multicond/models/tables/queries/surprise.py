"""How probable a row is, and how probable each cell is given the rest of its row."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import (
    GAP,
    Categories,
    Column,
    Numbers,
    centre_and_scale,
)
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.ensemble.term_kernels import softmax_rows

LEAST_PROBABILITY = 1e-12
NATS_PER_DEVIATION = 2.0
"""The fall in log-probability for each standard deviation beyond the training range."""


def cell_surprise(
    ensemble: Ensemble, columns: list[Column], cells: Cells, numbers: np.ndarray
) -> np.ndarray:
    """Return −log p(a cell's level or bin | the rest of its row), or NaN for a gap."""
    probabilities = ensemble.average_block(partial(cell_probabilities, columns), cells)
    surprise = -np.log(np.clip(probabilities, LEAST_PROBABILITY, 1))
    surprise = np.where(cells.codes == GAP, np.nan, surprise)[:, : numbers.shape[1]]
    for j, own in enumerate(numbers.T):
        if isinstance(column := columns[j], Numbers):
            surprise[:, j] += beyond_range(column, own)
    return surprise


def combined_surprise(
    columns: list[Column], of_cells: np.ndarray, of_label: np.ndarray, chances: np.ndarray
) -> np.ndarray:
    """Average the members' surprise and the regressions', each as −log of a tail probability.

    Among K bins, those with probability p or less have a total of at most K p.
    """
    n_bins = [len(column.shares) for column in columns[: of_cells.shape[1]]]
    of_members = np.hstack([np.maximum(of_cells - np.log(n_bins), 0), of_label])
    of_regressions = -np.log(np.clip(chances, 1e-300, 1))
    return np.where(np.isnan(chances), of_members, (of_members + of_regressions) / 2)


def cell_probabilities(columns: list[Column], member: Member, cells: Cells) -> np.ndarray:
    """Return one member's probability of each cell's level or bin, given the rest of its row."""
    levels, gaussians = member.levels, member.gaussians
    values = gaussians.values_of(cells)
    scores, probabilities = member.score(cells.codes, values).scores, np.ones(cells.codes.shape)
    for position, j in enumerate(levels.columns):
        own = levels.log_probabilities[levels.starts[position] + 1 + cells.codes[:, j].astype(int)]
        softmax_rows(shares := scores - own)
        probabilities[:, j] = np.einsum("nk,nk->n", shares, np.exp(own))
    for position, j in enumerate(gaussians.columns, gaussians.n_targets):
        column, without = columns[j], values.copy()
        assert isinstance(column, Numbers)
        without[:, position] = np.nan
        scored = member.score(cells.codes, without, n_moments=position + 1)
        softmax_rows(scored.scores)
        means, deviations = scored.means[:, position], np.sqrt(scored.variances[:, position])
        edges = np.concatenate([[-np.inf], column.warp(column.edges), [np.inf]])
        low, high = (
            ndtr((edges[cells.codes[:, j] + side, None] - means) / deviations) for side in (0, 1)
        )
        probabilities[:, j] = np.einsum("nk,nk->n", scored.scores, high - low)
    return probabilities


def row_log_probability(
    ensemble: Ensemble, columns: list[Column], cells: Cells, numbers: np.ndarray
) -> np.ndarray:
    """Return the members' mean log-probability of each row's seen values and bins.

    A mean of probabilities would be dominated by the broadest member, which hides outliers.
    """
    total = ensemble.average_block(partial(log_bin_probability, columns), cells)
    for j, own in enumerate(numbers.T):
        seen, column = cells.codes[:, j] != GAP, columns[j]
        if isinstance(column, Categories):
            total[seen] += np.log(column.shares_within_levels()[own[seen].astype(int)])
        else:
            total[seen] -= beyond_range(column, own[seen])
    return total


def log_bin_probability(columns: list[Column], member: Member, cells: Cells) -> np.ndarray:
    """Return log p of each row's levels and bins. A Gaussian's density is taken over the bin."""
    total = member.log_marginal(cells).astype(np.float64)
    for j in member.gaussians.columns:
        column = columns[j]
        assert isinstance(column, Numbers)
        edges = column.warp(np.concatenate([column.lows[:1], column.edges, column.highs[-1:]]))
        total += np.append(np.log(np.diff(edges) + LEAST_PROBABILITY), 0)[cells.codes[:, j]]
    return total


def beyond_range(column: Numbers, numbers: np.ndarray) -> np.ndarray:
    distance = np.abs(numbers - np.clip(numbers, column.lows[0], column.highs[-1]))
    scale = centre_and_scale(column.means, column.shares)[1]
    return NATS_PER_DEVIATION * np.minimum(distance, 1e100 * scale) / scale
