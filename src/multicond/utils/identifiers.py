"""Which columns of text only identify rows, and which are prose.

An identifier cannot help on a new row, and would put real names in a model file.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from multicond.utils.words import PLAIN_WORD

MIN_IDENTIFIERS = 6
MIN_WORDS_IN_A_TEXT, MIN_WORDS_WITH_CAPITALS = 3, 7
TEXTS_TO_CHECK = 200


def is_identifier(texts: pd.Series) -> bool:
    """Whether a column of text or of categories has a different value in most of its rows."""
    n_distinct = texts.nunique()
    return bool(n_distinct >= MIN_IDENTIFIERS and 2 * n_distinct > texts.count())


def is_free_text(values: Sequence[Any]) -> bool:
    """Whether a column's distinct values are mostly phrases, whose words could be informative."""
    sample = values[:: 1 + len(values) // TEXTS_TO_CHECK]
    return len(values) >= MIN_IDENTIFIERS and 2 * sum(map(_is_phrase, sample)) >= len(sample)


def _is_phrase(value: Any) -> bool:
    """A few words that all have capitals are taken for a name or an address."""
    starts = PLAIN_WORD.findall(value) if isinstance(value, str) else []
    has_capitals = all(start[0].isupper() for start in starts)
    return len(starts) >= (MIN_WORDS_WITH_CAPITALS if has_capitals else MIN_WORDS_IN_A_TEXT)


def holds_documents(values: pd.Series) -> bool:
    """Whether a column is free text that seldom repeats, so that only its words can be of use."""
    return (
        values.dtype.kind == "O"
        and is_identifier(values)
        and is_free_text(values.dropna().unique())
    )
