"""Write the tables of the whole run, the report and the closing summary."""

import base64
import textwrap
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

import multicond
from multicond.atomic import replacing
from multicond.data.spreadsheet import as_csv
from multicond.study import store

Row = dict[str, Any]
ESTIMATE = ["experiment", "method", "metric", "value", "low", "high"]
TABLES = {
    "metrics": ESTIMATE,
    "curves": [*ESTIMATE, "x_name", "x"],
    "restarts": [*ESTIMATE, "seed"],
    "differences": [*ESTIMATE, "minus", "x"],
    "claims": ["id", "source", "claim", "published", "ours", "low", "high", "verdict", "note"],
    "confusions": ["experiment", "method", "true", "predicted", "count"],
    "topics": ["experiment", "method", "x", "class", "topic", "share", "words"],
    "timings": ["experiment", "method", "x", "seed", "seconds", "test_seconds"],
}


def run(
    settings: dict[str, Any],
    template: list[Path],
    arrivals: list[Path],
    tables: list[Path],
    figures: list[Path],
    choices: list[Path],
    page: list[Path],
    summary: list[Path],
    csv: list[Path],
) -> None:
    experiments = [store.read(path) for path in tables]
    for path in csv:
        rows = [row for experiment in experiments for row in experiment[path.stem]]
        _write(path, as_csv(pd.DataFrame(rows, columns=TABLES[path.stem]), float_format="%.6g"))

    folders = {folder.name: folder for folder in figures}
    exports = {path.parent.name: store.read(path) for path in choices}
    for experiment in experiments:
        name = experiment["spec"]["name"]
        experiment["export"] = exports.get(name)
        experiment["figures"] = [
            figure | {"png": base64.b64encode(path.read_bytes()).decode()}
            for figure in settings["captions"][name]
            if name in folders and (path := folders[name] / f"{figure['id']}.png").exists()
        ]
    files = store.read(arrivals[0])["files"]
    missing = [file for file in files if file["problem"]]
    claims = [claim for experiment in experiments for claim in experiment["claims"]]

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["figure"] = _figure
    html = environment.from_string(template[0].read_text(encoding="utf-8")).render(
        experiments=experiments,
        claims=claims,
        files=files,
        missing=missing,
        run=settings,
        version=multicond.__version__,
    )
    _write(page[0], html)
    _write(summary[0], _summary(experiments, claims, missing, page[0]))


def _write(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _figure(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return (
        f"{value:.3f}"
        if abs(value) < 10
        else f"{value:.2f}"
        if abs(value) < 1e4
        else f"{value:.3g}"
    )


def _summary(experiments: list[Row], claims: list[Row], missing: list[Row], page: Path) -> str:
    lines = [""]
    if claims:
        rows = [["claim", "published", "ours", "95% interval", "verdict"]]
        for claim in claims:
            low, high = _figure(claim["low"]), _figure(claim["high"])
            figures = (
                _figure(claim["published"]),
                _figure(claim["ours"]),
                low and f"{low} to {high}",
            )
            rows.append([claim["id"], *figures, claim["verdict"]])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + [""]
    for experiment in experiments:
        if experiment["conclusion"]:
            lines += [textwrap.fill(experiment["conclusion"], 100), ""]
        if export := experiment["export"]:
            label = experiment["spec"]["methods"][export["method"]]["label"]
            lines.append(f"Model: {page.absolute().with_name(export['file'])} ({label})")
    if missing:
        lines.append("These files are missing. Put them here, or run again with a network:")
        for file in missing:
            lines += [f"  {file['path']}", f"    from {file['urls'][0]}"]
        lines.append("")
    return "\n".join([*lines, f"Report: {page.absolute()}", ""])
