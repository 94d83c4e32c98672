"""What a table's columns hold, by which a row of data is told from a heading or a note."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from multicond.files.types.gaps import GAP_WORDS
from multicond.files.types.times import is_date

NUMBER = re.compile(r"[^\w;|]*\d(?:[\d .,:/'’+\-−eET\u00a0\u202f]*\d)?[^\w;|,]{0,3}")
"""A loose pattern for a number, a time or a date that has no words."""
AMOUNT = re.compile(
    rf"(?:[A-Za-z]{{1,3}}[$. ] ?)?{NUMBER.pattern}(?:(?<!\. )[^\W\d][^\s;|,]{{0,6}})?"
)
LABELLED_NOTE = re.compile(r"#(?![A-Z/0]+[!?A]$)|\D[^:]*:(?: |$)")
"""A comment, or a line such as "Source: a survey"."""
DIGIT = re.compile(r"\d")
NUMBER_FORM, DATE_FORM = "\0number", "\0date"
MAX_SHARE_OF_RARE_LEVELS = 0.1


class Votes(NamedTuple):
    """How a row's cells compare with their columns. A gap, or a cell of free text, has no vote."""

    values: int
    """Cells that suit a column of numbers or dates."""
    words: int
    """Cells that do not."""
    fits: int
    """The values, and the known levels of categories."""
    misfits: int
    """The words, and the cells that are not known levels."""


@lru_cache(2**14)
def is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or is_date(cell)


class Profile:
    """The kind of each column, judged by the lower half of some rows, where no header is."""

    def __init__(self, rows: list[list[str]], missing: Collection[str]) -> None:
        self.gaps, self.n_rows = {"", *GAP_WORDS, *missing}, len(rows)
        self.typed: set[int] = set()
        """The columns of numbers or dates."""
        self.usual: dict[int, set[str]] = {}
        """For those, categories and codes, the cells that recur and the forms, such as "9kg"."""
        self.boxes: set[int] = set()
        """The columns that have one mark or nothing. That mark is often their heading too."""
        self.is_keyed = False
        """Whether each row starts with a number, a date or a code such as A12."""
        rows = rows[:1] + [row for row in rows[1:] if row != rows[0]]  # A header may recur.
        sizes = []
        for j, column in enumerate(zip(*rows, strict=True)):
            lower = [
                cell
                for cell in column[min(len(rows) - 1, (len(rows) + 1) // 2) :]
                if cell not in self.gaps
            ]
            counts = Counter(column[column[:1] == column[1:2] :])  # Two header rows may agree.
            recurring = {cell for cell, count in counts.items() if count > 1}
            self.is_keyed |= j == 0 and len(lower) > 2 and all(map(DIGIT.search, lower))
            values = [cell for cell in lower if AMOUNT.fullmatch(cell) or is_date(cell)]
            n_rare, forms = sum(cell not in recurring for cell in lower), set(map(_form, lower))
            if 2 * len(values) > len(lower):
                self.typed.add(j)
                self.usual[j] = recurring | set(map(_form, values))
                self.usual[j] |= set() if _form(values[-1]) == DATE_FORM else {NUMBER_FORM}
            elif len(lower) > 2 and n_rare <= MAX_SHARE_OF_RARE_LEVELS * len(lower):
                self.usual[j] = recurring
                if len(set(lower)) == 1 and "" in column[1:]:
                    self.boxes.add(j)
            elif len(lower) > 2 and len(forms) == 1:
                self.usual[j] = recurring | forms
            sizes.append(sum(map(str.isalnum, "".join(lower))))
        self.typed_share = sum(sizes[j] for j in self.typed) / max(sum(sizes), 1)
        """The share of all letters and digits that are in columns of numbers or dates."""
        self.has_labels = sum(bool(LABELLED_NOTE.match(row[0])) for row in rows if any(row[1:])) > 1
        """Whether the data themselves start as notes do, as "#12" and "Re: lunch" would."""

    def votes(self, row: list[str]) -> Votes:
        tally: Counter[tuple[bool, bool]] = Counter()
        for j, usual in self.usual.items():
            if j < len(row) and (cell := row[j].strip()) not in self.gaps:
                suits = cell in usual or _form(cell) in usual
                if not (suits and j in self.boxes):
                    tally[j in self.typed, suits] += 1
        values, words = tally[True, True], tally[True, False]
        return Votes(values, words, values + tally[False, True], words + tally[False, False])

    def lacks_key(self, row: list[str]) -> bool:
        return self.is_keyed and row[0] not in self.gaps and not DIGIT.search(row[0])

    def is_heading(self, row: list[str]) -> bool:
        """Whether a row surely is not data. One word among numbers may be a mistake in the data."""
        values, words, fits, misfits = self.votes(row)
        cells = [cell for cell in row if cell not in self.gaps]
        if not (values or words):  # Rare categories can meet, but headings are long or repeat.
            longest = max((len(cell) for own in self.usual.values() for cell in own), default=0)
            is_unlike = max(map(len, cells), default=0) > longest + 3 or len(set(cells)) < misfits
            return self.n_rows >= 20 and misfits > max(1, 2 * fits) and (misfits > 4 or is_unlike)
        is_alone = words == len(cells) and any(row[1:])
        return words > values and misfits > 2 * fits and (misfits > 1 or is_alone)


@lru_cache(2**14)
def _form(cell: str) -> str:
    """Return what a cell has in common with others of its kind, such as "9kg" for "-1.5 kg"."""
    if is_value(cell):
        return DATE_FORM if is_date(cell) or re.search(r"\d[-/:]\d", cell) else NUMBER_FORM
    return re.sub(r"[\W_]*\d[\W\d_]*", "9", cell[:100])
