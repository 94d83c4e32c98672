"""A user's file as the data of an experiment."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from multicond.files.formats import parquet
from multicond.files.reading import read_sheet
from multicond.files.roles import class_labels, group_labels, numbers_the_rows
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.types.one_column import Kind
from multicond.files.types.whole_sheet import type_columns
from multicond.study.datasets.dataset import Dataset
from multicond.utils.errors import InputError, listed


def read_file(
    file: str,
    label: str,
    group: str | None = None,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
    has_numeric_target: bool = False,
    **reading: Any,
) -> Dataset:
    """Read Parquet with the types that it stores, and any other file as the commands do."""
    path = Path(file)
    roles = dict.fromkeys(ignore, "ignore") | {label: "label"} | ({group: "group"} if group else {})
    try:
        options = ReadingOptions(**reading, given_in="experiment")
        if is_typed := path.suffix.lower() in parquet.SUFFIXES:
            sheet = Sheet(path, pd.read_parquet(path), "Parquet")
        else:
            sheet = read_sheet(path, roles, options)
        named = {name: sheet.column(name, f"data.{role}", options) for name, role in roles.items()}
        if is_typed:
            frame, y, groups = sheet.cells, named[label], named[group] if group else None
        else:
            kinds: dict[str, Kind] = dict.fromkeys(roles, "text")
            kinds[label] = "number" if has_numeric_target else "text"
            typed = type_columns(sheet, options, kinds)
            print(*sheet.notices, *typed.notices, sep="\n")
            frame = typed.frame
            y = frame[label].astype(float) if has_numeric_target else class_labels(frame[label])
            groups = group_labels(sheet, frame[group]) if group else None
        X, notices = _without_row_numbers(frame.drop(columns=list(roles)), sheet, keep, options)
        if not is_typed:  # The reader's nullable integers would not suit every estimator.
            X = X.astype(dict.fromkeys(X.select_dtypes("number"), float)).reset_index(drop=True)
        return replace(Dataset.from_columns(X, y, groups), notices=notices)
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _without_row_numbers(
    X: pd.DataFrame, sheet: Sheet, keep: Collection[str], options: ReadingOptions
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the features, and any notice. All text stays, since a method may read documents."""
    if keep == "all":
        return X, ()
    for name in keep:
        sheet.column(name, "data.keep", options)
    names = [
        name
        for name in X.columns.difference(list(keep), sort=False)
        if numbers_the_rows(X[name], sheet) or (sheet.row_names and name == "column 1")
    ]
    notice = (
        f"Left out {listed(names)} of {sheet.path.name}: row numbers, which could give the label "
        "away; data.keep overrides this."
    )
    if len(names) == X.shape[1]:
        raise InputError(f"{sheet.path} has no features. {notice if names else ''}")
    return X.drop(columns=names), (notice,) if names else ()
