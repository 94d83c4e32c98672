"""Reading a column of numbers as people write them: 1,234.5 or 1.234,5 or - $1 234,5 p."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.texts import (
    as_floats,
    groups_in,
    has_character,
    in_one_piece,
    lowest_byte,
    matches,
    replace_range,
    without,
)
from multicond.files.types.affixes import (
    LETTER_FLAG,
    MULTIPLIER,
    Affixes,
    is_symbol,
    read_affixes,
)

MARKS = ".,"
"""The two decimal marks."""
SEPARATORS = " \u00a0\u2009\u202f'’"
PARTS = (
    r"^(?P<before>(?:\D*\pL\.)?\D*?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,{SEPARATORS}]*\d)?(?:[.,][-–]?)?(?:[eE][+-]?\d+)?)(?P<after>.*)$"
)
ACCOUNTING_ZERO = r"^(?:(\p{Sc}) *-|- *(\p{Sc}))$"
TIME_UNITS = "s", "d", "ns", "us", "sec"
BARE = Affixes(1, "", "", False, False)


def _pattern(mark: str) -> str:
    grouping = f"[{MARKS.replace(mark, '')}{SEPARATORS}]"
    thousands = rf"[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:{grouping}\d\d)+{grouping}\d{{3}}"  # Indian grouping, as in 12,34,567
    fraction = rf"[{mark}](?:\d*|[-–])"  # A price may end as 12,– does.
    return rf"^(?:(?:{thousands}|{lakhs}|\d+)(?:{fraction})?|[{mark}]\d+)(?:[eE][+-]?\d+)?$"


def plain_numbers(texts: pa.Array) -> np.ndarray | None:
    """Return a column's values if all are plain, such as -1234.5, and otherwise None."""
    try:
        texts[:20].cast(pa.float64())  # A cast that fails is slow, so it should fail early.
        return as_floats(texts)
    except pa.ArrowInvalid:
        return None


