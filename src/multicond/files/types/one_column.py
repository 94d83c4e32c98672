"""Inferring the type of one column of a sheet, and converting its cells."""

from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.texts import (
    TEXT,
    as_arrow,
    as_floats,
    each_distinct,
    is_among,
    lowest_byte,
    matches,
    sample_of,
    trimmed_text,
    without,
)
from multicond.files.types.categories import MAX_CATEGORIES_TO_CHECK, are_booleans, check_categories
from multicond.files.types.cells import Cells, Doubt, Mistake
from multicond.files.types.date_column import IGNORED_ZONE, DateColumn, in_zone
from multicond.files.types.gaps import ERROR_CODES, GAP_WORDS, spellings_of
from multicond.files.types.notation import Notation
from multicond.files.types.number_column import NumberColumn, as_numbers, resemble_numbers
from multicond.files.types.numbers import decimal_places, plain_numbers
from multicond.files.types.times import DURATION, parse_durations, resemble_dates
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError

Kind = Literal["number", "date", "text", "any"]
"""The type in which to read a column. "any" infers it, but has no errors and no notices."""
TEXT_TYPED = "Read numbers or dates where the file stores text, in {}."


def is_nested(values: pd.Series) -> bool:
    """Whether a column holds lists, records or bytes, as only Parquet can."""
    stored = getattr(values.dtype, "pyarrow_dtype", pa.null())
    return bool(pa.types.is_nested(stored) or "binary" in str(stored))


