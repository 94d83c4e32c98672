"""Bringing the experiment files of earlier releases up to date, as they are loaded."""

from typing import Any

MOVED = {
    "multicond.baselines.boosting.": "multicond.baselines.optional_boosting.",
    "multicond.baselines.early_stopping.": "multicond.baselines.sklearn_boosting.",
    "multicond.study.charts.": "multicond.study.report.charts.",
}
"""The old start of each import path that a shipped or generated experiment has had, and the new."""
PRESCALED = "multicond.baselines.prescaled.Prescaled"
"""The start of the names of the harmoniums that kept the scale which an earlier step gave them."""
BALANCING_STEP = "multicond.baselines.views.BalancedViews"
COMPARED_FILE = "compared.parquet"
"""The table that `compare` writes, whose columns it has already chosen."""


def migrated(contents: Any) -> Any:
    """Return a file's contents, or any part of them, as this release would write them."""
    if isinstance(contents, list):
        return list(map(migrated, contents))
    if isinstance(contents, dict):
        contents = _with_public_harmoniums(contents)
        added = {"keep": "all"} if contents.get("file") == COMPARED_FILE else {}
        return added | {key: migrated(value) for key, value in contents.items()}
    for old, new in MOVED.items():
        if isinstance(contents, str) and contents.startswith(old):
            return new + contents.removeprefix(old)
    return contents


def _with_public_harmoniums(method: dict[str, Any]) -> dict[str, Any]:
    """Give the views of a method's balancing step to its harmonium, which now balances them."""
    steps = method.get("steps")
    if not (isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        return method
    balancing = [step for step in steps if step.get("estimator") == BALANCING_STEP]

    def public(step: dict[str, Any]) -> dict[str, Any]:
        if not (balancing and (name := str(step.get("estimator"))).startswith(PRESCALED)):
            return step
        params = balancing[0].get("params", {}) | step.get("params", {})
        return step | {"estimator": f"multicond.{name.removeprefix(PRESCALED)}", "params": params}

    return public(method) | {"steps": list(map(public, steps))}
