"""Tags that mark chunks: B-NP begins a noun phrase, I-NP continues it, and O is outside any."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from multicond.utils.errors import listed

OPENING, CLOSING = "BSU", "ESLU"
"""The prefixes that open a chunk, and those that close one.

The BIO scheme has only B, I and O. The BIOES and BILOU schemes add E or L for a chunk's last token,
and S or U for a chunk of one token.
"""


def _parts(tag: Any, prefixes: str) -> tuple[str, str] | None:
    """Return a tag's prefix and the type of its chunk, or None if it has no such form."""
    prefix, _, kind = str(tag).partition("-")
    return (prefix, kind) if tag == "O" or prefix in tuple(prefixes) else None


def chunks(tags: Iterable[str]) -> set[tuple[int, int, str]]:
    """Return (first, end, type) for each chunk. As in CoNLL's scorer, a stray I- opens a chunk."""
    found, first, open_kind = set(), 0, None
    for position, tag in enumerate([*tags, "O"]):
        if (parts := _parts(tag, "BIESLU")) is None:
            raise ValueError(f"{str(tag)!r} is not a chunk's tag, such as 'B-NP', 'I-NP' or 'O'.")
        prefix, kind = parts
        if open_kind is not None and (prefix in "O" + OPENING or kind != open_kind):
            found.add((first, position, open_kind))
            open_kind = None
        if open_kind is None and prefix != "O":
            first, open_kind = position, kind
        if prefix in CLOSING:
            found.add((first, position + 1, kind))
            open_kind = None
    return found


def chunk_f1(y_true: Iterable[Sequence[str]], y_pred: Iterable[Sequence[str]]) -> float:
    """Return the F1 of whole chunks, as the CoNLL shared tasks score it.

    A predicted chunk is right if its type and both its ends are. The tags may follow BIO, BIOES
    or BILOU. With no chunk on either side, the score is 0.

    Parameters
    ----------
    y_true, y_pred : list of sequences of str
        The tags of each sentence, such as ``["B-NP", "I-NP", "O"]``.

    Returns
    -------
    float
        The harmonic mean of precision and recall, over all the sentences together.

    Examples
    --------
    >>> chunk_f1([["B-NP", "I-NP", "B-VP"]], [["B-NP", "B-NP", "B-VP"]])
    0.4
    """
    y_true, y_pred = list(y_true), list(y_pred)
    if len(y_true) != len(y_pred):
        raise ValueError(f"y_true has {len(y_true)} sentences, but y_pred has {len(y_pred)}.")
    n_right = n_chunks = 0
    for i, (true, predicted) in enumerate(zip(y_true, y_pred, strict=True)):
        if isinstance(true, str):
            raise ValueError("y_true must list the tags of each sentence. For one, pass [tags].")
        if len(true) != len(predicted):
            raise ValueError(
                f"y_true[{i}] has {len(true)} tags, but y_pred[{i}] has {len(predicted)}."
            )
        wanted, found = chunks(true), chunks(predicted)
        n_right, n_chunks = n_right + len(wanted & found), n_chunks + len(wanted) + len(found)
    return 2 * n_right / n_chunks if n_chunks else 0.0


def bio_rules(tags: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return which tags may start a sentence, and a matrix of whether tag j may follow tag i."""
    parts = [_parts(tag, "BI") for tag in tags]
    if others := [tag for tag, own in zip(tags, parts, strict=True) if own is None]:
        raise ValueError(
            f"scheme='BIO' needs tags such as 'B-NP', 'I-NP' and 'O', but y has {listed(others)}."
        )
    prefixes, kinds = np.array(parts).T
    may_start = prefixes != "I"
    if not may_start.any():
        raise ValueError(
            "scheme='BIO' needs a tag that can start a sentence, but y has only I- tags."
        )
    return may_start, may_start | ((kinds[:, None] == kinds) & (prefixes != "O")[:, None])
