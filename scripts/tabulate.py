"""Gather one experiment's evaluations into tables, and judge its claims."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from multicond.atomic import write_text
from multicond.study.estimates import mean_over_cases
from multicond.study.jobs import TabulateJob, run_stage
from multicond.study.paper_tables import PaperTable
from multicond.study.records import read, write
from multicond.study.rows import (
    CurvePoint,
    Difference,
    Evaluation,
    Measurement,
    Row,
    Score,
    Tables,
    Verdict,
)
from multicond.study.verdicts import IMPROVEMENT, Findings


def main(
    job: TabulateJob, evaluations: list[Path], tables: Path, markdown: Path, latex: Path
) -> None:
    evaluated = [read(path, Evaluation) for path in evaluations]
    rows = [row for result in evaluated for row in result.rows]
    metrics = {name: each for result in evaluated for name, each in result.metrics.items()}
    findings = Findings(job.experiment, metrics, overall={})
    found: list[Row | Verdict] = [row for row in rows if not isinstance(row, Measurement)]
    found += add_means(findings, rows, job.seed)
    found += add_improvements(findings)
    found += differences(findings)
    found += map(findings.verdict, job.experiment.claims)
    versions = evaluated[0].versions if evaluated else {}
    conclusion = findings.conclusion() if job.experiment.conclude else None
    if evaluated and not findings.overall:
        conclusion = f"{job.name} has no scores: no metric applies, or every fit diverged."
    write(tables, Tables(job.name, job.experiment, found, metrics, versions, conclusion))

    table = PaperTable.of(findings)
    write_text(markdown, table.markdown())
    write_text(latex, table.latex())


def score(row: Measurement, x_name: str | None) -> Score:
    figures = row.method, row.case, row.metric, *row.estimate.with_interval()
    return CurvePoint(*figures, x_name, row.x) if x_name else Score(*figures)


def add_means(findings: Findings, rows: list[Row], seed: int) -> list[Score]:
    """Add each result's mean over the cases to the findings. Return its row, and each case's."""
    points, n_cases = defaultdict(list), len({row.case for row in rows})
    for row in rows:
        if isinstance(row, Measurement):
            points[row.method, row.metric, row.x].append(row)
    experiment, scores = findings.experiment, []
    for (method, metric, x), by_case in points.items():
        x_name = findings.metrics[metric].x_name or experiment.swept(method)
        if len(by_case) == n_cases:
            mean = mean_over_cases([row.estimate for row in by_case], experiment.has_repeats, seed)
            findings.overall[method, metric, x] = mean
            scores.append(score(Measurement(method, "", metric, x, mean), x_name))
        scores += [score(row, x_name) for row in by_case if row.case]
    return scores


def add_improvements(findings: Findings) -> list[Score]:
    """Add each method's gain on the baseline, along its sweep, to the findings. Return the rows."""
    experiment, first, scores = findings.experiment, findings.experiment.metrics[0], []
    for (name, metric, x), baseline in list(findings.overall.items()):
        if (name, metric) == (experiment.relative_to, first):
            label = f"relative improvement on {experiment.labels[name]}"
            findings.metrics[IMPROVEMENT] = replace(findings.metrics[first], label=label)
            for method in experiment.methods:
                if ours := findings.at(method, first, x):
                    row = Measurement(method, "", IMPROVEMENT, x, ours.improvement_on(baseline))
                    findings.overall[method, IMPROVEMENT, x] = row.estimate
                    scores.append(score(row, experiment.swept(name)))
    return scores


def differences(findings: Findings) -> Iterator[Difference]:
    for wanted in findings.experiment.differences:
        metric, x = wanted.metric or findings.experiment.metrics[0], wanted.at
        ours, other = findings.at(wanted.method, metric, x), findings.at(wanted.minus, metric, x)
        if ours and other:
            figures = (ours - other).with_interval()
            yield Difference(wanted.method, "", metric, *figures, wanted.minus, x)


if __name__ == "__main__":
    run_stage(main)
