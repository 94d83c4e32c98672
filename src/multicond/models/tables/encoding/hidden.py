"""The rare values of a category, which a model knows only by their digests.

A digest lets a new row's value be recognised, so that it still informs a prediction. It does not
give the value back, though it can confirm a guess.
"""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from multicond.preprocessing import as_text

PLACEHOLDER = "(rare)"


@dataclass(frozen=True)
class Hidden:
    salt: str
    """It differs between columns and tables, so that digests cannot be matched across files."""
    indices: dict[str, int]
    """From a value's digest to its index."""
    placeholder: Any
    """What is shown for any of the values. It is None if their type has no spare value."""

    @classmethod
    def of(cls, values: list[Any], rare: Sequence[int], dtype: Any) -> Self:
        salt = _digest("\n".join(map(as_text, values)), "")
        indices = {_digest(values[index], salt): index for index in rare}
        return cls(salt, indices, _placeholder(values, dtype))

    def index_of(self, value: Any) -> float:
        return self.indices.get(_digest(value, self.salt), np.nan)


def _digest(value: Any, salt: str) -> str:
    text = as_text(value).encode(errors="surrogatepass")
    return hashlib.blake2b(text, digest_size=8, key=salt.encode()).hexdigest()


def _placeholder(values: list[Any], dtype: Any) -> Any:
    """Return a value that no row has, of a type that the column can hold."""
    taken = set(values)
    if any(isinstance(value, str) for value in values):
        spare: Any = (PLACEHOLDER + "_" * k for k in itertools.count())
    elif all(isinstance(value, Real) for value in values):
        is_unsigned = dtype.kind == "u"
        spare = range(256**dtype.itemsize - 1, 0, -1) if is_unsigned else range(-1, -129, -1)
    else:
        return None
    return next((each for each in spare if each not in taken), None)
