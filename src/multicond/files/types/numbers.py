"""Reading numbers as people write them: 1,234.5 or 1.234,5 or (1 234,5), with signs and units.

Every function takes a whole column of text, in which a gap is null.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.sheet import text_buffers

MARKS = ".,"
"""The two decimal marks."""
DIGIT_SEPARATORS = " \u00a0\u2009\u202f'’"
CURRENCIES = "$€£¥₹"
ACCOUNTING_ZERO = f"^(?:[{CURRENCIES}] *-|- *[{CURRENCIES}])$"
SAMPLE_SIZE, SAMPLE_BLOCK_SIZE = 500, 10


def _pattern(mark: str) -> str:
    grouping = f"[{MARKS.replace(mark, '')}{DIGIT_SEPARATORS}]"
    thousands = rf"[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+"
    # Indian grouping, as in 12,34,567.
    lakhs = rf"[1-9]\d?(?:{grouping}\d\d)+{grouping}\d{{3}}"
    digits = rf"(?:(?:{thousands}|{lakhs}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    # A trailing minus needs a fraction before it, because "2-" is usually a grade.
    digits_with_fraction = rf"(?:{thousands}|\d+)[{mark}]\d+"
    space, currency = "[ \u00a0\u202f]*", f"[{CURRENCIES}]?"
    amount = f"{currency}{space}{digits}{space}[%{CURRENCIES}]?"
    signed = f"[-+−]?{amount}|{currency}{space}[-−]{digits}|{digits_with_fraction}-"
    return rf"^(?:{signed}|{currency}{space}\({amount}\)%?)$"


PATTERNS = {mark: _pattern(mark) for mark in MARKS}


def sample_of(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return some cells that are not gaps, from all along a column."""
    present = texts.drop_null() if texts.null_count else texts
    # Taking from the whole column at once would first copy it into one chunk.
    if len(present) <= SAMPLE_SIZE:
        return present
    n_blocks = SAMPLE_SIZE // SAMPLE_BLOCK_SIZE
    starts = np.linspace(0, len(present) - SAMPLE_BLOCK_SIZE, n_blocks).astype(int)
    blocks = [chunk for start in starts for chunk in present.slice(start, SAMPLE_BLOCK_SIZE).chunks]
    return pa.chunked_array([pa.concat_arrays(blocks)])


def _replace_bytes(texts: pa.ChunkedArray, old: bytes, new: bytes) -> pa.ChunkedArray:
    """Replace ASCII characters one for one. This is quick, because no cell changes its length."""
    table, chunks = bytes.maketrans(old, new), []
    for chunk in texts.chunks:
        validity, offsets, data = chunk.buffers()
        buffers = [validity, offsets, pa.py_buffer(bytes(data or b"").translate(table))]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
    return pa.chunked_array(chunks, texts.type)


