"""Fetch one public table, and copy it to where its jobs read it."""

import shutil
from pathlib import Path
from typing import Any

from multicond.atomic import replacing
from multicond.study.stages.fetch import fetch_files


def run(settings: dict[str, Any], out: list[Path]) -> None:
    # Snakemake deletes an output before remaking it, so the download itself must not be one.
    (file,) = fetch_files(settings)
    with replacing(out[0]) as temporary:
        shutil.copyfile(file["path"], temporary)
