"""Reading ``--given``: COLUMN=VALUE, COLUMN=LOW..HIGH, or COLUMN=ONE,OTHER for categories."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from multicond.cli.saved_model import COLUMN_KINDS, as_model_values
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.types.notation import Notation, TableNotation
from multicond.files.types.whole_sheet import Typing
from multicond.models.tables.encoding.fields import Field
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, listed


def read_conditions(
    texts: list[str], fields: dict[str, Field], options: ReadingOptions, known: TableNotation
) -> dict[Any, list[Any]]:
    """Return ``given`` for a model. Several conditions on one column are alternatives."""
    given: dict[Any, list[Any]] = {}
    for text in texts:
        field, cell = _split(text, fields)
        name = as_text(field.name)
        typing = Typing(replace(options, keep_totals=True), {name: COLUMN_KINDS[field.kind]}, known)
        mark = options.decimal or known.columns.get(name, Notation()).mark
        if field.kind == "number" and mark != "," and re.fullmatch(r"\d+(,\d\d?)+", cell):
            raise InputError(
                f"--given {text} is ambiguous. Repeat --given for each number, or give --decimal ,"
            )
        given.setdefault(field.name, []).extend(_alternatives(cell, field, typing))
    return given


def _split(text: str, fields: dict[str, Field]) -> tuple[Field, str]:
    """Either side may contain "="."""
    splits = [(as_text(text[:at]), text[at + 1 :]) for at, mark in enumerate(text) if mark == "="]
    if not splits:
        raise InputError(f"--given needs COLUMN=VALUE, not {text!r}.")
    name, cell = next((split for split in splits if split[0] in fields), splits[0])
    if name not in fields or fields[name].kind not in COLUMN_KINDS:
        known = listed(fields, 30)
        raise InputError(f"--given: the model has no column {name!r}. Its columns: {known}.")
    return fields[name], cell


def _alternatives(cell: str, field: Field, typing: Typing) -> list[Any]:
    if field.kind != "category":
        low, is_range, high = cell.partition("..")
        if not is_range or not (low + high).strip():
            return _values([cell], field, typing)
        # The ends are read together, since one may settle the other's decimal mark or date order.
        ends = _values([end for end in (low, high) if end.strip()], field, typing)
        return [slice(ends[0] if low.strip() else None, ends[-1] if high.strip() else None)]
    whole = _values([cell], field, typing)
    if "," in cell and field.is_unseen(pd.Series(whole, dtype=object)).any():
        return _values(cell.split(","), field, typing)
    return whole


def _values(cells: list[str], field: Field, typing: Typing) -> list[Any]:
    """Read some values as if they were the cells of a file."""
    name = as_text(field.name)
    sheet = Sheet(Path("--given"), pd.DataFrame({name: cells}, range(1, len(cells) + 1)), "")
    try:
        typed = typing(sheet)
    except InputError as error:  # The row number and the advice apply only to a real file.
        message = re.sub(r", row \d+,", ":", str(error), count=1).partition(" Correct it")[0]
        raise InputError(message) from None
    values = as_model_values(typed.frame[name], field)
    if len(values) < len(cells) or values.isna().any():
        raise InputError(f"--given has no value for {name!r}.")
    return values.tolist()
