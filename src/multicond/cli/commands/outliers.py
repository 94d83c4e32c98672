"""``multicond outliers``: a file's rows that look wrong, each with its most unusual cell."""

from argparse import Namespace

import numpy as np
import pandas as pd

from multicond.cli.arguments import check_output_path, print_notices, reporting_model_problems
from multicond.cli.commands.impute import as_file_values
from multicond.cli.saved_model import (
    InputRows,
    SavedModel,
    rename_clashing_columns,
    unseen_categories,
)
from multicond.files.writing.by_suffix import write_table
from multicond.models.tables.encoding.frames import as_frame
from multicond.models.tables.queries.surprise import LEAST_PROBABILITY
from multicond.models.tables.rules.empty_cells import EmptyWhere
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
        broken = _broken_rules(saved, rows, surprise)
        n_breaking = len(broken)
        is_listed = (chances < MAX_CHANCE) | highest.index.isin(broken.index)
        highest = pd.concat([highest[is_listed], highest[~is_listed]])
        highest = highest.head(arguments.top or is_listed.sum())
        broken = broken.reindex(highest.index)
        columns = broken["column"].fillna(surprise.loc[highest.index].idxmax(axis=1))
        expected = _expected_values(saved, rows, columns).mask(broken["is_empty"].eq(True), "")
    cells = rows.sheet.cells
    answers = {
        "row": highest.index,
        "surprise": highest.round(1),
        "column": columns,
        "value": [as_text(cells.at[row, name]) for row, name in columns.items()],
        "expected": expected,
        "chance": [float(f"{chance:.2g}") for chance in chances[highest.index]],
    }
    if saved.model.rules_:
        answers["rule"] = broken["rule"].fillna("")
    inputs = rename_clashing_columns(
        rows.columns_for_output(arguments.out).loc[highest.index], answers
    )
    write_table(pd.concat([pd.DataFrame(answers, highest.index), inputs], axis=1), arguments.out)
    print_notices(_notices(saved, n_beyond_chance, n_breaking))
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


def _broken_rules(saved: SavedModel, rows: InputRows, surprise: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that break rules, each with those rules and the cell to blame.

    That is the cell which is in most of them, and of those the most surprising.
    """
    is_broken = as_frame(saved.model.broken_rules(rows.features, rows.labels)).loc[surprise.index]
    is_broken = is_broken[is_broken.any(axis=1)]
    texts, blame = is_broken.columns.to_numpy(), surprise.loc[is_broken.index].fillna(0)
    blame, must_be_empty = blame / (1 + blame), pd.DataFrame(False, blame.index, blame.columns)
    for rule, (_, own) in zip(saved.model.rules_, is_broken.items(), strict=True):
        if own.any():
            names = [as_text(name) for name in rule.columns]
            blame.loc[own, names] += 1
            must_be_empty.loc[own, names[-1]] |= isinstance(rule, EmptyWhere)
    columns = blame.idxmax(axis=1).astype(object)
    return pd.DataFrame(
        {
            "rule": ["; ".join(texts[own]) for own in is_broken.to_numpy(bool)],
            "column": columns,
            "is_empty": [must_be_empty.at[row, name] for row, name in columns.items()],
        },
        dtype=object,
    )


def _expected_values(saved: SavedModel, rows: InputRows, columns: pd.Series) -> pd.Series:
    """Return the model's prediction of each row's most unusual cell, formatted like its column."""
    expected = pd.Series("", columns.index, dtype=object)
    for name, in_column in columns.groupby(columns):
        features = rows.features.loc[in_column.index]
        if field := saved.fields.get(name):
            features[field.name] = features[field.name].mask(np.ones(len(in_column), bool))
            labels = None if rows.labels is None else rows.labels.loc[in_column.index]
            values = saved.model.impute(features, y=labels, columns=[field.name])[field.name]
        else:
            field, values = saved.target, pd.Series(saved.model.predict(features), in_column.index)
        assert field
        write = rows.typed.writers.get(name, as_text)
        expected[in_column.index] = as_file_values(values, field).map(write)
    return expected
