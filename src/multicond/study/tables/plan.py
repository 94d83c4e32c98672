"""Which tables are compared, and the settings on which each job depends."""

import json
from typing import Any

from multicond.data.rdatasets import TASKS
from multicond.errors import InputError
from multicond.study.documents import unknown
from multicond.study.fingerprint import fingerprint
from multicond.study.plan import TABLES_TARGET, Plan
from multicond.study.tables.libraries import versions

SIDES = ("ours", "peers")
"""A table has a job for each, so that a change to our models does not refit their peers."""
OUR_MODULES = [f"multicond.tables.{name}" for name in ("classifier", "regressor", "model")]


class TablesPlan:
    """The jobs of the target ``tables``."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.pinned = plan, plan.config["datasets"]["tables"]
        self.names = _chosen_tables(plan.config["overrides"].get(TABLES_TARGET, {}))

    def fetch_settings(self, table: str) -> str:
        files = {"tables": {f"{table}.csv": self._pin(table)}}
        # A mean over fewer tables would pass for the whole comparison, so none is skipped.
        return json.dumps(self.plan.data_settings() | {"files": files, "on_unreachable": "fail"})

    def score_settings(self, table: str, side: str) -> str:
        modules = OUR_MODULES if side == "ours" else []
        settings = {
            "side": side,
            "seed": self.plan.seed,
            "checksum": self._pin(table)["sha256"],
            "libraries": versions(side),
            "code": fingerprint("multicond.study.stages.tables_score", *modules),
        }
        return json.dumps(settings)

    def report_settings(self) -> str:
        code = fingerprint("multicond.study.stages.tables_report")
        return json.dumps({"seed": self.plan.seed, "credit": self.pinned["credit"], "code": code})

    def _pin(self, table: str) -> dict[str, Any]:
        return self.pinned["files"][f"{table}.csv"]


def _chosen_tables(overrides: dict[str, Any]) -> list[str]:
    where = f"config: overrides.{TABLES_TARGET}"
    for key in overrides.keys() - {"data"}:
        raise InputError(f"{where}: {unknown('key', key, ['data'])}")
    chosen = overrides.get("data", list(TASKS))
    chosen = chosen if isinstance(chosen, list) else [chosen]
    if not chosen:
        raise InputError(f"{where}.data: name at least one table.")
    for name in chosen:
        if str(name) not in TASKS:
            raise InputError(f"{where}.data: {unknown('table', name, TASKS)}")
    return [name for name in TASKS if name in chosen]
