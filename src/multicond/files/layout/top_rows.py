"""The search for a table's first rows, among a file's top rows.

The table is the main block of rows that have the same shape. Its leading rows that do not suit
their columns are the header, and anything above them is a title.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import groupby, pairwise

import numpy as np

from multicond.files.layout.names import names_from
from multicond.files.layout.profile import Profile, is_value

MAX_HEADER_ROWS = 5
DASHES = re.compile(r"[-–=_:+]*(,[-–=_:+]*)+")
"""A line that is ruled below the names, or a row of units in which no column has one."""
YEAR = re.compile(r"(19|20)\d\d")


def extent(row: list[str]) -> int:
    """Return the number of cells up to the last that is not empty."""
    return next((len(row) - k for k, cell in enumerate(reversed(row)) if cell), 0)


class TopRows:
    """A file's top rows, which are known by their positions."""

    def __init__(self, rows: list[list[str]], missing: Collection[str]) -> None:
        self.rows, self.sizes = rows, [sum(map(bool, row)) for row in rows]
        self.filled = [k for k, size in enumerate(self.sizes) if size]
        self.is_spaced = sum(b > a + 1 for a, b in pairwise(self.filled)) > max(3, len(rows) / 8)
        by_shape: dict[int, list[int]] = defaultdict(list)
        for k in self.filled:
            by_shape[len(rows[k])].append(k)
        fewest = max(2, max(map(len, by_shape.values())) / 10)
        alike = max(by_shape.values(), key=lambda own: (len(own) >= fewest, self._weight(own)))
        self.shape, sizes = len(rows[alike[0]]), np.take(self.sizes, alike)
        self.usual_size = int(np.quantile(sizes, 0.5, method="inverted_cdf", weights=sizes**2))
        # A spreadsheet pads its titles to the table's shape, so they are known by having few cells.
        least = max(min(2, self.usual_size), 0.6 * self.usual_size)
        self.block = [k for k in alike if self.sizes[k] >= least]
        n_empty = np.cumsum(np.equal(self.sizes, 0)) * (not self.is_spaced)
        runs = groupby((k for k in alike if k >= self.block[0]), n_empty.__getitem__)
        longest = max((list(run) for _, run in runs), key=self._weight)
        self.profile = Profile([rows[k] for k in longest], missing)

    def _weight(self, positions: Iterable[int]) -> int:
        """Full rows count for much more, so that a table outweighs a long list of settings."""
        return sum(self.sizes[k] ** 2 for k in positions)

    def is_data(self, k: int) -> bool:
        votes = self.profile.votes(self.rows[k])
        return votes.fits > 0 and not votes.misfits and not self._has_numeric_names(k)

    def _has_numeric_names(self, k: int) -> bool:
        """Whether a row heads columns with years, or evenly spaced numbers such as wavelengths."""
        row, last = self.rows[k], self.rows[self.block[-1]]
        typed = [j for j in sorted(self.profile.typed) if j < len(row) and row[j]]
        are_years = (YEAR.fullmatch(row[j]) and not YEAR.fullmatch(last[j]) for j in typed)
        if len(typed) > 1 and all(are_years):
            return True
        try:
            steps = {round(float(row[b]) - float(row[a]), 6) for a, b in pairwise(typed)}
        except ValueError:
            return False
        return k <= self.block[0] and len(typed) > 2 and len(steps) == 1 and steps != {0}

    def first_row(self, has_header: bool | None) -> tuple[int, bool]:
        """Return the row of names, or else the first row of data, and whether it is data."""
        start = self._block_start()
        is_data, above = self.is_data(start), [k for k in self.filled if k < start]
        while is_data and above and self._is_sparse_data(above[-1]):
            start = above.pop()
        if has_header is not False and above and self._heads(above[-1], start):
            return above[-1], False
        return start, has_header is False or is_data

    def _is_sparse_data(self, k: int) -> bool:
        return len(self.rows[k]) == self.shape and self.sizes[k] > 1 and self.is_data(k)

    def _heads(self, k: int, start: int) -> bool:
        """Whether a row that has few names, or another shape, is the header of the block below."""
        row, first = self.rows[k], self.rows[start]
        is_alike, ends_alike = len(row) == self.shape, extent(row) == extent(first)
        if not self.is_data(start):  # If no column has a type, the block may yet start with data.
            is_numbered = first[0].isdecimal() and self.has_row_names(k)
            return not (is_alike or self.profile.votes(first).misfits) and (
                ends_alike or is_numbered
            )
        has_names = self.sizes[k] >= 0.4 * self.usual_size and any(row[1:]) and not self.is_data(k)
        is_close = k == start - 1 and len(row) > self.shape / 2 and not any(map(is_value, row))
        return self.has_row_names(k) or (has_names and (is_alike or ends_alike or is_close))

    def _block_start(self) -> int:
        """Return the first row of the main block. Other lines of its shape may be above it."""
        rows, start, n_data, is_list = self.rows, self.block[0], 0, False
        upper = self.block[: (len(self.block) + 1) // 2 + (len(self.block) > 4)]
        for rank, (above, k) in enumerate(pairwise(upper), 1):
            n_data += self.is_data(above)
            # Lines of a name and a value, as instruments write them above their tables.
            is_pair = is_value(rows[above][-1]) or rows[above][0].endswith(":")
            is_list |= is_pair and not self._has_numeric_names(above)
            if self.is_data(k) or rows[k] in rows[:k]:
                continue
            is_heading = self.profile.is_heading(rows[k]) or self._has_numeric_names(k)
            may_head = is_heading or (n_data < 2 and self.profile.votes(rows[k]).misfits > 0)
            is_apart = not self.sizes[k - 1] and not self.is_spaced
            n_names, *n_above = (sum(map(bool, rows[each][1:])) for each in (k, *upper[:rank]))
            follows_comment = above == start and rows[above][0].startswith("# ")
            follows_titles = n_names > max(n_above) and (is_heading or is_apart)
            follows_list = is_list and is_heading and not n_data
            follows_table = is_apart and rank > 1 and may_head
            if follows_comment or follows_titles or follows_list or follows_table:
                start = k
        return start

    def header_from(self, start: int, n_rows: int | None, looks_above: bool = True) -> list[int]:
        """Return the header's rows: this one, any that group its names, and any such as units."""
        found = [start]
        while looks_above and len(found) < (n_rows or 3) and self._completes(found):
            found.insert(0, found[0] - 1)
        below = [k for k in self.filled if k > start]
        if n_rows:  # If they would reach well into the data, the user counted from the file's top.
            found, from_top = (found + below)[:n_rows], self.filled[:n_rows]
            return from_top if start in from_top and sum(map(self.is_data, found)) > 1 else found
        for k in below[:-1]:
            if len(found) == MAX_HEADER_ROWS or not self._continues(found, k):
                break
            if self.rows[k] != self.rows[start]:
                found.append(k)
        return found

    def _continues(self, found: list[int], k: int) -> bool:
        if len(row := self.rows[k]) != self.shape:
            return False
        # Below names of several levels, pandas gives the index's name a row of its own.
        if len(found) > 1 and extent(row) == 1:
            return self.profile.lacks_key(row) or not (self.rows[found[0]][0] or self.is_data(k))
        if self.profile.is_keyed and self.profile.votes(row[:1]).fits:
            return False
        if DASHES.fullmatch(",".join(row)):  # With no numbers, single signs are tests' results.
            return bool(self.profile.typed) or max(map(len, row)) > 1
        return self.profile.is_heading(row)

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
