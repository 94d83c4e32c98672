"""For ``outliers``: what a cell should have been, and which cell to blame for a broken rule."""

import warnings

import numpy as np
import pandas as pd

from multicond.cli.input_rows import InputRows
from multicond.cli.saved_model import SavedModel, as_file_values
from multicond.models.tables.rules.empty_cells import EmptyWhere
from multicond.preprocessing import as_text


def broken_rules(saved: SavedModel, rows: InputRows) -> pd.DataFrame:
    """Return, for each row that breaks a rule, which rules it breaks."""
    is_broken = saved.model.broken_rules(rows.features, rows.labels)
    is_broken = pd.DataFrame(np.asarray(is_broken), rows.features.index, is_broken.columns, bool)
    return is_broken[is_broken.any(axis=1)]


def predicted_anew(saved: SavedModel, rows: InputRows, index: pd.Index, name: str) -> pd.Series:
    """Return the model's fill for one column of some rows, as if it were missing there."""
    features, labels = _part(rows, index)
    if field := saved.fields.get(name):
        features[field.name] = features[field.name].mask(np.ones(len(index), bool))
        return saved.model.impute(features, y=labels, columns=[field.name])[field.name]
    ((_, guesses),) = saved.model._complete(features, None, None, [None] * len(index), [])
    return pd.Series(guesses, index)


def written(saved: SavedModel, rows: InputRows, values: pd.Series, name: str) -> pd.Series:
    """Format a model's values like their column of the file."""
    field = saved.fields.get(name) or saved.target
    assert field
    return as_file_values(values, field).map(rows.notations[name].write)


def blamed_cells(saved: SavedModel, rows: InputRows, is_broken: pd.DataFrame) -> pd.DataFrame:
    """Return each row's broken rules, the column to blame, and the value that it should have.

    Each cell of those rules is repaired in turn. The repair that is chosen leaves the fewest rules
    broken, and then the least surprising row.
    """
    model, repairs = saved.model, []
    for rule, (_, breaks) in zip(model.rules_, is_broken.items(), strict=True):
        if not len(index := breaks.index[breaks]):
            continue
        is_emptied = isinstance(rule, EmptyWhere)
        for column in rule.columns[-1:] if is_emptied else rule.columns:
            (features, labels), name = _part(rows, index), as_text(column)
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # They'd repeat.
                values = predicted_anew(saved, rows, index, name)
                if name in saved.fields:
                    features[column] = values.mask(np.full(len(index), is_emptied))
                else:
                    labels = values
                n_broken = np.asarray(model.broken_rules(features, labels)).sum(axis=1)
                surprise = np.nansum(np.asarray(model.surprise(features, labels), float), axis=1)
            expected = "" if is_emptied else written(saved, rows, values, name)
            repair = {
                "n_broken": n_broken,
                "surprise": surprise,
                "column": name,
                "expected": expected,
            }
            repairs.append(pd.DataFrame(repair, index))
    if not repairs:
        return pd.DataFrame([], is_broken.index, ["rule", "column", "expected"])
    best = pd.concat(repairs).sort_values(["n_broken", "surprise"], kind="stable")
    texts = ["; ".join(is_broken.columns[own]) for own in is_broken.to_numpy()]
    return best[~best.index.duplicated()].assign(rule=pd.Series(texts, is_broken.index))


def _part(rows: InputRows, index: pd.Index) -> tuple[pd.DataFrame, pd.Series | None]:
    return rows.features.loc[index], None if rows.labels is None else rows.labels.loc[index]
