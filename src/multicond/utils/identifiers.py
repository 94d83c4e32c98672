"""Which columns only identify rows, and which are prose.

An identifier cannot help on a new row, and would put real names in a model file.
"""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from multicond.utils.words import PLAIN_WORD

MIN_IDENTIFIERS = 6
MIN_WORDS_IN_A_TEXT, MIN_WORDS_WITH_CAPITALS = 3, 7
TEXTS_TO_CHECK = 200
MANY_VALUES = 20
"""With fewer, a column needs a second sign that it is an identifier, such as digits in its text."""
_PEOPLE = "patient|subject|participant|respondent|person|customer|client|user|student|employee"
PERSON_CODE = re.compile(rf"(.* )?({_PEOPLE}) ?(id|no|nr|number|code|key)")
PERSON = re.compile(rf"[psu]?id|(.* )?({_PEOPLE}) ?name|{_PEOPLE}|{PERSON_CODE.pattern}")
CODE = re.compile(r"index|(.* )?(id|uuid|key|no|nr)")
ACCOUNT = re.compile(r"(.* )?(account|card|invoice|phone|policy|serial|ssn)( ?(number|num))?")
AMOUNT = re.compile(r"amount|balance|budget|cost|count|income|pay|pop|price|revenue|sal|total|val")


def words_of(name: Any) -> str:
    """Return "patient id" for patient_id or PatientID."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))).lower()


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
