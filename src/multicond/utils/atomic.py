"""Writing a file so that it appears whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def _is_a_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which must stay itself."""
    return path.is_fifo() or path.is_char_device()


def _check_not_read_only(path: Path) -> None:
    """Renaming would replace such a file, though its owner has protected it."""
    may_write = os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)
    if path.is_file() and not (may_write and path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "It is read-only", str(path))


def check_writable(path: Path) -> None:
    """Raise now the ``OSError`` that ``replacing`` would raise for want of permission."""
    if not _is_a_stream(path):
        _check_not_read_only(path)
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            reason = f"Its folder cannot be written to ({error.strerror})"
            raise OSError(error.errno, reason, str(path)) from None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which becomes ``path`` if the block succeeds. It may be a folder.

    A symbolic link stays one, and a file keeps its permissions and its group. A read-only one is
    refused.
    """
    target = Path(path)
    if _is_a_stream(target):
        yield target
        return
    _check_not_read_only(target)
    target = target.resolve()
    temporary = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        if was_a_file := target.is_file():
            temporary.touch(0o600)  # The new contents may be as private as the old.
        yield temporary
        if was_a_file:
            # The writer may not be in that group, and a container or Windows may have none.
            with suppress(OSError, AttributeError):
                os.chown(temporary, -1, target.stat().st_gid)
            with suppress(OSError):  # Some network drives have no permissions.
                shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        if error.errno and str(error.filename or temporary) == str(temporary):
            error.filename = os.fspath(path)  # The user knows nothing of the temporary name.
        raise
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        with suppress(OSError):
            temporary.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
