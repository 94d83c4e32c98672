"""Intervals, paired differences and the verdicts that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

N_DRAWS = 2000
REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN = (
    "reproduced",
    "inconclusive",
    "not reproduced",
    "not run",
)
RULES = ("at_most", "at_least", "beats", "ties")
IMPROVEMENT = "improvement"
"""The metric that an experiment with ``relative_to`` derives from its first."""


@dataclass(frozen=True)
class Estimate:
    """A figure and its bootstrap draws. All methods share the draws, so differences are paired."""

    value: float
    draws: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def improvement_on(self, other: "Estimate") -> "Estimate":
        """Return the lecture's relative improvement ratio."""
        return Estimate(self.value / other.value - 1, self.draws / other.draws - 1)

    def interval(self) -> tuple[float, float]:
        """Return the central 95% of the draws."""
        low, high = np.nanquantile(self.draws, [0.025, 0.975])
        return float(low), float(high)

    def columns(self) -> dict[str, float]:
        """Return the value and its interval as columns of a table."""
        low, high = self.interval()
        return {"value": float(self.value), "low": low, "high": high}


def mean_over_cases(estimates: list[Estimate], resample: bool, seed: int) -> Estimate:
    """Average over data sets: a fixed list of them or, with ``resample``, a random sample."""
    values = np.array([estimate.value for estimate in estimates])
    if resample:
        draws = np.random.default_rng(seed).choice(values, (len(values), N_DRAWS))
    else:
        draws = np.array([estimate.draws for estimate in estimates])
    return Estimate(values.mean(), draws.mean(axis=0))


def judge(
    claim: dict[str, Any], sign: int, estimate_of: Callable[[str], Estimate]
) -> tuple[Estimate, str]:
    """Return the quantity that a claim is about, and the verdict on it.

    Each rule allows a range of values. The claim is reproduced if the whole interval is inside
    that range, not reproduced if all of it is outside, and otherwise inconclusive.
    """
    (rule,) = (rule for rule in RULES if rule in claim)
    ours, other = estimate_of(claim["method"]), claim[rule]
    if isinstance(other, str):
        ours, other = ours - estimate_of(other), 0.0
    margin, just_above_zero = claim.get("within", 0.0), np.finfo(float).tiny
    least, most = {
        "at_most": (-np.inf, other),
        "at_least": (other, np.inf),
        "beats": (just_above_zero, np.inf) if sign > 0 else (-np.inf, -just_above_zero),
        "ties": (other - margin, other + margin),
    }[rule]
    low, high = ours.interval()
    if least <= low and high <= most:
        return ours, REPRODUCED
    return ours, NOT_REPRODUCED if high < least or low > most else INCONCLUSIVE
