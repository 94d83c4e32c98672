"""A table's header, and what its top rows say about the rows below."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from multicond.files.layout.names import names_from
from multicond.files.layout.profile import Profile, is_value
from multicond.files.layout.top_rows import TopRows, extent
from multicond.files.sheet import ReadingOptions, quoted
from multicond.utils.errors import counted
from multicond.utils.formulas import unescape_formula

TOP_ROWS = 500
"""This many rows are enough to find the header and the dialect."""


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


def find_header(
    rows: list[list[str]], wanted: Collection[str], options: ReadingOptions
) -> Header | None:
    """Return the header among a file's top rows of trimmed text, or None if they are all empty."""
    if not any(map(any, rows)):
        return None
    top = TopRows(rows, options.missing)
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
        last = quoted(", ".join(filter(None, heading[-1])))
        notices.append(
            f"Took {len(heading)} rows for the header, down to {last}. {option} overrides this."
        )
    if titles := [k for k in top.filled if k < start]:
        what = "titles or other data" if any(map(is_value, rows[titles[-1]])) else "titles"
        notices.append(f"Skipped {counted(len(titles), 'row')} of {what} above the table.")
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
