"""Estimators that misbehave on cue."""

import time
from pathlib import Path

import numba
from threadpoolctl import threadpool_info

from multicond import MixtureClassifier


class Diverging(MixtureClassifier):
    """Diverges at even seeds, or at all of them if it has one component."""

    def fit(self, X, y):
        if self.random_state % 2 == 0 or self.n_components == 1:
            raise FloatingPointError("on cue")
        return super().fit(X, y)


class Stalling(MixtureClassifier):
    """While the file `stall` exists, stops for good in the middle of its second seed."""

    def fit(self, X, y):
        if self.random_state == 1 and Path("stall").exists():
            Path("stalled").touch()
            time.sleep(600)
        return super().fit(X, y)


class Watched(MixtureClassifier):
    """Writes down how many threads it may use, and fails its first attempt if told to."""

    def fit(self, X, y):
        if Path("fail_once").exists():
            Path("fail_once").unlink()
            raise MemoryError("on cue")
        limits = [pool["num_threads"] for pool in threadpool_info()]
        Path("watched").write_text(str(max(*limits, numba.config.NUMBA_NUM_THREADS)))
        return super().fit(X, y)
