"""From a sheet to the features, labels and groups of a fit, with notices for the user."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from multicond.files.sheet import ReadingOptions, Sheet, as_trimmed_text
from multicond.files.types.one_column import Kind, is_nested
from multicond.files.types.whole_sheet import type_columns, would_be_numbers
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, joined, listed
from multicond.utils.identifiers import is_identifier, is_row_numbers

MAX_CLASSES = 100
MIN_LABELLED_ROWS = 10
Task = Literal["classes", "numbers"]


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns."""

    label: str | None = None
    text: str | None = None
    group: str | None = None
    ignore: Collection[str] = ()
    categorical: Collection[str] = ()
    keep: Collection[str] = ()
    task: Task | None = None

    def named(self) -> list[tuple[str, str]]:
        """Return each column that was named, with the option that named it."""
        single = [(self.label, "--label"), (self.text, "--text"), (self.group, "--group")]
        return [
            *((name, option) for name, option in single if name is not None),
            *((name, "--ignore") for name in self.ignore),
            *((name, "--categorical") for name in self.categorical),
            *((name, "--keep") for name in self.keep if name not in self.categorical),
        ]


@dataclass(frozen=True)
class Table:
    """What a model is fitted to. No column is left out without a line in ``notices``."""

    features: pd.DataFrame
    labels: pd.Series | None
    groups: pd.Series | None
    task: Task | None
    notices: list[str]


def assign_roles(sheet: Sheet, roles: Roles, options: ReadingOptions) -> Table:
    """Type a sheet's columns, and choose the features among them."""
    option_of = _checked_options(sheet, roles, options)
    task = roles.label and (roles.task or _likely_task(sheet, roles.label, options))
    candidates = [n for n in sheet.cells if option_of.get(n) in (None, "--categorical", "--keep")]
    kinds: dict[str, Kind] = dict.fromkeys(sheet.cells if roles.text else roles.ignore, "any")
    kinds |= {name: "text" for name in (roles.text, roles.group, *roles.categorical) if name}
    if roles.label:
        kinds[roles.label] = "number" if task == "numbers" else "text"
    typed = type_columns(sheet, options, kinds)
    frame = typed.frame

    labels = None
    if roles.label:
        labels = (numeric_labels if task == "numbers" else class_labels)(frame[roles.label])
    groups = group_labels(sheet, frame[roles.group]) if roles.group else None
    if roles.text:
        features = frame[[roles.text]]
        left_out = [f"Left out {listed(candidates)}: only the text is used."] if candidates else []
    else:
        features, left_out = _features(frame[candidates], sheet, roles.keep)

    has_no_feature = frame[features.columns].isna().all(axis=1)
    if labels is not None and (is_blank := has_no_feature & labels.isna()).any():
        left_out.append(f"Left out {counted(is_blank.sum(), 'row')} with no label and no feature.")
        features, labels = features[~is_blank], labels[~is_blank]
        groups = None if groups is None else groups[~is_blank]

    notices = [
        f"Read {sheet.path.name} ({sheet.form}): {counted(len(features), 'row')}.",
        *sheet.notices,
        *typed.notices,
        *left_out,
    ]
    if not roles.text:
        notices += _feature_lines(features)
    if labels is not None:
        notices += _label_lines(labels, task, is_guess=not roles.task)
    if groups is not None:
        notices.append(f"{groups.nunique():,} groups, by {roles.group!r}.")
    return Table(features, labels, groups, task or None, notices)


def _checked_options(sheet: Sheet, roles: Roles, options: ReadingOptions) -> dict[str, str]:
    """Return the option that names each column, if the columns exist and none has two roles."""
    option_of: dict[str, str] = {}
    for name, option in roles.named():
        sheet.column(name, option, options)
        if option_of.setdefault(name, option) != option:
            raise InputError(
                f"The column {name!r} is given to both {option_of[name]} and {option}."
            )
        if option != "--ignore":
            check_usable(sheet, name)
    if not roles.label and (roles.text or roles.task):
        raise InputError(f"{'--text' if roles.text else '--task'} needs a --label to predict.")
    return option_of


def check_usable(sheet: Sheet, name: str) -> None:
    """Refuse a column of lists or records, or of formulas that were never calculated."""
    if is_nested(sheet.cells[name]):
        raise InputError(f"The column {name!r} holds lists or records, which no model can use.")
    if name in sheet.uncalculated:
        raise InputError(
            f"The formulas in {name!r} were never calculated. Open {sheet.path} in a spreadsheet "
            "program, and save it."
        )


