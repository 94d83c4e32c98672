"""The ways in which this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compile a loop over arrays: cached on disk, and free of the GIL so that threads scale.

    Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning. A loop
    that both sums and stores is vectorised or not by where its arrays lie in memory, which changes
    the rounding from run to run, so the two jobs get a loop each.
    """
    options |= _OPTIONS | {"nogil": True, "fastmath": {"contract", "reassoc", "nsz"}}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Numba found no folder that it may write to.
        return njit(**options)(function)


def step(function: Function) -> Function:
    """Compile a kernel that is small, or has one caller, as a part of its caller.

    Numba optimises a function again inside each function above it, so every level of calls adds
    to the first fit's compile time.
    """
    return kernel(function, inline="always")


def scalar(function: Function) -> Function:
    """Compile a function of scalars into its callers' loops, keeping its order of operations."""
    return njit(forceinline=True, fastmath={"contract"}, **_OPTIONS)(function)
