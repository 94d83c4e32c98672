"""Reading a Parquet file, with the types that it stores."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from multicond.files.layout.headers import check_names
from multicond.files.sheet import Sheet, check_shape
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError

SUFFIXES = ".parquet", ".pq"
UNNAMED_INDEX = "__index_level_"


def read_parquet(path: Path) -> Sheet:
    """Return the cells in Arrow's types. A pandas index is kept, unless it is unnamed integers."""
    try:
        with path.open("rb") as file:
            source = pyarrow.parquet.ParquetFile(file)
            check_shape(path, source.metadata.num_rows, len(source.schema_arrow))
            table = source.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged, or not a readable Parquet file: {error}") from error
    # Parquet stores categories of numbers as plain numbers, but pandas notes what they were.
    pandas_columns = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = [
        as_text(c["field_name"]) for c in pandas_columns if c["pandas_type"] == "categorical"
    ]
    stored = [
        field.name
        for field in table.schema
        if not (field.name.startswith(UNNAMED_INDEX) and pa.types.is_integer(field.type))
    ]
    names = [as_text(name) for name in stored]
    check_names(path, names)
    columns = {
        name: _plain(table[stored_name]) for name, stored_name in zip(names, stored, strict=True)
    }
    cells = pd.DataFrame(columns, pd.RangeIndex(1, len(table) + 1))
    positions = dict(zip(names, map(table.column_names.index, stored), strict=True))
    return Sheet(path, cells, "Parquet", positions=positions, categorical=categorical)


def _plain(column: pa.ChunkedArray) -> pd.arrays.ArrowExtensionArray:
    """Return a column without its dictionary, and any text in the type that text files have."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type in (pa.string(), pa.string_view()):
        column = column.cast(pa.large_string())
    return pd.arrays.ArrowExtensionArray(column)
