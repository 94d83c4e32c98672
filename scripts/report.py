"""Write a target's tables, its report and the closing summary."""

import base64
import textwrap
from pathlib import Path

import pandas as pd

import multicond
from multicond.study.claims.combining import pooled, verdict_on
from multicond.study.planning.jobs import ReportJob, run_stage
from multicond.study.protocol.fits import Exported, read
from multicond.study.report.charts.names import commonest_classes, short_names
from multicond.study.report.overview import by_heading, picture, terminal_lines
from multicond.study.report.templates import template
from multicond.study.report.winner_summary import takeaway
from multicond.study.results.rows import Tables, Timing, as_frame, claims_frame
from multicond.utils.atomic import write_text
from multicond.utils.formulas import as_csv


def main(
    job: ReportJob,
    tables: list[Path],
    figures: list[Path],
    models: list[Path],
    exports: list[Path],
    page: Path,
    summary: Path,
    csv: list[Path],
) -> None:
    results = [read(path, Tables) for path in tables]
    answers = [
        (verdict_on(parts, job.lacking.get(parts[0].claim.id, [])), parts)
        for parts in pooled(each for result in results for each in result.judged)
    ]
    claims = [claim for claim, _ in answers]
    for path in csv:
        frame = claims_frame(claims) if path.stem == "claims" else tidy_table(results, path.stem)
        write_text(path, as_csv(frame, float_format="%.6g"))

    pictures = {
        (path.parent.name, path.stem): base64.b64encode(path.read_bytes()).decode()
        for folder in figures
        for path in folder.glob("*.png")
    }
    exported = {f"{path.stem}.npz": read(path, Exported) for path in exports}
    missing = {Path(job.cache, file.place).absolute(): file for file in job.files if file.problem}
    takeaways = {
        result.name: takeaway(result, exported.get(export.file) if export else None)
        for result in results
        for export in [result.experiment.export]
    }
    is_published = any(result.experiment.has_published_claims for result in results)
    versions = {name: number for each in results for name, number in each.versions.items()}

    html = template("report.html.jinja").render(
        run=job,
        results=results,
        answers=answers,
        groups=by_heading(claims),
        overview=picture(claims, links=True),
        is_published=is_published,
        takeaways=takeaways,
        pictures=pictures,
        exported=exported,
        missing=missing,
        version=multicond.__version__,
        versions=versions,
        first_timings=first_timings,
        shortened_classes=shortened_classes,
    )
    write_text(page, html)

    lines = ["", *terminal_lines(claims)]
    for result in results:
        lines += result.notices
        if opening := takeaways[result.name]:
            lines += [textwrap.fill(opening, 100), ""]
        if (export := result.experiment.export) and export.file in exported:
            label = result.experiment.labels[exported[export.file].method]
            lines.append(f"Model: {models[0].absolute().with_name(export.file)} ({label})")
    if missing:
        lines.append("These files are missing. Put them here, or run again with a network:")
        lines += [*(f"  {path}\n    from {file.urls[0]}" for path, file in missing.items()), ""]
    write_text(summary, "\n".join([*lines, ""]))


def first_timings(result: Tables) -> dict[tuple[str, str, float | None], Timing]:
    """Return the timing of the first restart, by method, case and point of a sweep."""
    return {(row.method, row.case, row.x): row for row in reversed(result.table("timings"))}


def shortened_classes(result: Tables) -> dict[str, str]:
    """Return the full name of each class that a confusion matrix has to call something else."""
    classes = commonest_classes(as_frame([result], "confusions"))
    pairs = zip(short_names(classes), map(str, classes), strict=True)
    return {short: name for short, name in pairs if short != name}


def tidy_table(results: list[Tables], name: str) -> pd.DataFrame:
    frame = as_frame(results, name)
    if name == "comparisons":
        cells = [row.where for result in results for row in result.table(name)]
        return frame.assign(cell=cells)
    frame["experiment"] += [f"/{case}" if case else "" for case in frame.pop("case")]
    return frame


if __name__ == "__main__":
    run_stage(main)
