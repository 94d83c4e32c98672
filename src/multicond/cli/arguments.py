"""Helpers that the commands share, for their arguments and their notices."""

import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace

from multicond.files.sheet import ReadingOptions
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError


def reading_options(arguments: Namespace) -> ReadingOptions:
    names = [field.name for field in fields(ReadingOptions) if field.name != "given_in"]
    options = ReadingOptions(**{name: getattr(arguments, name) for name in names})
    return replace(options, missing=list(map(as_text, options.missing)))


def print_notices(notices: Iterable[str]) -> None:
    """Print notices on standard error, because standard output may hold the command's result."""
    for notice in notices:
        print(notice, file=sys.stderr)


@contextmanager
def reporting_model_problems(seen: set[str] | None = None, prefix: str = "") -> Iterator[None]:
    """Print a model's warnings as notices, and raise its ``ValueError`` as an ``InputError``.

    Batches share ``seen``, so that a warning is not repeated with only its numbers changed.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        except ValueError as error:
            raise InputError(str(error)) from error
    messages = list(dict.fromkeys(str(warning.message) for warning in caught))
    forms = [re.sub(r"\d[\d,]*( rows?)?", "", message) for message in messages]
    seen = set() if seen is None else seen
    print_notices(
        prefix + own for own, form in zip(messages, forms, strict=True) if form not in seen
    )
    seen.update(forms)
