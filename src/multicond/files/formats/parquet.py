"""Reading a Parquet file in batches, with the types that it stores."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from multicond.files.layout.names import numbered
from multicond.files.sheet import ReadingOptions, Sheet, check_size, rows_in_a_batch
from multicond.files.texts import as_arrow
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError

UNNAMED_INDEX = "__index_level_"


def read_parquet(
    path: Path, file: BinaryIO, wanted: Collection[str], options: ReadingOptions
) -> Iterator[Sheet]:
    """Yield the cells in Arrow's types. A pandas index is kept, unless it is unnamed integers."""
    try:
        # In nanoseconds, the timestamps of Spark and Hive would wrap around after the year 2262.
        source = pyarrow.parquet.ParquetFile(
            file, coerce_int96_timestamp_unit="us", pre_buffer=False, buffer_size=2**16
        )
        schema, first = source.schema_arrow, 1
        check_size(path, n_columns=len(schema))
        used = [
            j
            for j, field in enumerate(schema)
            if not (field.name.startswith(UNNAMED_INDEX) and pa.types.is_integer(field.type))
        ]
        names, notices = numbered([as_text(schema.names[j]) or f"column {j + 1}" for j in used])
        # Parquet stores some of pandas' types as plain numbers, but pandas notes what they were.
        noted = {c["field_name"]: c for c in (schema.pandas_metadata or {}).get("columns", [])}
        notes = {n: noted.get(schema.names[j], {}) for n, j in zip(names, used, strict=True)}
        indices = (schema.pandas_metadata or {}).get("index_columns", [])
        ranges = [index for index in indices if isinstance(index, dict) and index["name"]]
        positions = dict(zip(names, used, strict=True))
        for batch in source.iter_batches(rows_in_a_batch(len(schema)), use_threads=False):
            table = pa.Table.from_batches([batch])
            columns = {name: _column(table[j], notes[name]) for name, j in positions.items()}
            rows = pd.RangeIndex(first, first + len(table))
            for index in ranges:  # pandas stores only the start and the step of such an index.
                numbers = pa.array(index["start"] + index["step"] * (rows - 1))
                columns.setdefault(as_text(index["name"]), pd.arrays.ArrowExtensionArray(numbers))
            yield Sheet(
                path,
                pd.DataFrame(columns, rows),
                "Parquet",
                notices if first == 1 else [],
                positions,
                categorical=[n for n in names if notes[n].get("pandas_type") == "categorical"],
                source=table,
                is_whole=len(table) == source.metadata.num_rows,
                has_more=rows.stop <= source.metadata.num_rows,
            )
            first += len(table)
    except pa.ArrowNotImplementedError as error:
        raise InputError(
            f"{path} has a column whose type cannot be read ({error}). Save that column as text."
        ) from error
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged, or not a readable Parquet file: {error}") from error


def _column(stored: pa.ChunkedArray, note: dict[str, str]) -> pd.arrays.ArrowExtensionArray:
    """Return a column as it is stored, except that pandas' periods and intervals become text."""
    if note.get("numpy_type", "").startswith(("period[", "interval[")):
        values = pd.Series(pd.api.types.pandas_dtype(note["numpy_type"]).__from_arrow__(stored))
        stored = as_arrow(values.astype(str).where(values.notna()))
    return pd.arrays.ArrowExtensionArray(stored)
