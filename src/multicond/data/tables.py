"""Deciding what each column of a user's sheet is, and telling the user."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multicond.data.numbers import Readings, read_numbers
from multicond.data.sheets import Sheet
from multicond.errors import InputError
from multicond.preprocessing import as_text

MAX_CLASSES = 100
MAX_CATEGORIES = 50
MIN_LABELLED_ROWS = 10


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns."""

    label: str
    text: str | None = None
    group: str | None = None
    ignore: Collection[str] = ()
    categorical: Collection[str] = ()

    def named(self) -> list[tuple[str, str]]:
        """Return each column that was named, with the option that named it."""
        single = [(self.label, "--label"), (self.text, "--text"), (self.group, "--group")]
        return [
            *((name, option) for name, option in single if name is not None),
            *((name, "--ignore") for name in self.ignore),
            *((name, "--categorical") for name in self.categorical),
        ]


@dataclass(frozen=True)
class Table:
    """Typed features, labels and groups, with an account of how the file was understood."""

    features: pd.DataFrame
    labels: pd.Series
    groups: pd.Series | None
    account: list[str]


def understand(sheet: Sheet, roles: Roles, decimal: str | None = None) -> Table:
    """Type a sheet's columns. None is encoded or left out without a line in the account."""
    options: dict[str, str] = {}
    for name, option in roles.named():
        sheet.column(name, option)
        if options.setdefault(name, option) != option:
            raise InputError(f"The column {name!r} is given to both {options[name]} and {option}.")
    labels = class_labels(sheet, roles.label)
    groups = None if roles.group is None else group_labels(sheet, roles.group)
    others = [name for name in sheet.cells if options.get(name) in (None, "--categorical")]
    if roles.text is None:
        features, notices = _features(sheet, others, roles.categorical, decimal)
    else:
        features = _texts(sheet.cells[roles.text]).to_frame()
        notices = [f"Left out {name!r}: only the text is used." for name in others]

    if (is_blank := features.isna().all(axis=1) & labels.isna()).any():
        notices.append(f"Left out {is_blank.sum()} rows with neither a label nor a feature.")
        features, labels = features[~is_blank], labels[~is_blank]
        groups = None if groups is None else groups[~is_blank]

    counts, n_gaps = labels.value_counts().sort_index(), features.isna().sum().sum()
    account = [
        f"Read {sheet.path.name} ({'; '.join(sheet.notices)}): {len(labels):,} rows.",
        f"Feature columns ({features.shape[1]}): {_listed(list(map(repr, features)))}.",
        f"{len(counts)} classes: {_listed([f'{k!r} ({n})' for k, n in counts.to_dict().items()])}.",
        f"Gaps: {n_gaps:,} missing cells, {labels.isna().sum():,} unlabelled rows.",
        *([] if groups is None else [f"{groups.nunique():,} groups, by {roles.group!r}."]),
        *notices,
    ]
    return Table(features, labels, groups, account)


def _listed(items: list[str], most: int = 30) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def _texts(cells: pd.Series) -> pd.Series:
    """Only an empty cell is missing here: NA and None are words like any other."""
    return pd.Series([as_text(cell) or None for cell in cells], cells.index, object, cells.name)


def class_labels(sheet: Sheet, name: str) -> pd.Series:
    """Return a column of classes, as whole numbers if they all are, and otherwise as text."""
    labels = _texts(sheet.cells[name])
    if labels.dropna().str.fullmatch(r"(0|-?[1-9][0-9]{0,14})(\.0+)?").all():
        labels = labels.astype(float).astype("Int64")
    counts = labels.value_counts()
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"The column {name!r} has {len(counts):,} different labels, and the limit is "
            f"{MAX_CLASSES} classes. Is it a measurement or an identifier?"
        )
    if counts.sum() < MIN_LABELLED_ROWS or (counts > 2).sum() < 2:
        raise InputError(
            f"The column {name!r} has {len(counts)} classes in {counts.sum()} labelled rows. A "
            f"comparison needs {MIN_LABELLED_ROWS} such rows, and two classes of three or more."
        )
    return labels


def group_labels(sheet: Sheet, name: str) -> pd.Series:
    """Return a column of groups, none of which may be empty."""
    groups = _texts(sheet.cells[name])
    if groups.isna().any():
        row = groups.index[groups.isna()][0]
        raise InputError(f"{sheet.path}, row {row}, column {name!r}: the group is empty.")
    if groups.nunique() < 3:
        raise InputError(
            f"The column {name!r} needs three groups or more: to fit, validate and test."
        )
    return groups


def typed_columns(
    sheet: Sheet, names: list[str], categorical: Collection[str], decimal: str | None
) -> dict[str, pd.Series]:
    """Return each column as floats if it holds measurements, and otherwise as text."""
    readings = {name: Readings.of(sheet.cells[name]) for name in names if name not in categorical}
    numeric = [r for r in readings.values() if r.is_mostly_numeric() and not _are_codes(r.cells)]
    numbers = read_numbers(sheet, numeric, decimal)
    return {
        name: pd.Series(numbers[name], sheet.cells.index)
        if name in numbers
        else _texts(sheet.cells[name])
        for name in names
    }


def _features(
    sheet: Sheet, names: list[str], categorical: Collection[str], decimal: str | None
) -> tuple[pd.DataFrame, list[str]]:
    kept, notices = {}, []
    for name, column in typed_columns(sheet, names, categorical, decimal).items():
        n_distinct, is_text = column.nunique(), column.dtype != float
        if n_distinct < 2:
            notices.append(f"Left out {name!r}: it does not vary.")
        elif not is_text and (np.diff(np.sort(column)) == 1).all():
            notices.append(f"Left out {name!r}: it numbers the rows.")
        elif is_text and n_distinct > min(MAX_CATEGORIES, len(column) / 2):
            notices.append(f"Left out {name!r}: it is not numeric and has {n_distinct:,} values.")
        else:
            kept[name] = column
            if is_text:
                notices.append(f"Encoded {name!r} as {n_distinct} categories.")
    if not kept:
        raise InputError(
            " ".join(["No column can be a feature.", *notices, "For documents, use --text."])
        )
    return pd.DataFrame(kept), notices


def _are_codes(cells: pd.Series) -> bool:
    """Whole numbers padded with zeros, such as 007, identify things rather than measure them."""
    texts = _texts(cells.head(1000)).dropna()
    return bool(texts.str.fullmatch(r"\d+").all() and texts.str.match(r"0\d").any())
