"""Checks on ``--out``, made before any work."""

import zipfile
from pathlib import Path

from multicond.utils.atomic import check_writable
from multicond.utils.errors import InputError

UNWRITTEN_SUFFIXES = ".xls", ".xlsb", ".ods", ".json", ".jsonl", ".gz", ".zip", ".npz"
ONLY_COPIED_SUFFIXES = ".xlsm", ".arff"


def is_a_model(path: Path) -> bool:
    return path.is_file() and zipfile.is_zipfile(path) and zipfile.Path(path, "header.npy").exists()


def check_output(out: Path, *inputs: Path | None, holds_model: bool = False) -> None:
    """Refuse an output that cannot be written, or that would replace an input or the wrong file."""
    if out.exists() and any(out.samefile(path) for path in inputs if path):
        raise InputError(f"--out would overwrite the input {out}.")
    if out.is_dir():
        raise InputError(f"--out must name a file, and {out} is a folder.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write to.")
    if out.is_file() and out.stat().st_size and is_a_model(out) != holds_model:
        kind = "not a model" if holds_model else "a saved model"
        raise InputError(f"--out would overwrite {out}, which is {kind}.")
    check_writable(out)


def check_table_output(out: Path | None, *inputs: Path | None, is_copy: bool = False) -> None:
    """With ``is_copy``, the output copies an input, so it may have any format that is read."""
    if out is None:
        return
    check_output(out, *inputs)
    if out.suffix.lower() in UNWRITTEN_SUFFIXES + (() if is_copy else ONLY_COPIED_SUFFIXES):
        raise InputError(f"Name a CSV, TSV, xlsx or Parquet file: {out.suffix} is not written.")
