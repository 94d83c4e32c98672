"""Bringing a pinned file into the downloads folder, from a mirror or the network."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import sleep

import pooch
import requests
from requests.exceptions import ChunkedEncodingError
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError

TIMEOUTS = (5, 60)
"""Seconds to wait for a connection, and then for each part of the answer."""
PAUSES = (1, 2, 4)
"""Seconds to wait before each further attempt at one address."""


class WrongChecksumError(Exception):
    """An address sent a file that is not the pinned one."""


def why_unreachable(target: Path, urls: list[str], mirrored: Path | None) -> str | None:
    """Return None if ``fetch`` can expect to get a file, or the reason. Nothing is downloaded."""
    if target.is_file() or (mirrored and mirrored.is_file()):
        return None
    failures = []
    for url in urls:
        try:
            # Every run waits for this answer, so a machine that is offline must not wait twice.
            _with_retries(partial(_ask, url), connect_retries=0)
            return None
        except OSError as error:
            failures.append(_failure(url, error))
    return "; ".join(failures) or "downloading is switched off"


def fetch(target: Path, sha256: str, urls: list[str], mirrored: Path | None) -> str | None:
    """Make ``target`` the pinned file. Return None, or the reason that it could not be reached.

    A local copy with the wrong checksum is an error. So is a download with the wrong checksum,
    unless another address has the right file.
    """
    for local in target, mirrored:
        if local and local.is_file():
            if (found := pooch.file_hash(str(local))) != sha256:
                raise InputError(
                    f"{local} has the wrong checksum: SHA-256 {found}, expected {sha256}. "
                    "Replace or delete it."
                )
            if local != target:
                target.parent.mkdir(parents=True, exist_ok=True)
                with replacing(target) as temporary:
                    shutil.copyfile(local, temporary)
            return None

    failures, wrong_bytes = [], False
    for url in urls:
        try:
            _with_retries(partial(_download, url, sha256, target), connect_retries=1)
            return None
        except OSError as error:  # The errors of requests are among these.
            failures.append(_failure(url, error))
        except WrongChecksumError:
            failures.append(f"{url} sent a file with the wrong checksum")
            wrong_bytes = True
    if wrong_bytes:
        raise InputError(f"{'; '.join(failures)}. Put a copy with SHA-256 {sha256} at {target}.")
    return "; ".join(failures) or "downloading is switched off"


def _ask(url: str) -> None:
    with requests.get(url, stream=True, timeout=TIMEOUTS) as response:
        response.raise_for_status()


def _download(url: str, sha256: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # pooch.retrieve would leave a file that only its owner can read. This one follows the umask.
    with replacing(target) as temporary:
        pooch.HTTPDownloader(timeout=TIMEOUTS, chunk_size=2**16)(url, temporary, None)
        if pooch.file_hash(str(temporary)) != sha256:
            raise WrongChecksumError


def _with_retries(attempt: Callable[[], None], connect_retries: int) -> None:
    """Repeat an attempt after each of ``PAUSES``, while it fails in a way that may pass.

    A connection that times out or is reset is also how a firewall says no, so those have a limit
    of their own. This loop is ours because urllib3's ``Retry`` does not cover a streamed body, and
    pooch's would also repeat a 404 or a refused connection.
    """
    for n_retries, pause in enumerate(PAUSES):
        try:
            return attempt()
        except requests.RequestException as error:
            is_blocked = isinstance(error, requests.ConnectTimeout) or _wraps(error, ProtocolError)
            may_pass = _status(error) >= 500 or _broke_off(error)
            if not (may_pass or (is_blocked and n_retries < connect_retries)):
                raise
        sleep(pause)
    return attempt()


def _status(error: OSError) -> int:
    """Return the HTTP status of the answer, or 0 if there was none."""
    return getattr(getattr(error, "response", None), "status_code", 0)


def _broke_off(error: OSError) -> bool:
    """Return whether a server that was reached then stalled, or hung up in the middle of a file."""
    return isinstance(error, ChunkedEncodingError) or _wraps(error, ReadTimeoutError)


def _wraps(error: OSError, kind: type[Exception]) -> bool:
    """Return whether requests raised its error in place of one of urllib3's, of this kind."""
    return any(isinstance(cause, kind) for cause in error.args)


def _failure(url: str, error: OSError) -> str:
    if not isinstance(error, requests.RequestException):  # A full disk, for example.
        return f"{url} could not be fetched: {error}"
    if status := _status(error):
        return f"{url} answered {status}"
    return f"{url} stopped answering" if _broke_off(error) else f"{url} was unreachable"
