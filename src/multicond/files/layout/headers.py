"""Finding where a table starts.

The table is the main block of rows that have the same shape. Its leading rows that do not suit
their columns are the header, and anything above them is a title.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from multicond.files.layout.names import names_from
from multicond.files.layout.profile import Profile, is_value
from multicond.files.sheet import ReadingOptions
from multicond.utils.errors import counted
from multicond.utils.formulas import unescape_formula

TOP_ROWS = 500
"""This many rows are enough to find the header and the dialect."""
MAX_HEADER_ROWS = 5
DASHES = re.compile(r"[-–=_:+]+( [-–=_:+]+)+")
"""A line that is ruled below the names, or a row of units in which no column has one."""
YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Header:
    rows: list[list[str]]
    """Its rows, of which there are none if the table starts with data."""
    stop: int
    """The position of the first row below it."""
    names: list[str]
    """One for each cell of a row. They may be empty or repeated."""
    width: int
    """The fewest cells that a row may have: up to the last name."""
    profile: Profile
    usual_extent: int
    """How far to the right the cells of an ordinary row reach."""
    is_spaced: bool
    """Whether empty rows are so common that they set nothing apart."""
    has_row_names: bool
    n_wanted: int
    """How many of the column names that the caller asked for are in it."""
    n_titles: int
    has_table_above: bool
    notices: list[str]

    def has_shape(self, row: list[str]) -> bool:
        """Whether a row has a cell for each name, and nothing beyond the header's end."""
        return len(row) >= self.width and not any(map(str.strip, row[len(self.names) :]))


def extent(row: list[str]) -> int:
    """Return the number of cells up to the last that is not empty."""
    return next((len(row) - k for k, cell in enumerate(reversed(row)) if cell), 0)


def find_header(
    rows: list[list[str]], wanted: Collection[str], options: ReadingOptions
) -> Header | None:
    """Return the header among a file's top rows of trimmed text, or None if they are all empty."""
    if not any(map(any, rows)):
        return None
    top = _Top(rows, options.missing)
    folded, n_rows = {name.casefold() for name in wanted}, options.header_rows
    has_header = options.header if n_rows is None else n_rows > 0

    def n_wanted(names: list[str]) -> int:
        return len(folded & {unescape_formula(name).casefold() for name in names})

    start, is_data = top.first_row(has_header)
    found = top.header_from(start, n_rows)
    if has_header is not False:
        others = (k for k in top.filled if n_wanted(rows[k]) and (k == start or not top.is_data(k)))
        named = max(others, key=lambda k: n_wanted(rows[k]), default=start)
        if n_wanted(rows[named]) > n_wanted(names_from(top.padded(found))):
            found = top.header_from(named, n_rows, looks_above=False)
        is_data &= not (has_header or n_wanted(names_from(top.padded(found))))

    notices, heading = [], [] if is_data else top.padded(found)
    start, stop = (start, start) if is_data else (found[0], found[-1] + 1)
    names = [""] * top.shape if is_data else list(map(unescape_formula, names_from(heading)))
    if has_row_names := not is_data and top.has_row_names(start):
        names, heading = ["", *names], [["", *row] for row in heading]
        notices.append("The header is one cell short, so the first column is taken for row names.")
    if has_header is None and is_data:
        notices.append(
            "The first row reads as data, so the columns are named 'column 1' and so on. "
            f"If it is a header, give {options.spell('header', True)}."
        )
    elif has_header is None and not n_wanted(names):
        values, words, _, _ = top.profile.votes(heading[0])
        if values and not words:
            option = options.spell("header", False)
            notices.append(f"The header has numbers. If it is a row of data, give {option}.")
    if len(heading) > 1 and n_rows is None:
        option = options.spell("header_rows")
        notices.append(f"Took {len(heading)} rows for the header. {option} overrides this.")
    if titles := [k for k in top.filled if k < start]:
        notices.append(f"Skipped {counted(len(titles), 'row')} of titles above the table.")
    extents = [extent(rows[k]) for k in top.block]
    return Header(
        heading,
        stop,
        names,
        max(extents) if is_data else extent(names),
        top.profile,
        int(np.median(extents)),
        top.is_spaced,
        has_row_names,
        n_wanted(names),
        len(titles),
        any(top.sizes[k] > 1 for k in titles),
        notices,
    )


