"""Which columns of a file only number its rows, or name the person whom several rows describe.

Row numbers cannot help on a new row, and give the label away if the file is sorted by it. A
repeated identifier must keep its rows on one side of every split, or the scores are too good. A
measurement by which the file happens to be sorted is neither.
"""

import re
from typing import Literal

import numpy as np
import pandas as pd

from multicond.files.sheet import Sheet
from multicond.utils.identifiers import is_free_text, is_identifier

MIN_VALUES = 10
MAX_STEP_OF_ROW_NUMBERS = 5
"""Row numbers may have gaps from a filter, but their mean step is at most this."""
MIN_SHARE_OF_REPEATS = 0.05
CODE_WORDS = {"id", "uuid", "key", "index", "no", "nr"}
PERSON_WORDS = {"patient", "subject", "participant", "respondent", "person"}
PERSON_WORDS |= {"customer", "client", "user", "student", "employee"}
MEASURE_WORDS = {"age", "year", "month", "week", "day", "hour"}

Identifier = Literal["row numbers", "repeated", "code"]
"""A code, such as a shop's number, names something that new rows will have too."""


def kind_of_identifier(
    name: str, columns: pd.DataFrame, labels: pd.Series | None, sheet: Sheet
) -> Identifier | None:
    """Judge one of a file's columns by its values, its name, and the rows that share a value."""
    values, words = columns[name].dropna(), _words_of(name)
    is_integer = values.dtype.kind in "iu"
    # pandas and R save row numbers, in any order, in a first column that has no name.
    if name == "column 1" and sheet.has_header and is_integer and values.is_unique:
        return "row numbers"
    is_text = pd.api.types.is_string_dtype(values)
    if not (is_integer or is_text) or values.nunique() < MIN_VALUES or words[-1] in MEASURE_WORDS:
        return None
    if is_text and is_free_text(values.unique()):
        return None
    is_code = words[-1] in CODE_WORDS
    is_person = words == ["id"] or (len(words) > is_code and words[-1 - is_code] in PERSON_WORDS)
    is_sorted = is_integer and (values.is_monotonic_increasing or values.is_monotonic_decreasing)
    labels = None if labels is None else labels.loc[values.index]

    if values.duplicated().mean() < MIN_SHARE_OF_REPEATS:
        if not is_integer:
            return None
        step = (int(values.max()) - int(values.min())) / (len(values) - 1)
        is_counter = values.is_unique and step <= (MAX_STEP_OF_ROW_NUMBERS if is_sorted else 1)
        gives_label_away = is_sorted and _is_sorted_by(labels)
        return "row numbers" if is_code or is_person or is_counter or gives_label_away else None

    if is_person or (is_text and is_identifier(values)):
        return "repeated"
    if is_code:
        has_one_label = labels is not None and labels.groupby(values).nunique().max() == 1
        return "repeated" if has_one_label else "code"
    if is_sorted:
        others = [own.loc[values.index] for other, own in columns.items() if other != name]
        is_counter = values.min() in (0, 1) and values.max() - values.min() < values.nunique()
        if is_counter and (is_identifier(values) or _is_sorted_by(labels)):
            return "repeated"
        if any(_changes_with(values, own) for own in [*others, labels] if own is not None):
            return "repeated"
    return None


def as_groups(identifiers: pd.Series) -> pd.Series:
    """Number the groups of a repeated identifier. A row that has none is a group by itself."""
    codes, _ = pd.factorize(identifiers)
    own = codes.max() + np.cumsum(codes < 0)
    return pd.Series(np.where(codes < 0, own, codes), identifiers.index, name=identifiers.name)


def _words_of(name: str) -> list[str]:
    """Split a name such as patient_id or PatientID."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))] or [""]


def _is_sorted_by(labels: pd.Series | None) -> bool:
    if labels is None:
        return False
    known = labels.dropna()
    if known.dtype.kind in "iuf" and known.nunique() > MIN_VALUES:
        return known.is_monotonic_increasing or known.is_monotonic_decreasing
    return bool((np.diff(pd.factorize(known)[0]) >= 0).all())


def _changes_with(sorted_values: pd.Series, other: pd.Series) -> bool:
    """Whether another column is steady within each run of a value, and jumps between the runs.

    Between the runs of a measurement it would move little, since neighbouring values are alike.
    """
    is_known = other.notna().to_numpy()
    if other.dtype.kind in "iufM":
        ranks = other[is_known].rank(pct=True).to_numpy(float)
        steps, usual = np.abs(np.diff(ranks)), np.abs(ranks - 0.5).sum() / max(len(ranks), 1)
    elif pd.api.types.is_string_dtype(other.dropna()) or other.dtype.kind == "b":
        codes = pd.factorize(other[is_known])[0]
        steps, usual = np.diff(codes) != 0, 1 - np.sum((np.bincount(codes) / len(codes)) ** 2)
    else:
        return False
    is_within = np.diff(sorted_values[is_known].to_numpy(float)) == 0
    if min(is_within.sum(), (~is_within).sum()) < MIN_VALUES - 1 or usual < 0.15:
        return False
    return bool(steps[is_within].mean() < usual / 4 and steps[~is_within].mean() > usual * 0.7)
