"""The records that one stage writes for the next. They are a cache, and their format may change."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from multicond.study.spec.experiment import Params
from multicond.utils.atomic import replacing

T = TypeVar("T")
Cell = tuple[str, float | None]
"""What one model is fitted for: a case of the data, and a value of the sweep or None."""


@dataclass(frozen=True)
class Tuning:
    """The best setting of a grid. ``merit`` is its score, signed so that more is better."""

    params: Params
    score: float
    merit: float
    edges: list[str]
    """The parameters whose best value is the least or the greatest that was tried."""


@dataclass(frozen=True)
class Fit:
    """One restart. The model stays pickled, so that comparing fits imports no estimator."""

    seed: int
    pickled: bytes | None
    """None if the fit diverged."""
    params: Params
    seconds: float
    training_objective: float | None = None
    converged: bool | None = None
    tuning: Tuning | None = None
    validation: float | None = None
    warm_seconds: float = np.nan
    """Processor time, without compiling or loading kernels. ``seconds`` is wall-clock time."""

    def model(self) -> Any:
        """Return the fitted pipeline."""
        assert self.pickled is not None, "A fit that diverged has no model."
        return pickle.loads(self.pickled)


@dataclass(frozen=True)
class Selection:
    """All of a method's restarts, and those that its ``select`` rule keeps."""

    fits: list[Fit]
    kept: list[Fit]

    @property
    def tuning(self) -> Tuning | None:
        return self.fits[0].tuning


@dataclass(frozen=True)
class Exported:
    method: str
    n_rows: int
    importances: dict[str, float]
    """Each column's share of what the model predicts on held-out rows, if it knows that."""


def keep(fits: list[Fit], merit: Callable[[Fit], float | None] | None = None) -> list[Fit]:
    """Return the fits that did not diverge or, given a measure of merit, the first best of them."""
    finished = [fit for fit in fits if fit.pickled]
    if merit is None or not finished:
        return finished
    return [finished[np.nan_to_num([merit(fit) or 0.0 for fit in finished], nan=-np.inf).argmax()]]


@cache
def library_versions() -> dict[str, str]:
    """Return the versions on which a fit and its pickle depend."""
    names = "numpy", "scipy", "scikit-learn", "numba", "pandas", "lightgbm"
    return {name: version(name) for name in names}


def write(path: Path, record: object) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(pickle.dumps(record))


def read(path: Path, kind: type[T]) -> T:
    """Return what ``write`` wrote. ``kind`` tells the type checker what that is."""
    return pickle.loads(path.read_bytes())
