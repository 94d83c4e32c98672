"""From a sheet to the features, labels and groups of a fit, with notices for the user."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from multicond.files.identifiers import Identifiers
from multicond.files.labels import (
    Task,
    class_labels,
    label_lines,
    likely_task,
    named_class,
    numeric_labels,
    spelt_alike,
)
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.types.notation import TableNotation
from multicond.files.types.one_column import Kind, is_nested
from multicond.files.types.whole_sheet import Typing
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, listed
from multicond.utils.identifiers import holds_documents, is_identifier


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
    time: str | None = None
    positive: str | None = None

    def named(self) -> list[tuple[str, str]]:
        """Return each column that was named, with the option that named it."""
        single = [(self.label, "--label"), (self.text, "--text"), (self.group, "--group")]
        single.append((self.time, "--time"))
        return [
            *((name, option) for name, option in single if name is not None),
            *((name, "--ignore") for name in self.ignore),
            *((name, "--categorical") for name in self.categorical),
            *((name, "--keep") for name in self.keep if name not in (*self.categorical, self.time)),
        ]


@dataclass(frozen=True)
class Table:
    """What a model is fitted to. No column is left out without a line in ``notices``."""

    features: pd.DataFrame
    labels: pd.Series | None
    groups: pd.Series | None
    task: Task | None
    notices: list[str]
    times: pd.Series | None = None
    positive: Any = None
    """The class that the user named as the one to find."""
    constants: pd.DataFrame = field(default_factory=pd.DataFrame)
    identifiers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """With the constants, the columns that are no features, but that drawn rows must have."""
    order: list[str] = field(default_factory=list)
    """The names of all the file's columns."""
    notation: TableNotation = field(default_factory=TableNotation)

    @property
    def columns_to_draw(self) -> pd.DataFrame:
        parts = [self.features, self.constants, self.identifiers]
        columns = {name: own[name].loc[self.features.index] for own in parts for name in own}
        return pd.DataFrame({name: columns[name] for name in self.order if name in columns})


def assign_roles(sheet: Sheet, roles: Roles, options: ReadingOptions) -> Table:
    """Type a sheet's columns, and choose the features among them."""
    option_of = _checked_options(sheet, roles, options)
    task = roles.label and (roles.task or likely_task(sheet, roles.label, options))
    for_features = None, "--categorical", "--keep", "--time"
    candidates = [name for name in sheet.cells if option_of.get(name) in for_features]
    kinds: dict[str, Kind] = dict.fromkeys(sheet.cells if roles.text else roles.ignore, "any")
    kinds |= {name: "text" for name in (roles.text, roles.group, *roles.categorical) if name}
    kinds = {name: kind for name, kind in kinds.items() if name != roles.time}
    if roles.label:
        kinds[roles.label] = "number" if task == "numbers" else "text"
    typing = Typing(options, kinds)
    typed = typing(sheet)
    frame = typed.frame

    labels = positive = None
    if task == "numbers":
        labels = numeric_labels(frame[roles.label])
    elif task:
        labels = class_labels(spelt_alike(frame[roles.label], sheet, options))
    if roles.positive is not None:
        if labels is None or task != "classes":
            raise InputError(f"--positive names a class, but {roles.label!r} holds numbers.")
        positive = named_class(
            roles.positive, sorted(labels.dropna().unique().tolist()), "--positive"
        )
    times = times_in(frame[roles.time], "--time") if roles.time else None

    guessed = [name for name in candidates if option_of.get(name) is None]
    identifiers = Identifiers.among(guessed, frame, labels, sheet, has_time=bool(roles.time))
    groups = group_labels(sheet, frame[roles.group]) if roles.group else identifiers.groups
    if roles.text:
        features, unused = frame[[roles.text]], [name for name in candidates if name != roles.time]
        left_out = [f"Left out {listed(unused)}: only the text is used."] if unused else []
    else:
        features, left_out = _features(frame[candidates], sheet, roles, identifiers)

    has_no_feature = frame[features.columns].isna().all(axis=1)
    if labels is not None and (is_blank := has_no_feature & labels.isna()).any():
        left_out.append(f"Left out {counted(is_blank.sum(), 'row')} with no label and no feature.")
        features, labels = features[~is_blank], labels[~is_blank]
        groups, times = (None if own is None else own[~is_blank] for own in (groups, times))

    notices = [
        f"Read {sheet.path.name} ({sheet.form}): {counted(len(features), 'row')}.",
        *sheet.notices,
        *typing.notices,
        *left_out,
    ]
    if not roles.text:
        notices += _feature_lines(features)
    if labels is not None:
        notices += label_lines(labels, task, is_guess=not roles.task)
    if groups is not None:
        notices.append(f"{groups.nunique():,} groups, by {groups.name!r}.")
    if times is not None:
        notices.append(f"Time: {times.name!r}. The scores are on the latest rows.")
        if n_untimed := times.isna().sum():
            notices.append(f"Took {counted(n_untimed, 'row')} with no time for the earliest.")
    unused = [name for name in candidates if name not in features and not is_nested(frame[name])]
    constants = [name for name in unused if frame[name].nunique() == 1]
    keys = [n for n in unused if frame[n].nunique() > 1 and not holds_documents(frame[n])]
    has_type = [n for n in frame if n not in roles.ignore and typed.notations[n].kind != "text"]
    return Table(
        features,
        labels,
        groups,
        task or None,
        notices,
        times,
        positive,
        frame[constants],
        frame[keys],
        list(frame),
        typed.remembered([*features, *has_type], options),
    )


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
    for option in "text", "task", "time", "positive":
        if not roles.label and getattr(roles, option) is not None:
            raise InputError(f"--{option} needs a --label to predict.")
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


