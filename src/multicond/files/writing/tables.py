"""Writing a table, batch by batch, in the format given by a file's suffix."""

import io
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from multicond.files.reading import format_of
from multicond.files.texts import TEXT, as_arrow, cell_text, each_distinct, matches
from multicond.files.types.number_column import EITHER_WAY
from multicond.utils.atomic import replacing
from multicond.utils.formulas import FORMULA, SIGNED_AMOUNT

MAX_SHEET_ROWS = 1_048_576


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    """Open standard output, or a file that appears only if the block succeeds."""
    if path is not None:
        with replacing(path) as temporary, temporary.open("wb") as file:
            yield file
    elif isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write that is cut short would raise no error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as file:
            yield file
    else:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


def write_table(batches: Iterable[pd.DataFrame], path: Path | None) -> None:
    """Write a table. A spreadsheet will not run any of its text as a formula."""
    with opened(path) as file:
        if format_of(path) == "workbook":
            from multicond.files.writing.workbooks import write_workbook  # It is slow to import.

            write_workbook(batches, file)
        elif format_of(path) == "parquet":
            tables = (pa.table([_stored(c) for _, c in own.items()], list(own)) for own in batches)
            write_parquet(tables, file)
        else:
            delimiter = "\t" if path and path.suffix.lower() == ".tsv" else ","
            for k, batch in enumerate(batches):
                if k == 0:
                    file.write(_as_lines(pd.DataFrame([batch.columns]), delimiter))
                file.write(_as_lines(batch, delimiter))


def _stored(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.ArrowDtype | pd.CategoricalDtype):
        return pa.array(cells)
    values = as_arrow(cells)
    return values.cast(TEXT) if values.type == pa.null() else values


def write_parquet(tables: Iterator[pa.Table], file: BinaryIO) -> None:
    """Write tables in types that suit them all. Until those are known, they wait on the disk."""
    types: dict[int, set[pa.DataType]] = defaultdict(set)
    schemas, packing = [], pa.ipc.IpcWriteOptions(compression="lz4")
    with tempfile.TemporaryFile(dir=Path(file.name).parent) as waiting:
        for table in tables:
            with pa.ipc.new_stream(waiting, table.schema, options=packing) as stream:
                stream.write(table)
            schemas.append(table.schema)
            for j, column in enumerate(table.columns):
                if column.null_count < len(column):
                    types[j].add(column.type)
        fields = [f.with_type(_common(types[j] or {f.type})) for j, f in enumerate(schemas[0])]
        waiting.seek(0)
        with pyarrow.parquet.ParquetWriter(file, pa.schema(fields, schemas[0].metadata)) as writer:
            for _ in schemas:
                columns = pa.ipc.open_stream(waiting).read_all().columns
                writer.write(pa.table(list(map(_cast, columns, fields)), schema=writer.schema))


def _common(types: set[pa.DataType]) -> pa.DataType:
    schemas = [pa.schema({"": kind}) for kind in types]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return TEXT


def _cast(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray | pa.Array:
    if column.type == field.type:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), field.type)
    return as_written(column.combine_chunks()) if field.type == TEXT else column.cast(field.type)


def _as_lines(table: pd.DataFrame, delimiter: str) -> pa.Buffer:
    def joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
        texts = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, by)]
        return pc.binary_join_element_wise(*texts)

    if table.empty:
        return pa.py_buffer(b"")
    columns = []
    for _, cells in table.items():
        texts = as_written(values := as_arrow(cells))
        if pa.types.is_floating(values.type):
            # A column of numbers such as 1.234 could be taken for thousands, but 1.2340 cannot.
            if (matches(texts[:1000], r"\.") == matches(texts[:1000], EITHER_WAY)).all():
                texts = pc.replace_substring_regex(texts, EITHER_WAY, r"\00")
        elif not pa.types.is_integer(values.type):
            if (is_formula := matches(texts, FORMULA)).any():
                is_formula &= ~matches(texts, SIGNED_AMOUNT)
                texts = pc.if_else(is_formula, joined("'", texts), texts)
            if (is_special := matches(texts, f'["\r\n{delimiter}]')).any():
                quoted = joined('"', pc.replace_substring(texts, '"', '""'), '"')
                texts = pc.if_else(is_special, quoted, texts)
        columns.append(texts.fill_null('""' if table.shape[1] == 1 else ""))
    lines = joined(joined(*columns, by=delimiter), "\n")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def as_written(values: pa.Array) -> pa.Array:
    """Return a column as text that reads back as the same values."""
    kind = values.type
    if pa.types.is_floating(kind):
        texts = pc.if_else(pc.is_nan(values), None, values).cast(TEXT)
        if kind == pa.float64() and (is_long := matches(texts, r"e\+1[0-5]$")).any():
            texts = pc.if_else(is_long, each_distinct(cell_text, values), texts)  # no exponent
        return texts
    if pa.types.is_timestamp(kind):
        texts = pc.replace_substring_regex(values.cast(TEXT), r"\.0+($|[-+Z])", r"\1")
        is_date = matches(texts.drop_null(), " 00:00:00$").all()
        return pc.utf8_slice_codeunits(texts, 0, -9) if is_date else texts
    if kind == TEXT or pa.types.is_integer(kind):
        return values.cast(TEXT)
    return each_distinct(cell_text, values)
