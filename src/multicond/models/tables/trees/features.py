"""What the trees see of a row: its warped numbers and levels, with a mixture's fill in each gap."""

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP, LARGEST_Z_SCORE, Column, Numbers
from multicond.models.tables.ensemble.member import Member

OFFSET = f32(LARGEST_Z_SCORE + 2)
"""Numbers are made positive. LightGBM would cut a column of two values at 0, and not midway."""


class Features:
    """Reads the columns for which ``is_used`` is true. The others are 0."""

    def __init__(self, columns: list[Column], is_used: np.ndarray) -> None:
        self.is_used = is_used
        self.is_number = np.array([isinstance(each, Numbers) for each in columns])
        self.positions = [
            np.append(0, each.positions)
            if isinstance(each, Numbers)
            else np.zeros(1 + len(each.shares))
            for each in columns
        ]

    def __call__(self, member: Member, cells: Cells) -> np.ndarray:
        """A missing number gets its conditional mean, and a category its likeliest level."""
        features = np.where(self.is_number, cells.warped, cells.codes)
        is_wanted = (cells.codes == GAP) & self.is_used
        if (rows := is_wanted.any(axis=1)).any():
            levels, gaussians = member.levels, member.gaussians
            scored = member.posterior(cells[rows])
            filled, skipped = features[rows], gaussians.n_targets
            _fill_gaussians(
                filled, scored.scores, gaussians.columns, gaussians.means, scored.residuals, skipped
            )
            _fill_levels(
                filled,
                is_wanted[rows],
                scored.scores,
                levels.columns,
                levels.starts,
                np.exp(levels.log_probabilities),
                np.concatenate(
                    [[], *(self.positions[j] for j in levels.columns)], dtype=np.float32
                ),
                self.is_number,
            )
            features[rows] = filled
        return np.where(self.is_used, features + OFFSET * self.is_number, f32(0))


@kernel
def _fill_gaussians(
    features: np.ndarray,
    shares: np.ndarray,
    columns: np.ndarray,
    means: np.ndarray,
    residuals: np.ndarray,
    n_targets: int,
) -> None:
    """A hidden cell's residual in a component is that of its conditional mean."""
    for i in range(len(features)):
        for position, j in enumerate(columns):
            if np.isnan(features[i, j]):
                at, total = n_targets + position, f32(0)
                for k in range(shares.shape[1]):
                    total += shares[i, k] * (means[at, k] + residuals[i, at, k])
                features[i, j] = total


@kernel
def _fill_levels(
    features: np.ndarray,
    is_wanted: np.ndarray,
    shares: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    probabilities: np.ndarray,
    positions: np.ndarray,
    is_number: np.ndarray,
) -> None:
    for position, j in enumerate(columns):
        first = starts[position] + 1
        for i in range(len(features)):
            if not is_wanted[i, j]:
                continue
            mean, greatest, likeliest = f32(0), f32(0), 0
            for level in range(first, starts[position + 1]):
                chance = f32(0)
                for k in range(shares.shape[1]):
                    chance += shares[i, k] * probabilities[level, k]
                mean += chance * positions[level]
                if chance > greatest:
                    greatest, likeliest = chance, level - first
            features[i, j] = mean if is_number[j] else f32(likeliest)
