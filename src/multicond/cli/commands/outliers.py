"""``multicond outliers``: a file's rows that look wrong, each with its most unusual cell."""

import copy
from argparse import Namespace

import numpy as np
import pandas as pd

from multicond.cli.arguments import check_output_path, print_notices, reporting_model_problems
from multicond.cli.repairs import blamed_cells, broken_rules, predicted_anew, written
from multicond.cli.saved_model import (
    InputRows,
    SavedModel,
    rename_clashing_columns,
    unseen_categories,
)
from multicond.files.writing.by_suffix import write_table
from multicond.models.tables.encoding.frames import as_frame
from multicond.models.tables.queries.surprise import LEAST_PROBABILITY
from multicond.preprocessing import as_text
from multicond.utils.errors import counted

MAX_CHANCE = 0.05
"""A row is beyond chance if so few correct files of this size would have one as odd."""
MAX_CATEGORIES_TO_FLAG_UNSEEN = 50
"""In a column with at most this many categories, an unseen one gets the highest surprise."""


def run(arguments: Namespace) -> int:
    check_output_path(arguments.out, arguments.data, arguments.model)
    saved = SavedModel.open(arguments.model)
    saved.table_model("outliers")
    rows = saved.read(arguments, with_target=True)
    with reporting_model_problems():
        surprise = _surprise(saved, rows).dropna(how="all")
        # Rows are ranked by their most surprising cell, because the likelihoods of whole rows are
        # comparable only if the same cells are missing.
        highest = surprise.max(axis=1).sort_values(ascending=False, kind="stable")
        chances = -np.expm1(-surprise.count().sum() * np.exp(-highest))
        n_beyond_chance = int((chances < MAX_CHANCE).sum())
        broken = broken_rules(saved, rows)
        is_listed = (chances < MAX_CHANCE) | highest.index.isin(broken.index)
        highest = pd.concat([highest[is_listed], highest[~is_listed]])
        highest = highest.head(arguments.top or is_listed.sum())
        blamed = blamed_cells(saved, rows, broken[broken.index.isin(highest.index)])
        columns = surprise.loc[highest.index.difference(blamed.index)].idxmax(axis=1)
        expected = pd.concat([blamed["expected"], _expected_values(saved, rows, columns)])
        columns = pd.concat([blamed["column"], columns])[highest.index]
    cells = rows.sheet.cells
    answers = {
        "row": highest.index,
        "surprise": highest.round(1),
        "column": columns,
        "value": [as_text(cells.at[row, name]) for row, name in columns.items()],
        "expected": expected[highest.index],
        "chance": [float(f"{chance:.2g}") for chance in chances[highest.index]],
    }
    if saved.model.rules_:
        answers["rule"] = blamed["rule"].reindex(highest.index, fill_value="")
    inputs = rename_clashing_columns(
        rows.columns_for_output(arguments.out).loc[highest.index], answers
    )
    write_table(pd.concat([pd.DataFrame(answers, highest.index), inputs], axis=1), arguments.out)
    print_notices(_notices(saved, n_beyond_chance, len(broken)))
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


def _surprise(saved: SavedModel, rows: InputRows) -> pd.DataFrame:
    """Return the surprise of each cell and of any label, with the column names of the file."""
    surprise = as_frame(saved.model.surprise(rows.features, rows.labels)).rename(columns=as_text)
    columns = [(f, rows.features[f.name]) for f in saved.fields.values() if f.name in rows.features]
    if saved.target and rows.labels is not None:
        columns.append((saved.target, rows.labels))
    for field, cells in columns:
        if field is saved.target or len(field.values) <= MAX_CATEGORIES_TO_FLAG_UNSEEN:
            unseen = unseen_categories(cells, field)
            surprise.loc[unseen.index, as_text(field.name)] = -np.log(LEAST_PROBABILITY)
    return surprise


def _expected_values(saved: SavedModel, rows: InputRows, columns: pd.Series) -> pd.Series:
    """Return the model's prediction of each row's most unusual cell, formatted like its column."""
    expected = pd.Series("", columns.index, dtype=object)
    # A value that is odd but keeps the rules would be deduced to be just what it is.
    model = copy.copy(saved.model)
    model.rules_ = []
    for name, in_column in columns.groupby(columns):
        values = predicted_anew(SavedModel(model), rows, in_column.index, name)
        expected[in_column.index] = written(saved, rows, values, name)
    return expected
