"""``multicond sample``: new rows, drawn from a saved model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from multicond.cli.arguments import (
    check_output_path,
    reading_options,
    reporting_model_problems,
)
from multicond.cli.commands.impute import as_file_values
from multicond.cli.saved_model import COLUMN_KINDS, SavedModel, as_model_values
from multicond.files.sheet import MAX_CELLS, ReadingOptions, Sheet
from multicond.files.types.whole_sheet import type_columns
from multicond.files.writing.by_suffix import write_table
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.frames import as_frame
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, listed


def run(arguments: Namespace) -> int:
    check_output_path(arguments.out, arguments.model)
    saved = SavedModel.open(arguments.model)
    model = saved.table_model("sample")
    fields = {as_text(field.name): field for field in model.schema_.fields}
    if saved.target:
        fields[as_text(saved.target.name)] = saved.target
    if arguments.rows * len(fields) > MAX_CELLS:
        raise InputError(f"{arguments.rows:,} rows would pass the limit of {MAX_CELLS:,} cells.")
    given: dict[Any, Any] = {}
    for condition in arguments.given:
        field, value = _parse_condition(condition, fields, reading_options(arguments))
        if given.setdefault(field.name, value) != value:
            raise InputError(f"--given has two values for {field.name!r}.")
    with reporting_model_problems():
        drawn = as_frame(model.sample(arguments.rows, given, arguments.seed))
    for field in fields.values():
        if field.kind == "duration":
            drawn[field.name] = as_file_values(drawn[field.name], field)
    write_table(drawn.rename(columns=str), arguments.out)
    return 0


def _parse_condition(
    text: str, fields: dict[str, Field], options: ReadingOptions
) -> tuple[Field, Any]:
    """Parse COLUMN=VALUE, reading VALUE like a cell of a file. Either side may contain "="."""
    splits = [(as_text(text[:at]), text[at + 1 :]) for at, mark in enumerate(text) if mark == "="]
    if not splits:
        raise InputError(f"--given needs COLUMN=VALUE, not {text!r}.")
    name, cell = next((split for split in splits if split[0] in fields), splits[0])
    if name not in fields or fields[name].kind not in COLUMN_KINDS:
        known = listed(fields, 30)
        raise InputError(f"--given: the model has no column {name!r}. Its columns: {known}.")
    field, sheet = fields[name], Sheet(Path("--given"), pd.DataFrame({name: [cell]}, [1]), "")
    try:
        typed = type_columns(sheet, options, {name: COLUMN_KINDS[field.kind]})
    except InputError as error:  # The row number and the advice apply only to a real file.
        raise InputError(str(error).replace(", row 1,", ":").partition(" Correct it")[0]) from None
    (value,) = as_model_values(typed.frame[name], field).tolist()
    if pd.isna(value):
        raise InputError(f"--given has no value for {name!r}.")
    return field, value
