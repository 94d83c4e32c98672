"""From a name in an experiment to the ``module:object`` behind it, ours or a user's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sklearn.metrics import get_scorer_names

from multicond.data.catalogue import READERS
from multicond.errors import InputError
from multicond.study.documents import unknown
from multicond.study.measures import classes, embeddings, sequences, topics
from multicond.study.measures.base import Metric
from multicond.study.measures.scorers import SCORER_PREFIX

METRICS = {
    name: f"{module.__name__}:{name}"
    for module in (classes, embeddings, topics, sequences)
    for name, value in vars(module).items()
    if isinstance(value, Metric)
}
# Charts are listed by hand, so that planning a run loads no plotting.
CHARTS = {
    name: f"multicond.study.charts.{module}:{name}"
    for module, names in [
        ("scores", "intervals restarts spread differences curves confusions timings"),
        ("models", "components regions embedding topics weights"),
    ]
    for name in names.split()
}
SCORERS = {name: SCORER_PREFIX + name for name in get_scorer_names()}
# Our metrics are listed first, and keep their names.
BUILT_IN = {"metric": METRICS | SCORERS | METRICS, "chart": CHARTS, "data set": READERS}


def reference(kind: str, name: str) -> str:
    """Return the ``module:object`` of a metric, a chart or a data set."""
    if ":" not in name and name not in BUILT_IN[kind]:
        forms = "module:object" + (
            ", and a file is {file: ..., label: ...}" if kind == "data set" else ""
        )
        hint = f" Your own is written {forms}." if "." in name else ""
        raise InputError(unknown(kind, name, BUILT_IN[kind]) + hint)
    return BUILT_IN[kind].get(name, name)


def imported(name: str, folder: Path) -> Any:
    """Return the object of a name, or say in one line why it cannot be had."""
    module = name.replace(":", ".").partition(".")[0]
    try:
        home, local = import_module(module).__spec__, folder / f"{module}.py"
        if local.is_file() and not (home and home.origin == str(local.absolute())):
            raise ImportError(f"an installed module is called {module} too, so rename {local}")
        return resolve_name(name)
    except Exception as error:  # A user's module may raise anything.
        raise InputError(f"cannot import {name}: {type(error).__name__}: {error}") from error


@contextmanager
def beside(folder: Path) -> Iterator[None]:
    """Let a folder's modules be imported, and then forget them: another's may have their names."""
    before, folder = set(sys.modules), folder.absolute()
    sys.path.append(str(folder))
    invalidate_caches()
    try:
        yield
    finally:
        sys.path.pop()
        for name in sys.modules.keys() - before:
            top, file = (
                folder / name.partition(".")[0],
                getattr(sys.modules[name], "__file__", None),
            )
            if Path(file or top).with_suffix("").is_relative_to(top) and (file or top.is_dir()):
                del sys.modules[name]
