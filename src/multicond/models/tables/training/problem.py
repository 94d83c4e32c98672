"""The training rows, and the signed sum of marginals that is maximised over them.

Each row of a batch appears twice: whole, and with a random set of cells hidden. With x_S the cells
that remain, d the number of columns and b the generative weight, the objective is

    with a target:   ½ log p(y | x)  +  ½ log p(y | x_S)  +  (b / d) log p(x, y)
    with none:       (log p(x | x_S)  +  b log p(x)) / d

A row with no label has only (b / d) log p(x).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multicond.kernels.elementary import f32
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Column
from multicond.models.tables.ensemble.level_kernels import sum_levels
from multicond.models.tables.ensemble.member import Member, Scored
from multicond.models.tables.ensemble.term_kernels import class_terms, number_terms, softmax_rows
from multicond.models.tables.training.batch_kernels import weigh_terms, whole_and_masked
from multicond.models.tables.training.level_grid import Grid

SQUARED_ERROR_WEIGHT = 25.0
"""The weight of a squared-error term for regression. The likelihood alone lets a component hide a
poor mean behind a wide variance. A much larger weight gains little accuracy, and leaves the
variances too poorly trained for intervals."""


@dataclass(frozen=True)
class Objective:
    conditional_weight: float
    generative_weight: float
    mask_share: float
    """Each cell of a masked row is hidden with a probability drawn between 0 and this."""


@dataclass(frozen=True)
class Batch:
    """Some rows whole, followed by the same rows masked."""

    codes: np.ndarray
    values: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    terms: np.ndarray
    """Each row's weights for its terms of the objective."""


@dataclass(frozen=True)
class Gradient:
    """The objective's gradient in each row's scores, and in its target's means and variances."""

    scores: np.ndarray
    means: np.ndarray
    variances: np.ndarray


NO_ROWS = np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Problem:
    """A table with no target. The subclasses add one."""

    columns: list[Column]
    sources: np.ndarray
    """For each column, a number that it shares with the others from its field."""
    is_muted: np.ndarray
    """Which columns are left out of training."""
    cells: Cells
    weights: np.ndarray
    targets: np.ndarray
    labelled: np.ndarray
    objective: Objective

    n_numeric_targets = 0
    setback_cost = 1.5
    """The patience that a round uses up if the criterion does not fall at all. Others use 1."""
    max_steps_per_round = 64
    """With no target every cell is predicted, so a round needs fewer rows."""

    @property
    def negligible_gain(self) -> float:
        """A fall in the criterion that is not worth another round, however many rows confirm it."""
        return 5e-4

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

    def batches(
        self,
        rows: np.ndarray,
        gaussian_columns: np.ndarray,
        noise: float,
        losses: np.ndarray,
        streams: np.ndarray,
    ) -> Iterator[Batch]:
        """Yield a batch for each list of ``rows``, given the latest validation losses."""
        targets, weights = self.targets[np.hstack([rows, rows])], self.weights[rows]
        terms = (self.term_weights(losses) / rows.shape[1]).astype(np.float32)
        cells, settings = self.cells, (f32(noise), f32(self.objective.mask_share))
        for own_rows, own_targets, own_weights in zip(rows, targets, weights, strict=True):
            codes, values = whole_and_masked(
                cells.codes,
                cells.warped,
                own_rows,
                self.sources,
                gaussian_columns,
                self.n_numeric_targets,
                *settings,
                streams,
            )
            own_terms = weigh_terms(terms, self.labelled, own_rows, own_weights)
            yield Batch(codes, values, own_targets, own_weights, own_terms)

    def term_weights(self, losses: np.ndarray) -> np.ndarray:
        """Return the weights in ``term_kernels``, by (unlabelled, labelled) and (whole, masked)."""
        conditional = self.objective.conditional_weight
        generative = self.objective.generative_weight
        if not self.objective.mask_share:
            conditional, generative = 0, 1
        terms = [[0, conditional + generative, 0], [0, -conditional, 0]]
        return np.array([terms, terms]) / len(self.columns)

    def gradient(self, member: Member, batch: Batch, scored: Scored) -> Gradient:
        """Return the gradient of the weighted terms. The scores are overwritten."""
        softmax_rows(scored.scores)
        return Gradient(scored.scores * batch.terms[:, 1:2], NO_ROWS, NO_ROWS)

    def row_losses(self, member: Member, batch: Batch) -> np.ndarray:
        """Return the losses of the whole rows and of the masked rows, of shape (2, rows)."""
        return self._row_losses(member, batch, member.score(batch.codes, batch.values)).reshape(
            2, -1
        )

    def criterion(self, losses: np.ndarray) -> float:
        """Return the figure that early stopping minimises."""
        return float(losses.mean())

    def _row_losses(self, member: Member, batch: Batch, scored: Scored) -> np.ndarray:
        whole, masked = softmax_rows(scored.scores).reshape(2, -1) / len(self.columns)
        return np.concatenate([-whole, masked - whole])


