"""A user's file as the data of an experiment. Every column is kept unless it is ignored."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from multicond.data.dataset import Dataset
from multicond.data.numbers import Readings, read_numbers
from multicond.data.sheets import Sheet, read_sheet
from multicond.data.tables import class_labels, group_labels, typed_columns
from multicond.errors import InputError


def read_file(
    file: str,
    label: str,
    group: str | None = None,
    ignore: Collection[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    has_numeric_target: bool = False,
) -> Dataset:
    """Read Parquet with the types that it stores, and CSV, TSV or xlsx as ``compare`` does."""
    path = Path(file)
    roles = dict.fromkeys(ignore, "ignore") | {label: "label"} | ({group: "group"} if group else {})
    try:
        if is_typed := path.suffix.lower() in (".parquet", ".pq"):
            sheet = Sheet(path, pd.read_parquet(path), [])
        else:
            sheet = read_sheet(path, roles, encoding)
        named = {name: sheet.column(name, f"data.{role}") for name, role in roles.items()}
        X = sheet.cells.drop(columns=list(roles))
        if is_typed:
            return Dataset.from_columns(X, named[label], named[group] if group else None)

        X = _features(sheet, list(X), decimal)
        if has_numeric_target:  # The other columns may show which mark is decimal.
            columns = [Readings.of(sheet.cells[name]) for name in [*X.select_dtypes(float), label]]
            y = read_numbers(sheet, columns, decimal)[label]
        else:
            y = class_labels(sheet, label)
        return Dataset.from_columns(X, y, group_labels(sheet, group) if group else None)
    except InputError as error:  # What the command line has as options, an experiment has as keys.
        raise InputError(re.sub(r"--(decimal|encoding)", r"data.\1", str(error))) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _features(sheet: Sheet, names: list[str], decimal: str | None) -> pd.DataFrame:
    X = pd.DataFrame(typed_columns(sheet, names, (), decimal)).reset_index(drop=True)
    # pandas and R save their row numbers as a first column with no name.
    first = X.get("column 1")
    if first is not None and first.dtype == float and first.is_unique and (first % 1 == 0).all():
        print("Left out the first column, which has no name and numbers the rows.")
        return X.drop(columns="column 1")
    return X
