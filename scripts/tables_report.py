"""Write the scores, the report, the figures and the closing summary of the target ``tables``."""

from pathlib import Path

import pandas as pd

import multicond
from multicond.atomic import replacing, write_text
from multicond.study.charts.style import chart_style
from multicond.study.jobs import run_stage
from multicond.study.records import read
from multicond.study.tables.charts import CHARTS
from multicond.study.tables.jobs import Scored, TablesReportJob
from multicond.study.tables.report import full_report, means_section


def main(
    job: TablesReportJob,
    scored: list[Path],
    csv: Path,
    page: Path,
    summary: Path,
    figures: list[Path],
) -> None:
    parts = [read(path, Scored) for path in scored]
    scores = pd.concat([part.scores for part in parts], ignore_index=True)
    versions = {"multicond": multicond.__version__}
    for part in parts:
        versions |= part.versions
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())

    with chart_style():
        for path in figures:
            with replacing(path) as temporary:
                CHARTS[path.stem](scores).savefig(temporary, format="png", dpi=150)
    write_text(csv, scores.to_csv(index=False, float_format="%.6g"))
    write_text(page, full_report(scores, f"{job.credit}\n\nSeed {job.seed}; {listed}."))
    write_text(summary, f"\n{means_section(scores)}\n\nReport: {page.absolute()}\n")


if __name__ == "__main__":
    run_stage(main)
