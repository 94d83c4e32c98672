"""The max-margin tagger with a Laplace prior, reparametrised so that C and λ tune separately."""

from multicond.models.taggers.tagger import MaxMarginTagger
from multicond.utils.validation import Seed


def laplace_tagger(
    gaussian_C: float, prior_strength: float, max_iter: int = 3000, random_state: Seed = None
) -> MaxMarginTagger:
    """Return a tagger that tends to the Gaussian prior's, with C = ``gaussian_C``, as λ → 0.

    The prior's variance is 2/λ, so its own C is ``gaussian_C`` · λ/2.
    """
    return MaxMarginTagger(
        gaussian_C * prior_strength / 2,
        prior="laplace",
        prior_strength=prior_strength,
        calibration_fraction=0,
        max_iter=max_iter,
        random_state=random_state,
    )
