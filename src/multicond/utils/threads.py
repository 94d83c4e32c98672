"""Sharing work among threads, stopping them, and keeping BLAS from starting its own."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  Loads the BLAS that Numba calls, so that it is found below.
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from multicond.utils.compat import set_thread_limit

Item = TypeVar("Item")
Result = TypeVar("Result")


class _ThisThread(threading.local):
    cancelled: threading.Event | None = None


class _SharedLimit:
    """One limit for the whole process. The first holder lowers it, and the last one restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_holders = 0
        self._original: dict[Any, int] = {}

    @contextmanager
    def held(self, libraries: list[Any]) -> Iterator[None]:
        with self._lock:
            if self._n_holders == 0:
                self._original = _set_limits(dict.fromkeys(libraries, 1))
            self._n_holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_holders -= 1
                if self._n_holders == 0:
                    _set_limits(self._original)


_this_thread = _ThisThread()
_shared_limit = _SharedLimit()


@cache
def _blas_libraries() -> tuple[list[Any], list[Any]]:
    """Return the libraries with one limit for the process, and those with one for each thread."""
    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    by_thread = [
        library
        for library in libraries
        if library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"
    ]
    return [library for library in libraries if library not in by_thread], by_thread


def _set_limits(limits: dict[Any, int]) -> dict[Any, int]:
    """Set each library's number of threads, and return the numbers that they had."""
    before = {library: library.num_threads for library in limits}
    for library, limit in limits.items():
        set_thread_limit(library, limit)
    return before


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, so that sums are made in the same order on any machine size.

    Several threads may use this at once, and leave in any order.
    """
    by_process, by_thread = _blas_libraries()
    with _shared_limit.held(by_process):
        original = _set_limits(dict.fromkeys(by_thread, 1))
        try:
            yield
        finally:
            _set_limits(original)


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> list[Result]:
    """Apply ``function`` to each item, in order, on up to ``n_jobs`` threads.

    After an error or Ctrl-C, the other threads stop at their next call of a kernel.
    """
    n_threads = min(effective_n_jobs(n_jobs), len(items))
    if n_threads <= 1:
        return [function(item) for item in items]
    cancelled = threading.Event()

    def work(item: Item) -> Result:
        _this_thread.cancelled = cancelled
        with one_blas_thread():
            return function(item)

    with ThreadPoolExecutor(n_threads) as pool:
        try:
            return list(pool.map(work, items))
        finally:
            cancelled.set()


def stop_if_cancelled() -> None:
    """Raise an error in a thread of ``map_in_threads`` whose result is no longer awaited."""
    if _this_thread.cancelled and _this_thread.cancelled.is_set():
        raise CancelledError
