"""A user's file as the data of an experiment."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from multicond.files.identifiers import Identifiers
from multicond.files.labels import class_labels, named_class, spelt_alike
from multicond.files.reading import format_of, read_sheet
from multicond.files.roles import group_labels, times_in
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.types.one_column import Kind
from multicond.files.types.whole_sheet import Typing
from multicond.study.datasets.dataset import Dataset
from multicond.utils.errors import InputError, listed


def _stored_table(path: Path) -> pd.DataFrame:
    """Return a Parquet file with no type of Arrow's, since the jobs that fit may lack pyarrow."""
    # In nanoseconds, the timestamps of Spark and Hive would wrap around after the year 2262.
    frame = pd.read_parquet(path, coerce_int96_timestamp_unit="us").reset_index(drop=True)
    for name, values in frame.items():
        if isinstance(values.dtype, pd.ArrowDtype):
            frame[name] = pa.array(values).to_pandas()
    return frame


def read_file(
    file: str,
    label: str,
    group: str | None = None,
    time: str | None = None,
    positive: str | None = None,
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
        if is_typed := format_of(path) == "parquet":
            sheet = Sheet(path, _stored_table(path), "Parquet")
        else:
            sheet = read_sheet(path, [*roles, *filter(None, [time])], options)
        named = {name: sheet.column(name, f"data.{role}", options) for name, role in roles.items()}
        if time:
            sheet.column(time, "data.time", options)
        if is_typed:
            frame, y, groups = sheet.cells, named[label], named[group] if group else None
        else:
            kinds: dict[str, Kind] = dict.fromkeys(roles.keys() - {time}, "text")
            kinds[label] = "number" if has_numeric_target else "text"
            typing = Typing(options, kinds)
            frame = typing(sheet).frame
            print(*sheet.notices, *typing.notices, sep="\n")
            if has_numeric_target:
                y = frame[label].astype(float)
            else:
                y = class_labels(spelt_alike(frame[label], sheet, options))
            groups = group_labels(sheet, frame[group]) if group else None
        X = frame.drop(columns=list(roles))
        for name in [] if keep == "all" else keep:
            sheet.column(name, "data.keep", options)
        guessed = [] if keep == "all" else [name for name in X if name not in (*keep, time)]
        found = Identifiers.among(guessed, frame, y, sheet, has_time=bool(time))
        X, groups = X.drop(columns=list(found.left_out)), found.groups if groups is None else groups
        lines = tuple(
            f"Left out {listed(name for name, own in found.left_out.items() if own == reason)} of "
            f"{path.name}: {reason}; data.keep overrides this."
            for reason in dict.fromkeys(found.left_out.values())
        )
        if X.columns.empty:
            raise InputError(" ".join([f"{sheet.path} has no features.", *lines]))
        if not is_typed:  # The reader's nullable integers would not suit every estimator.
            X = X.astype(dict.fromkeys(X.select_dtypes("number"), float)).reset_index(drop=True)
        data = replace(Dataset.from_columns(X, y, groups), notices=lines)
        if time:
            data = replace(
                data, times=pd.factorize(times_in(frame[time], "data.time"), sort=True)[0]
            )
        if positive is not None:
            classes = sorted(pd.Series(data.y).dropna().unique().tolist())
            data = replace(data, positive=named_class(positive, classes, "data.positive"))
        return data
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
