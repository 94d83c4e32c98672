"""Judging each of a claim's comparisons on one experiment's evidence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from multicond.study.results.averages import Evidence, Findings
from multicond.study.results.rows import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NO_VERDICT,
    TIE,
    Judged,
    Outcome,
)
from multicond.study.spec.claim import Claim, Comparison, Options, cells
from multicond.study.spec.experiment import Experiment

REPEATS, REPEATS_IF_GENERATED, REPEATS_IF_SLOW = 10, 20, 5
"""The repeats that a verdict needs: usually, on generated data, and with ``slow_fits``."""


def allowed_range(comparison: Comparison, sign: int) -> tuple[float, float]:
    """Return the least and the greatest value that a comparison's rule allows."""
    ((rule, other),) = comparison.rules.items()
    target, within = 0.0 if isinstance(other, str) else other, comparison.within or 0
    return {
        "at_most": (-np.inf, target),
        "at_least": (target, np.inf),
        "beats": (0.0, np.inf) if sign > 0 else (-np.inf, 0.0),
        "ties": (target - within, target + within),
    }[rule]


def judge(low: float, high: float, comparison: Comparison, sign: int) -> str:
    """Return the verdict on a comparison, given its interval.

    It holds if the rule allows the whole interval, and fails if the rule allows none of it.
    Otherwise, a method that was to beat another ties if the interval is within the tolerance.
    """
    least, greatest = allowed_range(comparison, sign)
    if comparison.beats:  # A difference of exactly zero is no win.
        least, greatest = np.nextafter([least, greatest], [np.inf, -np.inf])
    is_close = bool(comparison.beats) and max(-low, high) <= (comparison.tolerance or 0)
    if least <= low and high <= greatest:
        return HOLDS
    if is_close and low <= 0 <= high:
        return TIE
    return FAILS if high < least or low > greatest else INCONCLUSIVE


def judged(claim: Claim, name: str, evidence: Evidence) -> Judged:
    """Return a claim with the outcome of each of its comparisons in the experiment ``name``."""
    experiment, outcomes = evidence.experiment, list[Outcome]()
    comparisons = claim.comparisons() if claim.untested is None else ()
    for options, comparison in comparisons:
        findings = evidence.findings(comparison.data, claim.same_test_rows)
        for setting, points in _points(comparison, experiment):
            outcome = _outcome(claim, options | setting, comparison, points, findings)
            outcomes.append(_with_repeats(outcome, comparison.data, evidence))
    return as_part(claim, name, experiment, outcomes, has_data=bool(evidence.samples))


def as_part(
    claim: Claim, name: str, experiment: Experiment, outcomes: list[Outcome], has_data: bool = True
) -> Judged:
    """Return one experiment's part of a claim."""
    default_source = "" if claim.kind == "ours" else experiment.source
    source = default_source if claim.source is None else claim.source
    controls = [experiment.labels.get(control, control) for control in claim.tested_by]
    return Judged(claim, name, source, controls, outcomes, has_data)


def _points(
    comparison: Comparison, experiment: Experiment
) -> Iterator[tuple[Options, dict[str, float | None]]]:
    """Yield each cell of the methods' ``choices``, and the ``x`` of each method's result in it."""
    names = comparison.methods
    recipes = {name: experiment.fitted[experiment.owner(name)] for name in names}
    choices = {key: values for each in recipes.values() for key, values in each.choices.items()}
    for cell in cells(choices):
        points: dict[str, float | None] = dict.fromkeys(names, comparison.at)
        for name, recipe in recipes.items():
            if recipe.choices:
                its_options = {key: cell[key] for key in recipe.choices}
                points[name] = next(
                    x for x, setting in recipe.points.items() if setting == its_options
                )
        yield {key: str(value) for key, value in cell.items()}, points


def _outcome(
    claim: Claim,
    options: Options,
    comparison: Comparison,
    points: dict[str, float | None],
    findings: Findings,
) -> Outcome:
    outcome = Outcome(
        claim.id,
        options,
        _in_words(comparison, findings),
        comparison.published,
        primary=claim.is_primary(options),
        rival="".join(findings.experiment.labels[name] for name in comparison.rivals),
    )
    results = []
    for method in comparison.methods:
        result = findings.at(method, comparison.metric, points[method])
        if result is None or np.isnan(result.value):
            return replace(outcome, note=f"{method} gave no {comparison.metric}.")
        results.append(result)
    estimate, *rivals = results
    if rivals:
        estimate = estimate / rivals[0] if comparison.divided_by else estimate - rivals[0]
    (ours, low, high), sign = estimate.with_interval(), findings.metrics[comparison.metric].sign
    least, greatest = allowed_range(comparison, sign)
    outcome = replace(outcome, allowed_low=least, allowed_high=greatest)
    return replace(
        outcome, ours=ours, low=low, high=high, verdict=judge(low, high, comparison, sign)
    )


def _with_repeats(outcome: Outcome, data: str | None, evidence: Evidence) -> Outcome:
    """Record the number of repeats. With too few, flag the verdict or withhold it."""
    samples = [each for name, each in evidence.samples.items() if data in (name, None)]
    if outcome.ours is None:
        return outcome if samples else replace(outcome, note="Its data are missing.")
    outcome = replace(outcome, repeats=min(len(sample.cases) for sample in samples))
    for sample in sorted(samples, key=lambda each: len(each.cases)):
        count, usual = len(sample.cases), REPEATS_IF_GENERATED if sample.units is None else REPEATS
        needed = REPEATS_IF_SLOW if evidence.experiment.slow_fits else usual
        if count < needed:
            note = f"A verdict on {sample.name} needs {needed} repeats, and it has {count}."
            return replace(outcome, verdict=NO_VERDICT, note=note)
        if count < usual:
            name = sample.name if len(samples) == 1 else "a data set"
            note = f"Only {outcome.repeats} repeats of {name}, because its fits are slow."
            outcome = replace(outcome, note=note)
    return outcome


def _in_words(comparison: Comparison, findings: Findings) -> str:
    ((rule, other),) = comparison.rules.items()
    labels = [findings.experiment.labels[name] for name in comparison.methods]
    subject = (" divided by " if comparison.divided_by else " minus ").join(labels)
    test = {
        "at_most": f"at most {other}",
        "at_least": f"at least {other}",
        "beats": "in favour of the first",
        "ties": f"within {comparison.within} of {0 if isinstance(other, str) else other}",
    }[rule]
    metric = comparison.metric
    what = findings.metrics[metric].label if metric in findings.metrics else metric
    what += "" if comparison.at is None else f" at {comparison.at}"
    what += "" if comparison.data is None else f" on {comparison.data}"
    return f"{what}: {subject}, {test}"
