"""Tokens described as CRFsuite takes them, turned into a sparse matrix.

====================== ================= ==========
a token's entry        feature           value
====================== ================= ==========
"word": "the"          word:the          1
"length": 3            length            3
"is_title": True       is_title          1
"tags": ["a", "b"]     tags:a and tags:b 1
"next": {"word": "ox"} next:word:ox      1
"vec": [0.5, -2.0]     vec:0 and vec:1   0.5 and −2
====================== ================= ==========

A token may also be a plain list of the names of its features.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, count, islice, repeat
from numbers import Real
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from multicond.utils.errors import counted, listed
from multicond.utils.validation import warn_user

UNKNOWN = -1
NUMBERS = Real, np.bool_
LISTS = list, tuple, set, frozenset, np.ndarray

Vectors = defaultdict[str, dict[int, np.ndarray]]
"""For each key that holds vectors, those of the tokens that have one, by the token's row."""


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
    vectors: Vectors = defaultdict(dict)
    try:
        plain = _plain_entries(list(chain.from_iterable(sentences)))
    except TypeError:  # Some token is nested, or is wrong.
        plain = _plain_entries(list(_flattened(sentences, vectors)))
    n_tokens = len(plain.lengths)
    parts = [plain, *(_vector_entries(key, own, n_tokens) for key, own in vectors.items())]
    names = list(chain.from_iterable(part.names for part in parts))
    if vocabulary is None:
        columns, vocabulary = _number_distinct(names, len(names))
        if not vocabulary:
            raise ValueError("No token in X has a feature.")
    else:
        for key, part in zip(vectors, parts[1:], strict=True):
            _check_length(key, len(part.names), vocabulary)
        columns = np.fromiter(map(vocabulary.get, names, repeat(UNKNOWN)), np.int32, len(names))
        if names and (columns == UNKNOWN).all():
            warn_user(
                f"X has no feature that the tagger knows, so its tags do not depend on the tokens. "
                f"X has {listed(names[:2])}, and fit saw {listed(islice(vocabulary, 2))}."
            )
    by_part = np.split(columns, np.cumsum([len(part.names) for part in parts[:-1]], dtype=np.intp))
    return reduce(add, map(_as_matrix, parts, by_part, repeat(len(vocabulary)))), vocabulary


def _as_matrix(entries: Entries, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
    indices, starts = columns[entries.codes], np.append(0, np.cumsum(entries.lengths))
    entries.values[indices == UNKNOWN] = 0
    matrix = sparse.csr_array(
        (entries.values, np.maximum(indices, 0), starts), (len(entries.lengths), n_columns)
    )
    matrix.eliminate_zeros()
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix


def _number_distinct(items: Iterable[Any], size: int) -> tuple[np.ndarray, dict[Any, int]]:
    """Number the distinct items in the order met. Return each item's number, and the numbering."""
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.int32, size), dict(numbers)


def _number_keys(tokens: list[Any], lengths: np.ndarray) -> tuple[np.ndarray, dict[Any, int]]:
    """Number the keys of all the tokens. Most tokens have the same keys, which are read once."""
    layout_codes, layouts = _number_distinct(map(tuple, tokens), len(tokens))
    sizes = np.fromiter(map(len, layouts), np.intp, len(layouts))
    codes, keys = _number_distinct(chain.from_iterable(layouts), sizes.sum())
    shifts = sizes.cumsum()[layout_codes] - lengths.cumsum()
    return codes[np.arange(lengths.sum()) + np.repeat(shifts, lengths)], keys