class SupervisedProblem(Problem):
    max_steps_per_round = 200

    @property
    def negligible_gain(self) -> float:
        """A round must gain in proportion to its cost, which matters only in a large table."""
        return 0.01 * min(len(self.cells) / 50_000, 1) ** 2

    def term_weights(self, losses: np.ndarray) -> np.ndarray:
        half = self.objective.conditional_weight / 2
        joint = self.objective.generative_weight / len(self.columns)
        squared = half * self._squared_error_weights(losses)
        labelled = [[half + joint, -half, squared[0]], [half, -half, squared[1]]]
        return np.array([[[0, joint, 0], [0, 0, 0]], labelled])

    def _squared_error_weights(self, losses: np.ndarray) -> np.ndarray:
        return np.zeros(2)


class ClassProblem(SupervisedProblem):
    """``targets`` are the indices of classes. The loss is the log-loss."""

    @cached_property
    def owners(self) -> np.ndarray:
        return self.targets

    def responses(self, rows: np.ndarray) -> np.ndarray:
        return np.eye(self.n_owners, dtype=np.float32)[self.targets[rows]]

    def gradient(self, member: Member, batch: Batch, scored: Scored) -> Gradient:
        class_terms(scored.scores, batch.targets, member.owners, batch.terms)
        return Gradient(scored.scores, NO_ROWS, NO_ROWS)

    def _row_losses(self, member: Member, batch: Batch, scored: Scored) -> np.ndarray:
        return -class_terms(scored.scores, batch.targets, member.owners, batch.terms)


class NumberProblem(SupervisedProblem):
    """``targets`` are the scores of ``TargetWarp``. The loss is the squared error.

    In log p(y | x_S), training takes the sum of the hidden levels' effects to be normal, with its
    exact mean and variance. Predictions make no such approximation.
    """

    n_numeric_targets = 1
    setback_cost = 1.0  # The squared error often falls again after a setback.

    def responses(self, rows: np.ndarray) -> np.ndarray:
        return self.targets[rows, None]

    def gradient(self, member: Member, batch: Batch, scored: Scored) -> Gradient:
        levels, means = member.levels, member.target_means(batch.codes, scored)
        variances = member.noise_variances(scored)
        sum_levels(batch.codes, levels.columns, levels.starts, levels.effect_variances, variances)
        number_terms(scored.scores, means, variances, batch.targets, batch.terms)
        return Gradient(scored.scores, means, variances)

    def criterion(self, losses: np.ndarray) -> float:
        return float(np.log(losses + 1e-4).mean() / 2)

    def _squared_error_weights(self, losses: np.ndarray) -> np.ndarray:
        return SQUARED_ERROR_WEIGHT / (losses + 1e-4)

    def _row_losses(self, member: Member, batch: Batch, scored: Scored) -> np.ndarray:
        softmax_rows(scored.scores)
        means = member.target_means(batch.codes, scored)
        return (np.einsum("nk,nk->n", scored.scores, means) - batch.targets) ** 2
