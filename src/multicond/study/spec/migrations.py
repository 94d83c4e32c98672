"""Bringing the experiment files of earlier releases up to date, as they are loaded."""

from typing import Any

MOVED = {
    "multicond.baselines.boosting.": "multicond.baselines.optional_boosting.",
    "multicond.baselines.early_stopping.": "multicond.baselines.sklearn_boosting.",
    "multicond.study.charts.": "multicond.study.report.charts.",
}
"""The old start of each import path that a shipped or generated experiment has had, and the new."""
COMPARED_FILE = "compared.parquet"
"""The table that `compare` writes, whose columns it has already chosen."""


def migrated(contents: Any) -> Any:
    """Return a file's contents, or any part of them, as this release would write them."""
    if isinstance(contents, list):
        return list(map(migrated, contents))
    if isinstance(contents, dict):
        added = {"keep": "all"} if contents.get("file") == COMPARED_FILE else {}
        return added | {key: migrated(value) for key, value in contents.items()}
    for old, new in MOVED.items():
        if isinstance(contents, str) and contents.startswith(old):
            return new + contents.removeprefix(old)
    return contents
