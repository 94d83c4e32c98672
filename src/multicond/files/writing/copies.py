"""Copying a file with some of its cells replaced, and all the others as they were written."""

import codecs
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.reading import format_of
from multicond.files.sheet import Sheet
from multicond.files.texts import as_arrow
from multicond.files.types.notation import Notation
from multicond.files.writing.conversion import Fills, filled_column
from multicond.files.writing.tables import opened, write_parquet
from multicond.utils.errors import InputError


class Filled(NamedTuple):
    sheet: Sheet
    fills: Fills
    notations: Mapping[str, Notation]


def can_be_copied(path: Path, out: Path | None) -> bool:
    """Whether an output has the format of the file that is read."""
    if out is None:
        return format_of(path) in ("text", "arff")
    return (
        out.suffix.lower() == path.suffix.lower() or format_of(out) == format_of(path) == "parquet"
    )


def write_copy(batches: Iterator[Filled], out: Path | None) -> None:
    with opened(out) as file:
        if format_of(out) == "workbook":
            from multicond.files.writing.workbooks import copy_workbook  # It is slow to import.

            for batch in batches:
                copy_workbook(*batch, file)
        elif format_of(out) == "parquet":
            write_parquet((_filled_parquet(*batch) for batch in batches), file)
        else:
            _copy_text(batches, file)


def _copy_text(batches: Iterator[Filled], file: BinaryIO) -> None:
    encoder: Any = None
    for sheet, fills, notations in batches:
        encoder = encoder or codecs.getincrementalencoder(sheet.source.encoding)()
        by_row: dict[int, dict[int, str]] = defaultdict(dict)
        for name, values in fills.items():
            notation = notations[name]
            if sheet.delimiter is None:  # ARFF has plain numbers, and declares how dates are spelt.
                notation = Notation(notation.kind, places=notation.places)
            for row, value in values.items():
                by_row[row][sheet.positions[name]] = notation.write(value)
        try:
            file.write(encoder.encode(sheet.source.filled(by_row)))
        except UnicodeEncodeError as error:
            raise InputError(
                f"{sheet.path} is in {sheet.source.encoding}, which lacks "
                f"{error.object[error.start]!r} of a filled cell. Save it as UTF-8, or give --out "
                "a name of another format."
            ) from error


def _filled_parquet(sheet: Sheet, fills: Fills, notations: Mapping[str, Notation]) -> pa.Table:
    table = sheet.source
    for name, values in fills.items():
        position = sheet.positions[name]
        old, new = (
            table[position],
            as_arrow(filled_column(sheet.cells[name], values, notations[name])),
        )
        if pa.types.is_dictionary(old.type):  # The categories keep their order.
            known = old.unify_dictionaries().chunk(0).dictionary
            levels = pc.unique(pa.concat_arrays([known, new := new.cast(known.type)])).drop_null()
            codes = pc.index_in(new, levels).cast(old.type.index_type)
            new = pa.DictionaryArray.from_arrays(codes, levels, ordered=old.type.ordered)
        elif old.type in (pa.string(), pa.string_view()):
            new = new.cast(old.type)
        elif new.type != old.type != pa.null():
            raise InputError(
                f"The column {name!r} is stored as {old.type}, unlike its fills. Write CSV."
            )
        table = table.set_column(position, table.field(position).with_type(new.type), new)
    return table
