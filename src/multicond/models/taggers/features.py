"""Tokens described as CRFsuite takes them, turned into a sparse matrix.

====================== ================= =====
a token's entry        feature           value
====================== ================= =====
"word": "the"          word:the          1
"length": 3            length            3
"is_title": True       is_title          1
"tags": ["a", "b"]     tags:a and tags:b 1
"next": {"word": "ox"} next:word:ox      1
====================== ================= =====

A token may also be a plain list of the names of its features.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

UNKNOWN = -1
NUMBERS = Real, np.bool_
LISTS = list, tuple, set, frozenset, np.ndarray


class Entries(NamedTuple):
    """The features of all tokens, end to end."""

    names: list[str]
    """The features that occur. A name may be listed more than once."""
    codes: np.ndarray
    """Each entry's place in ``names``."""
    values: np.ndarray
    lengths: np.ndarray
    """The number of entries of each token."""


def has_named_features(sentence: Any) -> bool:
    """Whether this is a list of dicts or of lists of names, and not a matrix of numbers."""
    if isinstance(sentence, np.ndarray | pd.Series) and sentence.dtype == object:
        sentence = sentence.tolist()
    if not isinstance(sentence, list | tuple):
        return False
    token = next((token for token in sentence if not isinstance(token, LISTS) or len(token)), None)
    if not (isinstance(token, LISTS) and isinstance(next(iter(token)), str | bytes)):
        return isinstance(token, Mapping)
    try:
        np.asarray(sentence, dtype=float)
    except (TypeError, ValueError):
        return True
    return False  # It is a matrix whose numbers are written as text.


def encode_features(
    sentences: Sequence[Any], vocabulary: dict[str, int] | None
) -> tuple[sparse.csr_array, dict[str, int]]:
    """Return a row for each token, and each feature's column, which is learnt if not given.

    Features that a given vocabulary lacks are ignored.
    """
    try:
        entries = _plain_entries(list(chain.from_iterable(sentences)))
    except TypeError:  # Some token is nested, or is wrong.
        entries = _plain_entries(list(_flattened(sentences)))
    if vocabulary is None:
        columns, vocabulary = _number_distinct(entries.names, len(entries.names))
        if not vocabulary:
            raise ValueError("No token in X has a feature.")
    else:
        found = map(vocabulary.get, entries.names, repeat(UNKNOWN))
        columns = np.fromiter(found, np.int32, len(entries.names))
    indices, starts = columns[entries.codes], np.append(0, np.cumsum(entries.lengths))
    values = np.where(indices == UNKNOWN, 0.0, entries.values)
    matrix = sparse.csr_array(
        (values, np.maximum(indices, 0), starts), (len(entries.lengths), len(vocabulary))
    )
    matrix.eliminate_zeros()
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix, vocabulary


def _number_distinct(items: Iterable[Any], size: int) -> tuple[np.ndarray, dict[Any, int]]:
    """Number the distinct items in the order met. Return each item's number, and the numbering."""
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.int32, size), dict(numbers)


def _plain_entries(tokens: list[Any]) -> Entries:
    """Read lists of names, or dicts of text and finite numbers. Raise TypeError for any other.

    A corpus has millions of entries but few distinct ones, so only those are handled in Python.
    """
    lengths = np.fromiter(map(len, tokens), np.intp, len(tokens))
    size = int(lengths.sum())
    key_codes, keys = _number_distinct(chain.from_iterable(tokens), size)
    if not all(isinstance(key, str) for key in keys):
        raise TypeError
    if set(map(type, tokens)) <= {list, tuple}:
        return Entries(list(keys), key_codes, np.ones(size), lengths)

    value_codes, distinct = _number_distinct(chain.from_iterable(map(dict.values, tokens)), size)
    if not all(issubclass(kind, (str, *NUMBERS)) for kind in set(map(type, distinct))):
        raise TypeError
    values = np.fromiter(distinct, object, len(distinct))
    is_text = np.fromiter(map(isinstance, distinct, repeat(str)), bool, len(values))
    numbers = np.where(is_text, 1.0, values).astype(float)
    if not np.isfinite(numbers).all():
        raise TypeError

    # A feature is a key and a suffix, which is empty for a number.
    suffixes = np.array(["", *(f":{text}" for text in values[is_text])], object)
    suffix_codes = np.where(is_text, np.cumsum(is_text), 0)[value_codes]
    codes, pairs = pd.factorize(suffix_codes * len(keys) + key_codes)
    names = np.array(list(keys), object)[pairs % len(keys)] + suffixes[pairs // len(keys)]
    return Entries(names.tolist(), codes, numbers[value_codes], lengths)


def _flattened(sentences: Sequence[Any]) -> Iterator[dict[str, float]]:
    """Yield each token as a dict of numbers."""
    for i, sentence in enumerate(sentences):
        for j, token in enumerate(sentence):
            if not isinstance(token, (Mapping, *LISTS)):
                raise ValueError(
                    f"X[{i}][{j}] must be a dict of features or a list of their names, but is "
                    f"{token!r:.40}."
                )
            flat: dict[str, float] = {}
            try:
                _add_features(flat, "", token)
            except ValueError as error:
                raise ValueError(f"X[{i}][{j}] {error}") from None
            yield flat


def _add_features(flat: dict[str, float], prefix: str, features: Any) -> None:
    if isinstance(features, set | frozenset):  # Their order differs from one process to the next.
        features = sorted(features, key=repr)
    pairs = features.items() if isinstance(features, Mapping) else zip(features, repeat(1.0))
    for key, value in pairs:
        if not isinstance(key, str | bytes):
            raise ValueError(
                f"names a feature {prefix}{key!r:.40}, which is not text. Give each number a key "
                "of its own."
            )
        name = prefix + _text(key)
        if isinstance(value, str | bytes):
            name, value = f"{name}:{_text(value)}", 1.0
        if isinstance(value, (Mapping, *LISTS)):
            _add_features(flat, f"{name}:", value)
        elif isinstance(value, NUMBERS) and math.isfinite(value):
            flat[name] = flat.get(name, 0.0) + float(value)
        else:
            raise ValueError(
                f"has {value!r:.40} for the feature {name!r}. Use text, a finite number, a "
                "boolean, a list of text or a dict, or leave the feature out."
            )


def _text(name: str | bytes) -> str:
    return name if isinstance(name, str) else name.decode()
