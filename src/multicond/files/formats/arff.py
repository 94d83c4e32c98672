"""Reading Weka's ARFF, which declares its columns in lines above the data."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from multicond.files.formats.lines import (
    Lines,
    batches_of_text,
    between_markers,
    encoding_of,
    lines_of,
    replaced,
)
from multicond.files.layout.names import numbered
from multicond.files.sheet import ReadingOptions, Sheet, check_size
from multicond.files.texts import as_arrow
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError

BARE = r"""[^\x00- ,{}%'"]+"""
TOKEN = re.compile(rf"""%.*|(['"])((?:\\.|(?!\1)[^\\\r\n])*)\1|{BARE}|[{{}}'"]""")
"""A comment, a quoted value, a bare one, a brace or an unclosed quote. Commas count as spaces."""
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
JAVA_DATE_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d"}
JAVA_DATE_CODES |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a"}
JAVA_DATE_CODES |= {"EEEE": "%A", "Z": "%z", "X": "%z", "z": "%Z"}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    """One of "numeric", "string", "date" and "{", which is a list of categories."""
    details: list[str]
    """The categories, or the format of a date."""

    @property
    def date_form(self) -> str:
        def code(part: re.Match[str]) -> str:
            known = JAVA_DATE_CODES.get(part[0]) or JAVA_DATE_CODES.get(part[0][0], "%?")
            return known if part[1] is None else part[1]

        return re.sub(r"'(.*?)'|([a-zA-Z])\2*", code, [*self.details, "yyyy-M-d'T'H:m:s"][0])

    def value(self, token: re.Match[str] | None) -> Any:
        """Return a cell. One that a sparse row leaves out is 0, or the first category."""
        if token is None:
            return {"numeric": 0, "date": datetime(1970, 1, 1), "string": ""}.get(
                self.kind, *self.details[:1]
            )
        text = _text_of(token)
        if token[0] == "?" or self.kind in ("string", "{"):
            return None if token[0] == "?" else text
        if self.kind == "date":
            return datetime.strptime(text, self.date_form)
        return int(text) if text.lstrip("+-").isdecimal() else float(text)

    def written(self, cell: str) -> str:
        if self.kind == "{" and cell not in self.details:
            raise InputError(
                f"The ARFF file does not declare {cell!r}, which would fill a gap in "
                f"{self.name!r}. Declare it, or give --out a name of another format."
            )
        if self.kind == "date":
            moment = datetime.fromisoformat(cell)
            form = self.date_form.replace("%f", f"{moment.microsecond // 1000:03}")
            cell = moment.replace(tzinfo=moment.tzinfo or UTC).strftime(form)
        if re.fullmatch(BARE, cell) and cell != "?" and "\\" not in cell:
            return cell
        letters = {new: old for old, new in ESCAPES.items()}
        return "'{}'".format(
            re.sub(r"""['"\\%\n\r\t]""", lambda mark: "\\" + letters.get(mark[0], mark[0]), cell)
        )


def read_arff(
    path: Path, file: BinaryIO, wanted: Collection[str], options: ReadingOptions
) -> Iterator[Sheet]:
    """Yield the whole file, with the types that it declares."""
    encoding, notices = encoding_of(path, file, options)
    check_size(path, n_bytes=os.fstat(file.fileno()).st_size)
    text = "".join(batches_of_text(path, file, encoding, options))
    attributes, rows, has_weights, is_data = list[Attribute](), {}, False, False
    for number, line in enumerate(lines_of(between_markers(text)[1]), 1):
        try:
            if not (tokens := _tokens(line)):
                continue
            if is_data:
                cells, has_weight = _cells(tokens, len(attributes))
                rows[number] = [each.value(cells.get(j)) for j, each in enumerate(attributes)]
                has_weights |= has_weight
            elif tokens[0][0].lower() == "@attribute":
                attributes.append(_attribute(*map(_text_of, tokens[1:])))
            is_data = is_data or tokens[0][0].lower() == "@data"
        except ValueError as error:
            raise InputError(f"{path}, row {number} is not valid ARFF: {error}.") from error
        check_size(path, len(rows), len(attributes))
    if not (attributes and is_data):
        raise InputError(f"{path} is not an ARFF file: it needs @attribute lines and then @data.")
    names, renamed = numbered([each.name for each in attributes])
    grid = pd.DataFrame(rows.values(), list(rows), names, dtype=object)
    yield Sheet(
        path,
        pa.table([as_arrow(grid[name]) for name in names], names)
        .to_pandas(types_mapper=pd.ArrowDtype)
        .set_axis(grid.index),
        f"ARFF in {encoding}",
        notices + renamed + (["Left out the rows' weights."] if has_weights else []),
        {name: j for j, name in enumerate(names)},
        categorical=[
            n for n, a in zip(names, attributes, strict=True) if a.kind in ("string", "{")
        ],
        source=Lines(text, 1, encoding, partial(_with_cells, attributes)),
    )


def _tokens(line: str) -> list[re.Match[str]]:
    tokens = [token for token in TOKEN.finditer(line) if token[0][0] != "%"]
    if any(token[0] in ("'", '"') for token in tokens):
        raise ValueError("a quotation mark is never closed")
    return tokens


def _text_of(token: re.Match[str]) -> str:
    if token[2] is None:
        return token[0]
    return re.sub(r"\\(?:u([0-9a-fA-F]{4})|([0-3][0-7]{2})|(.))", _unescaped, token[2])


def _unescaped(code: re.Match[str]) -> str:
    if code[3]:
        return ESCAPES.get(code[3], code[3])
    return chr(int(code[1], 16) if code[1] else int(code[2], 8))


def _attribute(name: str = "", kind: str = "", *details: str) -> Attribute:
    kind = "numeric" if kind.lower().startswith(("real", "integer", "numeric")) else kind.lower()
    if kind not in ("numeric", "string", "date", "{"):
        raise ValueError(f"the type of {name!r} must be numeric, string, date or a list of values")
    return Attribute(as_text(name), kind, list(details[:-1] if kind == "{" else details))


def _cells(tokens: list[re.Match[str]], width: int) -> tuple[dict[int, re.Match[str]], bool]:
    """Return a row's cells by position, and whether a weight such as {5} follows them."""
    has_weight = len(tokens) > 3 and (tokens[-3][0], tokens[-1][0]) == ("{", "}")
    tokens = tokens[:-3] if has_weight else tokens
    if tokens[0][0] != "{":
        if len(tokens) != width:
            raise ValueError(f"it has {len(tokens)} values for {width} attributes")
        return dict(enumerate(tokens)), has_weight
    cells = {int(at[0]): cell for at, cell in zip(tokens[1:-1:2], tokens[2::2], strict=False)}
    if len(tokens) != 2 + 2 * len(cells) or not all(0 <= at < width for at in cells):
        raise ValueError("a sparse row needs pairs of an attribute's position and a value")
    return cells, has_weight


def _with_cells(attributes: list[Attribute], row: str, cells: Mapping[int, str]) -> str:
    old, _ = _cells(_tokens(row), len(attributes))
    if not cells.keys() <= old.keys():
        raise InputError("A sparse row lacks a cell to be filled. Give --out another format.")
    return replaced(row, {old[j].span(): attributes[j].written(new) for j, new in cells.items()})
