"""What every fit shares: threads and progress."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  Loads the BLAS that Numba calls, so that it is found below.
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread_pools = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS to one thread, so that sums are made in the same order on any machine size."""
    return _thread_pools().limit(limits=1, user_api="blas")


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> list[Result]:
    """Apply ``function`` to each item, in order, on up to ``n_jobs`` threads."""
    n_threads = min(effective_n_jobs(n_jobs), len(items))
    if n_threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))


def progress_bar(estimator: Any, total: int, unit: str) -> tqdm:
    """Return a bar on standard error, which shows only if the estimator is ``verbose``."""
    name = type(estimator).__name__
    return tqdm(total=total, unit=unit, desc=name, disable=not estimator.verbose)
