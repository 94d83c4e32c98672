"""Helpers that the commands share, for their arguments and their notices."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from multicond.files.sheet import ReadingOptions
from multicond.utils.errors import InputError


def reading_options(arguments: Namespace) -> ReadingOptions:
    names = [field.name for field in fields(ReadingOptions) if field.name != "given_in"]
    return ReadingOptions(**{name: getattr(arguments, name) for name in names})


def check_output_path(out: Path | None, *inputs: Path) -> None:
    """Refuse, before any work, an output that cannot be written or would overwrite an input."""
    if out is None:
        return
    if out.exists() and any(map(out.samefile, inputs)):
        raise InputError(f"--out would overwrite the input {out}.")
    if out.is_dir():
        raise InputError(f"--out must name a file, and {out} is a folder.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write to.")


def print_notices(notices: Iterable[str]) -> None:
    """Print notices on standard error, because standard output may hold the command's result."""
    for notice in notices:
        print(notice, file=sys.stderr)


@contextmanager
def reporting_model_problems() -> Iterator[None]:
    """Print a model's warnings as notices, and raise its ``ValueError`` as an ``InputError``."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        except ValueError as error:
            raise InputError(str(error)) from error
    print_notices(dict.fromkeys(str(warning.message) for warning in caught))
