"""Bringing a pinned file into the downloads folder, from a mirror or the network."""

import shutil
from pathlib import Path

import pooch

from multicond.atomic import replacing
from multicond.errors import InputError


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
            downloader = pooch.HTTPDownloader(timeout=(5, 60))
            pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, None, downloader)
            return None
        except OSError as error:  # The errors of requests are among these.
            status = getattr(getattr(error, "response", None), "status_code", None)
            failures.append(f"{url} answered {status}" if status else f"{url} was unreachable")
        except ValueError:
            failures.append(f"{url} sent a file with the wrong checksum")
            wrong_bytes = True
    if wrong_bytes:
        raise InputError(f"{'; '.join(failures)}. Put a copy with SHA-256 {sha256} at {target}.")
    return "; ".join(failures) or "downloading is switched off"
