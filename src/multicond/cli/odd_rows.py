"""The rows of a file that look wrong, each with its most unusual cell."""

import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from multicond.cli.input_rows import InputRows
from multicond.cli.repairs import blamed_cells, broken_rules, predicted_anew, written
from multicond.cli.saved_model import SavedModel
from multicond.files.texts import cell_text
from multicond.models.tables.encoding.frames import as_frame
from multicond.preprocessing import as_text

MAX_CHANCE = 0.05
"""A row is beyond chance if so few correct files of this size would have one as odd."""
MAX_EXPECTED_UNSEEN = 3
"""Unseen categories are listed if a correct file would have at most so many in their column."""


@dataclass(frozen=True)
class OddRows:
    listing: pd.DataFrame
    """The columns that ``outliers`` writes, indexed by row number."""
    n_beyond_chance: int
    n_suspect: int
    """How many rows are beyond chance, break a rule, or have an unexpected category."""
    broken: pd.DataFrame
    """For each row that breaks a rule, which rules it breaks."""


def find_odd_rows(saved: SavedModel, rows: InputRows, top: int | None) -> OddRows:
    """List ``top`` rows, or by default the suspect ones."""
    surprise = as_frame(saved.model.surprise(rows.features, rows.labels))
    surprise = surprise.rename(columns=as_text).dropna(how="all")
    # Rows are ranked by their most surprising cell, because the likelihoods of whole rows are
    # comparable only if the same cells are missing.
    highest = surprise.max(axis=1).sort_values(ascending=False, kind="stable")
    chances = -np.expm1(-surprise.count().sum() * np.exp(-highest))
    broken = broken_rules(saved, rows)
    is_listed = (chances < MAX_CHANCE) | highest.index.isin(broken.index)
    is_listed |= highest.index.isin(_with_unexpected_category(saved, rows, surprise))
    highest = pd.concat([highest[is_listed], highest[~is_listed]]).head(top or is_listed.sum())
    blamed = blamed_cells(saved, rows, broken[broken.index.isin(highest.index)])
    columns = surprise.loc[highest.index.difference(blamed.index)].idxmax(axis=1)
    expected = pd.concat([blamed["expected"], _expected_values(saved, rows, columns)])
    columns, cells = pd.concat([blamed["column"], columns])[highest.index], rows.sheet.cells
    listing = {
        "row": highest.index,
        "surprise": highest.round(1),
        "column": columns,
        "value": [cell_text(cells.at[row, name]).strip() for row, name in columns.items()],
        "expected": expected[highest.index],
        "chance": [float(f"{chance:.2g}") for chance in chances[highest.index]],
    }
    if saved.model.rules_:
        listing["rule"] = blamed["rule"].reindex(highest.index, fill_value="")
    return OddRows(
        pd.DataFrame(listing, highest.index),
        int((chances < MAX_CHANCE).sum()),
        int(is_listed.sum()),
        broken,
    )


def _with_unexpected_category(
    saved: SavedModel, rows: InputRows, surprise: pd.DataFrame
) -> list[int]:
    """Return the rows whose oddest cell is an unseen category, in a column that seldom has one.

    n training rows cannot show that a new category is rarer than 1 in n. So a typo in a large file
    is never beyond chance, though it is worth a look.
    """
    columns = [(f, rows.features[f.name]) for f in saved.fields.values() if f.name in rows.features]
    if saved.target and rows.labels is not None:
        columns.append((saved.target, rows.labels))
    found, highest = [], surprise.max(axis=1)
    for field, cells in columns:
        own = surprise.loc[cells.index[field.is_unseen(cells)], as_text(field.name)]
        is_rare = cells.count() * np.exp(-own) <= MAX_EXPECTED_UNSEEN
        found += own.index[is_rare & (own == highest[own.index])].tolist()
    return found


def _expected_values(saved: SavedModel, rows: InputRows, columns: pd.Series) -> pd.Series:
    """Return the model's prediction of each row's most unusual cell, formatted like its column."""
    expected = pd.Series("", columns.index, dtype=object)
    # A value that is odd but keeps the rules would be deduced to be just what it is.
    model = copy.copy(saved.model)
    model.rules_ = []
    for name, in_column in columns.groupby(columns):
        values = predicted_anew(replace(saved, model=model), rows, in_column.index, name)
        expected[in_column.index] = written(saved, rows, values, name)
    return expected
