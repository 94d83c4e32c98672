"""The shell command that starts a job, and the lock on the results folder."""

import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import filelock

from multicond.study.planning import fork_server
from multicond.study.spec.documents import SCRIPTS
from multicond.utils.errors import InputError
from multicond.utils.fingerprint import PACKAGE, digest


def script_command(
    script: str, files: Iterable[tuple[str, str | list[str]]], threads: int, uses_conda: bool
) -> str:
    """Return the shell command that runs one of ``scripts/``, with an option for each file."""
    # Snakemake limits the threads of BLAS and OpenMP, but not those of Numba or joblib.
    variables = f"NUMBA_NUM_THREADS={threads} LOKY_MAX_CPU_COUNT={threads}"
    if uses_conda:
        variables += f" PYTHONPATH={shlex.quote(str(_folder_with_package_link()))}"
        words = ["python", "-P"]
    else:
        variables += f' PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
        words = [sys.executable, "-P", fork_server.__file__]
    words.append(str(SCRIPTS / script))
    for name, paths in files:
        listed = [paths] if isinstance(paths, str) else paths
        words += [f"--{name}", *(f"./{path}" if path.startswith("-") else path for path in listed)]
    return f"{variables} {shlex.join(words)}"


def _folder_with_package_link() -> Path:
    """Return a folder that holds only a link to this package, for a conda job's PYTHONPATH.

    The package's real parent folder would also expose the host's other libraries.
    """
    folder = Path(".snakemake", "lib", digest([str(PACKAGE)])).absolute()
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