class Numbers:
    """A column of text, split into digits and what is around them.

    The digits 1 to 9 play the same part, so with them all replaced by 1 a column has few distinct
    *shapes*, such as $11.101,10. Patterns are matched against one cell of each shape.
    """

    def __init__(self, texts: pa.Array, unit: str | None = None) -> None:
        """A cell with another ``unit``, by default the column's commonest, is not a number."""
        if lowest_byte(texts) < 0 or has_character(texts, "$"):
            texts = pc.replace_substring_regex(texts, ACCOUNTING_ZERO, r"\1\20")
        shapes = in_one_piece(replace_range(texts, "2", "9", "1").dictionary_encode())
        self.texts, n_shapes = texts, len(shapes.dictionary)
        self.shape_of = shapes.indices.fill_null(n_shapes).to_numpy()  # A gap is one more shape.
        self.counts = np.bincount(self.shape_of, minlength=n_shapes + 1)[:-1]
        examples = np.zeros(n_shapes + 1, int)
        examples[self.shape_of] = np.arange(len(texts))
        parts = groups_in(cells := in_one_piece(texts.take(examples[:-1])), PARTS)
        self.digits = parts["digits"]
        self.sides = list(zip(parts["before"].to_pylist(), parts["after"].to_pylist(), strict=True))
        self.affixes = [None if None in own else read_affixes(*own) for own in self.sides]
        self._take_letters_for_flags(unit)
        self.has_mark = matches(self.digits, "[.,]")
        # A trailing minus needs a fraction before it, because "2-" is usually a grade.
        is_grade = np.array([own == ("", "-") for own in self.sides], bool) & ~self.has_mark
        is_item = matches(cells, r"^\d+\. \pL")  # as in "2. Married"
        is_amount = np.array([own is not None for own in self.affixes], bool) & ~is_grade & ~is_item
        self.example, is_in_unit = self._choose_unit(unit)
        self.in_other_units = is_amount & ~is_in_unit
        self.is_valid = {
            m: is_amount & is_in_unit & matches(self.digits, _pattern(m)) for m in MARKS
        }

    def _take_letters_for_flags(self, unit: str | None) -> None:
        """In a column with no unit, the p of "1234 p" is a flag. In "30 s" it would be the unit."""
        suffixes = {own.suffix for own in self.affixes if own}
        is_time = [own is not None and own.unit in TIME_UNITS for own in self.affixes]
        if 2 * self.counts[np.array(is_time, bool)].sum() > self.counts.sum():
            return
        if (unit == "" or (len(suffixes) > 1 and suffixes & {"", " p", " e"})) and all(
            map(LETTER_FLAG.fullmatch, suffixes - {""})
        ):
            self.affixes = [
                own._replace(suffix="", has_flag=True) if own and own.suffix else own
                for own in self.affixes
            ]

    def _choose_unit(self, unit: str | None) -> tuple[Affixes, np.ndarray]:
        """Return an example of the column's unit, and which shapes have that unit or none."""
        counts, examples = Counter[str](), {"": BARE}
        for own, count in zip(self.affixes, self.counts.tolist(), strict=True):
            if own:
                counts[own.unit] += count
                examples.setdefault(own.unit, own)
        if unit not in counts or not unit:
            allowed = [u for u in counts if u and (not unit or "%" in (u, unit))]
            is_shown = (is_symbol(u) or (unit is None and counts[u] >= counts[""]) for u in allowed)
            shown = [u for u, is_so in zip(allowed, is_shown, strict=True) if is_so]
            unit = max(shown, key=counts.__getitem__, default="")
        units = {unit} if MULTIPLIER.fullmatch(unit) else {unit, ""}
        return examples[unit], np.array(
            [a is not None and a.unit in units for a in self.affixes], bool
        )

    def cells_with(self, is_shape: np.ndarray) -> np.ndarray:
        is_shape = np.append(is_shape, False)
        return is_shape[self.shape_of] if is_shape.any() else np.zeros(len(self.shape_of), bool)

    def having(self, affix: str) -> np.ndarray:
        """Return which shapes have an affix, such as "has_flag" or "unit"."""
        return np.array([bool(own and getattr(own, affix)) for own in self.affixes], bool)

    def count(self, mark: str) -> int:
        return int(self.counts[self.is_valid[mark]].sum())

    def values(self, mark: str) -> np.ndarray:
        """Return each cell's value under one decimal mark, or NaN if it has none."""
        is_valid = self.is_valid[mark]
        digits = texts = (
            self.texts if is_valid.all() else without(self.texts, ~self.cells_with(is_valid))
        )
        cuts = np.array([[len(side or "") for side in own] for own in self.sides]).reshape(-1, 2)
        for start, end in {(int(a), int(b)) for a, b in cuts[is_valid]} - {(0, 0)}:
            is_so = self.cells_with((cuts == (start, end)).all(axis=1))
            digits = pc.if_else(is_so, pc.utf8_slice_codeunits(texts, start, -end or None), digits)
        found = "".join(self.digits.filter(is_valid).to_pylist())
        for other in set(f"{MARKS.replace(mark, '')}{SEPARATORS}") & set(found):
            digits = pc.replace_substring(digits, other, "")
        digits = pc.utf8_rtrim(digits, "-–") if re.search("[.,][-–]", found) else digits
        values = as_floats(replace_range(digits, ",", ",", ".") if mark == "," else digits)
        scales = [own.sign * (100 if own.unit == "%" else 1) if own else 1 for own in self.affixes]
        return values if set(scales) <= {1} else values / np.append(scales, 1)[self.shape_of]


def decimal_places(sample: pa.Array, mark: str) -> int:
    """Return the most digits after the mark. A few very long cells are taken for rounding noise."""
    cells, places = sample.to_pylist(), []
    for cell in cells:
        fraction, power = re.search(rf"[{mark}](\d+)", cell), re.search(r"\d[eE](-\d+)", cell)
        places.append(len(fraction[1] if fraction else "") - int(power[1] if power else 0))
    short = [n for n, cell in zip(places, cells, strict=True) if len(cell.strip("-0.,")) <= 12]
    return max(short) if 2 * len(short) > len(places) else -1