def _likely_task(sheet: Sheet, label: str, options: ReadingOptions) -> Task:
    """Guess the task. Numbers are classes, unless they have too many values or too few repeats."""
    texts = as_trimmed_text(sheet.cells[label]).to_pandas()
    counts = texts[texts != ""].value_counts()
    could_be_classes = len(counts) <= MAX_CLASSES and (counts > 2).sum() >= 2
    if could_be_classes or len(counts) < 3 or not would_be_numbers(sheet, label, options):
        return "classes"
    return "numbers"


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


def group_labels(sheet: Sheet, groups: pd.Series) -> pd.Series:
    """Return a column of groups, none of which may be empty."""
    if groups.isna().any():
        row = groups.index[groups.isna()][0]
        raise InputError(f"{sheet.path}, row {row}, column {groups.name!r}: the group is empty.")
    if groups.nunique() < 3:
        raise InputError(
            f"The column {groups.name!r} needs three groups or more: to fit, validate and test."
        )
    return groups


def _features(
    frame: pd.DataFrame, sheet: Sheet, keep: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns that can be features, and a notice for each reason to leave some out."""
    kept, left_out = {}, dict[str, list[str]]()
    for name, values in frame.items():
        if not is_nested(values) and values.nunique() == 1 and values.dtype.kind != "M":
            values = _as_checkbox(values, sheet.cells[name].loc[values.index])
        if reason := _reason_to_leave_out(values, sheet, name in keep):
            left_out.setdefault(reason, []).append(name)
        else:
            kept[name] = values
    notices = [f"Left out {listed(names)}: {reason}." for reason, names in left_out.items()]
    if not kept:
        raise InputError(
            " ".join(["No column can be a feature.", *notices, "For documents, use --text."])
        )
    return pd.DataFrame(kept), notices


def _as_checkbox(values: pd.Series, cells: pd.Series) -> pd.Series:
    """Return a column with one distinct value as two categories: that value, and "" for a gap."""
    mark = as_text(cells[values.notna()].iloc[0])
    return pd.Series(np.where(values.notna(), mark, ""), values.index, name=values.name)


def _reason_to_leave_out(values: pd.Series, sheet: Sheet, is_wanted: bool) -> str | None:
    if is_nested(values):
        return "lists or records"
    if (n_distinct := values.nunique()) < 2:
        return "the same in every row" if n_distinct else "empty"
    if is_wanted:
        return None
    if numbers_the_rows(values, sheet):
        return "row numbers, which could give the label away; --keep overrides this"
    if values.dtype.kind == "O" and is_identifier(values):
        return "identifiers or free text, with a different value in most rows"
    return None


def numbers_the_rows(values: pd.Series, sheet: Sheet) -> bool:
    """pandas and R save row numbers, in any order, in a first column that has no name."""
    is_unnamed = values.name == "column 1" and sheet.has_header
    return (is_unnamed and values.dtype.kind == "i" and values.is_unique) or is_row_numbers(values)


def _feature_lines(features: pd.DataFrame) -> list[str]:
    kinds = {"Numbers": "iuf", "Dates": "M", "Categories": "Ob"}
    lines = []
    for title, codes in kinds.items():
        if names := [name for name, values in features.items() if values.dtype.kind in codes]:
            lines.append(f"{title} ({len(names):,}): {listed(names, 12)}.")
    return [*lines, f"Gaps: {counted(features.isna().sum().sum(), 'cell')}."]


def _label_lines(labels: pd.Series, task: str | None, is_guess: bool) -> list[str]:
    if task == "numbers":
        line = f"Task: numbers. {labels.name!r} runs from {labels.min():g} to {labels.max():g}."
    else:
        counts = Counter(sorted(labels.dropna().tolist()))
        classes = joined((f"{label!r} ({count:,})" for label, count in counts.items()), 12)
        line = f"Task: classes. {labels.name!r} has {len(counts)}: {classes}."
        if is_guess and len(counts) > 2 and all(str(each)[-1].isdigit() for each in counts):
            line += " If they are amounts, give --task numbers."
    n_unlabelled = labels.isna().sum()
    return [line, *([f"Unlabelled: {counted(n_unlabelled, 'row')}."] if n_unlabelled else [])]
