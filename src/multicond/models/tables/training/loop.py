"""Training one member by Adam, until its validation loss stops falling."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multicond.models.tables.encoding.columns import Numbers
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.training.folds import N_QUARTERS
from multicond.models.tables.training.gaussian_part import GaussianPart
from multicond.models.tables.training.level_part import LevelPart
from multicond.models.tables.training.parameters import Arrays, Optimiser
from multicond.models.tables.training.partition import associate, partition
from multicond.models.tables.training.problem import Batch, Problem
from multicond.models.tables.training.recipes import Recipe
from multicond.models.tables.training.weight_part import WeightPart

MAX_GAUSSIAN_COLUMNS = 48
"""A Gaussian's cost grows as the cube of its size, so any further numbers are binned."""
MAX_START_ROWS = 20_000
VALIDATION_ROWS = 400, 10_000
"""The least and the greatest size of the validation set. A smaller fold is repeated with other
masks, and a larger one is truncated."""
BATCH_ROWS = 128, 512
"""The least and the greatest size of a batch."""
MIN_STEPS_PER_ROUND = 8
LEARNING_RATE = 0.02
PATIENCE = 3
MIN_GAIN = 0.02
"""A round counts as progress if the loss falls by this much divided by √(validation rows)."""
SHARPNESSES = (1.0, 0.7, 0.5, 0.35, 0.25, 0.17, 0.1)


@dataclass(frozen=True)
class Trained:
    member: Member
    for_scoring: list[Member]
    """For each quarter of the held-out rows, the member that the others would have kept."""
    history: list[float]
    """The least validation criterion so far, after each round."""
    converged: bool


class Learner:
    """A member as a function of its parameters, and the objective's gradient in them."""

    def __init__(
        self, problem: Problem, rows: np.ndarray, recipe: Recipe, random: np.random.Generator
    ) -> None:
        """Initialise the parameters from some labelled rows."""
        self.problem, cells = problem, problem.cells[rows]
        association = associate(problem, rows)
        parts = partition(problem, rows, recipe, association, random)
        is_gaussian = np.zeros(len(problem.columns), bool)
        if recipe.gaussian:
            is_gaussian[_gaussian_columns(problem, association.relevance, random)] = True
        has_levels = ~is_gaussian & ~problem.is_muted
        self.levels = LevelPart(
            problem.grid.subset(has_levels),
            cells.codes,
            parts,
            parts.excluded[has_levels[problem.grid.column_of]],
            association.relevance,
            recipe,
            has_effects=problem.n_numeric_targets > 0,
        )
        targets = problem.responses(rows)[:, : problem.n_numeric_targets]
        values = np.hstack([targets, cells.warped[:, is_gaussian]])
        self.gaussians = GaussianPart(np.flatnonzero(is_gaussian), values, parts.membership, recipe)
        self.weights = WeightPart(parts)
        self.parameters = (
            self.levels.parameters | self.gaussians.parameters | self.weights.parameters
        )

    def temper(self, sharpness: float) -> None:
        self.levels.temper(sharpness)
        self.gaussians.temper(sharpness)

    def build(self, values: Arrays) -> Member:
        parts = self.levels.build(values), self.gaussians.build(values)
        return Member(self.weights.build(values), self.weights.owners, *parts)

    def differentiate(self, values: Arrays, batch: Batch, out: Arrays) -> None:
        """Fill ``out`` with the gradient of a batch's weighted terms."""
        member = self.build(values)
        scored = member.score(batch.codes, batch.values)
        gradient = self.problem.gradient(member, batch, scored)
        totals = self.weights.differentiate(member.log_weights, gradient.scores, out)
        if len(member.levels.columns):
            self.levels.differentiate(member.levels, batch.codes, gradient, out)
        if len(member.gaussians.means):
            self.gaussians.differentiate(
                member.gaussians, batch.values, scored, gradient, totals, out
            )


class Judge:
    """Keeps the member with the least loss on some validation rows, until its patience ends."""

    def __init__(self, problem: Problem, weights: np.ndarray) -> None:
        self.problem, self.weights = problem, weights / (weights.sum() or 1)
        self.least_gain = max(
            problem.negligible_gain, MIN_GAIN / np.sqrt(np.count_nonzero(weights) or 1)
        )
        self.least, self.n_stale = math.inf, 0.0

    def consider(self, member: Member, row_losses: np.ndarray, is_trained: bool) -> bool:
        """Return whether the member is the best so far. Only trained ones use up patience."""
        if self.n_stale >= PATIENCE:
            return False
        criterion = self.problem.criterion(row_losses @ self.weights)
        if is_trained and criterion < self.least - self.least_gain:
            self.n_stale = 0
        elif is_trained:
            self.n_stale += 1 if criterion < self.least else self.problem.setback_cost
        if is_best := criterion < self.least or self.least == math.inf:
            self.best, self.least = member, criterion
        return is_best