def matches(texts: pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Return which cells match a regular expression. A gap does not."""
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy()


def as_floats(column: pa.ChunkedArray, safe: bool = True) -> np.ndarray:
    """Return a column as a new array of floats, with NaN for a gap."""
    parts = [part.cast(pa.float64(), safe=safe).to_numpy(False) for part in column.chunks]
    return np.concatenate([np.empty(0), *parts])


def plain_numbers(texts: pa.ChunkedArray) -> np.ndarray | None:
    """Return a column's values if all are plain, such as -1234.5, and otherwise None."""
    try:
        texts[:20].cast(pa.float64())  # A cast that fails is slow, so it should fail early.
        return as_floats(texts)
    except pa.ArrowInvalid:
        return None


def parse_numbers(texts: pa.ChunkedArray, mark: str) -> np.ndarray:
    """Return each cell's value under one decimal mark, or NaN if it has none."""
    if mark == "." and (values := plain_numbers(texts)) is not None:
        return values
    if matches(sample_of(texts), f"[{CURRENCIES}]").any():
        texts = pc.replace_substring_regex(texts, ACCOUNTING_ZERO, "0")
    # The pattern treats the digits 1 to 9 alike. Replacing them all by 1 leaves few distinct
    # shapes, such as 11.101,10, and only those need to be matched.
    shapes = _replace_bytes(texts, b"23456789", b"11111111")
    distinct = pc.unique(shapes).drop_null()
    unparsed = distinct.filter(pc.invert(pc.match_substring_regex(distinct, PATTERNS[mark])))
    if len(unparsed):
        texts = pc.if_else(pc.is_in(shapes, unparsed), None, texts)
    digits = pc.replace_substring(texts, MARKS.replace(mark, ""), "")
    if mark == ",":
        digits = _replace_bytes(digits, b",", b".")
    if (values := plain_numbers(digits)) is not None:
        return values
    digits = pc.utf8_trim(digits, f"+-−()%{CURRENCIES}{DIGIT_SEPARATORS}")
    if (values := plain_numbers(digits)) is None:
        values = (
            pc.replace_substring_regex(digits, f"[{DIGIT_SEPARATORS}]", "")
            .cast(pa.float64())
            .to_numpy()
        )
    signs = np.where(matches(texts, r"^[^\d]*[-−(]|-$"), -1, 1)
    return signs * values / np.where(matches(texts, "%"), 100, 1)


class NumberReadings:
    """A column's values under each decimal mark, each parsed when it is first needed."""

    def __init__(
        self, texts: pa.ChunkedArray, stored: np.ndarray | None, plain: np.ndarray | None
    ) -> None:
        """``stored`` has the cells that a workbook holds as numbers, and NaN for the others.

        ``plain`` has all the values, if ``plain_numbers`` could read them.
        """
        self.is_present = texts.is_valid().to_numpy()
        self._stored, self._values = stored, {} if plain is None else {".": plain}
        self.texts = texts if stored is None else pc.if_else(np.isnan(stored), texts, None)
        self._sample = sample_of(self.texts)
        self._n_in_sample = {
            mark: int(np.isfinite(parse_numbers(self._sample, mark)).sum()) for mark in MARKS
        }

    def values(self, mark: str) -> np.ndarray:
        mark = mark if self.has_marks else "."
        if mark not in self._values:
            values = parse_numbers(self.texts, mark)
            if self._stored is not None:
                values = np.where(np.isnan(self._stored), values, self._stored)
            self._values[mark] = values
        return self._values[mark]

    @cached_property
    def has_marks(self) -> bool:
        return any((each == ord(mark)).any() for each in text_buffers(self.texts) for mark in MARKS)

    @property
    def is_mostly_numeric(self) -> bool:
        n_written = len(self.texts) - self.texts.null_count
        n_numbers = n_written * max(self._n_in_sample.values()) / max(1, len(self._sample))
        n_present = self.is_present.sum()
        return bool(2 * (n_present - n_written + n_numbers) > n_present)

    def unparsed(self, mark: str) -> np.ndarray:
        """Return which cells are neither gaps nor finite numbers."""
        return self.is_present & ~np.isfinite(self.values(mark))

    def best_marks(self) -> str:
        """Return the marks under which the most cells are numbers: one, or both."""
        likelier = max(MARKS, key=self._n_in_sample.__getitem__)
        if len(set(self._n_in_sample.values())) > 1 and not self.unparsed(likelier).any():
            return likelier
        counts = {mark: self.unparsed(mark).sum() for mark in MARKS}
        return "".join(mark for mark in MARKS if counts[mark] == min(counts.values()))

    def writer(self, mark: str) -> Callable[[float], str]:
        """Return a function that writes a number with this column's mark, precision and unit."""
        is_percent = bool(len(self._sample) and matches(self._sample, "%").all())
        fractions = pc.extract_regex(self._sample, rf"[{mark}](?P<digits>\d+)").drop_null()
        places = max((len(each["digits"]) for each in fractions.to_pylist()), default=None)
        has_exponents = matches(self._sample, "[eE]").any()

        def write(value: float) -> str:
            number = 100 * value if is_percent else value
            if places is None or has_exponents:
                text = np.format_float_positional(number, 6, fractional=False, trim="-")
                text = f"{number:.0f}" if float(number).is_integer() else text
            else:
                text = f"{number:.{places}f}"
            return text.replace(".", mark) + ("%" if is_percent else "")

        return write
