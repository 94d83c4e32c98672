"""Inferring the type of one column of a sheet, and converting its cells."""

from collections.abc import Callable, Collection
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.sheet import (
    TEXT,
    ReadingOptions,
    Sheet,
    as_trimmed_text,
    quoted,
    text_buffers,
)
from multicond.files.types.categories import boolean_spellings, category_notices
from multicond.files.types.numbers import (
    MARKS,
    NumberReadings,
    as_floats,
    matches,
    plain_numbers,
    sample_of,
)
from multicond.files.types.times import (
    DURATION,
    as_duration,
    parse_dates,
    parse_durations,
    resemble_dates,
)
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted

Kind = Literal["number", "date", "text", "any"]
"""The type in which to read a column.

"any" infers the type, and falls back to text instead of raising an error.
"""
NON_NUMERIC_KINDS = "text", "any"
"""No model reads a column of these kinds as numbers, so its decimal mark does not matter."""
ERROR_CODES = [r"\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
ERROR_CODES += ["#SPILL!", "#CALC!"]
"""What databases and spreadsheets write in place of a value. They are gaps in any column."""
GAP_WORDS = ["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "?", ".", ".."]
GAP_WORDS += ["-", "--", "–", "—", "#nv", "#wert!", "#valeur!"]
"""In upper or lower case, these are gaps among numbers and dates, but not among categories."""
MAX_GRADES = 12
"""A column with at most this many distinct integers may hold grades, such as 1, 2 and 3+."""
MAX_CATEGORIES_TO_CHECK = 1000


def is_nested(values: pd.Series) -> bool:
    """Whether a column holds lists, records or bytes, as only Parquet can."""
    stored = getattr(values.dtype, "pyarrow_dtype", pa.null())
    return bool(pa.types.is_nested(stored) or "binary" in str(stored))


def _with_gaps_for(texts: pa.ChunkedArray, words: Collection[str]) -> pa.ChunkedArray:
    """Return a column in which these words are gaps."""
    if list(words) == [""]:
        is_gap = pc.equal(pc.binary_length(texts), 0)
    else:
        is_gap = pc.is_in(texts, pa.array(list(words), TEXT))
    return pc.if_else(is_gap, None, texts) if pc.any(is_gap).as_py() else texts


def _case_variants(words: list[str]) -> set[str]:
    return {spell(word) for word in words for spell in (str.lower, str.upper, str.title)}


def _as_numbers(values: np.ndarray) -> pd.Series:
    """Return whole numbers as integers, so that a model fills and draws whole numbers too."""
    for part in values[:100], values:
        if np.any((part != np.rint(part)) & ~np.isnan(part)) or np.any(np.abs(part) >= 2**53):
            return pd.Series(values, copy=not values.flags.writeable)
    if (is_gap := np.isnan(values)).all():
        return pd.Series(values)
    whole = (np.where(is_gap, 0, values) if is_gap.any() else values).astype(np.int64)
    return pd.Series(pd.arrays.IntegerArray(whole, is_gap) if is_gap.any() else whole, copy=False)


class Column:
    """Infers the type of one column and converts its cells. ``notices`` lists the assumptions."""

    def __init__(self, sheet: Sheet, name: str, kind: Kind | None, options: ReadingOptions) -> None:
        self.sheet, self.name, self.options, self.cells = sheet, name, options, sheet.cells[name]
        self.kind = "text" if name in sheet.categorical and kind != "number" else kind
        self.notices: list[str] = []
        self.writer: Callable[[Any], str] | None = None
        self.readings: NumberReadings | None = None
        self.numbers: np.ndarray | None = None
        self.best_marks = MARKS
        self.mark, self.is_mark_known, self.has_error_codes = ".", True, False
        self.gaps = ["", *ERROR_CODES, *sheet.missing, *map(as_text, options.missing)]
        self.stored = self._stored_values()
        if self.stored is not None:
            return
        self.texts = as_trimmed_text(self.cells)
        self.values_as_text, plain = _with_gaps_for(self.texts, [""]), None
        if self.cells.dtype != object and not options.missing:
            plain = plain_numbers(self.values_as_text)
        # Most columns are plain numbers, which need no search for other words that mark gaps.
        if plain is None or np.isnan(plain).sum() > self.values_as_text.null_count:
            gap_words = [*self.gaps, "NaN", "NaT", *_case_variants(GAP_WORDS)]
            self.values_as_text = _with_gaps_for(self.texts, gap_words)
            if self.values_as_text.null_count:
                is_code = pc.is_in(self.texts, pa.array(ERROR_CODES, TEXT))
                self.has_error_codes = pc.any(is_code).as_py()
        readings = NumberReadings(self.values_as_text, self._numbers_in_workbook(), plain)
        if self.kind == "number" or readings.is_mostly_numeric:
            self.readings, self.best_marks = readings, readings.best_marks()

    def _stored_values(self) -> pd.Series | None:
        """Return the values if the file stores them with a suitable type, and otherwise None."""
        stored = getattr(self.cells.dtype, "pyarrow_dtype", TEXT)
        if is_nested(self.cells):
            return self.cells.reset_index(drop=True)
        if stored == TEXT or self.kind == "text":
            return None
        array = self.cells.array.__arrow_array__()
        if pa.types.is_temporal(stored) and self.kind != "number" and self.cells.dtype.kind == "M":
            return array.to_pandas(date_as_object=False).dt.as_unit("us")
        if pa.types.is_duration(stored):
            self.numbers = array.to_pandas().dt.total_seconds().to_numpy()
        elif (
            self.cells.dtype.kind in "iuf" or pa.types.is_decimal(stored)
        ) and self.kind != "date":
            self.numbers = as_floats(array, safe=False)
            if pa.types.is_integer(stored) and np.any(np.abs(self.numbers) >= 2**53):
                self.numbers = None  # Such long numbers are identifiers, which floats would change.
                return None
        else:
            return None
        if self.options.missing:
            marked = pd.to_numeric(pd.Series(list(self.options.missing)), errors="coerce")
            self.numbers = np.where(np.isin(self.numbers, marked), np.nan, self.numbers)
        return _as_numbers(self.numbers)

    def _numbers_in_workbook(self) -> np.ndarray | None:
        if self.cells.dtype != object:
            return None
        is_number = [isinstance(cell, Real) and not isinstance(cell, bool) for cell in self.cells]
        is_kept = np.array(is_number) & self.values_as_text.is_valid().to_numpy()
        return self.cells.where(is_kept).to_numpy(float, na_value=np.nan)

    def choose_mark(self, marks_in_file: set[str]) -> None:
        """Choose the decimal mark, and parse the numbers with it.

        If every cell could be read either way, as 1,234 can, the mark of the file's other columns
        is used.
        """
        assert self.readings
        marks = self.options.decimal or self.best_marks
        follows_other_columns = marks == MARKS and len(marks_in_file) == 1
        self.mark = min(marks_in_file) if follows_other_columns else marks[0]
        self.is_mark_known = follows_other_columns or marks != MARKS
        self.numbers = self.readings.values(self.mark)
        if follows_other_columns and self.kind not in NON_NUMERIC_KINDS and self.readings.has_marks:
            is_thousands = np.abs(self.numbers) > np.abs(
                self.readings.values(MARKS.replace(self.mark, ""))
            )
            if is_thousands.any():
                self.notices.append(
                    f"Read {self.sheet.place(self.cells[is_thousands])} as thousands, because "
                    f"other columns have the decimal mark {self.mark!r}. "
                    f"{self.options.spell('decimal')} overrides this."
                )

    def converted(self, is_data: np.ndarray) -> pd.Series:
        """Return the column's values, ignoring the rows in which ``is_data`` is false."""
        if self.stored is not None:
            return self.stored
        if not is_data.all():
            self.values_as_text = pc.if_else(is_data, self.values_as_text, None)
        if self.kind == "text":
            return self._as_categories()
        is_empty = self.values_as_text.null_count == len(self.cells)
        may_be_dates = self.kind in (None, "any") and not self.readings
        if self.kind == "date" or (may_be_dates and resemble_dates(self.values_as_text)):
            return self._as_dates()
        if is_empty and self.kind != "number" and self._as_text().isna().all():
            return pd.Series(np.full(len(self.cells), np.nan))
        if not is_empty and (seconds := parse_durations(self.values_as_text)) is not None:
            self.writer = as_duration
            self.notices.append(f"Read {self.name!r} as hours:minutes:seconds, in seconds.")
            return _as_numbers(seconds)
        return self._as_numeric_column(is_data) if self.readings else self._as_categories()

    def _as_text(self) -> pd.Series:
        texts = (
            _with_gaps_for(self.texts, self.gaps) if self.values_as_text.null_count else self.texts
        )
        if all(each.min(initial=0) >= 0 for each in text_buffers(texts)):  # ASCII
            return texts.to_pandas()
        # Unicode has two ways to write an accented letter, and as_text normalises them to one.
        distinct = pc.unique(texts).drop_null()
        spelt = pa.array(list(map(as_text, distinct.to_pylist())), TEXT)
        return spelt.take(pc.index_in(texts, distinct)).to_pandas()

    def _as_categories(self) -> pd.Series:
        values = self._as_text()
        distinct = values.dropna().unique()
        sample = sample_of(self.values_as_text)
        if self.kind is None and 2 * matches(sample, DURATION).sum() > len(sample):
            self.notices.append(
                f"Read {self.name!r} as text, because not every cell is a duration."
            )
        if len(distinct) > MAX_CATEGORIES_TO_CHECK:
            return values
        if spellings := boolean_spellings(distinct.tolist()):
            self.writer = lambda value: spellings.get(as_text(value).lower(), as_text(value))
            if self.kind in (None, "any"):
                flags = pc.equal(pc.utf8_lower(self.values_as_text), "true").to_pandas()
                return flags.astype("boolean" if self.values_as_text.null_count else bool)
        if self.kind != "any":
            self.notices += category_notices(self.name, distinct.tolist(), self.options)
        return values

    def _as_numeric_column(self, is_data: np.ndarray) -> pd.Series:
        assert self.readings
        assert self.numbers is not None
        is_unparsed = self.readings.unparsed(self.mark) & is_data
        is_left_out = is_unparsed | ~is_data
        values = _as_numbers(
            np.where(is_left_out, np.nan, self.numbers) if is_left_out.any() else self.numbers
        )
        if self.kind != "number" and self._are_codes(values, is_unparsed):
            return self._as_text()
        if not self.is_mark_known and (problem := self._ambiguous_mark_message()):
            return self._raise_or_keep_as_text(problem)
        if is_unparsed.any():
            advice = f"Correct it, or name it in {self.options.spell('missing')}"
            if self.options.given_in != "experiment":  # An experiment has no such key.
                advice += f", or the column in {self.options.spell('categorical')}"
            return self._raise_or_keep_as_text(
                f"{self.sheet.place(self.cells[is_unparsed])} is not a finite number with the "
                f"decimal mark {self.mark!r}. {advice}."
            )
        self.writer = self.readings.writer(self.mark)
        return values

    def _are_codes(self, values: pd.Series, is_unparsed: np.ndarray) -> bool:
        """Whether the integers are codes rather than amounts.

        They are if one has leading zeros (007) or is too long for a float, or if they are mixed
        with cells such as 3+.
        """
        texts = self.values_as_text
        if (values[:100] % 1 > 0).any():
            return False
        if not is_unparsed.any():
            is_padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(pc.binary_length(texts), 1))
            is_inexact = values.dtype.kind == "f" and values.max() >= 2**53
            is_code = is_inexact or pc.any(is_padded).as_py()
            return bool(is_code and not matches(texts, r"\D").any())
        unparsed = pd.Series(texts.filter(is_unparsed).to_pylist())
        with_digits = unparsed[
            unparsed.str.contains(r"\d") & ~unparsed.str.fullmatch(r"[-+]?[\d.,\s]+")
        ]
        if values.dtype.kind != "i":
            return False
        are_grades = values.nunique() <= MAX_GRADES and with_digits.value_counts().max() >= 3
        if not (are_grades or with_digits.nunique() >= 3):
            return False
        self.notices.append(
            f"Read {self.name!r} as text: beside its numbers it has "
            f"{counted(len(unparsed), 'cell')} such as {quoted(with_digits.iloc[0])}."
        )
        return True

    def _ambiguous_mark_message(self) -> str | None:
        """Return an error message if the decimal mark is ambiguous, and otherwise None.

        A point is taken to be decimal, except in a file that is separated by semicolons. A comma
        could always separate either decimals or thousands.
        """
        assert self.readings
        with_point, with_comma = map(self.readings.values, MARKS)
        is_ambiguous = (
            np.isfinite(with_point) & np.isfinite(with_comma) & (with_point != with_comma)
        )
        file = self.sheet.text_file
        if not (file and file.dialect.delimiter == ";") and is_ambiguous.any():
            is_ambiguous &= matches(self.values_as_text, ",")
        if not is_ambiguous.any():
            return None
        either_mark = " or ".join(self.options.spell("decimal", mark) for mark in MARKS)
        return (
            f"{self.sheet.place(self.cells[is_ambiguous])} is ambiguous: its mark may separate "
            f"decimals or thousands. Give {either_mark}"
        )

    def _as_dates(self) -> pd.Series:
        first, *others = parse_dates(self.values_as_text, self.options.date_order)
        is_present = self.values_as_text.is_valid().to_numpy()
        if (is_unparsed := is_present & first.values.isna()).any():
            problem = f"{self.sheet.place(self.cells[is_unparsed])} is not a date like the others."
        elif others:
            place = self.sheet.place(self.cells[is_present & (first.values != others[0].values)])
            problem = (
                f"{place} could have its day, month and year in another order. "
                f"Give {self.options.spell('date_order')}."
            )
        else:
            self.writer = lambda date: date.strftime(first.form)
            if "%y" in first.form and self.kind != "any":
                self.notices.append(f"Took the two-digit years of {self.name!r} for 1969 to 2068.")
            return pd.Series(first.values)
        if self.kind == "date":
            raise InputError(f"{self.sheet.path}, {problem}")
        if self.kind is None:
            self.notices.append(f"Read {self.name!r} as text, because in {problem}")
        return self._as_text()

    def _raise_or_keep_as_text(self, problem: str) -> pd.Series:
        """Raise an error about a numeric column, or return it as text if no model reads it."""
        if self.kind == "any":
            return self._as_text()
        raise InputError(f"{self.sheet.path}, {problem}")
