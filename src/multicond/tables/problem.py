"""The training rows, and the signed sum of marginals that is maximised over them.

Each row of a batch appears twice: whole, and with a random set of cells hidden. With x_S the cells
that remain, d the number of columns and b the generative weight, the objective is

    with a target:   ½ log p(y | x)  +  ½ log p(y | x_S)  +  (b / d) log p(x, y)
    with none:       (log p(x | x_S)  +  b log p(x)) / d

A row with no label has only (b / d) log p(x).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel
from multicond.kernels.random import next_key, uniform
from multicond.tables.cells import Cells
from multicond.tables.columns import GAP, Column
from multicond.tables.grid import Grid
from multicond.tables.member import Member, Scored
from multicond.tables.term_kernels import class_terms, number_terms, softmax_rows

SQUARED_ERROR_WEIGHT = 2.0
"""The likelihood alone lets a component excuse a poor mean by a wide variance."""
HEAVY_MASK_PERIOD = 16
"""One row in so many may lose all its cells, so that answers from few cells are trained too."""


@dataclass(frozen=True)
class Objective:
    conditional_weight: float
    generative_weight: float
    mask_share: float
    """A masked row loses each cell with a chance that is drawn between 0 and this."""


@dataclass(frozen=True)
class Batch:
    """Some rows whole, followed by the same rows masked."""

    codes: np.ndarray
    values: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Gradient:
    """The gradient of the objective by each row's scores, and its target's means and variances."""

    scores: np.ndarray
    means: np.ndarray
    variances: np.ndarray


NO_ROWS = np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Problem:
    """A table with no target. The subclasses add one."""

    columns: list[Column]
    sources: np.ndarray
    """For each column, the one from which it was derived, or else itself."""
    cells: Cells
    weights: np.ndarray
    targets: np.ndarray
    labelled: np.ndarray
    objective: Objective

    n_numeric_targets = 0

    @cached_property
    def grid(self) -> Grid:
        return Grid.of(self.columns)

    @cached_property
    def owners(self) -> np.ndarray:
        """The class of each row, or 0 if there are no classes."""
        return np.zeros(len(self.cells), np.intp)

    @cached_property
    def n_owners(self) -> int:
        return int(self.owners.max()) + 1

    def responses(self, rows: np.ndarray) -> np.ndarray:
        """Return the target of some rows as columns of numbers."""
        return np.empty((len(rows), 0), np.float32)

    def batch(
        self, rows: np.ndarray, gaussian_columns: np.ndarray, noise: float, streams: np.ndarray
    ) -> Batch:
        codes, values = _whole_and_masked(
            self.cells.codes,
            self.cells.warped,
            rows,
            self.sources,
            gaussian_columns,
            self.n_numeric_targets,
            f32(noise),
            f32(self.objective.mask_share),
            streams,
        )
        return Batch(codes, values, self.targets[np.concatenate([rows, rows])], self.weights[rows])

    def term_weights(self, rows: np.ndarray, losses: np.ndarray) -> np.ndarray:
        """Return the weights of the terms in ``term_kernels``, of shape (2, n_rows, 3).

        ``losses`` are the latest validation losses of whole and masked rows.
        """
        conditional, generative = (
            self.objective.conditional_weight,
            self.objective.generative_weight,
        )
        if not self.objective.mask_share:
            conditional, generative = 0, 1
        terms = np.array([[0, conditional + generative, 0], [0, -conditional, 0]]) / len(
            self.columns
        )
        return (terms[:, None] * self.weights[rows, None]).astype(np.float32)

    def gradient(self, member: Member, batch: Batch, scored: Scored, terms: np.ndarray) -> Gradient:
        """Return the gradient of the weighted terms. The scores are overwritten."""
        softmax_rows(scored.scores)
        return Gradient(scored.scores * terms[:, 1:2], NO_ROWS, NO_ROWS)

    def losses(self, member: Member, batch: Batch) -> np.ndarray:
        """Return the mean loss of the whole rows, and that of the masked rows."""
        by_row = self._row_losses(member, batch, member.score(batch.codes, batch.values))
        return by_row.reshape(2, -1) @ batch.weights / batch.weights.sum()

    def criterion(self, losses: np.ndarray) -> float:
        """Return the figure that early stopping minimises."""
        return float(losses.mean())

    def _row_losses(self, member: Member, batch: Batch, scored: Scored) -> np.ndarray:
        whole, masked = softmax_rows(scored.scores).reshape(2, -1) / len(self.columns)
        return np.concatenate([-whole, masked - whole])


class SupervisedProblem(Problem):
    def term_weights(self, rows: np.ndarray, losses: np.ndarray) -> np.ndarray:
        half = self.objective.conditional_weight / 2
        joint = self.objective.generative_weight / len(self.columns)
        squared = half * self._squared_error_weights(losses)
        terms = np.array([[half + joint, -half, squared[0]], [half, -half, squared[1]]])
        unlabelled = np.array([[0, joint, 0], [0, 0, 0]])
        chosen = np.where(self.labelled[rows, None], terms[:, None], unlabelled[:, None])
        return (chosen * self.weights[rows, None]).astype(np.float32)

    def _squared_error_weights(self, losses: np.ndarray) -> np.ndarray:
        return np.zeros(2)


class ClassProblem(SupervisedProblem):
    """``targets`` are the indices of classes. The loss is the log-loss."""

    @cached_property
    def owners(self) -> np.ndarray:
        return self.targets

    def responses(self, rows: np.ndarray) -> np.ndarray:
        return np.eye(self.n_owners, dtype=np.float32)[self.targets[rows]]

    def gradient(self, member: Member, batch: Batch, scored: Scored, terms: np.ndarray) -> Gradient:
        class_terms(scored.scores, batch.targets, member.owners, terms)
        return Gradient(scored.scores, NO_ROWS, NO_ROWS)

    def _row_losses(self, member: Member, batch: Batch, scored: Scored) -> np.ndarray:
        unused = np.zeros((len(batch.codes), 3), np.float32)
        return -class_terms(scored.scores, batch.targets, member.owners, unused)


class NumberProblem(SupervisedProblem):
    """``targets`` are standardised numbers. The loss is the squared error.

    In log p(y | x_S), training takes the sum of the hidden levels' effects to be normal, with its
    exact mean and variance. Predictions make no such approximation.
    """

    n_numeric_targets = 1

    def responses(self, rows: np.ndarray) -> np.ndarray:
        return self.targets[rows, None]

    def gradient(self, member: Member, batch: Batch, scored: Scored, terms: np.ndarray) -> Gradient:
        means, variances = _target_moments(member, batch, scored)
        number_terms(scored.scores, means, variances, batch.targets, terms)
        return Gradient(scored.scores, means, variances)

    def criterion(self, losses: np.ndarray) -> float:
        return float(np.log(losses + 1e-4).mean() / 2)

    def _squared_error_weights(self, losses: np.ndarray) -> np.ndarray:
        return SQUARED_ERROR_WEIGHT / (losses + 1e-4)

    def _row_losses(self, member: Member, batch: Batch, scored: Scored) -> np.ndarray:
        softmax_rows(scored.scores)
        means = member.target_means(batch.codes, scored)
        return (np.einsum("nk,nk->n", scored.scores, means) - batch.targets) ** 2


def _target_moments(member: Member, batch: Batch, scored: Scored) -> tuple[np.ndarray, np.ndarray]:
    is_hidden = batch.codes[:, member.levels.columns] == GAP
    variances = member.noise_variances(scored) + is_hidden @ member.levels.effect_variances
    return member.target_means(batch.codes, scored), variances


@kernel
def _whole_and_masked(
    codes: np.ndarray,
    warped: np.ndarray,
    rows: np.ndarray,
    sources: np.ndarray,
    gaussian_columns: np.ndarray,
    n_targets: int,
    noise: np.float32,
    mask_share: np.float32,
    streams: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the codes and the noisy Gaussian cells of some rows, whole and then masked."""
    n_rows, n_columns = len(rows), codes.shape[1]
    both_codes = np.empty((2 * n_rows, n_columns), np.int16)
    values = np.empty((2 * n_rows, n_targets + len(gaussian_columns)), np.float32)
    share_key, mask_key, noise_key = next_key(streams), next_key(streams), next_key(streams)
    for i in range(n_rows):
        is_heavy = mask_share > 0 and i % HEAVY_MASK_PERIOD == HEAVY_MASK_PERIOD - 1
        share = uniform(share_key, i) * (f32(1.5) if is_heavy else mask_share)
        for j in range(n_columns):
            code = codes[rows[i], j]
            both_codes[i, j] = code
            is_hidden = uniform(mask_key, i * n_columns + sources[j]) < share
            both_codes[n_rows + i, j] = GAP if is_hidden else code
        for j in range(n_targets):
            values[i, j] = values[n_rows + i, j] = np.nan
        for j in range(len(gaussian_columns)):
            jitter = (uniform(noise_key, i * n_columns + j) - f32(0.5)) * f32(12**0.5)
            value = warped[rows[i], gaussian_columns[j]] + noise * jitter
            values[i, n_targets + j] = value
            is_hidden = both_codes[n_rows + i, gaussian_columns[j]] == GAP
            values[n_rows + i, n_targets + j] = np.nan if is_hidden else value
    return both_codes, values
