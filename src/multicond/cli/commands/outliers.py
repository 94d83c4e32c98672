"""``multicond outliers``: a file's rows that look wrong, each with its most unusual cell."""

from argparse import Namespace

import pandas as pd

from multicond.cli.arguments import print_notices, reporting_model_problems
from multicond.cli.input_rows import InputFile, rename_clashing_columns
from multicond.cli.odd_rows import find_odd_rows
from multicond.cli.outputs import check_table_output
from multicond.cli.saved_model import SavedModel
from multicond.files.writing.tables import write_table
from multicond.utils.errors import counted


def run(arguments: Namespace) -> int:
    check_table_output(arguments.out, arguments.data, arguments.model)
    saved = SavedModel.open(arguments.model)
    saved.table_model("outliers")
    rows = InputFile(saved, arguments, with_target=True).whole()
    with reporting_model_problems():
        odd = find_odd_rows(saved, rows, arguments.top)
    inputs = rows.for_output(arguments.out).loc[odd.listing.index]
    inputs = rename_clashing_columns(inputs, odd.listing.columns)
    write_table([pd.concat([odd.listing, inputs], axis=1)], arguments.out)
    print_notices(_notices(saved, odd.n_beyond_chance, len(odd.broken)))
    return 0


def _notices(saved: SavedModel, n_beyond_chance: int, n_breaking: int) -> list[str]:
    notices = [f"Odder than chance would explain: {counted(n_beyond_chance, 'row')}."]
    if not n_beyond_chance:
        notices = ["No row is odder than chance would explain. --top N lists the oddest anyway."]
    if n_breaking:
        notices.append(f"Breaking a rule of the table: {counted(n_breaking, 'row')}.")
    if saved.model.conditionals_ is None:
        notices.append(
            "This model was saved by multicond 0.2. It misses wrong cells in the rows that it was "
            "fitted to, and its chances are rough. Fit it again."
        )
    return notices
