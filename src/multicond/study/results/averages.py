"""An experiment's results over its repeats and data sets, and its winner."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from multicond.study.metrics.base import Description
from multicond.study.results.bootstrap import Estimate, mean_over_data_sets
from multicond.study.results.rows import Evaluation, Measurement
from multicond.study.spec.experiment import Experiment

IMPROVEMENT = "improvement"
"""The metric that an experiment with ``relative_to`` derives from its first."""
Point = tuple[str, str, float | None]
"""A method, a metric, and a point on a curve or None."""


@dataclass(frozen=True)
class Findings:
    """The estimate of each metric for each method, averaged over the cases."""

    experiment: Experiment
    metrics: dict[str, Description]
    overall: dict[Point, Estimate]

    def at(self, method: str, metric: str, x: float | None) -> Estimate | None:
        """Return a result at a point. A method with no sweep has the same one at every point."""
        return self.overall.get((method, metric, x)) or self.overall.get((method, metric, None))

    def ranking(self, metric: str, x: float | None = None) -> dict[str, Estimate]:
        """Return the methods that have a result, from the best to the worst."""
        results = [(name, e) for name in self.experiment.methods if (e := self.at(name, metric, x))]
        results = [(name, each) for name, each in results if not np.isnan(each.value)]
        return dict(sorted(results, key=lambda pair: -self.metrics[metric].sign * pair[1].value))

    def fair_ranking(self, metric: str) -> dict[str, Estimate]:
        """Return the ranking without the oracles, which have seen the test scores."""
        ranking = self.ranking(metric).items()
        return {name: each for name, each in ranking if not self.experiment.is_oracle(name)}

    def lead(self, metric: str, first: Estimate, second: Estimate) -> tuple[float, float, float]:
        """Return how much better one result is than another, with its interval."""
        return (first - second if self.metrics[metric].sign > 0 else second - first).with_interval()

    def with_improvements(self) -> "Findings":
        """Return a copy with each method's relative improvement on the ``relative_to`` method."""
        experiment, first = self.experiment, self.experiment.metrics[0]
        metrics, overall = dict(self.metrics), dict(self.overall)
        for (name, metric, x), baseline in self.overall.items():
            if (name, metric) == (experiment.relative_to, first):
                label = f"relative improvement on {experiment.labels[name]}"
                metrics[IMPROVEMENT] = replace(metrics[first], label=label)
                for method in experiment.methods:
                    if ours := self.at(method, first, x):
                        overall[method, IMPROVEMENT, x] = ours.improvement_on(baseline)
        return Findings(experiment, metrics, overall)

    def conclusion(self) -> str | None:
        """Say which method did best on the first metric, and whether its lead is beyond noise."""
        metric = self.experiment.metrics[0]
        if len(ranking := self.fair_ranking(metric)) < 2:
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


class Evidence:
    """All of an experiment's measurements, case by case."""

    def __init__(self, experiment: Experiment, evaluations: list[Evaluation], seed: int) -> None:
        self.experiment, self.seed = experiment, seed
        self.metrics = {name: each for e in evaluations for name, each in e.metrics.items()}
        self.samples = {sample.name: sample for e in evaluations for sample in e.samples}
        self.by_case: dict[Point, dict[str, Estimate]] = defaultdict(dict)
        for row in (row for e in evaluations for row in e.rows if isinstance(row, Measurement)):
            self.by_case[row.method, row.metric, row.x][row.case] = row.estimate
        self.findings = cache(self._findings)

    def _findings(self, data: str | None = None, fixed_rows: bool = False) -> Findings:
        """Return the means over one data set or all, omitting any result that a case lacks.

        With ``fixed_rows``, the intervals cover the repeats alone, and not the choice of test rows.
        """
        samples = [each for name, each in self.samples.items() if data in (name, None)]
        cases, overall = [case for sample in samples for case in sample.cases], {}
        for point, found in self.by_case.items():
            if not (cases and found.keys() >= set(cases)):
                continue
            means = [
                each.mean([found[case] for case in each.cases], self.seed, fixed_rows)
                for each in samples
            ]
            # Every case counts equally, so a data set counts once for each of its repeats.
            n_cases = [len(sample.cases) for sample in samples]
            overall[point] = mean_over_data_sets(means, n_cases)
        return Findings(self.experiment, self.metrics, overall).with_improvements()
