"""What every fit shares: checked input, seeds, threads and progress."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  Loads the BLAS that Numba calls, so that it is found below.
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")
Seed = int | np.random.RandomState | None

_thread_pools = cache(ThreadpoolController)


def check_indices(X: Any) -> None:
    """Refuse a sparse matrix with an index out of range. SciPy trusts them, and so do kernels."""
    if sparse.issparse(X) and hasattr(X, "check_format"):
        X.check_format(full_check=True)


def validate_matrix(estimator: Any, X: Any, *, reset: bool, **checks: Any) -> Any:
    """Return ``X`` as an array, or as a CSR matrix with sorted, distinct indices."""
    check_indices(X)
    data = validate_data(estimator, X, reset=reset, accept_sparse="csr", **checks)
    if sparse.issparse(data) and not data.has_canonical_format:
        data = data.copy()
        data.sum_duplicates()
    return data


def generators(random_state: Seed, count: int = 1) -> list[np.random.Generator]:
    """Return independent generators, so that each thread can have its own."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31)).spawn(count)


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