class Column:
    """Finds what a column could be, and converts it once the sheet has settled any choice."""

    def __init__(
        self, sheet: Sheet, name: str, kind: Kind | None, options: ReadingOptions, known: Notation
    ) -> None:
        self.kind = "text" if name in sheet.categorical and kind in (None, "any") else kind
        self.is_quiet = kind == "any"
        self.parser: Any = None
        """A ``NumberColumn`` or a ``DateColumn``, if the cells look like either."""
        self.cells = cells = Cells(sheet, name, options, known, pa.nulls(0, TEXT))
        self.stored = self._stored_values(sheet.cells[name])
        if self.stored is not None:
            return
        cells.texts = self.texts = trimmed_text(sheet.cells[name])
        gaps = [*ERROR_CODES, *spellings_of(options.missing)]
        # Most columns are plain numbers, which need no search for words that mark gaps.
        cells.plain = None if options.missing else plain_numbers(self.texts)
        if (
            cells.plain is not None
            and np.count_nonzero(np.isnan(cells.plain)) > self.texts.null_count
        ):
            cells.plain = None
        words = [*gaps, *GAP_WORDS]
        if cells.plain is None and pc.any(is_gap := is_among(self.texts, words)).as_py():
            is_code = is_among(self.texts, ERROR_CODES).to_numpy(False)
            cells.note("Read codes such as #N/A and \\N as gaps, in {}.", is_code)
            cells.texts = without(self.texts, is_gap)
            self.texts = without(self.texts, is_among(self.texts, gaps))
        sample = cells.sample
        self.seconds = parse_durations(cells.texts, sample) if len(sample) else None
        if self.kind == "text" or (self.seconds is not None and self.kind != "date"):
            return
        if self.kind == "number" or (self.kind != "date" and resemble_numbers(sample)):
            self.parser = NumberColumn(cells, self.kind == "number")
        elif self.kind == "date" or resemble_dates(sample):
            self.parser = DateColumn(cells)

    def _stored_values(self, column: pd.Series) -> tuple[pd.Series, Notation] | None:
        """Return the values if the file stores them with a suitable type, and otherwise None."""
        if is_nested(column):
            return column.reset_index(drop=True), Notation()
        if column.dtype in (object, pd.ArrowDtype(TEXT)) or self.kind == "text":
            return None
        array, cells = as_arrow(column), self.cells
        if self.kind != "number" and (
            pa.types.is_timestamp(array.type) or pa.types.is_date(array.type)
        ):
            if not all(
                0 <= (y.as_py() or 0) <= 10_000 for y in pc.min_max(pc.year(array)).values()
            ):
                raise InputError(
                    f"{cells.sheet.path}: {cells.name!r} has a date beyond the year 9999."
                )
            times = array.to_pandas(date_as_object=False).dt.as_unit("us")
            if cells.options.missing:
                times = times.mask(
                    times.dt.strftime("%F %T").isin(spellings_of(cells.options.missing))
                )
            if times.dt.tz is None:
                return in_zone(times, cells), Notation("date", zone=cells.known.zone)
            if cells.known.kind == "date" and not cells.known.zone:
                cells.note(IGNORED_ZONE, times.notna().to_numpy())
                return times.dt.tz_localize(None), Notation("date")
            return times, Notation("date", zone=array.type.tz)
        if pa.types.is_duration(array.type):
            seconds = array.to_pandas().dt.total_seconds().to_numpy()
            return as_numbers(seconds, cells), Notation("duration")
        is_exact = pa.types.is_integer(array.type) or pa.types.is_decimal(array.type)
        if self.kind == "date" or not (is_exact or pa.types.is_floating(array.type)):
            return None
        numbers = as_floats(array)
        if is_exact and self.kind != "number" and np.any(np.abs(numbers) >= 2**53):
            self.kind = "text"  # Such long numbers are identifiers, which floats would merge.
            return None
        places = decimal_places(sample_of(array).cast(TEXT), ".")
        return as_numbers(numbers, cells), Notation("number", places=places)

    def numbers(self, mark: str | None) -> np.ndarray | None:
        """Return the cells that are numbers, even if others are not."""
        if self.stored is not None and self.stored[1].kind in ("number", "duration"):
            return self.stored[0].to_numpy(float, na_value=np.nan)
        return self.parser.values(mark) if isinstance(self.parser, NumberColumn) else None

    def converted(self, choice: str | None) -> tuple[pd.Series, Notation]:
        """Return the values. ``choice`` is the decimal mark or order of dates, if settled."""
        cells = self.cells
        if self.stored is not None:
            return self.stored
        if self.parser:
            before = dict(cells.notices)
            if cells.sheet.form == "Parquet" and self.kind is None:
                cells.note(TEXT_TYPED, cells.texts.is_valid().to_numpy(False))
            try:
                return self.parser.converted(choice)
            except Doubt as doubt:
                if self.kind in ("number", "date") or (
                    self.kind is None and type(doubt) is Mistake
                ):
                    raise InputError(f"{cells.sheet.path}, {doubt}") from None
                reason = f"{cells.name!r} as text, because in {doubt}"
                cells.notices = before | ({"Read {}": reason} if doubt.args else {})
                return self._as_text(), Notation()
        if self.kind != "text" and self.seconds is not None:
            cells.note("Read hours:minutes:seconds as seconds, in {}.", np.isfinite(self.seconds))
            return as_numbers(self.seconds, cells), Notation("duration")
        if self.kind != "text" and self.texts.null_count == len(self.texts):
            return pd.Series(np.full(len(self.texts), np.nan)), Notation()
        return self._as_categories()

    def _as_text(self) -> pd.Series:
        # Unicode has two ways to write an accented letter, and Windows its own line ending.
        if lowest_byte(self.texts) <= ord("\r"):
            spelt = each_distinct(lambda text: as_text(text).replace("\r\n", "\n"), self.texts)
            return spelt.to_pandas()
        return self.texts.to_pandas()

    def _as_categories(self) -> tuple[pd.Series, Notation]:
        values, cells = self._as_text(), self.cells
        sample, distinct = cells.sample, values.dropna().unique()
        if self.kind is None and 2 * matches(sample, DURATION).sum() > len(sample):
            cells.notices["Read {} as text, because not every cell is a duration."] = repr(
                cells.name
            )
        if len(distinct) > MAX_CATEGORIES_TO_CHECK:
            return values, Notation()
        if not are_booleans(distinct):
            check_categories(cells, distinct.tolist())
            return values, Notation()
        notation = Notation("boolean", form=sample[0].as_py())
        if self.kind == "text":
            return values, notation
        flags = pc.equal(pc.utf8_lower(cells.texts), "true").to_pandas()
        return flags.astype("boolean" if cells.texts.null_count else bool), notation
