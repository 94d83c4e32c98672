"""What the rules ask about a run: which jobs it has, and the settings on which each depends.

A job is given only its own slice of the configuration, with a hash of its own code. Snakemake
reruns a job when either changes.
"""

import json
import os
import pkgutil
from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from multicond.errors import InputError
from multicond.study import store
from multicond.study.documents import check_schema, read_yaml, unknown, with_typed_leaves
from multicond.study.experiment import Spec, find_experiment, load_experiment
from multicond.study.fingerprint import fingerprint
from multicond.study.stages.fit import LIBRARIES

STAGES = (
    "fetch",
    "split",
    "tune",
    "fit",
    "select",
    "evaluate",
    "tabulate",
    "figures",
    "export",
    "report",
)
FITTED_KEYS = ("estimator", "params", "steps", "sweep", "training", "select")
TABLES_TARGET = "tables"
"""It has rules of its own and no experiment file, but takes ``overrides`` as an experiment does."""


def checked_config(config: Spec, files: Iterable[str | Path]) -> Spec:
    """Return the merged configuration, having blamed any mistake on the file that made it."""
    for file in files:
        check_schema(read_yaml(Path(file)) or {}, "config", file)
    config = with_typed_leaves(config) | {"results": str(config["results"])}
    check_schema(config, "config", "--config")
    return config


