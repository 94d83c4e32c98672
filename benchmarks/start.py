"""The wait for a first fit, when nothing has been compiled yet."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import multicond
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


def _first_fit(name: str, cache: str) -> float:
    """Return the seconds that a new process takes to import an estimator, fit it and exit."""
    env = os.environ | {"NUMBA_CACHE_DIR": cache, "MULTICOND_COMPILE_NOTICE": "0"}
    began = time.perf_counter()
    subprocess.run([sys.executable, "-W", "ignore", "-c", FIT, name], env=env, check=True)
    return time.perf_counter() - began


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
