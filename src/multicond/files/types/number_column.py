"""Settling a column of numbers: its decimal mark, its unit, and whether it really holds codes."""

from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.layout.top_rows import MAX_HEADER_ROWS
from multicond.files.texts import has_character, matches, sample_of, without
from multicond.files.types.affixes import is_symbol, unit_of
from multicond.files.types.cells import Cells, Doubt, Mistake
from multicond.files.types.gaps import marked_numbers
from multicond.files.types.notation import Notation
from multicond.files.types.numbers import BARE, MARKS, Numbers, decimal_places, plain_numbers

MAX_GRADES = 12
"""A column with at most this many distinct integers may hold grades, such as 1, 2 and 3+."""
DROPPED = {
    "unit": "Dropped the unit or currency in {}.",
    "has_flag": "Dropped the flags beside the numbers in {}.",
    "has_limit": "Took a limit for the value itself, in {}.",
}
PERCENTAGES = "Read percentages as fractions, in {}."
THOUSANDS = "Read a mark as thousands, as the other columns or the model's table have it, in {}."
ADDRESS = r"^\+\d[\d ]{7,}$|^(?:[12]\d\d\.){3}[12]\d\d$"
"""A telephone's or a computer's, which would else pass for a signed number or for thousands."""
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"


def resemble_numbers(sample: pa.Array) -> bool:
    if plain_numbers(sample) is not None:
        return len(sample) > 0
    numbers = Numbers(sample)
    is_amount = numbers.is_valid["."] | numbers.is_valid[","] | numbers.in_other_units
    # Bands such as "<30" and ">30" are categories, unless ordinary numbers outweigh them.
    is_limit, distinct = numbers.having("has_limit"), Numbers(sample.unique())
    n_limits = distinct.counts[distinct.having("has_limit")].sum()
    are_bands = is_limit.any() and 2 * n_limits >= distinct.counts.sum()
    return bool(2 * numbers.counts[is_amount].sum() > len(sample)) and not are_bands


def as_numbers(values: np.ndarray, cells: Cells, scale: int = 1) -> pd.Series:
    """Apply the markers of gaps. Whole numbers become integers, so that fills are whole too."""
    if cells.options.missing:
        is_marked = np.isin(values, marked_numbers(cells.options.missing) / scale)
        values = np.where(is_marked, np.nan, values)
    for part in values[:100], values:
        if np.any((part != np.rint(part)) & ~np.isnan(part)) or np.any(np.abs(part) >= 2**53):
            return pd.Series(values, copy=not values.flags.writeable)
    if (is_gap := np.isnan(values)).all():
        return pd.Series(values)
    whole = (np.where(is_gap, 0, values) if is_gap.any() else values).astype(np.int64)
    return pd.Series(pd.arrays.IntegerArray(whole, is_gap) if is_gap.any() else whole, copy=False)


