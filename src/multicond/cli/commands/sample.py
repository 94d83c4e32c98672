"""``multicond sample``: new rows, drawn from a saved model."""

from argparse import Namespace
from collections.abc import Iterator

import pandas as pd
from tqdm import tqdm

from multicond.cli.arguments import print_notices, reading_options, reporting_model_problems
from multicond.cli.conditions import read_conditions
from multicond.cli.input_rows import InputFile
from multicond.cli.outputs import check_table_output
from multicond.cli.saved_model import SavedModel, as_file_values
from multicond.files.reading import format_of
from multicond.files.sheet import rows_in_a_batch
from multicond.files.writing.tables import MAX_SHEET_ROWS, write_table
from multicond.metrics import sample_quality
from multicond.metrics.samples import MIN_ROWS
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError


def run(arguments: Namespace) -> int:
    check_table_output(arguments.out, arguments.model, arguments.data)
    saved = SavedModel.open(arguments.model)
    model = saved.table_model("sample")
    fields = {as_text(field.name): field for field in model.schema_.fields}
    if saved.target:
        fields[as_text(saved.target.name)] = saved.target
    if format_of(arguments.out) == "workbook" and arguments.rows >= MAX_SHEET_ROWS:
        raise InputError(f"A worksheet has {MAX_SHEET_ROWS:,} rows. Write CSV or Parquet.")
    if arguments.data and arguments.rows < MIN_ROWS:
        raise InputError(f"--check needs {MIN_ROWS} drawn rows or more.")
    given = read_conditions(arguments.given, fields, reading_options(arguments), saved.notation)
    real, quality = _real_rows(saved, arguments) if arguments.data else None, list[str]()

    def batches() -> Iterator[pd.DataFrame]:
        size, seen = rows_in_a_batch(len(fields)), set[str]()
        draws = model._sample_in_batches(
            arguments.rows, size, given, arguments.seed, arguments.gaps
        )
        for _ in tqdm(
            range(0, arguments.rows, size), unit="batch", disable=None, delay=2, leave=False
        ):
            with reporting_model_problems(seen):
                drawn = next(draws)
                if real is not None and not quality:
                    quality.extend(str(sample_quality(real, drawn)).splitlines())
            for field in fields.values():
                if field.kind == "duration":
                    drawn[field.name] = as_file_values(drawn[field.name], field)
            yield drawn.rename(columns=str)

    write_table(batches(), arguments.out)
    print_notices(quality)
    return 0


def _real_rows(saved: SavedModel, arguments: Namespace) -> pd.DataFrame:
    rows = InputFile(saved, arguments, with_target=True).whole(arguments.seed)
    schema = saved.model.schema_
    identifiers = [field.name for field in schema.fields if field.pattern]
    return pd.concat(
        [rows.features.drop(columns=identifiers, errors="ignore"), rows.labels], axis=1
    )
