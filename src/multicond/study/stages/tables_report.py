"""Write the scores, the report, the figures and the closing summary of the target ``tables``."""

from pathlib import Path
from typing import Any

import pandas as pd

import multicond
from multicond.atomic import replacing
from multicond.study import store
from multicond.study.charts.style import chart_style
from multicond.study.tables.charts import CHARTS
from multicond.study.tables.report import full_report, means_section

COLUMNS = ["table", "task", "method", "metric", "missing", "value"]


def run(
    settings: dict[str, Any],
    scores: list[Path],
    csv: list[Path],
    page: list[Path],
    summary: list[Path],
    figures: list[Path],
) -> None:
    jobs = [store.read(path) for path in scores]
    rows = pd.DataFrame([row for job in jobs for row in job["scores"]], columns=COLUMNS)
    versions = {"multicond": multicond.__version__}
    for job in jobs:
        versions |= job["versions"]
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    provenance = f"{settings['credit']}\n\nSeed {settings['seed']}; {listed}."

    with chart_style():
        for path in figures:
            with replacing(path) as temporary:
                CHARTS[path.stem](rows).savefig(temporary, format="png", dpi=150)
    for path, text in [
        (csv[0], rows.to_csv(index=False, float_format="%.6g")),
        (page[0], full_report(rows, provenance)),
        (summary[0], f"\n{means_section(rows)}\n\nReport: {page[0].absolute()}\n"),
    ]:
        with replacing(path) as temporary:
            temporary.write_text(text, encoding="utf-8")
