"""Fit a method for a block of seeds, writing a file for each."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from multicond.study import store
from multicond.study.methods import fit_restart, sweep_points

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas")


def run(settings: dict[str, Any], train: list[Path], tuned: list[Path], out: list[Path]) -> None:
    method = settings["method"]
    chosen = store.read(tuned[0]) if tuned else None
    cells = {}
    for case, training in store.read(train[0]).items():
        holds_out = method.get("select") == "validation"
        data = training.without(training.validation)[0] if holds_out else training.data
        for x, point in sweep_points(method):
            cells[case, x] = (chosen[case, x]["params"] if chosen else {}) | point, data

    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    for path in out:
        restarts = {
            cell: fit_restart(method, params, data, settings["seed"], int(path.stem))
            for cell, (params, data) in cells.items()
        }
        store.write(path, {"restarts": restarts, "versions": versions})
