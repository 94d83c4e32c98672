"""Training rows for the sequence of a model that was stored without one: draws of its mixtures."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import ndtr

from multicond.models.tables.encoding.columns import Column, Numbers
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.synthesis.conditional import draw_categorical

MAX_ROWS = 10**6


def draw_from_mixtures(
    ensemble: Ensemble, columns: list[Column], n_rows: int, random: np.random.Generator
) -> np.ndarray:
    """Return rows with a number for each column, and then a class's index or a target's rank."""
    shares, members = zip(*ensemble, strict=True)
    pairs = zip(members, random.multinomial(n_rows, np.divide(shares, sum(shares))), strict=True)
    return random.permutation(np.vstack([_draw(each, columns, n, random) for each, n in pairs]))


def _draw(
    member: Member, columns: list[Column], n_rows: int, random: np.random.Generator
) -> np.ndarray:
    gaussians, levels = member.gaussians, member.levels
    shares = np.exp(member.log_weights, dtype=np.float64)
    components = random.choice(len(shares), n_rows, p=shares / shares.sum())
    numbers, effects = np.empty((n_rows, len(columns) + 1)), np.zeros(n_rows)
    numbers[:, -1] = member.owners[components]
    for position, j in enumerate(levels.columns):
        codes = draw_categorical(levels.probabilities(position).T[components], random)
        numbers[:, j] = columns[j].draw(codes, random)
        if gaussians.n_targets:
            effects += levels.effects[levels.starts[position] + 1 + codes, components]
    if not len(gaussians.means):
        return numbers

    covariances = np.linalg.inv(np.moveaxis(gaussians.precisions, -1, 0).astype(np.float64))
    means, variances = gaussians.means.astype(np.float64), np.einsum("kaa->ak", covariances).copy()
    noise = random.standard_normal((n_rows, len(means), 1))
    values = means.T[components] + (np.linalg.cholesky(covariances)[components] @ noise)[..., 0]
    if gaussians.n_targets:
        values[:, 0] += effects
        means[0] += levels.effects[levels.starts[:-1]].sum(axis=0)
        variances[0] += levels.effect_variances.sum(axis=0)
    # Map each draw to the training value of the same rank, taking the rank from the member's
    # marginal. This keeps spikes, bounds and empty ranges, which a Gaussian cannot represent.
    ranks = ndtr((values[..., None] - means) / np.sqrt(variances)) @ shares
    if gaussians.n_targets:
        numbers[:, -1] = ranks[:, 0]
    for position, j in enumerate(gaussians.columns, gaussians.n_targets):
        column = columns[j]
        assert isinstance(column, Numbers)
        numbers[:, j] = column.at_ranks(ranks[:, position])
    return numbers


def infer_n_rows(columns: list[Column]) -> int:
    """Return the fewest rows that give the columns' shares. Release 0.2 did not store it."""

    def least_rows(shares: np.ndarray) -> int:
        fractions = [Fraction(share).limit_denominator(MAX_ROWS) for share in shares]
        n_rows = math.lcm(*(each.denominator for each in fractions))
        return n_rows if n_rows <= MAX_ROWS else round(1 / shares[shares > 0].min())  # weights

    return max(least_rows(column.shares) for column in columns)
