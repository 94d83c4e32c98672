"""A text file's lines, and a copy of them in which some cells are replaced."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from bs4 import UnicodeDammit

from multicond.files.sheet import BATCH_ROWS, ReadingOptions
from multicond.utils.errors import InputError

BYTES_TO_DETECT = 2**20
BATCH_CHARACTERS, CHARACTERS_TO_MEASURE = 2**24, 2**16
BYTE_ORDER_MARK, END_OF_FILE = "\ufeff", "\x1a"


@dataclass(frozen=True)
class Lines:
    """Some lines exactly as they are in a file."""

    lines: list[str]
    first_number: int
    encoding: str
    with_cells: Callable[[str, Mapping[int, str]], str]
    """Takes a row as it is written, and new cells by their positions."""
    n_lines: Mapping[int, int] = field(default_factory=dict)
    """The length of each row that has several lines, by its position."""

    def filled(self, cells: Mapping[int, Mapping[int, str]]) -> str:
        """Return the text with new cells, which are given by row number and then by position."""
        lines = self.lines.copy()
        for number, own in cells.items():
            start = number - self.first_number
            n_lines, row = self.n_lines.get(start, 1), lines[start]
            row += "".join(lines[start + 1 : start + n_lines])
            (cleaned,) = without_markers([row])
            before, _, after = row.partition(cleaned)
            lines[start : start + n_lines] = [""] * n_lines
            lines[start] = before + self.with_cells(cleaned, own) + after
        return "".join(lines)


def without_markers(lines: list[str]) -> list[str]:
    """Return lines without the byte order mark, and the Ctrl-Z that old programs end with."""
    lines = [lines[0].removeprefix(BYTE_ORDER_MARK), *lines[1:]]
    lines[-1] = lines[-1].removesuffix(END_OF_FILE)
    return lines


def replaced(row: str, spans: Mapping[tuple[int, int], str]) -> str:
    for (start, end), cell in sorted(spans.items(), reverse=True):
        row = row[:start] + cell + row[end:]
    return row


def encoding_of(path: Path, file: BinaryIO, options: ReadingOptions) -> tuple[str, list[str]]:
    """Return a file's encoding and any notice of it, judged by the first part that is not ASCII."""
    if options.encoding:
        return options.encoding, []
    parts = iter(partial(file.read, BYTES_TO_DETECT), b"")
    part = next((part for part in parts if not part.isascii() or b"\0" in part), b"ASCII")
    while not part[-2:].isascii() and (more := file.read(2)):
        part += more  # No character is cut in two.
    file.seek(0)
    usual = [json.detect_encoding(part), "cp1252"]
    decoded, option = UnicodeDammit(part, user_encodings=usual), options.spell("encoding")
    # Any other answer is the guess of a detector that happens to be installed.
    encoding = decoded.original_encoding or ""
    is_marked = usual[0] != "utf-8" and encoding.startswith("utf")
    if decoded.contains_replacement_characters or not (encoding in usual or is_marked):
        raise InputError(f"{path} is not text in Unicode or Windows-1252. Name its {option}.")
    notice = f"It is not UTF-8, so it is read as {encoding}. If not, name its {option}."
    return encoding, [] if encoding.startswith("utf") else [notice]


def batches_of_lines(
    path: Path, file: BinaryIO, encoding: str, options: ReadingOptions
) -> Iterator[list[str]]:
    """Yield the lines with their own endings, in batches."""
    option, n_read = options.spell("encoding"), 0
    try:
        with io.TextIOWrapper(file, encoding, newline="") as text:
            lines, size = text.readlines(CHARACTERS_TO_MEASURE), BATCH_CHARACTERS
            if lines:
                size = min(size, BATCH_ROWS * sum(map(len, lines)) // len(lines))
            while lines := lines + text.readlines(size):
                if "\0" in "".join(lines):
                    row = n_read + next(k for k, line in enumerate(lines, 1) if "\0" in line)
                    raise InputError(
                        f"{path} is not text in {encoding}: row {row} has a NUL character. Remove "
                        f"it, or name the file's {option}."
                    )
                yield lines
                n_read, lines = n_read + len(lines), []
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding}. Name its {option}: {error}"
        ) from error
    if not n_read:
        raise InputError(f"{path} is empty.")
