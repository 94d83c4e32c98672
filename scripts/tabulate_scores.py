"""Gather one experiment's evaluations into tables, and judge its claims."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from multicond.study.claims.combining import pooled, verdict_on
from multicond.study.claims.judging import judged
from multicond.study.claims.words import worded
from multicond.study.planning.jobs import TabulateJob, run_stage
from multicond.study.protocol.fits import read, write
from multicond.study.report.paper_tables import as_latex, as_markdown, paper_table
from multicond.study.results.averages import IMPROVEMENT, Evidence, Findings, Point
from multicond.study.results.bootstrap import Estimate
from multicond.study.results.rows import (
    CurvePoint,
    Difference,
    Evaluation,
    Measurement,
    Outcome,
    Row,
    Score,
    Tables,
    Verdict,
)
from multicond.utils.atomic import write_text


def main(
    job: TabulateJob, evaluations: list[Path], tables: Path, markdown: Path, latex: Path
) -> None:
    evaluated = [read(path, Evaluation) for path in evaluations]
    evidence = Evidence(job.experiment, evaluated, job.seed)
    findings = evidence.findings()
    claims = [judged(claim, job.name, evidence) for claim in job.experiment.claims]

    found: list[Row | Outcome | Verdict] = []
    found += [row for each in evaluated for row in each.rows if not isinstance(row, Measurement)]
    found += scores(evidence)
    found += differences(findings)
    found += map(verdict_on, pooled(claims))
    for each in claims:
        found += [replace(o, verdict=worded(o.verdict, each.claim.kind)) for o in each.outcomes]
    versions = {name: number for each in evaluated for name, number in each.versions.items()}
    notices = evaluated[0].notices if evaluated else []
    conclusion = findings.conclusion() if job.experiment.conclude else None
    if evaluated and not findings.overall:
        conclusion = f"{job.name} has no scores: no metric applies, or every fit diverged."
    write(
        tables,
        Tables(
            job.name, job.experiment, found, findings.metrics, versions, conclusion, claims, notices
        ),
    )

    table = paper_table(findings)
    write_text(markdown, as_markdown(table, job.experiment.title))
    write_text(latex, as_latex(table, job.experiment.title))


def scores(evidence: Evidence) -> Iterator[Score]:
    """Yield each result over all the data, over each repeated data set, and in each case."""
    findings, samples = evidence.findings(), evidence.samples
    repeated = [name for name, each in samples.items() if len(samples) > 1 and len(each.cases) > 1]
    for point in evidence.by_case | findings.overall:
        means = {"": findings} | {name: evidence.findings(name) for name in repeated}
        estimates = {
            case: each.overall[point] for case, each in means.items() if point in each.overall
        }
        if evidence.experiment.has_repeats or len(samples) > 1:
            estimates |= evidence.by_case.get(point, {})
        for case, estimate in estimates.items():
            yield score(findings, point, case, estimate)


def score(findings: Findings, point: Point, case: str, estimate: Estimate) -> Score:
    experiment, (method, metric, x) = findings.experiment, point
    swept = experiment.relative_to if metric == IMPROVEMENT else method
    x_name = findings.metrics[metric].x_name or experiment.swept(swept or method)
    figures = method, case, metric, *estimate.with_interval()
    return CurvePoint(*figures, x_name, x) if x_name else Score(*figures)


def differences(findings: Findings) -> Iterator[Difference]:
    """Yield each paired difference. One that names no point of a curve is given at every point."""
    for wanted in findings.experiment.differences:
        metric = wanted.metric or findings.experiment.metrics[0]
        points = [x for *key, x in findings.overall if key == [wanted.method, metric]]
        for x in points if wanted.at is None else [wanted.at]:
            ours, other = (findings.at(name, metric, x) for name in (wanted.method, wanted.minus))
            if ours and other:
                figures = (ours - other).with_interval()
                yield Difference(wanted.method, "", metric, *figures, wanted.minus, x)


if __name__ == "__main__":
    run_stage(main)
