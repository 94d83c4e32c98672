"""The wait for a first fit, when nothing has been compiled yet, and for a few predictions."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import multicond
from benchmarks.commands import MAIN
from benchmarks.inputs import clusters
from benchmarks.measuring import in_turn
from benchmarks.rows import Wait, short

FIT = """
import sys
import numpy as np
from sklearn.datasets import load_iris
import multicond

X, y = load_iris(return_X_y=True)
if sys.argv[1].endswith("Tagger"):
    X, y = np.split(X, 30), np.split(y, 30)
getattr(multicond, sys.argv[1])(random_state=0).fit(X, y)
"""
IMPORTS = "import gc; gc.disable(); import numba, pandas, sklearn.base; gc.freeze()"
"""What no prediction can do without, imported as the command imports it."""


def _first_fit(name: str, cache: str) -> float:
    """Return the seconds that a new process takes to import an estimator, fit it and exit."""
    env = os.environ | {"NUMBA_CACHE_DIR": cache, "MULTICOND_COMPILE_NOTICE": "0"}
    began = time.perf_counter()
    subprocess.run([sys.executable, "-W", "ignore", "-c", FIT, name], env=env, check=True)
    return time.perf_counter() - began


def _run(*arguments: object) -> None:
    subprocess.run([sys.executable, "-c", *map(str, arguments)], check=True, capture_output=True)


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def few_predictions() -> Iterator[Wait]:
    """Time the command in a new process, beside a process that only imports the libraries."""
    X, y = clusters(2000)
    table = pd.DataFrame(X).add_prefix("x").assign(label=y)
    with tempfile.TemporaryDirectory() as folder:
        known, new, model = (Path(folder, name) for name in ("known.csv", "new.csv", "model.npz"))
        table.to_csv(known, index=False)
        table.head(10).to_csv(new, index=False)
        _run(MAIN, "fit", known, "--label=label", "--out", model)
        calls = partial(_run, MAIN, "predict", model, new), partial(_run, IMPORTS)
        (ours, imports), _ = in_turn(*calls, rounds=5, clock=_seconds_of_children)
    yield Wait(
        "`multicond predict`, 10 rows, with the kernels cached, in processor time",
        ours,
        None,
        f"Importing scikit-learn, pandas and Numba alone takes {short(imports)} s.",
    )


def cold_start() -> Iterator[Wait]:
    """Time every public estimator with its defaults, each on an empty cache of its own."""
    cold, warm = {}, {}
    for name in multicond.__all__:
        if isinstance(getattr(multicond, name), type):
            with tempfile.TemporaryDirectory() as cache:
                cold[name], warm[name] = _first_fit(name, cache), _first_fit(name, cache)
            print(f"{name}: {cold[name]:.1f} s cold, {warm[name]:.1f} s cached", flush=True)
    *others, slowest = sorted(cold, key=cold.__getitem__)
    yield Wait(
        f"A first fit in a new process on a cold cache, `{slowest}`",
        cold[slowest],
        None,
        f"It is the slowest of the {len(cold)} estimators. The others take "
        f"{short(cold[others[0]])} to {short(cold[others[-1]])} s. "
        f"With the kernels cached, it takes {short(warm[slowest])} s.",
    )
