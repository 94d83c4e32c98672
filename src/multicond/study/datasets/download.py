"""Bringing a pinned file into the downloads folder, from a mirror or the network."""

import hashlib
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from time import sleep
from urllib.parse import urlsplit

import requests
from requests.exceptions import ChunkedEncodingError
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader, ProtocolError, ReadTimeoutError
from urllib3.util import Retry

from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError

TIMEOUTS = (5, 60)
"""Seconds to wait for a connection, and then for each part of the answer."""
PAUSES = (1, 2, 4)
"""Seconds to wait before each further attempt at one address."""
MAX_PAUSE = 60
"""The longest pause, in seconds, that a server can ask for with ``Retry-After``."""


class WrongChecksumError(Exception):
    """An address sent a file that is not the pinned one."""


class Probe:
    """Finds out, before a run, which files ``fetch`` can expect to get.

    If ``keeps_files()`` is true, a file that a server offers is saved at once, so that ``fetch``
    need not ask for it again. Otherwise nothing is written.
    """

    def __init__(self, keeps_files: Callable[[], bool] = lambda: False) -> None:
        self._keeps_files = keeps_files
        self._limiting_hosts: set[str] = set()

    def why_unreachable(
        self, target: Path, sha256: str, urls: list[str], mirrored: Path | None
    ) -> str | None:
        """Return None if a file is on disk or on offer, or else the reason."""
        if target.is_file() or (mirrored and mirrored.is_file()):
            return None
        failures = []
        for url in urls:
            # A rate limit covers a whole host. If it outlasted one file's pauses, do not sit
            # through them again for every other file.
            if (host := urlsplit(url).netloc) in self._limiting_hosts:
                failures.append(f"{url} was not tried, because its host answered 429")
                continue
            try:
                # Every run waits for this answer, so a machine that is offline must not wait twice.
                _with_retries(partial(self._ask, url, sha256, target), connect_retries=0)
                return None
            except OSError as error:
                failures.append(_failure(url, error))
                if _status(error) == HTTPStatus.TOO_MANY_REQUESTS:
                    self._limiting_hosts.add(host)
        return "; ".join(failures) or "downloading is switched off"

    def _ask(self, url: str, sha256: str, target: Path) -> None:
        with requests.get(url, stream=True, timeout=TIMEOUTS) as response:
            response.raise_for_status()
            if self._keeps_files():
                # The file is on offer. If it does not arrive, ``fetch`` retries and reports that.
                with suppress(OSError, WrongChecksumError):
                    _save(response, sha256, target)


def fetch(target: Path, sha256: str, urls: list[str], mirrored: Path | None) -> str | None:
    """Make ``target`` the pinned file. Return None, or the reason that it could not be reached.

    A local copy with the wrong checksum is an error. So is a download with the wrong checksum,
    unless another address has the right file.
    """
    for local in target, mirrored:
        if local and local.is_file():
            if (found := _checksum(local)) != sha256:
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


def _download(url: str, sha256: str, target: Path) -> None:
    with requests.get(url, stream=True, timeout=TIMEOUTS) as response:
        response.raise_for_status()
        _save(response, sha256, target)


def _save(response: requests.Response, sha256: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    bar = tqdm(desc=target.name, unit="B", unit_scale=True, leave=False, disable=None)
    with bar, replacing(target) as temporary:
        with temporary.open("wb") as file:
            for chunk in response.iter_content(2**16):
                bar.update(file.write(chunk))
        if _checksum(temporary) != sha256:
            raise WrongChecksumError


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _with_retries(attempt: Callable[[], None], connect_retries: int) -> None:
    """Repeat an attempt after each of ``PAUSES``, while it fails in a way that may pass.

    A connection that times out or is reset is also how a firewall says no, so those have a limit
    of their own. This loop is ours because urllib3's ``Retry`` does not cover a streamed body.
    """
    for n_retries, pause in enumerate(PAUSES):
        try:
            return attempt()
        except requests.RequestException as error:
            is_blocked = isinstance(error, requests.ConnectTimeout) or _wraps(error, ProtocolError)
            is_busy = _status(error) == HTTPStatus.TOO_MANY_REQUESTS or _status(error) >= 500
            if not (is_busy or _broke_off(error) or (is_blocked and n_retries < connect_retries)):
                raise
            if (asked := _retry_after(error)) > pause:
                print(f"Waiting {asked:.0f} s, as {error.response.url} asks.", file=sys.stderr)
            sleep(max(pause, asked))
    return attempt()


def _retry_after(error: requests.RequestException) -> float:
    """Return the seconds that a server asks us to wait, up to ``MAX_PAUSE``, or else 0."""
    headers = {} if error.response is None else error.response.headers
    try:
        return min(Retry().parse_retry_after(headers.get("Retry-After", "0")), MAX_PAUSE)
    except (InvalidHeader, ValueError):
        return 0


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