class NumberColumn:
    def __init__(self, cells: Cells, is_needed: bool) -> None:
        """``is_needed`` says that the column must be numbers, whatever it looks like."""
        self.cells, self.is_needed, self.texts = cells, is_needed, cells.texts
        self.stored, column, known = None, cells.sheet.cells[cells.name], cells.known
        if column.dtype == object:  # A workbook's numbers do not depend on a mark.
            is_number = [isinstance(c, Real) and not isinstance(c, bool) for c in column]
            is_stored = np.array(is_number, bool) & cells.texts.is_valid().to_numpy(False)
            self.stored = column.where(is_stored).to_numpy(float, na_value=np.nan)
            self.texts = without(self.texts, is_stored)
        self.numbers, self._values = None, dict[str, np.ndarray]()
        self.plain = plain_numbers(self.texts) if cells.plain is None else cells.plain
        self.is_shown, self.choices = has_character(self.texts, "."), ["."]
        if self.plain is not None and self.is_shown:
            sample = cells.sample if self.stored is None else sample_of(self.texts)
            if not (matches(sample, r"\.") & ~matches(sample, EITHER_WAY)).any():
                self.plain = None
        if self.plain is None:
            unit = unit_of(known.prefix, known.suffix) if known.kind == "number" else None
            self.numbers = numbers = Numbers(self.texts, unit)
            most = max(map(numbers.count, MARKS))
            self.choices = [mark for mark in MARKS if numbers.count(mark) == most]
            """The marks under which the most cells are numbers."""
            self.is_shown = bool((numbers.has_mark & numbers.is_valid[self.choices[0]]).any())
        if cells.options.decimal in self.choices:
            self.choices = [str(cells.options.decimal)]

    def values(self, mark: str | None) -> np.ndarray:
        mark = mark or self.choices[0]
        if self.numbers and mark not in self._values:
            self._values[mark] = self.numbers.values(mark)
        values = self._values.get(mark, self.plain)
        assert values is not None
        return values if self.stored is None else np.where(np.isnan(values), self.stored, values)

    def converted(self, mark: str | None) -> tuple[pd.Series, Notation]:
        """``mark`` is None if nothing settles which of the two is meant."""
        cells, numbers = self.cells, self.numbers
        is_settled, mark = mark is not None, mark or self.choices[0]
        raw = self.values(mark)
        is_wrong = ~np.isfinite(raw)
        if cells.texts.null_count:
            is_wrong &= cells.texts.is_valid().to_numpy(False)
        example = numbers.example if numbers else BARE
        raw = np.where(is_wrong, np.nan, raw) if is_wrong.any() else raw
        values = as_numbers(raw, cells, 100 if example.unit == "%" else 1)
        self._check_units()
        if not self.is_needed:
            self._check_for_codes(values, is_wrong)
        self._check_mark(mark, is_settled)
        if is_wrong.any():
            raise self._problem(is_wrong, mark)
        sample = sample_of(pa.array(values[:: 1 + len(values) // 10_000])).to_numpy(False)
        size = round(np.log10(np.quantile(np.abs(sample), 0.75) or 1)) if len(sample) else 0
        self._check_percentages(values, example.unit == "%", size)
        if numbers:
            for affix, notice in DROPPED.items():
                notice = PERCENTAGES if affix == "unit" and example.unit == "%" else notice
                cells.note(notice, numbers.cells_with(numbers.having(affix)))
        places = decimal_places(cells.sample, mark if self.texts.null_count < len(raw) else ".")
        mark = mark if self.is_shown else ""
        return values, Notation("number", mark, places, example.prefix, example.suffix, size)

    def _check_mark(self, mark: str, is_settled: bool) -> None:
        """Report the cells that read either way. A point alone is usually taken to be decimal."""
        cells, numbers = self.cells, self.numbers
        if not numbers or len(self.choices) == 1:
            return
        is_either = numbers.has_mark & numbers.is_valid["."] & numbers.is_valid[","]
        is_thousands = is_either & ~matches(numbers.digits, f"[{mark}]")
        if is_settled:
            cells.note(THOUSANDS, numbers.cells_with(is_thousands))
        elif (is_doubtful := is_either if cells.has_doubtful_points else is_thousands).any():
            either = " or ".join(cells.options.spell("decimal", each) for each in MARKS)
            raise Mistake(
                f"{cells.place(numbers.cells_with(is_doubtful))} is ambiguous: its mark may "
                f"separate decimals or thousands. Give {either}"
            )

    def _check_units(self) -> None:
        cells, numbers = self.cells, self.numbers
        if numbers and (is_other := numbers.cells_with(numbers.in_other_units)).any():
            whose = "the model's table" if cells.known.kind == "number" else "the other cells"
            unit = numbers.example.unit or unit_of(cells.known.prefix, cells.known.suffix)
            if unit or self.is_needed:
                which = f"is {unit!r}" if unit else "has none"
                raise Doubt(
                    f"{cells.place(is_other)} is not in the unit of {whose}, which {which}."
                )

    def _problem(self, is_wrong: np.ndarray, mark: str) -> Doubt:
        cells, numbers, spell = self.cells, self.numbers, self.cells.options.spell
        advice = f"Correct it, or name it in {spell('missing')}"
        if cells.options.given_in != "experiment":  # An experiment has no such key.
            advice += f", or the column in {spell('categorical')}"
        if is_wrong[0] and not is_wrong[MAX_HEADER_ROWS:].any() and len(is_wrong) > MAX_HEADER_ROWS:
            advice += f". If its row is a part of the header, give {spell('header_rows')}"
        # Cells such as "2 years" and "10+ years" are as likely to be categories.
        has_words = numbers and numbers.example.unit and not is_symbol(numbers.example.unit)
        is_mistake = not has_words and 2 * is_wrong.sum() <= len(cells.texts.drop_null())
        return (Mistake if is_mistake else Doubt)(
            f"{cells.place(is_wrong)} is not a finite number with the decimal mark {mark!r}. "
            f"{advice}."
        )

    def _check_percentages(self, values: pd.Series, is_percent: bool, size: int) -> None:
        """If only some cells or tables have percent signs, a bare 12 may mean 12% or 1,200%."""
        known = self.cells.known
        if is_percent and self.numbers:
            sizes = np.abs(values.to_numpy(float, na_value=0))
            largest = sizes[self.numbers.cells_with(self.numbers.having("unit"))].max(initial=1)
            if (sizes > largest).any():
                raise Mistake(
                    f"{self.cells.place(sizes > largest)} has no percent sign, unlike other cells, "
                    "and 12% is read as 0.12. Give it one, or take theirs off."
                )
        excess = known.size - size if is_percent else size - known.size
        if known.kind == "number" and is_percent != known.suffix.endswith("%") and excess > 1:
            raise Doubt(
                f"{self.cells.place(self.cells.texts.is_valid().to_numpy(False))} is too "
                f"{'small' if is_percent else 'large'}: the model's table had "
                f"{'no ' if is_percent else ''}percent signs here, and 12% is read as 0.12."
            )

    def _check_for_codes(self, values: pd.Series, is_wrong: np.ndarray) -> None:
        """Raise ``Doubt`` if the integers are codes rather than amounts.

        They are if one has leading zeros (007) or is too long for a float, if they are addresses,
        or if they are mixed with cells such as 3+.
        """
        texts = self.cells.texts
        if (values[:100] % 1 > 0).any():
            return
        if not is_wrong.any():
            is_inexact = values.dtype.kind == "f" and values.max() >= 2**53
            is_padded = matches(texts.filter(pc.starts_with(texts, "0")), r"^0\d").any()
            is_code = (is_inexact or is_padded) and not matches(texts, r"\D").any()
            if is_code or (matches(self.cells.sample, ADDRESS).mean() > 0.5 and values.min() > 0):
                raise Doubt
            return
        wrong = pd.Series(texts.filter(is_wrong).to_pylist())
        codes = wrong[wrong.str.contains(r"\d") & ~wrong.str.fullmatch(r"[-+]?[\d.,\s]+")]
        are_grades = values.nunique() <= MAX_GRADES and codes.value_counts().max() >= 3
        if values.dtype.kind == "i" and (are_grades or codes.nunique() >= 3):
            raise Doubt(f"{self.cells.place(is_wrong)} is one of several such codes among numbers.")
