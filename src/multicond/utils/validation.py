"""Checking the input of a fit, and its seeds, warnings and progress."""

import sys
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data
from tqdm.auto import tqdm

from multicond.utils.compat import fit_context

Fit = TypeVar("Fit", bound=Callable[..., Any])
Seed = int | np.random.RandomState | None

LARGEST_VALUE = 1e100
"""The largest magnitude that an input may have, so that sums of squares cannot overflow."""


def fit_method(fit: Fit) -> Fit:
    """Decorate ``fit``: check the parameters first, and restore the estimator if the fit fails.

    Kernels do not check that a model's arrays agree with ``n_features_in_``, so a model must never
    be left half refitted. After the fit, warn if one class looks like a mark for unlabelled rows.
    """
    checked = fit_context(prefer_skip_nested_validation=True)(fit)

    @wraps(fit)
    def fit_or_restore(estimator: Any, *arguments: Any, **keywords: Any) -> Any:
        before = dict(vars(estimator))
        vars(estimator).pop("notation_", None)  # It describes the file of an earlier fit.
        try:
            fitted = checked(estimator, *arguments, **keywords)
            _warn_of_minus_one(getattr(estimator, "classes_", ()))
        except BaseException:
            estimator.__dict__ = before
            raise
        return fitted

    return cast(Fit, fit_or_restore)


def _warn_of_minus_one(classes: Iterable[Any]) -> None:
    """Warn if −1 is the only negative label among three or more. Labels of ±1 are ordinary."""
    names = [str(label) for label in classes]  # In an array of text, NumPy turns -1 into "-1".
    if len(names) > 2 and [name for name in names if name.startswith("-")] in (["-1"], ["-1.0"]):
        warn_user(
            "The label -1 is treated as an ordinary class. If it marks unlabelled rows, as in "
            "scikit-learn, mark them with None, NaN or an empty cell instead. TableClassifier, "
            "MixtureClassifier and HarmoniumClassifier learn from such rows; for other "
            "estimators, drop them."
        )


def warn_user(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the first caller outside this package and scikit-learn."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("multicond.", "sklearn.")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def check_magnitude(values: Any, name: str) -> None:
    """Refuse an array or a sparse matrix with a value too large to square."""
    stored = values.data if sparse.issparse(values) else values
    if (
        stored.dtype == np.float64
        and max(stored.max(initial=0), -stored.min(initial=0)) > LARGEST_VALUE
    ):
        raise ValueError(f"{name} has a value beyond ±{LARGEST_VALUE:g}. Rescale it.")


def has_masked_entries(values: Any) -> bool:
    """Whether a NumPy masked array, or a list of such rows, has any entry masked."""
    if isinstance(values, list | tuple):
        return any(np.ma.is_masked(row) for row in values if np.ma.isMaskedArray(row))
    return np.ma.isMaskedArray(values) and np.ma.is_masked(values)


def check_unmasked(values: Any, name: str) -> None:
    """Refuse masked entries. scikit-learn's checks would drop the mask and use what it hides."""
    if has_masked_entries(values):
        raise ValueError(
            f"{name} has masked entries, but missing values are not supported here. Fill them, "
            "for example with numpy.ma.filled, or drop those rows."
        )


def check_indices(X: Any) -> None:
    """Refuse a sparse matrix with an index out of range. Neither SciPy nor our kernels check."""
    if sparse.issparse(X) and hasattr(X, "check_format"):
        X.check_format(full_check=True)


def validate_matrix(estimator: Any, X: Any, *, reset: bool, **checks: Any) -> Any:
    """Return ``X`` as an array, or as a CSR matrix with sorted, distinct indices."""
    check_unmasked(X, "X")
    check_indices(X)
    data = validate_data(estimator, X, reset=reset, **{"accept_sparse": "csr"} | checks)
    check_magnitude(data, "X")
    if sparse.issparse(data) and not data.has_canonical_format:
        data = data.copy()
        data.sum_duplicates()
    return data


def validate_dense(estimator: Any, X: Any, *, reset: bool) -> np.ndarray:
    """Return ``X`` as a contiguous float64 array."""
    return validate_matrix(
        estimator, X, reset=reset, accept_sparse=False, dtype=np.float64, order="C"
    )


def constant_columns(X: Any) -> np.ndarray:
    """Return the indices of the columns of an array or a sparse matrix that have just one value."""
    if X.shape[1] == 0:
        return np.empty(0, np.intp)
    lowest, highest = X.min(axis=0), X.max(axis=0)
    if sparse.issparse(X):
        lowest, highest = lowest.toarray(), highest.toarray()
    return np.flatnonzero(lowest == highest)


def without_columns(counts: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """Return a copy of a sparse matrix in which these columns are empty."""
    counts = counts.copy()
    counts.data[np.isin(counts.indices, columns)] = 0
    counts.eliminate_zeros()
    return counts


def generators(random_state: Seed, count: int = 1) -> list[np.random.Generator]:
    """Return independent generators, so that each thread can have its own."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31)).spawn(count)


def progress_bar(estimator: Any, total: int, unit: str) -> tqdm:
    """Return a bar on standard error, which shows only if the estimator is ``verbose``."""
    name = type(estimator).__name__
    return tqdm(total=total, unit=unit, desc=name, disable=not estimator.verbose)
