"""A text file's lines, and a copy of them in which some cells are replaced."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from multicond.files.sheet import BATCH_ROWS, ReadingOptions
from multicond.utils.errors import InputError

BYTES_TO_DETECT = 2**20
BATCH_CHARACTERS, CHARACTERS_TO_MEASURE = 2**24, 2**16


@dataclass(frozen=True)
class Lines:
    """Some lines exactly as they are in a file."""

    text: str
    first_number: int
    encoding: str
    with_cells: Callable[[str, Mapping[int, str]], str]
    """Takes a row as it is written, and new cells by their positions."""
    n_lines: Mapping[int, int] = field(default_factory=dict)
    """The length of each row that has several lines, by its position."""

    def filled(self, cells: Mapping[int, Mapping[int, str]]) -> str:
        """Return the text with new cells, which are given by row number and then by position."""
        before, text, after = between_markers(self.text)
        lines = lines_of(text)
        for number, own in cells.items():
            start = number - self.first_number
            stop = start + self.n_lines.get(start, 1)
            row = self.with_cells("".join(lines[start:stop]), own)
            lines[start:stop] = [row] + [""] * (stop - start - 1)
        return "".join([before, *lines, after])


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def between_markers(text: str) -> tuple[str, str, str]:
    """Split off any byte order mark, and the Ctrl-Z with which old programs end a file."""
    start, stop = int(text.startswith("\ufeff")), len(text) - text.endswith("\x1a")
    return text[:start], text[start:stop], text[stop:]


def replaced(row: str, spans: Mapping[tuple[int, int], str]) -> str:
    for (start, end), cell in sorted(spans.items(), reverse=True):
        row = row[:start] + cell + row[end:]
    return row


def encoding_of(path: Path, file: BinaryIO, options: ReadingOptions) -> tuple[str, list[str]]:
    """Return a file's encoding and any notice of it, judged by the first part that is not ASCII."""
    if options.encoding:
        return options.encoding, []
    parts = iter(partial(file.read, BYTES_TO_DETECT), b"")
    part = next((part for part in parts if not part.isascii() or b"\0" in part), b"")
    if not part:
        file.seek(0)
        return "utf-8", []
    from bs4 import UnicodeDammit  # It is slow to import.

    while not part[-2:].isascii() and (more := file.read(2)):
        part += more  # No character is cut in two.
    file.seek(0)
    # Latin-1 decodes any bytes, so a detector that happens to be installed is never asked.
    tried, option = [json.detect_encoding(part), "cp1252", "latin-1"], options.spell("encoding")
    encoding = str(UnicodeDammit(part, user_encodings=tried).original_encoding)
    if encoding == "latin-1":
        raise InputError(f"{path} is not text in Unicode or Windows-1252. Name its {option}.")
    notice = f"It is not UTF-8, so it is read as {encoding}. If not, name its {option}."
    return encoding, [] if encoding.startswith("utf") else [notice]


def batches_of_text(
    path: Path, file: BinaryIO, encoding: str, options: ReadingOptions
) -> Iterator[str]:
    """Yield whole lines with their own endings, about ``BATCH_ROWS`` at a time."""
    try:
        with io.TextIOWrapper(file, encoding, newline="") as reader:
            text = reader.read(CHARACTERS_TO_MEASURE)
            size = min(BATCH_CHARACTERS, BATCH_ROWS * len(text) // (len(lines_of(text)) or 1))
            while text := text + reader.read(size):
                text += reader.readline()
                yield text
                text = ""
    except (LookupError, UnicodeError) as error:
        advice = f"Name its {options.spell('encoding')}"
        raise InputError(f"{path} cannot be read as {encoding}. {advice}: {error}") from error
