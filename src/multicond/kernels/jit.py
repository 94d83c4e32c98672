"""The ways in which this package compiles a function with Numba.

Python can call any of them, and so can other compiled functions.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import overload
from tqdm import tqdm

from multicond.kernels.cache import cache_on_disk
from multicond.utils.threads import stop_if_cancelled

Function = TypeVar("Function", bound=Callable[..., Any])

NOTICE_SWITCH = "MULTICOND_COMPILE_NOTICE"
"""The environment variable that, set to 0, keeps the notice of compiling off standard error."""

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}
_KERNEL = _OPTIONS | {"forceinline": False, "fastmath": {"contract", "reassoc", "nsz"}}
_STEP = _KERNEL | {"forceinline": True}
_SCALAR = _STEP | {"fastmath": {"contract"}}


def kernel(function: Function) -> Function:
    """Compile a loop over arrays: cached on disk, and free of the GIL so that threads scale.

    Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning. A loop
    that both sums and stores is vectorised or not by where its arrays lie in memory, which changes
    the rounding from run to run, so the two jobs get a loop each.
    """
    return _compiled(function, _KERNEL)


def step(function: Function) -> Function:
    """Compile a small kernel that is always inlined, so that calling it in a loop costs nothing."""
    return _compiled(function, _STEP)


def scalar(function: Function) -> Function:
    """Compile a function of scalars into its callers' loops, keeping its order of operations."""
    return _compiled(function, _SCALAR)


def scalar_by_type(name: Function, choose: Callable[..., Callable[..., Any]]) -> None:
    """Make ``name`` a ``scalar``, whose body ``choose`` picks from the types of the arguments."""
    overload(name, jit_options=_SCALAR, strict=False)(choose)


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    """Return a function that Python calls through a dispatcher, and kernels as an overload.

    An overload needs no wrapper for Python, and is not compiled again for each constant argument.
    """
    dispatcher = njit(function, **options)
    _notice.texts[dispatcher] = "Set NUMBA_CACHE_DIR to a folder that you can write to, and it will"
    with suppress(RuntimeError):  # Numba found no folder that it may write to.
        cache_on_disk(dispatcher)
        _notice.texts[dispatcher] = "It can take half a minute, and will"

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        stop_if_cancelled()
        try:
            return dispatcher(*arguments, **keywords)
        except SystemError as error:
            # Numba runs Python code to return an array, and a pending Ctrl-C is raised inside that.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    overload(call, jit_options=options, strict=False)(wraps(function)(lambda *_, **__: function))
    return cast(Function, call)


class _Notice(event.Listener):
    """Explains the wait, the first time that a process finds a kernel missing from the cache."""

    def __init__(self) -> None:
        self.texts: dict[Any, str] = {}
        self.has_spoken = False

    def on_start(self, compilation: Any) -> None:
        text = self.texts.get(compilation.data["dispatcher"])
        if text and not self.has_spoken and sys.stderr and os.environ.get(NOTICE_SWITCH) != "0":
            self.has_spoken = True
            message = f"multicond: compiling for this machine. {text} happen only once."
            tqdm.write(message, file=sys.stderr)  # Any progress bar is redrawn below it.

    def on_end(self, compilation: Any) -> None:
        pass


_notice = _Notice()
event.register("numba:compile", _notice)