class Plan:
    """The active experiments of a checked configuration."""

    def __init__(self, config: Spec) -> None:
        self.config, self.seed = config, config["seed"]
        self.results = Path(config["results"])
        self.work = self.results / "work"
        self.cache = config["data"]["cache"]

        self.experiments: dict[str, Spec] = {}
        for path in map(find_experiment, config["experiments"]):
            if path.stem in self.experiments:
                raise InputError(f"experiments: there are two called {path.stem!r}.")
            self.experiments[path.stem] = load_experiment(path, config["overrides"].get(path.stem))
        for name in config["overrides"].keys() - self.experiments.keys() - {TABLES_TARGET}:
            try:
                find_experiment(name)
            except InputError:
                problem = unknown("experiment", name, self.experiments)
                raise InputError(f"config: overrides: {problem}") from None

        self.targets: dict[str, list[str]] = defaultdict(list)
        for name, spec in self.experiments.items():
            for target in dict.fromkeys([name, *spec["targets"]]):
                if target in ("all", *STAGES):
                    raise InputError(f"{name}: {target!r} is the name of a rule; choose another.")
                self.targets[target].append(name)
        self._attempts: dict[tuple[str, ...], int] = {}

    def scope(self, requested: Iterable[str]) -> list[str]:
        """Return the experiments of the requested targets, or all if none of those is named."""
        requested = set(requested)
        named = {name for target in requested for name in self.targets.get(target, [])}
        return [
            name for name in self.experiments if name in named or not named or "all" in requested
        ]

    def attempt(self, scope: list[str]) -> int:
        """Return the number of the record of arrivals that this run uses.

        It is the latest if that still holds, and otherwise a new one. Snakemake would plan from an
        outdated record while remaking it, and start jobs whose data had not arrived.
        """
        if (key := tuple(scope)) not in self._attempts:
            latest = max((int(path.stem) for path in self.work.glob("arrivals/*.json")), default=0)
            self._attempts[key] = latest + (not self._still_holds(latest, scope))
        return self._attempts[key]

    def arrivals(self, attempt: int | str) -> Path:
        return self.work / "arrivals" / f"{attempt}.json"

    def runnable(self, scope: list[str]) -> list[str]:
        """Return the experiments whose files all arrived."""
        files = store.read(self.arrivals(self.attempt(scope)))["files"]
        missing = {file["dataset"] for file in files if file["problem"]}
        return [name for name in scope if not missing & self._pinned_files([name]).keys()]

    def owner(self, experiment: str, method: str) -> str:
        """Return the method whose restarts this one uses: usually itself."""
        return self._method(experiment, method).get("restarts_of", method)

    def is_tuned(self, experiment: str, method: str) -> bool:
        return "grid" in self._method(experiment, self.owner(experiment, method))

    def n_restarts(self, experiment: str, method: str) -> int:
        """A method's own number is a limit: ``restarts`` in the configuration can only lower it."""
        spec = self._method(experiment, self.owner(experiment, method))
        most: int = self.config["restarts"]
        return min(most, int(spec.get("restarts", most if "select" in spec else 1)))

    def blocks(self) -> dict[range, list[str]]:
        """Return each block of seeds, with the ``experiment/method`` folders that have it."""
        blocks, size = defaultdict(list), self.config["block"]
        for name, spec in self.experiments.items():
            for method in spec["methods"]:
                count = self.n_restarts(name, method) if self.owner(name, method) == method else 0
                for first in range(0, count, size):
                    blocks[range(first, min(first + size, count))].append(f"{name}/{method}")
        return blocks

    def settings(self, stage: str, *where: Any) -> str:
        """Return the JSON that a job is given."""
        settings = getattr(self, f"_{stage}_settings")(*where)
        code = fingerprint(f"multicond.study.stages.{stage}", *settings.pop("modules", []))
        return json.dumps(settings | {"seed": self.seed, "code": code})

    def data_settings(self) -> Spec:
        """Return where public files are looked for and kept."""
        mirror = self.config["data"]["mirror"] or os.environ.get("MULTICOND_DATA")
        return self.config["data"] | {"mirror": mirror}

    def _method(self, experiment: str, method: str) -> Spec:
        return self.experiments[experiment]["methods"][method]

    def _pinned_files(self, scope: list[str]) -> Spec:
        used = {entry.get("name") for name in scope for entry in self.experiments[name]["data"]}
        return {
            name: data["files"] for name, data in self.config["datasets"].items() if name in used
        }

    def _still_holds(self, attempt: int, scope: list[str]) -> bool:
        """Whether a record was made for the same files, and all of them are there unaltered."""
        if not self.arrivals(attempt).exists():
            return False
        record = store.read(self.arrivals(attempt))
        paths = ((Path(file["path"]), file["modified"]) for file in record["files"])
        intact = all(path.exists() and path.stat().st_mtime_ns == then for path, then in paths)
        return intact and record["settings"] == json.loads(self.settings("fetch", scope))

    def _fetch_settings(self, scope: list[str]) -> Spec:
        return self.data_settings() | {"files": self._pinned_files(scope)}

    def _split_settings(self, experiment: str) -> Spec:
        spec = self.experiments[experiment]
        pinned = self._pinned_files([experiment]).values()
        checksums = [pin["sha256"] for files in pinned for pin in files.values()]
        own = [Path(entry["file"]) for entry in spec["data"] if "file" in entry]
        return {
            "data": spec["data"],
            "split": spec["split"],
            "cache": self.cache,
            "checksums": checksums + [sha256(file.read_bytes()).hexdigest() for file in own],
            # Everything downstream is pickled, so another version of a library starts afresh.
            "libraries": [version(name) for name in LIBRARIES],
        }

    def _fit_settings(self, experiment: str, method: str) -> Spec:
        spec = self._method(experiment, method)
        parts = [spec, *spec.get("steps", [])]
        return {
            "method": {key: spec[key] for key in FITTED_KEYS if key in spec},
            "modules": [pkgutil.resolve_name(part["estimator"]).__module__ for part in parts],
        }

    def _tune_settings(self, experiment: str, method: str) -> Spec:
        settings = self._fit_settings(experiment, method)
        tuning = self.experiments[experiment]["tuning"]
        settings["method"]["grid"] = self._method(experiment, method)["grid"]
        restarts = min(tuning["restarts"], self.n_restarts(experiment, method))
        return settings | {"metric": tuning["metric"], "restarts": restarts}

    def _select_settings(self, experiment: str, method: str) -> Spec:
        rule = self._method(experiment, method).get("select")
        metric = self.experiments[experiment]["tuning"]["metric"] if rule == "validation" else None
        return {"select": rule, "metric": metric}

    def _evaluate_settings(self, experiment: str, method: str) -> Spec:
        owner = self.owner(experiment, method)
        return {
            "metrics": self.experiments[experiment]["metrics"],
            "select": self._method(experiment, method).get("select"),
            "sweep": next(iter(self._method(experiment, owner).get("sweep", {})), None),
            "own_restarts": owner == method,
        }

    def _tabulate_settings(self, experiment: str) -> Spec:
        spec = self.experiments[experiment]
        return {"experiment": {key: value for key, value in spec.items() if key != "figures"}}

    def _figures_settings(self, experiment: str) -> Spec:
        return {"figures": self.experiments[experiment]["figures"]}

    def _export_settings(self, experiment: str) -> Spec:
        spec = self.experiments[experiment]
        fits = {name: self._fit_settings(experiment, name) for name in spec["export"]["methods"]}
        return {
            "data": spec["data"][0],
            "cache": self.cache,
            "methods": {
                name: fit["method"] | {"restarts": self.n_restarts(experiment, name)}
                for name, fit in fits.items()
            },
        }

    def _report_settings(self, scope: list[str]) -> Spec:
        datasets = self.config["datasets"]
        return {
            "restarts": self.config["restarts"],
            "captions": {name: self.experiments[name]["figures"] for name in scope},
            "credits": {name: datasets[name]["credit"] for name in self._pinned_files(scope)},
        }
