"""The settings of each kind of job, and how a script in ``scripts/`` receives them.

A job gets only the part of the configuration that it needs, so Snakemake reruns it only when that
part changes.
"""

import argparse
import gc
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import get_type_hints

from multicond.study.spec.documents import Document
from multicond.study.spec.experiment import (
    Damage,
    Experiment,
    FigureSpec,
    Grid,
    Params,
    Recipe,
    Select,
    Split,
)
from multicond.utils.errors import InputError


class Job(Document):
    seed: int
    code: str
    """A hash of the job's script, of what that imports, and of each object that the job names."""


class PublicFile(Document):
    dataset: str
    place: str
    """Its path within the downloads folder, or a mirror."""
    sha256: str
    urls: list[str]
    problem: str | None = None
    """Why the file is unavailable, or None if it is available."""


class Source(Document):
    """A data set. ``reader`` is a ``module:function``."""

    name: str
    title: str
    """Its alias, or else its name."""
    reader: str
    params: Params
    repeats: int | None
    has_numeric_target: bool
    checksums: list[str]


class DownloadJob(Document):
    files: list[PublicFile]
    cache: str
    mirror: str | None
    may_download: bool

    def request(self, file: PublicFile) -> tuple[Path, str, list[str], Path | None]:
        """Return where a file is kept, its checksum, its addresses, and its path in the mirror."""
        mirrored = Path(self.mirror, file.place) if self.mirror else None
        return (
            Path(self.cache, file.place).absolute(),
            file.sha256,
            file.urls if self.may_download else [],
            mirrored,
        )


class SplitJob(Job):
    sources: list[Source]
    damage: Damage | None
    split: Split
    is_tuned_once: bool
    libraries: dict[str, str]
    """Library versions. Later stages store pickles, so a new version reruns them all."""


class FitJob(Job):
    recipe: Recipe


class TuneJob(FitJob):
    grid: list[Grid]
    once: bool
    extend: int
    metric: str
    restarts: int


class SelectJob(Job):
    rule: Select | None
    metric: str
    restarts: int


class EvaluateJob(Job):
    method: str
    metrics: dict[str, str]
    """The ``module:object`` of each name in the experiment."""
    rule: Select | None
    has_own_fits: bool


class TabulateJob(Job):
    name: str
    experiment: Experiment


class FiguresJob(Job):
    figures: list[FigureSpec]
    charts: dict[str, str]


class ExportJob(Job):
    source: Source
    recipes: dict[str, Recipe]


class ReportJob(Job):
    restarts: int
    captions: dict[str, dict[str, str]]
    """Each figure's caption, by experiment and figure id."""
    kinds: dict[str, dict[str, str]]
    """Each figure's kind, by experiment and figure id."""
    lacking: dict[str, list[str]]
    """By claim, what its primary reading needs and this report lacks."""
    commit: str | None
    """The git commit of the workflow, if it runs from a checkout."""
    files: list[PublicFile]
    cache: str
    credits: dict[str, str]


def run_stage(main: Callable[..., None]) -> None:
    """Call a script's ``main``, with a command-line option for each of its parameters."""
    parser = argparse.ArgumentParser(description=main.__globals__["__doc__"])
    parser.add_argument("--beside", help="a folder with modules that the experiment names")
    for name, kind in get_type_hints(main).items():
        if name == "job":
            parser.add_argument("--job", type=kind.from_yaml, required=True, help=kind.__name__)
        elif name != "return":
            parser.add_argument(f"--{name}", type=Path, nargs="*" if kind == list[Path] else "?")
    arguments = vars(parser.parse_args())
    if folder := arguments.pop("beside"):
        sys.path.append(folder)
    gc.freeze()  # Keep the garbage collector from scanning the many objects made by imports.
    start_up, began = time.process_time(), time.perf_counter()
    try:
        main(**arguments)
    except InputError as error:
        sys.exit(f"error: {error}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"failed: {type(error).__name__}: {' '.join(str(error).split())}")
    print(f"start-up {start_up:.3f} s, work {time.perf_counter() - began:.3f} s")
