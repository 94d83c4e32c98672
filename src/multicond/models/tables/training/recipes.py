"""The kinds of member that an ensemble blends, for each kind of target.

Blending helps because the kinds fail on different tables. These settings are the same for
every table. ``docs/tables.md`` says how they were chosen.
"""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    """How one kind of member is started and trained."""

    n_components: int
    """The number of components for a table of a few thousand rows."""
    partition: Literal["tree", "k-means"]
    """The method that first divides the rows among the components."""
    gaussian: bool = False
    """Whether numbers are jointly Gaussian in a component, and not binned."""
    blur: float = 0.45
    """The distance, on the warped scale, over which a start's counts spread to nearby bins."""
    prior_rows: float = 60.0
    """The weight, in rows, of the whole table's distribution as a prior on a region's counts."""
    covariance_prior: float = 3.0
    """The weight of the pooled covariance as a prior on a component's, in rows per dimension."""
    noise: float = 0.04
    """The deviation of noise added to warped numbers, which keeps variances from collapsing."""
    penalty: float = 1.0
    """A factor on every parameter's L2 penalty."""
    tempered: bool = True
    """Whether the initial model is made less confident while that lowers the validation loss."""
    relevance_power: float = 0.0
    """How strongly k-means favours the columns that are associated with the target."""

    def scaled(self, factor: float) -> "Recipe":
        """Return the recipe with its number of components multiplied by ``factor``."""
        return replace(self, n_components=max(1, round(factor * self.n_components)))


FOR_CLASSES = (
    Recipe(64, "tree", blur=0.25, prior_rows=30, tempered=False),
    Recipe(16, "tree", gaussian=True, covariance_prior=10, noise=0.01),
)
FOR_NUMBERS = (
    Recipe(16, "k-means", blur=0.25, prior_rows=20),
    Recipe(8, "k-means", gaussian=True, prior_rows=20, relevance_power=0.5),
)
# With no target every cell is predicted, so a row is more evidence and the priors are weaker.
_BINNED_DENSITY = Recipe(64, "k-means", blur=0.1, prior_rows=3, penalty=0.02, tempered=False)
FOR_NO_TARGET = (
    _BINNED_DENSITY,
    replace(_BINNED_DENSITY, n_components=32, gaussian=True, covariance_prior=0.3),
)
