"""Loading an experiment's file, and checking all that can be checked before a job runs."""

import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.model_selection import ParameterGrid

from multicond.data.catalogue import NAMES, parameters_of
from multicond.errors import InputError
from multicond.study.documents import PIPELINE, check_schema, merged, read_yaml, unknown
from multicond.study.measures import METRICS
from multicond.study.methods import build, shared_out, sweep_points
from multicond.study.verdicts import IMPROVEMENT, RULES

Spec = dict[str, Any]
Problem = tuple[str, str]
FORMAT = 1
DEFAULTS: Spec = {
    "description": "",
    "source": "",
    "targets": [],
    "split": {},
    "figures": [],
    "differences": [],
    "claims": [],
    "conclude": False,
}


def find_experiment(entry: str) -> Path:
    """Return the file that an entry of ``experiments`` names: a path, or a name to look up."""
    if entry.endswith((".yaml", ".yml")):
        return Path(entry)
    folders = Path("config/experiments"), PIPELINE / "config" / "experiments"
    known = {path.stem: path for folder in reversed(folders) for path in folder.glob("*.yaml")}
    if entry not in known:
        raise InputError(f"experiments: {unknown('experiment', entry, sorted(known))}")
    return known[entry]


def load_experiment(path: Path, overrides: Spec | None = None) -> Spec:
    """Return an experiment with its defaults filled in and its ``data`` as a list of entries."""
    spec, origin = read_yaml(path), str(path)
    if isinstance(spec, dict) and isinstance(spec.get("format"), int) and spec["format"] > FORMAT:
        raise InputError(f"{path}: format {spec['format']} needs a later release of multicond.")
    if not re.fullmatch(r"[A-Za-z][\w-]*", path.stem, re.ASCII):
        raise InputError(f"{path}: name the file with a letter, then letters, digits, _ and -.")
    check_schema(spec, "experiment", origin)
    if overrides:
        spec, origin = merged(spec, overrides), f"{path} with overrides.{path.stem}"
        check_schema(spec, "experiment", origin)

    spec = DEFAULTS | {"title": path.stem} | spec | {"name": path.stem}
    spec["tuning"] = {"metric": spec["metrics"][0], "restarts": 4} | spec.get("tuning", {})
    spec["methods"] = {name: {"label": name} | method for name, method in spec["methods"].items()}
    entries = spec["data"] if isinstance(spec["data"], list) else [spec["data"]]
    spec["data"] = [{"name": entry} if isinstance(entry, str) else entry for entry in entries]
    for entry in spec["data"]:
        if "file" in entry:
            entry["file"] = str(path.parent / entry["file"])

    for find in _data_problems, _name_problems, _method_problems, _claim_problems:
        for key, message in find(spec):
            raise InputError(f"{origin}: {key}: {message}")
    return spec


def _data_problems(spec: Spec) -> Iterator[Problem]:
    names = [entry.get("name") or Path(entry["file"]).stem for entry in spec["data"]]
    if len(set(names)) < len(names):
        yield "data", "a data set is listed twice."
    for entry in spec["data"]:
        if "file" not in entry and entry["name"] not in NAMES:
            yield "data", unknown("data set", entry["name"], NAMES)
        known = parameters_of(entry["name"]) if "name" in entry else []
        for name in entry.get("params", {}).keys() - known:
            yield "data.params", unknown("parameter", name, known)
        if "file" in entry and not Path(entry["file"]).is_file():
            yield "data.file", f"there is no file {entry['file']}."


def _name_problems(spec: Spec) -> Iterator[Problem]:
    """Find references to metrics and methods that the experiment does not have."""
    metrics, methods = spec["metrics"], spec["methods"]
    derived = [IMPROVEMENT] if "relative_to" in spec else []
    references = [("metrics", "metric", metrics, list(METRICS))]
    scalars = [name for name, metric in METRICS.items() if not metric.x_name]
    references.append(("metrics.0", "scalar metric", metrics[:1], scalars))
    references.append(("tuning.metric", "scalar metric", [spec["tuning"]["metric"]], scalars))
    tuned = [name for name, method in methods.items() if "grid" in method]
    references.append(("export", "tuned method", spec.get("export", {}).get("methods", []), tuned))
    references.append(("relative_to", "method", [spec["relative_to"]] if derived else [], methods))
    for section in "figures", "differences", "claims":
        for position, item in enumerate(spec[section]):
            named = [item.get(key) for key in ("method", "minus", "beats", "ties")]
            named = [name for name in named if isinstance(name, str)] + item.get("methods", [])
            measured = item.get("metrics", [item["metric"]] if "metric" in item else [])
            references.append((f"{section}.{position}", "method", named, methods))
            references.append((f"{section}.{position}", "metric", measured, metrics + derived))
    for key, what, names, known in references:
        yield from ((key, unknown(what, name, known)) for name in names if name not in known)


def _method_problems(spec: Spec) -> Iterator[Problem]:
    fitted = [name for name, method in spec["methods"].items() if "estimator" in method]
    for name, method in spec["methods"].items():
        key = f"methods.{name}"
        if "restarts_of" in method:
            if method["restarts_of"] not in fitted:
                yield f"{key}.restarts_of", unknown("fitted method", method["restarts_of"], fitted)
            if method.get("select") == "validation":
                yield f"{key}.select", "restarts of another method have no rows held out for this."
            continue
        for position, step in enumerate(method.get("steps", [])):
            yield from _estimator_problems(f"{key}.steps.{position}", "params", step, {})
        yield from _estimator_problems(key, "params", method, {})
        settings = [("grid", params) for params in ParameterGrid(method.get("grid", {}))]
        for section, params in settings + [("sweep", point) for _, point in sweep_points(method)]:
            for part, own in shared_out(method, params):
                yield from _estimator_problems(key, section, part, own)


def _estimator_problems(key: str, section: str, spec: Spec, params: Spec) -> Iterator[Problem]:
    try:
        known = pkgutil.resolve_name(spec["estimator"])().get_params()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        yield f"{key}.estimator", f"cannot build {spec['estimator']}: {error}"
        return
    for name in spec.get("params", {}) | params:
        if name not in known:
            yield f"{key}.{section}", unknown(f"parameter of {spec['estimator']}", name, known)
    try:
        estimator = build(spec, 0, params)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError) as error:
        yield f"{key}.{section}", str(error)


def _claim_problems(spec: Spec) -> Iterator[Problem]:
    for position, claim in enumerate(spec["claims"]):
        key = f"claims.{position}"
        if "untested" in claim:
            continue
        if sum(rule in claim for rule in RULES) != 1:
            yield key, f"a claim needs exactly one of {', '.join(RULES)}."
        metric = METRICS.get(claim["metric"])
        is_curve = (metric and metric.x_name) or "sweep" in spec["methods"][claim["method"]]
        if bool(is_curve) != ("at" in claim):
            yield key, "a claim has `at` if, and only if, it is about a point on a curve."
