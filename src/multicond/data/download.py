"""Bringing a pinned file into the downloads folder, from a mirror or the network."""

import shutil
from pathlib import Path

import pooch
import requests

from multicond.atomic import replacing
from multicond.errors import InputError

TIMEOUTS = (5, 60)
"""Seconds to wait for a connection, and then for each part of the answer."""


def why_unreachable(target: Path, urls: list[str], mirrored: Path | None) -> str | None:
    """Return None if ``fetch`` can expect to get a file, or the reason. Nothing is downloaded."""
    if target.is_file() or (mirrored and mirrored.is_file()):
        return None
    failures = []
    for url in urls:
        try:
            with requests.get(url, stream=True, timeout=TIMEOUTS) as response:
                response.raise_for_status()
            return None
        except OSError as error:
            failures.append(_failure(url, error))
    return "; ".join(failures) or "downloading is switched off"


def _failure(url: str, error: OSError) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    return f"{url} answered {status}" if status else f"{url} was unreachable"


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
            downloader = pooch.HTTPDownloader(timeout=TIMEOUTS)
            pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, None, downloader)
            return None
        except OSError as error:  # The errors of requests are among these.
            failures.append(_failure(url, error))
        except ValueError:
            failures.append(f"{url} sent a file with the wrong checksum")
            wrong_bytes = True
    if wrong_bytes:
        raise InputError(f"{'; '.join(failures)}. Put a copy with SHA-256 {sha256} at {target}.")
    return "; ".join(failures) or "downloading is switched off"