def train(
    problem: Problem,
    completed: Problem,
    held_out: np.ndarray,
    quarters: np.ndarray,
    recipe: Recipe,
    max_rounds: int,
    random: np.random.Generator,
    on_round: Callable[[], object],
) -> Trained:
    """Fit a member to the rows outside the mask ``held_out``, and stop it on those inside."""
    labelled, unlabelled, validation_rows = (
        random.permutation(np.flatnonzero(chosen))
        for chosen in (
            ~held_out & completed.labelled,
            ~held_out & ~completed.labelled,
            held_out & problem.labelled,
        )
    )
    learner = Learner(completed, labelled[:MAX_START_ROWS], recipe, random)
    columns, streams = learner.gaussians.columns, random.integers(2**63, size=1, dtype=np.uint64)
    n_copies = np.clip(VALIDATION_ROWS[0] // len(validation_rows), 1, 4)
    validation_rows = np.tile(validation_rows[: VALIDATION_ROWS[1]], n_copies)
    (validation,) = problem.batches(validation_rows[None], columns, 0.0, np.ones(2), streams)

    # An epoch has no more unlabelled rows than labelled ones, or they would dominate the gradient.
    n_unlabelled = min(len(unlabelled), len(labelled))
    n_rows = len(labelled) + n_unlabelled
    batch_size = min(n_rows, int(np.clip(n_rows // 100, *BATCH_ROWS)))
    n_steps = int(np.clip(n_rows // batch_size, MIN_STEPS_PER_ROUND, problem.max_steps_per_round))
    optimiser = Optimiser(
        learner.parameters, LEARNING_RATE, len(labelled) / recipe.penalty, max(0.9, 1 - 2 / n_steps)
    )

    weights, quarters = validation.weights, quarters[validation_rows]
    judge = Judge(problem, weights)
    blind_judges = [Judge(problem, weights * (quarters != each)) for each in range(N_QUARTERS)]

    def validate(member: Member, is_trained: bool) -> tuple[bool, np.ndarray]:
        row_losses = problem.row_losses(member, validation)
        for each in blind_judges:
            each.consider(member, row_losses, is_trained)
        return judge.consider(member, row_losses, is_trained), row_losses @ judge.weights

    # A product over correlated columns counts their evidence many times, so on a wide table the
    # initial model is so overconfident that training would not recover.
    for sharpness in SHARPNESSES if recipe.tempered else SHARPNESSES[:1]:
        learner.temper(sharpness)
        is_best, own_losses = validate(learner.build(optimiser.values), is_trained=False)
        if not is_best:
            break
        best_sharpness, losses = sharpness, own_losses
    learner.temper(best_sharpness)

    history: list[float] = []
    while len(history) < max_rounds and judge.n_stale < PATIENCE:
        epoch = np.append(labelled, random.choice(unlabelled, n_unlabelled, replace=False))
        rows = _draw_rows(epoch, n_steps * batch_size, random).reshape(n_steps, batch_size)
        for batch in completed.batches(rows, columns, recipe.noise, losses, streams):
            learner.differentiate(optimiser.values, batch, optimiser.gradients)
            optimiser.step()

        _, losses = validate(learner.build(optimiser.averages), is_trained=True)
        history.append(judge.least)
        on_round()
    for_scoring = [each.best for each in blind_judges]
    return Trained(judge.best, for_scoring, history, converged=judge.n_stale >= PATIENCE)


def _draw_rows(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Return ``count`` rows in a random order, with none repeated until all have been used."""
    if count <= len(rows):
        return random.choice(rows, count, replace=False)
    passes = [random.permutation(rows) for _ in range(math.ceil(count / len(rows)))]
    return np.concatenate(passes)[:count]


def _gaussian_columns(
    problem: Problem, relevance: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return the numeric columns, or a draw of them that favours the relevant ones."""
    least_bins = 2 if problem.n_numeric_targets else 3  # A 0/1 column is a useful regressor.
    eligible = np.flatnonzero(
        [isinstance(each, Numbers) and len(each.shares) >= least_bins for each in problem.columns]
    )
    priorities = relevance[eligible] * random.uniform(0.5, 1, len(eligible))
    return eligible[np.argsort(-priorities)[:MAX_GAUSSIAN_COLUMNS]]
