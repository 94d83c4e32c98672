"""Write a target's tables, its report and the closing summary."""

import base64
import textwrap
from dataclasses import fields
from pathlib import Path

import jinja2
import pandas as pd

import multicond
from multicond.files.writing.safe_csv import as_csv
from multicond.study.claims.combining import pooled, verdict_on, worded
from multicond.study.planning.jobs import ReportJob, run_stage
from multicond.study.protocol.fits import Exported, read
from multicond.study.report.charts.names import commonest_classes, short_names
from multicond.study.report.claims_summary import (
    VERDICT_HEADINGS,
    Answer,
    base_verdict,
    counts_by_kind,
    sentences_by_work,
)
from multicond.study.report.formatting import as_figure, padded
from multicond.study.report.winner_summary import takeaway
from multicond.study.results.rows import Tables, Timing, Verdict, as_frame
from multicond.study.spec.documents import TEMPLATES
from multicond.utils.atomic import write_text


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
        Answer(verdict_on(parts, job.left_out.get(parts[0].claim.id, [])), parts)
        for parts in pooled(each for result in results for each in result.judged)
    ]
    claims, openings = [answer.row for answer in answers], sentences_by_work(answers)
    for path in csv:
        frame = claims_table(claims) if path.stem == "claims" else tidy_table(results, path.stem)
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

    context = {"versions": versions, "results": results, "is_published": is_published, "run": job}
    context |= {"answers": answers, "openings": openings, "counts": counts_by_kind(answers)}
    context |= {
        "takeaways": takeaways,
        "pictures": pictures,
        "exported": exported,
        "missing": missing,
    }
    write_text(page, template().render(context))

    lines = ["", *claim_lines(claims, is_published)]
    for work, sentences in openings.items():
        lines += [textwrap.fill(" ".join([f"{work}:", *sentences]), 100), ""]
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


def template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(TEMPLATES)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["figure"] = as_figure
    environment.globals |= {"version": multicond.__version__, "first_timings": first_timings}
    environment.globals |= {
        "verdict_headings": VERDICT_HEADINGS,
        "base_verdict": base_verdict,
        "worded": worded,
    }
    environment.globals["shortened_classes"] = shortened_classes
    environment.tests["is_overall_in"] = lambda metric, result: not result.metrics[metric].variant
    return environment.get_template("report.html.jinja")


def first_timings(result: Tables) -> dict[tuple[str, str, float | None], Timing]:
    """Return the timing of the first restart, by method, case and point of a sweep."""
    return {(row.method, row.case, row.x): row for row in reversed(result.table("timings"))}


def shortened_classes(result: Tables) -> dict[str, str]:
    """Return the full name of each class that a confusion matrix has to call something else."""
    classes = commonest_classes(as_frame([result], "confusions"))
    pairs = zip(short_names(classes), map(str, classes), strict=True)
    return {short: name for short, name in pairs if short != name}


def claims_table(claims: list[Verdict]) -> pd.DataFrame:
    columns = [field.name for field in fields(Verdict) if field.name not in ("rule", "tally")]
    return pd.DataFrame(map(vars, claims), columns=columns)


def tidy_table(results: list[Tables], name: str) -> pd.DataFrame:
    frame = as_frame(results, name)
    if name == "comparisons":
        cells = [row.where for result in results for row in result.table(name)]
        return frame.assign(cell=cells).drop(columns="margin")
    frame["experiment"] += [f"/{case}" if case else "" for case in frame.pop("case")]
    return frame


def claim_lines(claims: list[Verdict], is_published: bool) -> list[str]:
    ours = "ours" if is_published else "estimate"
    rows = [["claim", "published", ours, "95% interval", "verdict"]]
    for claim in claims:
        interval = "" if claim.low is None else f"{as_figure(claim.low)} to {as_figure(claim.high)}"
        figures = (
            textwrap.shorten(as_figure(claim.published), 24, placeholder="…"),
            as_figure(claim.ours),
            interval,
        )
        rows.append([claim.id, *figures, claim.verdict])
    rows = [row if is_published else [row[0], *row[2:]] for row in rows]
    return [*("  ".join(row).rstrip() for row in padded(rows)), ""] if claims else []


if __name__ == "__main__":
    run_stage(main)
