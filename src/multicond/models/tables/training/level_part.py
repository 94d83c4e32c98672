"""The trainable form of a member's ``Levels``.

    logits = start + A (class effect + component effect)
    effects on a numeric target = A′ (shared effect + component effect)

The effects begin at 0, and A and A′ are the bands of ``Grid.effect_band``.
"""

import numpy as np

from multicond.models.tables.ensemble import level_kernels as kernels
from multicond.models.tables.ensemble.member import Levels
from multicond.models.tables.ensemble.term_kernels import indicators
from multicond.models.tables.training.level_grid import TINY, Grid
from multicond.models.tables.training.parameters import Arrays, Parameter
from multicond.models.tables.training.partition import Partition
from multicond.models.tables.training.problem import NO_ROWS, Gradient
from multicond.models.tables.training.recipes import Recipe

EXCLUDED_LOGIT = -3.0
"""Added to the logit of a level outside a tree's leaf, so that smoothing does not erase splits."""
CLASS_PRIOR_ROWS = 10.0


class LevelPart:
    def __init__(
        self,
        grid: Grid,
        codes: np.ndarray,
        partition: Partition,
        excluded: np.ndarray,
        relevance: np.ndarray,
        recipe: Recipe,
        has_effects: bool,
    ) -> None:
        self.grid, self.has_effects = grid, has_effects
        self.owners, self.ownership = partition.owners, indicators(partition.owners)
        self.log_shares = np.log(grid.shares[:, None] + TINY)
        counts = grid.blurred(grid.tally(codes, partition.membership), recipe.blur)
        departure = np.log(self._estimate(counts, partition, recipe) + TINY) - self.log_shares
        self.departure = (departure + EXCLUDED_LOGIT * excluded).astype(np.float32)
        self.temper(1.0)

        # A column that says little about the target gets small effects.
        scales = relevance**0.3 / np.sqrt(np.mean(relevance**0.6))
        self.band = grid.effect_band(scales[grid.columns], trend=1.0)
        scales = scales * min(1, 10 / len(scales)) ** 0.5  # The effects of all columns add up.
        self.target_band = grid.effect_band(scales[grid.columns], trend=2.0)

        n_levels, (n_owners, n_components) = len(counts), self.ownership.shape
        self.parameters = {
            "class logits": Parameter((n_levels, n_owners), rate=1.5, penalty=1.0),
            "component logits": Parameter((n_levels, n_components), rate=1.2, penalty=3.0),
        }
        if has_effects:
            self.parameters |= {
                "shared effects": Parameter((n_levels, 1), rate=0.7, penalty=2.0),
                "component effects": Parameter((n_levels, n_components), rate=0.45, penalty=100.0),
            }

    def _estimate(self, counts: np.ndarray, partition: Partition, recipe: Recipe) -> np.ndarray:
        """Estimate p(level | component), shrunk towards its region's and the whole table's."""
        grid, regions = self.grid, indicators(np.unique(partition.regions, return_inverse=True)[1])
        pooled = grid.shares[:, None]
        of_region = self._shrunk(counts @ regions.T, pooled, recipe.prior_rows, recipe) @ regions
        if len(self.ownership) == 1:
            return of_region
        # A class's effect is the ratio of its counts to those expected from its regions alone, so
        # that the regions' effects are not counted twice.
        observed, expected = (
            each @ self.ownership.T + CLASS_PRIOR_ROWS * pooled + TINY
            for each in (counts, of_region * grid.totals(counts))
        )
        prior = grid.normalised(of_region * ((observed / expected) @ self.ownership))
        return self._shrunk(counts, prior, 3 * recipe.prior_rows, recipe)

    def _shrunk(
        self, counts: np.ndarray, prior: np.ndarray, prior_rows: float, recipe: Recipe
    ) -> np.ndarray:
        """Add ``prior_rows`` of the prior, or fewer where χ² shows that the counts depart from it.

        So a component is sharp in the few columns that define it, and flat in the others.
        """
        grid = self.grid
        n_free = np.maximum(grid.totals((grid.shares > 0).astype(np.float32)) - 1, 1)
        # Blurring leaves about one degree of freedom for each four lengths of the column's line.
        span = grid.totals(np.nan_to_num(np.diff(grid.positions, prepend=np.nan)))
        n_free = np.where(span > 0, np.minimum(n_free, 1 + span / (4 * recipe.blur)), n_free)
        n_free = n_free.astype(np.float32)[:, None]
        sizes = grid.totals(counts)
        squares = (counts - sizes * prior) ** 2 / ((sizes + 1) * prior + 0.1 / n_free)
        return grid.normalised(counts + prior * prior_rows / (grid.totals(squares) / n_free + 0.05))

    def temper(self, sharpness: float) -> None:
        """Interpolate the initial logits between the whole table's (0) and the components' (1)."""
        self.start = self.log_shares + np.float32(sharpness) * self.departure

    def build(self, values: Arrays) -> Levels:
        starts = self.grid.starts
        free = kernels.add_by_owner(values["component logits"], values["class logits"], self.owners)
        logits = kernels.smooth(free, starts, self.band)
        logits += self.start
        self.probabilities = kernels.normalise_levels(logits, starts)
        if not self.has_effects:
            return Levels(self.grid.columns, starts, logits, NO_ROWS, NO_ROWS)
        free = kernels.add_by_owner(
            values["component effects"], values["shared effects"], self.owners
        )
        effects = kernels.smooth(free, starts, self.target_band)
        variances = kernels.average_effects(effects, starts, self.probabilities)
        return Levels(self.grid.columns, starts, logits, effects, variances)

    def differentiate(
        self, levels: Levels, codes: np.ndarray, gradient: Gradient, out: Arrays
    ) -> None:
        """Fill in the parameters' gradients. ``levels`` must be the latest that were built."""
        starts = self.grid.starts
        by_logits = self.grid.tally(codes, gradient.scores)
        if self.has_effects:
            by_effects = self.grid.tally(codes, gradient.means)
            kernels.through_averages(
                by_logits,
                by_effects,
                self.grid.tally(codes, gradient.variances),
                starts,
                self.probabilities,
                levels.effects,
            )
            out["component effects"][:] = kernels.smooth(by_effects, starts, self.target_band)
            kernels.sum_by_owner(out["component effects"], self.owners, out["shared effects"])
        kernels.through_softmax(by_logits, starts, self.probabilities)
        out["component logits"][:] = kernels.smooth(by_logits, starts, self.band)
        kernels.sum_by_owner(out["component logits"], self.owners, out["class logits"])
