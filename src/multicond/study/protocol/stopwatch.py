"""Processor time, without the time that Numba takes to compile or load kernels."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class Stopwatch(event.Listener):
    """Counts processor time, and pauses while Numba holds its compiler lock, which is reentrant."""

    def __init__(self) -> None:
        self.seconds, self._depth, self._since = 0.0, 0, time.process_time()

    def on_start(self, event: Any = None) -> None:
        if self._depth == 0:
            self.seconds += time.process_time() - self._since
        self._depth += 1

    def on_end(self, event: Any = None) -> None:
        self._depth -= 1
        self._since = time.process_time()


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    """Time a block. Read ``seconds`` after it."""
    with event.install_listener("numba:compiler_lock", Stopwatch()) as watch:
        yield watch
    watch.on_start()  # Pausing adds the time since the last compilation.
