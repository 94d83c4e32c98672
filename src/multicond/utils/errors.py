"""The error for mistakes that the user can correct, and helpers for wording messages."""

from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """A file or setting cannot be used. The message is one line that names the cause."""


def listed(items: Iterable[Any], most: int = 8) -> str:
    """Return the first ``most`` items in quotes, such as "'a', 'b' and 3 more"."""
    return joined(map(repr, items), most)


def joined(items: Iterable[Any], most: int = 8) -> str:
    """Return the first ``most`` items without quotes, such as "a, b and 3 more"."""
    texts = list(map(str, items))
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
