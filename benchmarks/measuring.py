"""Timing, the machine's limits, and the rows of the table."""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Row:
    case: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    quality: str = ""
    sound: bool = True
    """Whether ours reached the peer's quality."""
    share: float | None = None

    def markdown(self) -> str:
        target = met = ""
        if self.at_least or self.at_most:
            target = f"≥ {self.at_least}" if self.at_least else f"≤ {self.at_most}"
            within = (self.at_least or 0) <= self.value <= (self.at_most or np.inf)
            target, met = target + self.unit, "yes" if within and self.sound else "**no**"
        quality = self.quality + ("" if self.sound else " **worse**")
        share = "" if self.share is None else f"{self.share:.0%}"
        cells = self.case, f"{self.value:.3g}{self.unit}", target, met, self.detail, quality, share
        return f"| {' | '.join(cells)} |"


def in_turn(*calls: Callable[[], Any], rounds: int = 3) -> tuple[list[float], list[Any]]:
    """Run the calls in rotation. Return each one's shortest time, which is warm, and its result."""
    seconds, results = [np.inf] * len(calls), [None] * len(calls)
    for _ in range(rounds):
        for position, call in enumerate(calls):
            began = time.perf_counter()
            results[position] = call()
            seconds[position] = min(seconds[position], time.perf_counter() - began)
    return seconds, results


def in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a child of the small fork server, whose peak memory is then its own."""
    with ProcessPoolExecutor(
        1, get_context("forkserver"), warnings.simplefilter, ["ignore"]
    ) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes() -> float:
    """Return the most memory that this process has held."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e9 if sys.platform == "darwin" else 1024 * peak / 1e9


@cache
def machine_limits() -> dict[str, float]:
    """Return the floating-point operations a second of a large matrix product, by precision."""
    limits = {}
    for dtype in "f8", "f4":
        square = np.ones((1500, 1500), dtype)
        (seconds,), _ = in_turn(lambda square=square: square @ square.copy(), rounds=5)
        limits[dtype] = 2 * 1500**3 / seconds
    return limits


def share_of_limit(operations: float, seconds: float, dtype: str) -> float:
    """Return the share of the time that the case's matrix products would take at the limit."""
    return operations / seconds / machine_limits()[dtype]
