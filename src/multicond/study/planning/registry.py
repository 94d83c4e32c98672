"""From a name in an experiment to the ``module:object`` behind it, ours or a user's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from sklearn.metrics import get_scorer_names

from multicond.study.datasets.catalogue import READERS
from multicond.study.metrics import (
    by_class,
    classification,
    drawn_rows,
    embeddings,
    importances,
    imputation,
    nonparametric,
    regression,
    sequences,
    speed,
    topics,
    wrong_rows,
)
from multicond.study.metrics.base import Metric
from multicond.study.metrics.scorers import SCORER_PREFIX
from multicond.study.spec.documents import unknown
from multicond.utils.errors import InputError

METRIC_MODULES = (
    *(classification, by_class, regression, importances, imputation, wrong_rows, drawn_rows),
    *(embeddings, topics, sequences, nonparametric, speed),
)
METRICS = {
    name: f"{module.__name__}:{name}"
    for module in METRIC_MODULES
    for name, value in vars(module).items()
    if isinstance(value, Metric)
}
# Charts are listed by hand, so that planning a run loads no plotting.
CHARTS = {
    name: f"multicond.study.report.charts.{module}:{name}"
    for module, names in [
        ("scores", "intervals restarts spread differences confusions"),
        ("lines", "curves progress timings"),
        ("models", "components regions embedding topics weights"),
    ]
    for name in names.split()
}
SCORERS = {name: SCORER_PREFIX + name for name in get_scorer_names()}
# METRICS appears twice so that ours are listed first, and also win over a scorer of the same name.
BUILT_IN = {"metric": METRICS | SCORERS | METRICS, "chart": CHARTS, "data set": READERS}


def reference(kind: str, name: str) -> str:
    """Return the ``module:object`` of a metric, a chart or a data set."""
    if ":" not in name and name not in BUILT_IN[kind]:
        hint = " Your own is written module:object." if "." in name else ""
        if hint and kind == "data set":
            hint += " A file is {file: ..., label: ...}."
        raise InputError(unknown(kind, name, BUILT_IN[kind]) + hint)
    return BUILT_IN[kind].get(name, name)


def imported(name: str, folder: Path) -> Any:
    """Import the object behind a name, or raise an ``InputError`` that says why that failed."""
    module = name.replace(":", ".").partition(".")[0]
    local = folder / f"{module}.py"
    try:
        if ":" in name and local.is_file() and not local.samefile(_file_of(import_module(module))):
            raise ImportError(f"an installed module is called {module} too, so rename {local}")
        return resolve_name(name)
    except Exception as error:  # A user's module may raise anything.
        raise InputError(f"cannot import {name}: {type(error).__name__}: {error}") from error


@contextmanager
def beside(folder: Path) -> Iterator[None]:
    """Make the modules in an experiment's folder importable within the block.

    They are unloaded afterwards, because another experiment's modules may have the same names.
    """
    before, folder = set(sys.modules), folder.absolute()
    sys.path.append(entry := str(folder))  # Last, so that no stray file can hide a library.
    invalidate_caches()
    try:
        yield
    finally:
        files = {name: _file_of(sys.modules[name]) for name in sys.modules.keys() - before}
        for name, file in files.items():
            if file.with_suffix("").is_relative_to(folder / name.partition(".")[0]):
                del sys.modules[name]
        sys.path[:] = [each for each in sys.path if each is not entry]


def _file_of(module: ModuleType) -> Path:
    """Return a module's file, a namespace package's folder, or the interpreter for a built-in."""
    own = getattr(module, "__dict__", {})  # A lazy module would import more to answer getattr.
    return Path(own.get("__file__") or next(iter(own.get("__path__", ())), sys.executable))
