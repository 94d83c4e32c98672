"""The surroundings of a run: the environment of its jobs, and the lock on its results."""

import os
import shlex
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import filelock
import platformdirs

from multicond.errors import InputError
from multicond.study.fingerprint import PACKAGE, kernel_fingerprint


def job_environment(uses_conda: bool) -> str:
    """Return the shell commands that precede every job."""
    cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("multicond")
    exports = {
        "NUMBA_CACHE_DIR": shlex.quote(str(Path(cache, kernel_fingerprint()))),
        # Snakemake gives the job's allotment to BLAS and OpenMP, but not to these two.
        "NUMBA_NUM_THREADS": '"$OMP_NUM_THREADS"',
        "LOKY_MAX_CPU_COUNT": '"$OMP_NUM_THREADS"',
    }
    if uses_conda:
        exports["PYTHONPATH"] = shlex.quote(str(_package_alone()))
    else:
        exports["PATH"] = f'{shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
    line = " ".join(f"{name}={value}" for name, value in exports.items())
    # Snakemake formats this text, so the braces of a path are doubled.
    return f"set -euo pipefail; export {line}; ".replace("{", "{{").replace("}", "}}")


def _package_alone() -> Path:
    """Return a folder with just a link to this package, so that conda jobs see no host library."""
    folder = Path(".snakemake", "lib", sha256(bytes(PACKAGE)).hexdigest()[:12]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "multicond").symlink_to(PACKAGE, target_is_directory=True)
    return folder


def lock_results(results: Path) -> filelock.BaseFileLock:
    """Claim a results folder for as long as the returned lock lives.

    The operating system releases the lock when its process dies, however that happens. So a
    killed run leaves nothing to clear, and a live run's lock cannot be cleared by mistake.
    """
    results.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(results / ".lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another run is writing to {results.absolute()}. Wait for it.") from None
    return lock
