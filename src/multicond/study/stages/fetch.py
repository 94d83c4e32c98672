"""Fetch the public files that the run needs, and record which arrived."""

from pathlib import Path
from typing import Any

from multicond.data.download import fetch
from multicond.errors import InputError
from multicond.study import store


def run(settings: dict[str, Any], out: list[Path]) -> None:
    store.write(out[0], {"settings": settings, "files": fetch_files(settings)})


def fetch_files(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a record for each file, with its path and any reason that it could not be had."""
    files = []
    for dataset, pinned in settings["files"].items():
        for name, pin in pinned.items():
            place = Path(pin.get("folder", dataset), name)
            target = (settings["cache"] / place).absolute()
            mirrored = settings["mirror"] and settings["mirror"] / place
            urls = pin["urls"] if settings["download"] else []
            problem = fetch(target, pin["sha256"], urls, mirrored or None)
            modified = None if problem else target.stat().st_mtime_ns
            record = {"dataset": dataset, "name": name, "path": str(target), **pin}
            files.append(record | {"problem": problem, "modified": modified})

    missing = [f"{file['path']} ({file['problem']})" for file in files if file["problem"]]
    if missing and settings["on_unreachable"] == "fail":
        raise InputError(f"Data are missing. Put these files in place: {', '.join(missing)}")
    return files
