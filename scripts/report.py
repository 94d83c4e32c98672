"""Write a target's tables, its report and the closing summary."""

import base64
import textwrap
from pathlib import Path

import jinja2
import pandas as pd

import multicond
from multicond.atomic import write_text
from multicond.data.spreadsheet import as_csv
from multicond.study.documents import TEMPLATE
from multicond.study.formatting import as_figure, padded
from multicond.study.jobs import ReportJob, run_stage
from multicond.study.records import Exported, read
from multicond.study.rows import Tables, Verdict, as_frame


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
    for path in csv:
        write_text(path, as_csv(tidy_table(results, path.stem), float_format="%.6g"))

    pictures = {
        (path.parent.name, path.stem): base64.b64encode(path.read_bytes()).decode()
        for folder in figures
        for path in folder.glob("*.png")
    }
    claims = [claim for result in results for claim in result.table("claims")]
    exported = {f"{path.stem}.npz": read(path, Exported) for path in exports}
    missing = {Path(job.cache, file.place).absolute(): file for file in job.files if file.problem}
    is_published = any(result.experiment.has_published_claims for result in results)

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["figure"] = as_figure
    context = {"results": results, "claims": claims, "is_published": is_published, "run": job}
    context |= {"pictures": pictures, "exported": exported, "missing": missing}
    template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    write_text(page, template.render(context, version=multicond.__version__))

    lines = ["", *claim_lines(claims, is_published)]
    for result in results:
        if result.conclusion:
            lines += [textwrap.fill(result.conclusion, 100), ""]
        if (export := result.experiment.export) and export.file in exported:
            label = result.experiment.labels[exported[export.file].method]
            lines.append(f"Model: {models[0].absolute().with_name(export.file)} ({label})")
    if missing:
        lines.append("These files are missing. Put them here, or run again with a network:")
        lines += [*(f"  {path}\n    from {file.urls[0]}" for path, file in missing.items()), ""]
    write_text(summary, "\n".join([*lines, ""]))


def tidy_table(results: list[Tables], name: str) -> pd.DataFrame:
    frame = as_frame(results, name)
    if name == "claims":
        return frame.drop(columns=["experiment", "rule"])
    frame["experiment"] += [case and f"/{case}" for case in frame.pop("case")]
    return frame


def claim_lines(claims: list[Verdict], is_published: bool) -> list[str]:
    ours = "ours" if is_published else "estimate"
    rows = [["claim", "published", ours, "95% interval", "verdict"]]
    for claim in claims:
        interval = "" if claim.low is None else f"{as_figure(claim.low)} to {as_figure(claim.high)}"
        figures = as_figure(claim.published), as_figure(claim.ours), interval
        rows.append([claim.id, *figures, claim.verdict])
    rows = [row if is_published else [row[0], *row[2:]] for row in rows]
    return [*("  ".join(row).rstrip() for row in padded(rows)), ""] if claims else []


if __name__ == "__main__":
    run_stage(main)
