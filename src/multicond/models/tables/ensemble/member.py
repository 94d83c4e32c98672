"""One fitted mixture over the cells of a row.

A component is a product of a distribution over levels for some columns and one Gaussian for the
rest, so a marginal simply leaves out the hidden cells' terms:

    s_k = log w_k + Σ_{seen j} log p_kj(x_j) + log N_k(seen numbers)      p(seen) = Σ_k exp s_k

For classes, each component belongs to one class. A numeric target is cell 0 of the Gaussian, plus
an effect f_kj(x_j) for each column of levels.
"""

from dataclasses import dataclass

import numpy as np

from multicond.kernels.lanes import LANES
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.ensemble.gaussian_kernels import condition
from multicond.models.tables.ensemble.level_kernels import sum_levels
from multicond.models.tables.ensemble.term_kernels import indicators, softmax_rows
from multicond.utils.state import ANY, SOME, Checker

LEAST_TARGET_VARIANCE = np.float32(1e-4)


@dataclass(frozen=True)
class Levels:
    """The columns that are modelled by level or bin. ``level_kernels`` describes the tables."""

    columns: np.ndarray
    starts: np.ndarray
    log_probabilities: np.ndarray
    effects: np.ndarray
    """Each level's effect on a numeric target, if any. A gap's row has the column's mean effect."""
    effect_variances: np.ndarray
    """A gap's row has the variance of the column's effect, and the other rows 0."""

    def rows_of(self, position: int) -> slice:
        """Return the tables' rows for the levels of ``columns[position]``."""
        return slice(self.starts[position] + 1, self.starts[position + 1])

    def probabilities(self, position: int) -> np.ndarray:
        """Return p(level | component), of shape (n_levels, n_components)."""
        return np.exp(self.log_probabilities[self.rows_of(position)], dtype=np.float64)

    def check(self, n_levels: np.ndarray, n_components: int, has_effects: bool) -> None:
        check = Checker(self)
        starts = np.append(0, np.cumsum(1 + n_levels))  # A gap has a row too.
        check.array("starts", np.int64, len(starts))
        is_aligned = np.array_equal(self.starts, starts)
        check.require(is_aligned, "starts", "does not match the columns' numbers of levels")
        shape = check.array("log_probabilities", np.float32, starts[-1], n_components)
        for name in "effects", "effect_variances":
            check.array(name, np.float32, *(shape if has_effects else (0, 0)))


@dataclass(frozen=True)
class Gaussians:
    """The columns that are jointly Gaussian in each component, after any numeric target."""

    columns: np.ndarray
    means: np.ndarray
    """Of shape (size, n_components)."""
    precisions: np.ndarray
    """Of shape (size, size, n_components)."""
    half_log_determinants: np.ndarray

    @property
    def n_targets(self) -> int:
        return len(self.means) - len(self.columns)

    def values_of(self, cells: Cells) -> np.ndarray:
        """Return the rows' warped numbers, with NaN for the target."""
        values = np.full((len(cells), len(self.means)), np.nan, np.float32)
        values[:, self.n_targets :] = cells.warped[:, self.columns]
        return values

    def check(self, size: int, n_components: int) -> None:
        check = Checker(self)
        check.array("means", np.float32, size, n_components)
        check.array("precisions", np.float32, size, size, n_components)
        check.array("half_log_determinants", np.float32, n_components)


@dataclass
class Scored:
    """The results of scoring some rows. The last axis of each array is the component."""

    scores: np.ndarray
    """log p(component, seen cells), or the responsibilities once they have been normalised."""
    residuals: np.ndarray
    """The Gaussian cells minus their means. A hidden cell is taken at its conditional mean."""
    means: np.ndarray
    """The conditional means of the first Gaussian cells."""
    variances: np.ndarray


@dataclass(frozen=True)
class Member:
    """A mixture, of which an ensemble averages several."""

    log_weights: np.ndarray
    owners: np.ndarray
    """The class of each component, or 0 if there are no classes."""
    levels: Levels
    gaussians: Gaussians

    @property
    def ownership(self) -> np.ndarray:
        return indicators(self.owners)

    def score(self, codes: np.ndarray, values: np.ndarray, n_moments: int = 0) -> Scored:
        """Score rows that are given as their codes and their Gaussian cells."""
        levels, gaussians = self.levels, self.gaussians
        scores = (self.log_weights + gaussians.half_log_determinants)[None].repeat(len(codes), 0)
        sum_levels(codes, levels.columns, levels.starts, levels.log_probabilities, scores)
        n_moments = max(n_moments, gaussians.n_targets)
        return Scored(
            scores, *condition(values, gaussians.means, gaussians.precisions, n_moments, scores)
        )

    def posterior(self, cells: Cells, n_moments: int = 0) -> Scored:
        """Score rows, and turn the scores into responsibilities."""
        scored = self.score(cells.codes, self.gaussians.values_of(cells), n_moments)
        softmax_rows(scored.scores)
        return scored

    def log_marginal(self, cells: Cells) -> np.ndarray:
        """Return log p of each row's seen levels, bins and warped numbers."""
        return softmax_rows(self.score(cells.codes, self.gaussians.values_of(cells)).scores)

    def target_means(self, codes: np.ndarray, scored: Scored) -> np.ndarray:
        """Return E[y | seen cells, component]."""
        levels, means = self.levels, scored.means[:, 0].copy()
        sum_levels(codes, levels.columns, levels.starts, levels.effects, means)
        return means

    def noise_variances(self, scored: Scored) -> np.ndarray:
        """Return Var[y | seen cells, component], without the variance of hidden levels' effects."""
        return scored.variances[:, 0] + LEAST_TARGET_VARIANCE

    def target_normals(self, cells: Cells) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each component's responsibility, and its mean and variance of the target."""
        levels, scored = self.levels, self.posterior(cells)
        variances = self.noise_variances(scored)
        sum_levels(cells.codes, levels.columns, levels.starts, levels.effect_variances, variances)
        return scored.scores, self.target_means(cells.codes, scored), variances

    def mean_target(self, cells: Cells) -> np.ndarray:
        """Return E[y | seen cells], on the scale that the member was trained on."""
        scored = self.posterior(cells)
        return np.einsum("nk,nk->n", scored.scores, self.target_means(cells.codes, scored))

    def class_probabilities(self, cells: Cells) -> np.ndarray:
        """Return p(class | seen cells), with a column for each class."""
        return (self.posterior(cells).scores @ self.ownership.T).astype(np.float64)

    def check(self, n_levels: np.ndarray, n_classes: int, n_targets: int) -> None:
        check = Checker(self)
        (width,) = check.array("log_weights", np.float32, SOME)
        check.array("owners", np.int64, width)
        check.indices("owners", n_classes)
        check.require(width % LANES == 0, "owners", f"has a length that is no multiple of {LANES}")
        for part in self.levels, self.gaussians:
            Checker(part).array("columns", np.int64, ANY)
        columns = np.sort(np.append(self.levels.columns, self.gaussians.columns))
        is_partition = np.array_equal(columns, np.arange(len(n_levels)))
        check.require(is_partition, "levels", "and gaussians do not hold each column once")
        self.levels.check(n_levels[self.levels.columns], width, has_effects=n_targets > 0)
        self.gaussians.check(n_targets + len(self.gaussians.columns), width)