def _plain_entries(tokens: list[Any]) -> Entries:
    """Read lists of names, or dicts of text and finite numbers. Raise TypeError for any other.

    A corpus has millions of entries but few distinct ones, so only those are handled in Python.
    """
    lengths = np.fromiter(map(len, tokens), np.intp, len(tokens))
    size = int(lengths.sum())
    key_codes, keys = _number_keys(tokens, lengths)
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
    suffixes = np.array(["", *(":" + values[is_text])], object)
    suffix_codes = np.where(is_text, np.cumsum(is_text), 0)[value_codes]
    codes, pairs = pd.factorize(suffix_codes * len(keys) + key_codes)
    names = np.array(list(keys), object)[pairs % len(keys)] + suffixes[pairs // len(keys)]
    return Entries(names.tolist(), codes, numbers[value_codes], lengths)


def _vector_entries(key: str, vectors: dict[int, np.ndarray], n_tokens: int) -> Entries:
    values, lengths = np.array(list(vectors.values()), float), np.zeros(n_tokens, np.intp)
    lengths[list(vectors)] = size = values.shape[1]
    codes = np.tile(np.arange(size, dtype=np.int32), len(values))
    return Entries([f"{key}:{i}" for i in range(size)], codes, values.ravel(), lengths)


def _check_length(key: str, length: int, vocabulary: dict[str, int]) -> None:
    """Refuse vectors of another length than in ``fit``, which must be from another embedding."""
    fitted = next(i for i in count() if f"{key}:{i}" not in vocabulary)
    if fitted not in (0, length):
        raise ValueError(f"X has vectors of {length} numbers for {key!r}, but fit saw {fitted}.")


def _flattened(sentences: Sequence[Any], vectors: Vectors) -> Iterator[dict[str, float]]:
    """Yield each token as a dict of numbers, and put its vectors into ``vectors``."""
    rows = count()
    for i, sentence in enumerate(sentences):
        for (j, token), row in zip(enumerate(sentence), rows, strict=False):
            if not isinstance(token, (Mapping, *LISTS)):
                raise ValueError(
                    f"X[{i}][{j}] must be a dict of features or a list of their names, but is "
                    f"{token!r:.40}."
                )
            flat: dict[str, float] = {}
            try:
                for name, value in _features_of(token, ""):
                    if isinstance(value, float):
                        flat[name] = flat.get(name, 0.0) + value
                    else:
                        vectors[name][row] = _checked_vector(name, value, vectors[name])
            except ValueError as error:
                raise ValueError(f"X[{i}][{j}] {error}") from None
            yield flat


def _features_of(features: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield the name of each feature, with a float or a vector."""
    if isinstance(features, set | frozenset):  # Their order differs from one process to the next.
        features = sorted(features, key=repr)
    pairs = features.items() if isinstance(features, Mapping) else zip(features, repeat(1.0))
    for key, value in pairs:
        if not isinstance(key, str | bytes):
            raise ValueError(
                f"names a feature {prefix}{key!r:.40}, which is not text. Give each number, or "
                "each flat list of numbers, a key of its own."
            )
        name = prefix + _text(key)
        if hasattr(value, "__array__") and np.ndim(value) == 0 and not np.ma.is_masked(value):
            value = np.asarray(value).item()
        if isinstance(value, str | bytes):
            yield f"{name}:{_text(value)}", 1.0
        elif isinstance(value, NUMBERS) and math.isfinite(value):
            yield name, float(value)
        elif _is_vector(value):
            yield name, value
        elif isinstance(value, (Mapping, *LISTS)) and value is not np.ma.masked:
            yield from _features_of(value, f"{name}:")
        else:
            raise ValueError(
                f"has {value!r:.40} for the feature {name!r}. Use text, a finite number, a "
                "boolean, a list of text or of numbers, or a dict, or leave the feature out."
            )


def _is_vector(value: Any) -> bool:
    if not isinstance(value, list | tuple):
        value = np.asarray(value) if hasattr(value, "__array__") and np.ndim(value) == 1 else ()
    return len(value) > 0 and isinstance(value[0], NUMBERS)


def _checked_vector(name: str, value: Any, earlier: dict[int, np.ndarray]) -> np.ndarray:
    vector = np.asarray(value)
    if vector.dtype.kind not in "biuf" or np.ma.is_masked(value) or not np.isfinite(vector).all():
        raise ValueError(f"has a vector {name!r} with something other than finite numbers.")
    if len(vector) != (length := len(next(iter(earlier.values()), vector))):
        raise ValueError(
            f"has {counted(len(vector), 'number')} for {name!r}, but earlier tokens have {length}."
        )
    return vector


def _text(name: str | bytes) -> str:
    return name if isinstance(name, str) else name.decode()
