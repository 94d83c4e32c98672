"""The cache of compiled kernels on disk, for the library and the pipeline alike.

Numba's own cache has two faults. It watches only a kernel's own file, so it misses a change to a
function that the kernel inlines from another. And it numbers its entries in an index, so two
processes that compile at once can take the same number, and one then loads code that was made for
another kind of CPU. Here an entry is a file that is named by a hash of all that it depends on.
"""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import llvmlite
import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from multicond.utils.fingerprint import file_fingerprint

_fingerprint = cache(file_fingerprint)


def cache_on_disk(dispatcher: Any) -> None:
    """Do what ``njit(cache=True)`` does, with this cache in place of Numba's."""
    dispatcher._cache = _KernelCache(dispatcher.py_func)


class _KernelCache(FunctionCache):
    """Keeps Numba's choice of a folder and its format, and replaces its index."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # The sources are hashed at import, since an upgrade may replace them under a live process.
        sources = _fingerprint(Path(inspect.getfile(function)).resolve())
        self._cache_file = _Entries(Path(self.cache_path, self._impl.filename_base), sources)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Start only Numba's runtime, which is all that a compiled kernel needs.

        Numba's own method first imports and registers everything that it can compile. That takes
        longer than loading the kernels, and its compiler does it anyway if an entry is missing.
        """
        rtsys.initialize(target_context)
        return self._load_overload(signature, target_context)


class _Entries:
    """One kernel's files. Numba's key holds the types of the arguments, and the kind of CPU."""

    def __init__(self, stem: Path, sources: str) -> None:
        self._stem = stem
        self._inputs = sources, numba.__version__, llvmlite.__version__, numba.config.BOUNDSCHECK

    def _path(self, key: Any) -> Path:
        name = sha256(repr((key, self._inputs)).encode()).hexdigest()[:20]
        return Path(f"{self._stem}.{name}.nbc")

    def load(self, key: Any) -> Any:
        """Return None if the entry is missing or cut short, so that it is compiled again."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            stored_key, code = pickle.loads(self._path(key).read_bytes())
            if stored_key == key:  # Two types may print alike.
                return code
        return None

    def save(self, key: Any, code: Any) -> None:
        # Processes on two nodes of a cluster may have the same id.
        temporary = Path(f"{self._stem}.{uuid4().hex}.partial")
        with suppress(OSError):  # A full disk should not stop a fit.
            temporary.write_bytes(dumps((key, code)))
            temporary.replace(self._path(key))
        temporary.unlink(missing_ok=True)