class _Top:
    """A file's top rows, which are known by their positions."""

    def __init__(self, rows: list[list[str]], missing: Collection[str]) -> None:
        self.rows, self.sizes = rows, [sum(map(bool, row)) for row in rows]
        self.filled = [k for k, size in enumerate(self.sizes) if size]
        self.is_spaced = sum(b > a + 1 for a, b in pairwise(self.filled)) > max(3, len(rows) / 8)
        # A shape, which is a number of cells, counts for more the more and the fuller its rows are.
        n_rows, weights = Counter[int](), Counter[int]()
        for k in self.filled:
            n_rows[len(rows[k])] += 1
            weights[len(rows[k])] += self.sizes[k] ** 2
        fewest = max(2, max(n_rows.values()) / 10)
        self.shape = max(weights, key=lambda shape: (n_rows[shape] >= fewest, weights[shape]))
        alike = [k for k in self.filled if len(rows[k]) == self.shape]
        sizes = [self.sizes[k] for k in alike]
        self.usual_size = int(
            np.quantile(sizes, 0.5, method="inverted_cdf", weights=np.square(sizes))
        )
        # A spreadsheet pads its titles to the table's shape, so they are known by having few cells.
        least = max(min(2, self.usual_size), 0.6 * self.usual_size)
        self.block = [k for k in alike if self.sizes[k] >= least]
        n_empty = np.cumsum(np.equal(self.sizes, 0)) * (not self.is_spaced)
        runs = groupby((k for k in alike if k >= self.block[0]), n_empty.__getitem__)
        longest = max(
            (list(run) for _, run in runs), key=lambda run: sum(self.sizes[k] ** 2 for k in run)
        )
        self.profile = Profile([rows[k] for k in longest], missing)

    def is_data(self, k: int) -> bool:
        votes = self.profile.votes(self.rows[k])
        return votes.fits > 0 and not votes.misfits and not self._has_numeric_names(k)

    def _has_numeric_names(self, k: int) -> bool:
        """Whether a row heads columns with years, or evenly spaced numbers such as wavelengths."""
        row, last = self.rows[k], self.rows[self.block[-1]]
        typed = [j for j in sorted(self.profile.typed) if j < len(row) and row[j]]
        if len(typed) > 1 and all(
            YEAR.fullmatch(row[j]) and not YEAR.fullmatch(last[j]) for j in typed
        ):
            return True
        try:
            steps = {round(float(row[b]) - float(row[a]), 6) for a, b in pairwise(typed)}
        except ValueError:
            return False
        return k <= self.block[0] and len(typed) > 2 and len(steps) == 1 and steps != {0}

    def first_row(self, has_header: bool | None) -> tuple[int, bool]:
        """Return the row of names, or else the first row of data, and whether it is data."""
        rows, start = self.rows, self._block_start()
        is_data = self.is_data(start)
        if is_data or not self.profile.votes(rows[start]).misfits:
            # Above may be sparse data, or a header with few names or another number of cells.
            for k in reversed([k for k in self.filled if k < start]):
                row, is_alike = rows[k], len(rows[k]) == self.shape
                if is_data and is_alike and self.is_data(k) and self.sizes[k] > 1:
                    start = k
                    continue
                has_row_names = self.has_row_names(k) and (is_data or rows[start][0].isdecimal())
                is_near = extent(row) == extent(rows[start]) or has_row_names
                if is_data:
                    has_names = self.sizes[k] >= 0.4 * self.usual_size and not self.is_data(k)
                    is_whole = (
                        k == start - 1 and len(row) > self.shape / 2 and not any(map(is_value, row))
                    )
                    is_near = has_row_names or (
                        has_names and any(row[1:]) and (is_alike or is_whole or is_near)
                    )
                if is_near and has_header is not False and (is_data or not is_alike):
                    return k, False
                break
        return start, has_header is False or is_data

    def _block_start(self) -> int:
        """Return the first row of the main block. Other lines of its shape may be above it."""
        rows, block, profile = self.rows, self.block, self.profile
        start, n_data, is_list = block[0], 0, False
        for rank, (above, k) in enumerate(
            pairwise(block[: (len(block) + 1) // 2 + (len(block) > 4)]), 1
        ):
            n_data += self.is_data(above)
            # Lines of a name and a value, as instruments write them above their tables.
            is_pair = is_value(rows[above][-1]) or rows[above][0].endswith(":")
            is_list |= is_pair and not self._has_numeric_names(above)
            if self.is_data(k) or rows[k] in rows[:k]:
                continue
            is_heading = profile.is_heading(rows[k]) or self._has_numeric_names(k)
            is_apart = not self.sizes[k - 1] and not self.is_spaced
            n_names, *n_above = (sum(map(bool, rows[each][1:])) for each in (k, *block[:rank]))
            if (
                (rows[above][0].startswith("# ") and above == start)
                or (n_names > max(n_above) and (is_heading or is_apart))
                or (is_list and is_heading and not n_data)
                or (
                    is_apart
                    and rank > 1
                    and (is_heading or (n_data < 2 and profile.votes(rows[k]).misfits))
                )
            ):
                start = k
        return start

    def header_from(self, start: int, n_rows: int | None, looks_above: bool = True) -> list[int]:
        """Return the header's rows: this one, any that group its names, and any such as units."""
        found = [start]
        while looks_above and len(found) < (n_rows or 3) and self._completes(found):
            found.insert(0, found[0] - 1)
        for k in [k for k in self.filled if k > start][: None if n_rows else -1]:
            row = self.rows[k]
            is_ruled = bool(DASHES.fullmatch(" ".join(filter(None, row))))
            is_heading = len(row) == self.shape and (is_ruled or self.profile.is_heading(row))
            if len(found) >= (n_rows or MAX_HEADER_ROWS) or not (n_rows or is_heading):
                break
            if n_rows or self.rows[k] != self.rows[start]:
                found.append(k)
        return found

    def _completes(self, found: list[int]) -> bool:
        """Whether the row above gives a name of its own to each column that lacked one."""
        k, used = found[0] - 1, extent(self.rows[found[-1]])
        if k < 0 or len(row := self.rows[k]) != self.shape or not any(row[1:]):
            return False
        if row[0].endswith(":") or any(is_value(c) and not YEAR.fullmatch(c) for c in row):
            return False
        before, after = (names_from(self.padded(own))[:used] for own in (found, [k, *found]))
        n_before, n_after = (len(set(names) - {""}) for names in (before, after))
        return n_before < n_after >= used - (not after[0])

    def padded(self, found: list[int]) -> list[list[str]]:
        width = max(len(self.rows[k]) for k in found)
        return [self.rows[k] + [""] * (width - len(self.rows[k])) for k in found]

    def has_row_names(self, k: int) -> bool:
        """Whether the rows are as R writes them: a cell longer than this one, with a name first."""
        below = [self.rows[each] for each in self.filled if each > k]
        if not below or any(len(row) != len(self.rows[k]) + 1 for row in below):
            return False
        names = [row[0] for row in below]
        if len(set(names)) < len(names) or 2 * sum(bool(row[-1]) for row in below) <= len(below):
            return False
        # An extra cell also comes from a decimal comma, which leaves two whole numbers in a row.
        are_whole = [
            all(c.lstrip("-").isdecimal() for c in own) for own in zip(*below, strict=True)
        ]
        are_numbered = are_whole[0] and names == sorted(names, key=int)
        is_split = any(map(all, pairwise(are_whole)))
        if len(self.rows[k]) == 1:  # It could as well be a title.
            return are_numbered and names[0] == "1" and not is_split
        return are_numbered or not is_split
