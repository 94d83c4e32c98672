"""Measuring time, memory and calibration."""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[1]


def in_turn(
    *calls: Callable[[], Any], rounds: int = 3, clock: Callable[[], float] = time.process_time
) -> tuple[list[float], list[Any]]:
    """Run the calls in rotation. Return each one's shortest time, which is warm, and its result."""
    seconds, results = [np.inf] * len(calls), [None] * len(calls)
    for _ in range(rounds):
        for position, call in enumerate(calls):
            began = clock()
            results[position] = call()
            seconds[position] = min(seconds[position], clock() - began)
    return seconds, results


def in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a child of the small fork server, whose peak memory is then its own."""
    with ProcessPoolExecutor(
        1, get_context("forkserver"), warnings.simplefilter, ["ignore"]
    ) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes() -> float:
    """Return the most memory that this process has held."""
    return in_gigabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def in_gigabytes(maxrss: int) -> float:
    return maxrss / 1e9 if sys.platform == "darwin" else 1024 * maxrss / 1e9


def calibration_error(probabilities: np.ndarray, classes: np.ndarray, truth: np.ndarray) -> float:
    """Return the expected calibration error of the likeliest class, in 15 bins of equal width."""
    stated, is_right = probabilities.max(axis=1), classes[probabilities.argmax(axis=1)] == truth
    bins = np.minimum(15 * stated, 14).astype(int)
    return float(np.abs(np.bincount(bins, stated - is_right)).sum() / len(truth))
