"""Drawing the hidden cells of rows, given the cells that are seen."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP, Column, Numbers
from multicond.models.tables.ensemble.average import BLOCK_ROWS, Ensemble
from multicond.models.tables.ensemble.gaussian_kernels import condition
from multicond.models.tables.ensemble.member import Member

N_PROPOSALS = 20_000
"""The number of proposals for importance resampling, when a numeric target is given."""


@dataclass(frozen=True)
class Draws:
    numbers: np.ndarray
    """A value for every hidden cell, in the form of ``Field.to_numbers``."""
    targets: np.ndarray
    """The index of a class, or the rank of a numeric target from 0 to 1."""


def draw(
    ensemble: Ensemble,
    columns: list[Column],
    cells: Cells,
    random: np.random.Generator,
    target: float | None = None,
) -> Draws:
    """Complete each row from a random member.

    A given ``target`` is the index of a class, or a standardised number. The rows must then
    all be identical.
    """
    shares, members = zip(*ensemble, strict=True)
    chosen = random.choice(len(members), len(cells), p=shares)
    draws = Draws(np.empty(cells.codes.shape), np.empty(len(cells)))
    for index, member in enumerate(members):
        own = np.flatnonzero(chosen == index)
        for start in range(0, len(own), 4 * BLOCK_ROWS):
            rows = own[start : start + 4 * BLOCK_ROWS]
            part = _draw_from_member(member, columns, cells[rows], random, target)
            draws.numbers[rows], draws.targets[rows] = part.numbers, part.targets
    return draws


def _draw_from_member(
    member: Member,
    columns: list[Column],
    cells: Cells,
    random: np.random.Generator,
    target: float | None,
) -> Draws:
    gaussians, levels = member.gaussians, member.levels
    values = gaussians.values_of(cells)
    if target is not None and gaussians.n_targets:
        components, codes = _draw_levels_given_number(member, cells, target, random)
        values[:, 0] = target - _total_effects(member, components, codes)
    else:
        scores = member.score(cells.codes, values).scores.astype(np.float64)
        if target is not None:
            scores[:, member.owners != target] = -np.inf
        components = _draw_categorical(np.exp(scores - scores.max(axis=1, keepdims=True)), random)
        codes = _draw_levels(member, components, cells.codes, random)

    numbers, targets = np.empty(codes.shape), member.owners[components].astype(float)
    for j in levels.columns:
        numbers[:, j] = columns[j].draw(codes[:, j], random)
    if len(gaussians.means):
        covariances = np.linalg.inv(np.moveaxis(gaussians.precisions, -1, 0).astype(np.float64))
        values = _draw_gaussians(member, covariances, components, values, random)
        means, variances = (
            gaussians.means.astype(np.float64),
            np.einsum("kaa->ak", covariances).copy(),
        )
        if gaussians.n_targets:
            values[:, 0] += _total_effects(member, components, codes)
            means[0] += levels.effects[levels.starts[:-1]].sum(axis=0)
            variances[0] += levels.effect_variances.sum(axis=0)
        # Map each draw to the training value of the same rank, taking the rank from the member's
        # marginal. This keeps spikes, bounds and empty ranges, which a Gaussian cannot represent.
        ranks = ndtr((values[..., None] - means) / np.sqrt(variances)) @ np.exp(member.log_weights)
        targets = ranks[:, 0] if gaussians.n_targets else targets
        for position, j in enumerate(gaussians.columns, gaussians.n_targets):
            column = columns[j]
            assert isinstance(column, Numbers)
            numbers[:, j] = column.at_ranks(ranks[:, position])
    return Draws(numbers, targets)


def _draw_categorical(odds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a column index for each row, with chances in proportion to ``odds``."""
    running = odds.cumsum(axis=1)
    return (running <= random.random((len(odds), 1)) * running[:, -1:]).sum(axis=1)


def _draw_levels(
    member: Member, components: np.ndarray, codes: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    codes = codes.copy()
    for position, j in enumerate(member.levels.columns):
        rows = codes[:, j] == GAP
        odds = member.levels.probabilities(position).T[components[rows]]
        codes[rows, j] = _draw_categorical(odds, random)
    return codes


def _total_effects(member: Member, components: np.ndarray, codes: np.ndarray) -> np.ndarray:
    levels = member.levels
    table_rows = levels.starts[:-1] + 1 + codes[:, levels.columns]
    return levels.effects[table_rows, components[:, None]].sum(axis=1)


def _draw_levels_given_number(
    member: Member, cells: Cells, target: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw without the target, and resample in proportion to the target's likelihood."""
    scored = member.posterior(cells[:1])
    shares = scored.scores[0].astype(np.float64)
    components = random.choice(len(shares), N_PROPOSALS, p=shares / shares.sum())
    codes = _draw_levels(member, components, cells.codes[:1].repeat(N_PROPOSALS, axis=0), random)
    means = scored.means[0, 0, components]
    variances = member.noise_variances(scored)[0, components].astype(np.float64)
    residuals = target - means - _total_effects(member, components, codes)
    log_odds = -(residuals**2 / variances + np.log(variances)) / 2
    odds = np.exp(log_odds - log_odds.max())
    kept = random.choice(N_PROPOSALS, len(cells), p=odds / odds.sum())
    return components[kept], codes[kept]


def _draw_gaussians(
    member: Member,
    covariances: np.ndarray,
    components: np.ndarray,
    values: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Draw the hidden Gaussian cells given the seen ones x, by Matheron's rule.

    If z is an unconditional draw of the noise, then z plus the conditional mean given x − z is a
    draw given x.
    """
    gaussians, free = member.gaussians, random.standard_normal(values.shape)
    for k, root in enumerate(np.linalg.cholesky(covariances)):
        free[components == k] = free[components == k] @ root.T
    unused = np.zeros((len(values), len(covariances)), np.float32)
    shifted = (values - free).astype(np.float32)
    residuals, *_ = condition(shifted, gaussians.means, gaussians.precisions, 0, unused)
    return free + gaussians.means.T[components] + residuals[np.arange(len(values)), :, components]
