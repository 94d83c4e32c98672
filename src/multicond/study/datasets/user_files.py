"""A user's file as the data of an experiment. Every column is kept unless it is ignored."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from multicond.files.formats import parquet
from multicond.files.reading import read_sheet
from multicond.files.roles import class_labels, group_labels, is_saved_index
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.types.one_column import Kind
from multicond.files.types.whole_sheet import type_columns
from multicond.study.datasets.dataset import Dataset
from multicond.utils.errors import InputError


def read_file(
    file: str,
    label: str,
    group: str | None = None,
    ignore: Collection[str] = (),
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
            X = sheet.cells.drop(columns=list(roles))
            return Dataset.from_columns(X, named[label], named[group] if group else None)

        # An experiment's own estimators may expect dates as text, and numbers as floats.
        kinds: dict[str, Kind] = dict.fromkeys(sheet.cells, "untimed")
        kinds |= dict.fromkeys(roles, "text")
        kinds[label] = "number" if has_numeric_target else "text"
        typed = type_columns(sheet, options, kinds)
        for notice in sheet.notices + typed.notices:
            print(notice)
        frame = typed.frame
        y = frame[label].astype(float) if has_numeric_target else class_labels(frame[label])
        groups = group_labels(sheet, frame[group]) if group else None
        return Dataset.from_columns(
            _feature_columns(frame.drop(columns=list(roles)), sheet), y, groups
        )
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _feature_columns(X: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    if "column 1" in X and (sheet.row_names or is_saved_index(X["column 1"], sheet)):
        print("Left out the first column, which has no name and numbers the rows.")
        X = X.drop(columns="column 1")
    numeric = X.select_dtypes("number").columns
    return X.astype(dict.fromkeys(numeric, float)).reset_index(drop=True)
