"""A file's label column: whether it holds classes or numbers, and what they are."""

import re
from collections import Counter
from typing import Any, Literal

import numpy as np
import pandas as pd

from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.texts import trimmed_text
from multicond.files.types.notation import Notation
from multicond.files.types.number_column import DROPPED, MAX_GRADES, NumberColumn
from multicond.files.types.one_column import Column
from multicond.preprocessing import as_text, match_categories
from multicond.utils.errors import InputError, counted, joined, listed

MAX_CLASSES = 100
MIN_LABELLED_ROWS = 10
MAX_RATIO_OF_CODES = 3
"""Classes that are numbered from 0 or 1 are known by their sizes, which differ by at most this."""
Task = Literal["classes", "numbers"]


def _as_numbers(
    sheet: Sheet, name: str, options: ReadingOptions
) -> tuple[Column, pd.Series | None]:
    """Return a column, and its values if every cell is a number or a gap."""
    column = Column(sheet, name, "any", options, Notation())
    values, _ = column.converted(None)
    is_numeric = values.dtype.kind in "iuf"
    return column, values.set_axis(sheet.cells.index).astype(float) if is_numeric else None


def likely_task(sheet: Sheet, label: str, options: ReadingOptions) -> Task:
    """Guess the task. Numbers are classes if they are few and repeat, or look like codes."""
    column, numbers = _as_numbers(sheet, label, options)
    if numbers is None and not isinstance(column.parser, NumberColumn):
        return "classes"
    counts = (
        trimmed_text(sheet.cells[label]).to_pandas() if numbers is None else numbers
    ).value_counts()
    if len(counts) < 3:
        return "classes"
    if len(counts) > MAX_CLASSES or (counts > 2).sum() < 2:
        return "numbers"
    if len(counts) <= MAX_GRADES:
        return "classes"
    if numbers is None:  # They are codes such as 007, or else a cell is wrong and must be named.
        return "classes" if counts.index.str.fullmatch(r"\d+").all() else "numbers"
    first = numbers.min()
    are_numbered = first in (0, 1) and set(counts.index) == set(first + np.arange(len(counts)))
    is_balanced = counts.max() <= MAX_RATIO_OF_CODES * counts.min()
    return "classes" if are_numbered and is_balanced else "numbers"


def spelt_alike(texts: pd.Series, sheet: Sheet, options: ReadingOptions) -> pd.Series:
    """In a column of numbers, give each number its first spelling, and make words like NA gaps."""
    column, numbers = _as_numbers(sheet, str(texts.name), options)
    if numbers is None or DROPPED["has_limit"] in column.cells.notices:
        return texts
    return texts.groupby(numbers.loc[texts.index]).transform("first")


def class_labels(texts: pd.Series) -> pd.Series:
    """Return a column of classes, as whole numbers if they all are, and otherwise as text."""
    labels = texts.astype(object).where(texts.notna(), None)
    if labels.dropna().str.fullmatch(r"(0|-?[1-9][0-9]{0,14})(\.0+)?").all():
        labels = labels.astype(float).astype("Int64")
    counts = labels.value_counts()
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"The column {texts.name!r} has {len(counts):,} different labels, and the limit is "
            f"{MAX_CLASSES} classes. Is it a measurement or an identifier?"
        )
    if counts.sum() < MIN_LABELLED_ROWS or (counts > 2).sum() < 2:
        raise InputError(
            f"The column {texts.name!r} has {len(counts)} classes in {counts.sum()} labelled rows. "
            f"A model needs {MIN_LABELLED_ROWS} such rows, and two classes of three or more."
        )
    return labels


def numeric_labels(numbers: pd.Series) -> pd.Series:
    """Return a column of numbers to predict, if there is something to learn from it."""
    if numbers.count() < MIN_LABELLED_ROWS or numbers.nunique() < 2:
        raise InputError(
            f"The column {numbers.name!r} has {counted(numbers.nunique(), 'different number')} in "
            f"{counted(numbers.count(), 'labelled row')}. A model needs {MIN_LABELLED_ROWS} such "
            "rows, whose numbers vary."
        )
    return numbers


def named_class(name: str, classes: list[Any], option: str) -> Any:
    """Return the class that a user has named."""
    (found,) = match_categories(pd.Series([as_text(name)], dtype=object), classes)
    if found not in classes:
        raise InputError(f"{option} is {name!r}, but the classes are {listed(classes)}.")
    return classes[classes.index(found)]


def label_lines(labels: pd.Series, task: str | None, is_guess: bool) -> list[str]:
    if task == "numbers":
        line = f"Task: numbers. {labels.name!r} runs from {labels.min():g} to {labels.max():g}."
        if is_guess and labels.nunique() <= MAX_CLASSES and not (labels.dropna() % 1).any():
            line += " If they are codes, give --task classes."
    else:
        counts = Counter(sorted(labels.dropna().tolist()))
        classes = joined((f"{label!r} ({count:,})" for label, count in counts.items()), 12)
        line = f"Task: classes. {labels.name!r} has {len(counts)}: {classes}."
        if is_guess and len(counts) > 2 and all(re.search(r"\d\W*$", str(each)) for each in counts):
            line += " If they are amounts, give --task numbers."
    n_unlabelled = labels.isna().sum()
    return [line, *([f"Unlabelled: {counted(n_unlabelled, 'row')}."] if n_unlabelled else [])]
