"""The pattern of a column of identifiers, from which new ones are made.

An identifier is read as a number, with a digit for each character that varies. New ones come from
the widest stretch of those numbers that has no real one, so no real one has to be stored.
"""

import math
import re
import string
from collections import Counter
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, Self
from uuid import UUID

import numpy as np

from multicond.preprocessing import as_text
from multicond.utils.state import Checker

ALPHANUMERIC = re.compile(r"[^\W_]")
MAX_SERIALS = 2**62
MAX_LENGTH = 256
MIN_ALIKE = 5


@dataclass(frozen=True)
class Pattern:
    alphabets: list[str]
    """The characters that each place may have."""
    first: int
    stop: int
    """The stretch of serial numbers that no real identifier has."""
    longest: int
    """The length of the longest real one."""
    form: Literal["text", "integer", "uuid"]

    @classmethod
    def of(cls, values: list[Any]) -> Self | None:
        """Learn the commonest layout of some distinct values, if their type can be made anew."""
        if not values or (form := _form(values)) is None:
            return None
        texts = [text for text in map(as_text, values) if 0 < len(text) <= MAX_LENGTH]
        layouts = [ALPHANUMERIC.sub("x", text) for text in texts]
        layout, n_alike = Counter(layouts).most_common(1)[0] if texts else ("", 0)
        if n_alike < MIN_ALIKE or "x" not in layout:  # Even the layout might tell of one row.
            return cls([string.digits[1:]], 0, 0, max(map(len, texts), default=0), form)
        alike = [text for text, own in zip(texts, layouts, strict=True) if own == layout]
        characters = np.array(alike).view("U1").reshape(n_alike, -1).T
        alphabets = _alphabets(characters, form)
        serials, size = np.zeros(n_alike, np.int64), 1
        for own, alphabet in zip(characters[: _n_serial(alphabets)], alphabets, strict=False):
            digits = np.searchsorted(list(alphabet), own).clip(max=len(alphabet) - 1)
            serials, size = serials * len(alphabet) + digits, size * len(alphabet)
        return cls(alphabets, *_free_stretch(serials, size), max(map(len, texts)), form)

    def draw(
        self, n_values: int, random: np.random.Generator, start: int = 0, total: int | None = None
    ) -> list[Any]:
        """Return distinct identifiers, of which none is real.

        They may be those from ``start`` on among a ``total``, and then get a stretch of their own.
        """
        alphabets, first, stop, total = self.alphabets, self.first, self.stop, total or n_values
        if stop - first < total:  # Any identifier that is longer than all real ones is new.
            last = max((k for k, own in enumerate(alphabets) if len(own) > 1), default=-1)
            n_more = 0 if self.form == "uuid" else max(self.longest + 1 - len(alphabets), 1)
            while _n_serials(alphabets) * 10**n_more < total:
                n_more += 1
            alphabets = alphabets[: last + 1] + [string.digits] * n_more + alphabets[last + 1 :]
            first, stop = 0, _n_serials(alphabets)
        first, stop = (first + (stop - first) * k // total for k in (start, start + n_values))
        serials = first + random.choice(stop - first, n_values, replace=False)
        characters, n_serial = np.empty((n_values, len(alphabets)), "U1"), _n_serial(alphabets)
        for place, alphabet in reversed(list(enumerate(alphabets))):
            if place < n_serial:
                serials, digits = np.divmod(serials, len(alphabet))
            else:
                digits = random.integers(len(alphabet), size=n_values)
            characters[:, place] = np.array(list(alphabet))[digits]
        texts = characters.view(f"U{len(alphabets)}").ravel().tolist()
        return list(map({"text": str, "integer": int, "uuid": UUID}[self.form], texts))

    def check(self) -> None:
        check = Checker(self)
        check.numbers("first", "stop", "longest", kind=Integral)
        are_text = all(isinstance(own, str) and own for own in self.alphabets)
        check.require(self.alphabets and are_text, "alphabets", "are not all text")
        check.require(self.form in ("text", "integer", "uuid"), "form", "is unknown")


def _form(values: list[Any]) -> Literal["text", "integer", "uuid"] | None:
    if any(isinstance(value, str) for value in values):
        return "text"
    if all(isinstance(value, UUID) for value in values):
        return "uuid"
    is_whole = (isinstance(each, int | float) and each % 1 == 0 for each in values)
    return "integer" if all(is_whole) else None


def _alphabets(characters: np.ndarray, form: str) -> list[str]:
    """A character that all identifiers share stays. Any other place takes its whole class."""
    seen = ["".join(np.unique(own)) for own in characters]
    is_hexadecimal = bool(
        re.fullmatch(r"[\da-f]*|[\dA-F]*", "".join(s for s in seen if len(s) > 1))
    )
    n_letters, alphabets = 6 if is_hexadecimal else 26, list[str]()
    for own in reversed(seen):
        # Zeros that pad a number, as in K00123, leave room for more identifiers.
        is_padding = own == "0" and alphabets[:1] == [string.digits]
        classes = [
            string.digits * any(map(str.isdigit, own)),
            string.ascii_uppercase[:n_letters] * any(map(str.isupper, own)),
            string.ascii_lowercase[:n_letters]
            * any(each.isalpha() > each.isupper() for each in own),
        ]
        varied = "".join(classes) or string.digits
        alphabets.insert(0, own if len(own) == 1 and not is_padding else varied)
    if form == "integer":  # A leading zero would be lost.
        start = int(alphabets[0] == "-")
        alphabets[start] = string.digits[1:]
    return alphabets


def _n_serial(alphabets: list[str]) -> int:
    """Return how many of the first places make the serial number. Any later ones are random."""
    sizes = np.cumsum([math.log2(len(own)) for own in alphabets])
    return int(np.searchsorted(sizes, math.log2(MAX_SERIALS)))


def _n_serials(alphabets: list[str]) -> int:
    return math.prod(map(len, alphabets[: _n_serial(alphabets)]))


def _free_stretch(serials: np.ndarray, size: int) -> tuple[int, int]:
    """Return the widest stretch, with round ends so that they do not give away their neighbours."""
    edges = np.concatenate([[-1], np.unique(serials), [size]])
    first, stop = edges[np.diff(edges).argmax() + np.arange(2)].tolist()
    unit = 10 ** max(len(str(stop - first)) - 2, 0)
    return -(-(first + 1) // unit) * unit, stop // unit * unit
