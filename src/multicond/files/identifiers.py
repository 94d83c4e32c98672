"""Which columns of a file only number its rows, or name the person whom several rows describe.

Row numbers cannot help on a new row, and give the label away if the file is sorted by it. A
repeated identifier must keep its rows on one side of every split, or the scores are too good. A
measurement by which the file happens to be sorted is neither.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from multicond.files.sheet import Sheet
from multicond.utils.identifiers import (
    CODE,
    MANY_VALUES,
    PERSON,
    is_free_text,
    is_identifier,
    words_of,
)

MIN_VALUES = 10
MAX_STEP, MAX_STEP_IF_LEAKING = 2, 20
"""Row numbers may have gaps from a filter. These are the limits on their mean step."""
MIN_SHARE_OF_REPEATS = 0.05
YEARS = 1900, 2100
MEASURE = re.compile(r"(.* )?(age|year|month|week|day|hour)")
REASONS = {
    "row numbers": "row numbers, which could give the label away",
    "person": "an identifier that repeats",
    "repeated": "an identifier that repeats",
}

Kind = Literal["row numbers", "person", "repeated", "code"]
"""A code, such as a shop's number, names something that new rows will have too."""


@dataclass(frozen=True)
class Identifiers:
    left_out: dict[str, str]
    """Each column that must not be a feature, with the reason."""
    codes: list[str]
    groups: pd.Series | None

    @classmethod
    def among(
        cls,
        names: Iterable[str],
        columns: pd.DataFrame,
        labels: pd.Series | None,
        sheet: Sheet,
        has_time: bool,
    ) -> Self:
        """With a time, the later rows are about the same things, so nothing is grouped."""
        kinds = {name: _kind_of(name, columns, labels, sheet) for name in names}
        if has_time:
            kinds = {name: "code" if kind == "repeated" else kind for name, kind in kinds.items()}
        repeated = [columns[name] for name, kind in kinds.items() if kind in ("person", "repeated")]
        return cls(
            {name: REASONS[kind] for name, kind in kinds.items() if kind and kind != "code"},
            [name for name, kind in kinds.items() if kind == "code"],
            _as_groups(min(repeated, key=pd.Series.nunique)) if repeated and not has_time else None,
        )


def _kind_of(
    name: str, columns: pd.DataFrame, labels: pd.Series | None, sheet: Sheet
) -> Kind | None:
    """Judge one of a file's columns by its values, its name, and the rows that share a value."""
    values, words = columns[name].dropna(), words_of(name)
    is_integer = values.dtype.kind in "iu"
    # pandas and R save row numbers, in any order, in a first column that has no name.
    if name == "column 1" and (
        sheet.row_names or (sheet.has_header and is_integer and values.is_unique)
    ):
        return "row numbers"
    is_text = pd.api.types.is_string_dtype(values)
    if not (is_integer or is_text) or values.nunique() < MIN_VALUES or MEASURE.fullmatch(words):
        return None
    if is_text and is_free_text(values.unique()):
        return None
    is_code, has_many = bool(CODE.fullmatch(words)), values.nunique() >= MANY_VALUES
    is_person = PERSON.fullmatch(words) and (
        is_integer or has_many or values.str.contains(r"\d").all()
    )
    is_sorted = is_integer and (values.is_monotonic_increasing or values.is_monotonic_decreasing)
    labels = None if labels is None else labels.loc[values.index]

    if values.duplicated().mean() < MIN_SHARE_OF_REPEATS:
        if not is_integer:
            return None
        step = (int(values.max()) - int(values.min())) / (len(values) - 1)
        limit = 1 if not is_sorted else MAX_STEP_IF_LEAKING if _is_sorted_by(labels) else MAX_STEP
        return (
            "row numbers" if is_code or is_person or (values.is_unique and step <= limit) else None
        )

    if is_person:
        return "person"
    if is_text and is_identifier(values):
        return "repeated"
    if is_code:
        has_one_label = labels is not None and labels.groupby(values).nunique().max() == 1
        return "repeated" if has_one_label else "code"
    if not is_sorted or values.between(*YEARS).all():
        return None
    is_counter = values.min() in (0, 1) and values.max() - values.min() < values.nunique()
    if is_counter and (is_identifier(values) or _is_sorted_by(labels)):
        return "repeated"
    others = (own.loc[values.index] for other, own in columns.items() if other != name)
    if (is_counter or has_many) and any(_changes_with(values, own) for own in others):
        return "repeated"
    return None


def _as_groups(identifiers: pd.Series) -> pd.Series:
    """Number the groups of a repeated identifier. A row that has none is a group by itself."""
    codes, _ = pd.factorize(identifiers)
    own = codes.max() + np.cumsum(codes < 0)
    return pd.Series(np.where(codes < 0, own, codes), identifiers.index, name=identifiers.name)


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
