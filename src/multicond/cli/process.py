"""Letting a command finish or clean up, whatever happens to its terminal, its pipe or itself."""

import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, NoReturn

ENDING_SIGNALS = "SIGTERM", "SIGHUP"


class _Messages:
    """A text stream that drops what it cannot write, so that no message can end a fit.

    Results go to its ``buffer``, whose errors are raised as usual.
    """

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError:  # Python would try again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def _unwind(number: int, _: object) -> NoReturn:
    raise SystemExit(128 + number)


@contextmanager
def importing_for_good() -> Iterator[None]:
    """Keep the garbage collector away from what the imports make, now and as the process exits.

    The libraries' many objects live to the end, so searching them for garbage is time lost.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def as_a_command() -> Iterator[None]:
    """Survive a closed pipe, and on ``kill`` unwind the stack, so that no partial file is left."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal cannot show every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    with ExitStack() as stack:
        for redirect, stream in (redirect_stdout, sys.stdout), (redirect_stderr, sys.stderr):
            if stream is not None:
                stack.callback(stack.enter_context(redirect(_Messages(stream))).flush)
        if threading.current_thread() is threading.main_thread():
            for number in (
                getattr(signal, name) for name in ENDING_SIGNALS if hasattr(signal, name)
            ):
                if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands.
                    stack.callback(signal.signal, number, signal.signal(number, _unwind))
        yield
