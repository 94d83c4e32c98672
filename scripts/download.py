"""Fetch a data set's public files, and copy them to the folder that its jobs read.

Snakemake deletes an output before remaking it, so the downloads themselves must not be outputs.
"""

import shutil
from pathlib import Path

from multicond.study.datasets.download import fetch
from multicond.study.planning.jobs import DownloadJob, run_stage
from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError


def main(job: DownloadJob, folder: Path) -> None:
    missing = []
    with replacing(folder) as temporary:
        for file in job.files:
            kept, sha256, urls, mirrored = job.request(file)
            if problem := fetch(kept, sha256, urls, mirrored):
                missing.append(f"{kept} ({problem})")
            else:
                (temporary / file.place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(kept, temporary / file.place)
        if missing:
            raise InputError(f"Data are missing. Put these files in place: {', '.join(missing)}")


if __name__ == "__main__":
    run_stage(main)
