"""Which columns only name the rows or their people. A sample gets new values for them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.patterns import Pattern
from multicond.models.tables.encoding.rows import Rows
from multicond.utils import identifiers as names

MIN_SHARE_DISTINCT = 0.95
MIN_ROWS_PER_CATEGORY = 5
MIN_DIGITS = 8
TIMESTAMP = r"1\d{9}(\d{3})*|(19|20)\d\d[01]\d[0-3]\d(\d\d)*"
"""Seconds or their thousandths since 1970, or a date such as 20240331."""
RELATION_P_VALUE = 1e-4


def seldom_repeats(fields: list[Field], rows: Rows, j: int) -> bool:
    """Whether a column is a category with a different value in most rows.

    Copies of a row count once, unless the table is all categories and so has little else.
    """
    if fields[j].kind != "category":
        return False
    is_known = ~np.isnan(rows.numbers[:, j])
    numbers = pd.Series(rows.numbers[is_known, j])
    is_common = rows.counts[is_known].sum() >= MIN_ROWS_PER_CATEGORY * numbers.nunique()
    are_all_categories = all(field.kind == "category" for field in fields)
    return names.is_identifier(numbers) and not (is_common and are_all_categories)


def with_patterns(
    fields: list[Field],
    frame: pd.DataFrame,
    numbers: np.ndarray,
    targets: np.ndarray,
    declared: Mapping[Any, bool],
) -> tuple[list[Field], list[Any]]:
    """Give each identifier its pattern. If it is not to be learnt from, blank its ``numbers``.

    A column that is not ``declared`` is judged by its name and its values. Return the fields, and
    the names of those that were blanked on such a guess.
    """
    fields, guessed = list(fields), []
    for j, field in enumerate(fields):
        own, is_blanked = numbers[:, j], False
        if field.name in declared:
            is_identifier = is_blanked = declared[field.name]
        elif field.kind == "category":
            is_of_people = names.PERSON_CODE.fullmatch(names.words_of(field.name))
            is_identifier = bool(is_of_people) and len(field.values) >= names.MANY_VALUES
        else:
            is_identifier = _is_numeric_identifier(field, numbers, j, targets)
            # A counter tells nothing about anyone, and a predictor may need what predicts.
            is_blanked = is_identifier and not (_is_counter(own) or _are_related(own, targets))
            guessed += [field.name] if is_blanked else []
        if is_identifier and field.kind != "nested":
            values = frame.iloc[:, j].dropna().unique().tolist()
            fields[j] = replace(field, pattern=Pattern.of(values))
        if is_blanked:
            fields[j], numbers[:, j] = replace(fields[j], values=[]), np.nan
    return fields, guessed


def _is_numeric_identifier(field: Field, numbers: np.ndarray, j: int, targets: np.ndarray) -> bool:
    known, words = numbers[~np.isnan(numbers[:, j]), j], names.words_of(field.name)
    if field.kind != "number" or len(known) < names.MANY_VALUES or (known % 1).any():
        return False
    n_distinct = len(pd.unique(known))
    if names.PERSON_CODE.fullmatch(words):
        return n_distinct >= names.MANY_VALUES
    if n_distinct < MIN_SHARE_DISTINCT * len(known):
        return False
    if any(each.fullmatch(words) for each in (names.PERSON, names.CODE, names.ACCOUNT)):
        return True
    ends = pd.Series([f"{known.min():.0f}", f"{known.max():.0f}"])
    is_long = ends.str.len().nunique() == 1 and known.min() >= 10 ** (MIN_DIGITS - 1)
    if not is_long or names.AMOUNT.search(words) or ends.str.fullmatch(TIMESTAMP).all():
        return False
    others = [*(own for k, own in enumerate(numbers.T) if k != j), targets]
    return not any(_are_related(numbers[:, j], other) for other in others)


def _is_counter(numbers: np.ndarray) -> bool:
    known = numbers[~np.isnan(numbers)]
    return bool(np.ptp(known) < 2 * len(pd.unique(known)))


def _are_related(first: np.ndarray, second: np.ndarray) -> bool:
    """Test by χ² whether two columns' quartiles go together."""
    are_known = ~np.isnan(first + second)
    if not are_known.any():
        return False
    counts = np.zeros((7, 7))
    np.add.at(counts, (_quartiles(first[are_known]), _quartiles(second[are_known])), 1)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool(
        freedom and chdtrc(freedom, np.sum((counts - expected) ** 2 / expected)) < RELATION_P_VALUE
    )


def _quartiles(numbers: np.ndarray) -> np.ndarray:
    """A value that is on a quartile gets a class of its own, since it may hold most of the rows."""
    cuts = np.quantile(numbers, [0.25, 0.5, 0.75])
    return np.searchsorted(cuts, numbers) + np.searchsorted(cuts, numbers, "right")
