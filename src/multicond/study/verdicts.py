"""What follows from an experiment's results: the verdicts on its claims, and its winner."""

from dataclasses import dataclass, replace

import numpy as np

from multicond.study.estimates import Estimate
from multicond.study.measures.base import Description
from multicond.study.rows import Verdict
from multicond.study.spec import Claim, Experiment

REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED = "reproduced", "inconclusive", "not reproduced"
IMPROVEMENT = "improvement"
"""The metric that an experiment with ``relative_to`` derives from its first."""


def judge(estimate: Estimate, rule: str, value: float = 0, within: float = 0, sign: int = 1) -> str:
    """Return the verdict on a figure, or on a difference between two methods.

    Each rule allows a range of values. The claim is reproduced if the whole interval is inside
    that range, not reproduced if all of it is outside, and otherwise inconclusive.
    """
    just_above_zero = np.finfo(float).tiny
    least, most = {
        "at_most": (-np.inf, value),
        "at_least": (value, np.inf),
        "beats": (just_above_zero, np.inf) if sign > 0 else (-np.inf, -just_above_zero),
        "ties": (value - within, value + within),
    }[rule]
    _, low, high = estimate.with_interval()
    if least <= low and high <= most:
        return REPRODUCED
    return NOT_REPRODUCED if high < least or low > most else INCONCLUSIVE


@dataclass(frozen=True)
class Findings:
    experiment: Experiment
    metrics: dict[str, Description]
    overall: dict[tuple[str, str, float | None], Estimate]
    """Results over all of the experiment's data, by method, metric and point on a curve."""

    def at(self, method: str, metric: str, x: float | None) -> Estimate | None:
        """Return a result at a point. A method with no sweep has the same one at every point."""
        return self.overall.get((method, metric, x)) or self.overall.get((method, metric, None))

    def ranking(self, metric: str, x: float | None = None) -> dict[str, Estimate]:
        """Return the methods that have a result, from the best to the worst."""
        results = [(name, e) for name in self.experiment.methods if (e := self.at(name, metric, x))]
        results = [(name, each) for name, each in results if not np.isnan(each.value)]
        return dict(sorted(results, key=lambda pair: -self.metrics[metric].sign * pair[1].value))

    def lead(self, metric: str, first: Estimate, second: Estimate) -> tuple[float, float, float]:
        """Return how much better one result is than another, with its interval."""
        return (first - second if self.metrics[metric].sign > 0 else second - first).with_interval()

    def verdict(self, claim: Claim) -> Verdict:
        source = self.experiment.source if claim.source is None else claim.source
        row = Verdict(claim.id, source, claim.text, claim.published)
        if claim.untested is not None:
            return replace(row, note=claim.untested)
        ((rule, other),) = claim.rules.items()
        rivals, value = ([other], 0.0) if isinstance(other, str) else ([], other)
        published = value if claim.published is None and not rivals else claim.published
        row = replace(row, published=published, rule=self._in_words(claim, rule, rivals, value))
        results = []
        for method in claim.method, *rivals:
            if not (result := self.at(method, claim.metric, claim.at)):
                note = f"{method} gave no {claim.metric}."
                return replace(row, note=note if self.overall else "Its data are missing.")
            results.append(result)
        estimate = results[0] - results[1] if rivals else results[0]
        verdict = judge(estimate, rule, value, claim.within or 0, self.metrics[claim.metric].sign)
        ours, low, high = estimate.with_interval()
        note = " ".join(filter(None, ["" if verdict == REPRODUCED else claim.gap, claim.note]))
        return replace(row, ours=ours, low=low, high=high, verdict=verdict, note=note)

    def _in_words(self, claim: Claim, rule: str, rivals: list[str], value: float) -> str:
        subject = " minus ".join(self.experiment.labels[name] for name in [claim.method, *rivals])
        test = {
            "at_most": f"at most {value}",
            "at_least": f"at least {value}",
            "beats": "in favour of the first",
            "ties": f"within {claim.within} of {value or 0}",
        }[rule]
        metric = self.metrics[claim.metric].label if claim.metric in self.metrics else claim.metric
        return f"{metric}{'' if claim.at is None else f' at {claim.at}'}: {subject}, {test}"

    def conclusion(self) -> str | None:
        """Say which method did best on the first metric, and whether its lead is beyond noise."""
        metric = self.experiment.metrics[0]
        if len(ranking := self.ranking(metric)) < 2:
            return None
        winner, runner_up, *_ = (self.experiment.labels[name] for name in ranking)
        best, second, *_ = ranking.values()
        label, (lead, low, high) = self.metrics[metric].label, self.lead(metric, best, second)
        if lead < 1e-12:
            return (
                f"No method won: {winner} and {runner_up} tie for the best test {label}, "
                f"{best.value:.3f}, so the gap is within noise."
            )
        return (
            f"{winner} won, with test {label} {best.value:.3f}; its lead of {lead:.3f} over "
            f"{runner_up} (95% interval {low:.3f} to {high:.3f}) is "
            f"{'within' if low <= 0 else 'beyond'} noise."
        )
