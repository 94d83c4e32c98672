"""Writing a file so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which becomes ``path`` if the block succeeds. It may be a folder.

    A symbolic link stays one, and a file keeps its permissions and its group.
    """
    target = Path(path)
    if target.is_fifo() or target.is_char_device():  # such as /dev/stdout, which must stay itself
        yield target
        return
    target = target.resolve()
    temporary = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        if was_a_file := target.is_file():
            temporary.touch(0o600)  # The new contents may be as private as the old.
        yield temporary
        if was_a_file:
            with suppress(PermissionError):  # The writer may not be in that group.
                shutil.chown(temporary, group=target.stat().st_gid)
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        temporary.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
