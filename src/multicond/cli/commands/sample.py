"""``multicond sample``: new rows, drawn from a saved model."""

from argparse import Namespace

import pandas as pd

from multicond.cli.arguments import (
    check_output_path,
    print_notices,
    reading_options,
    reporting_model_problems,
)
from multicond.cli.commands.impute import as_file_values
from multicond.cli.conditions import read_conditions
from multicond.cli.saved_model import SavedModel
from multicond.files.sheet import MAX_CELLS
from multicond.files.writing.by_suffix import write_table
from multicond.metrics import sample_quality
from multicond.metrics.samples import MIN_ROWS
from multicond.models.tables.encoding.frames import as_frame
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError


def run(arguments: Namespace) -> int:
    check_output_path(arguments.out, *filter(None, [arguments.model, arguments.data]))
    saved = SavedModel.open(arguments.model)
    model = saved.table_model("sample")
    fields = {as_text(field.name): field for field in model.schema_.fields}
    if saved.target:
        fields[as_text(saved.target.name)] = saved.target
    if arguments.rows * len(fields) > MAX_CELLS:
        raise InputError(f"{arguments.rows:,} rows would pass the limit of {MAX_CELLS:,} cells.")
    if arguments.data and arguments.rows < MIN_ROWS:
        raise InputError(f"--check needs {MIN_ROWS} drawn rows or more.")
    given = read_conditions(arguments.given, fields, reading_options(arguments))
    real = _real_rows(saved, arguments) if arguments.data else None
    with reporting_model_problems():
        drawn = as_frame(model.sample(arguments.rows, given, arguments.seed, gaps=arguments.gaps))
        quality = "" if real is None else str(sample_quality(real, drawn))
    for field in fields.values():
        if field.kind == "duration":
            drawn[field.name] = as_file_values(drawn[field.name], field)
    write_table(drawn.rename(columns=str), arguments.out)
    print_notices(quality.splitlines())
    return 0


def _real_rows(saved: SavedModel, arguments: Namespace) -> pd.DataFrame:
    rows, schema = saved.read(arguments, with_target=True), saved.model.schema_
    identifiers = [field.name for field in schema.fields if field.pattern]
    return pd.concat(
        [rows.features.drop(columns=identifiers, errors="ignore"), rows.labels], axis=1
    )