def times_in(values: pd.Series, option: str) -> pd.Series:
    """Return a column of times, if it holds dates or numbers that vary."""
    if values.dtype.kind not in "iufM":
        raise InputError(
            f"{option} needs dates or numbers, but {values.name!r} holds text. Write its dates in "
            "one form, such as 2024-03-31."
        )
    if values.nunique() < 3:
        raise InputError(f"{option} needs three different times or more in {values.name!r}.")
    return values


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
    frame: pd.DataFrame, sheet: Sheet, roles: Roles, identifiers: Identifiers
) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns that can be features, and a notice for each reason to leave some out."""
    kept, left_out = {}, dict[str, list[str]]()
    for name, values in frame.items():
        if not is_nested(values) and values.nunique() == 1 and values.dtype.kind != "M":
            values = _as_checkbox(values, sheet.cells[name].loc[values.index])
        elif name in identifiers.codes:
            values = values.astype("string").astype("str").where(values.notna())
        if name in identifiers.left_out:
            left_out.setdefault(f"{identifiers.left_out[name]}; --keep overrides this", []).append(
                name
            )
        elif reason := _reason_to_leave_out(values, roles):
            left_out.setdefault(reason, []).append(name)
        else:
            kept[name] = values
    notices = [f"Left out {listed(names)}: {reason}." for reason, names in left_out.items()]
    if all(map(holds_documents, kept.values())):
        start = f"{listed(kept)}: free text needs another column beside it." if kept else None
        lines = [start or "No column can be a feature.", *notices, "For documents, use --text."]
        raise InputError(" ".join(lines))
    return pd.DataFrame(kept), notices


def _as_checkbox(values: pd.Series, cells: pd.Series) -> pd.Series:
    """Return a column with one distinct value as two categories: that value, and "" for a gap."""
    mark = as_text(cells[values.notna()].iloc[0])
    return pd.Series(np.where(values.notna(), mark, ""), values.index, name=values.name)


def _reason_to_leave_out(values: pd.Series, roles: Roles) -> str | None:
    if is_nested(values):
        return "lists or records"
    if (n_distinct := values.nunique()) < 2:
        return "the same in every row" if n_distinct else "empty"
    if values.name in roles.keep or (roles.label and holds_documents(values)):
        return None
    if values.dtype.kind == "O" and is_identifier(values):
        return "identifiers or free text, with a different value in most rows"
    return None


def _feature_lines(features: pd.DataFrame) -> list[str]:
    titles = dict.fromkeys("iuf", "Numbers") | {"M": "Dates"}
    by_title: dict[str, list[str]] = {"Numbers": [], "Dates": [], "Categories": [], "Texts": []}
    for name, values in features.items():
        title = "Texts" if holds_documents(values) else titles.get(values.dtype.kind, "Categories")
        by_title[title].append(name)
    lines = [
        f"{title} ({len(own):,}): {listed(own, 12)}." for title, own in by_title.items() if own
    ]
    return [*lines, f"Gaps: {counted(features.isna().sum().sum(), 'cell')}."]
