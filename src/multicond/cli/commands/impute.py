"""``multicond impute``: a user's file with its gaps filled."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multicond.cli.arguments import check_output_path, print_notices, reporting_model_problems
from multicond.cli.saved_model import InputRows, SavedModel, rename_clashing_columns
from multicond.files.sheet import MAX_CELLS
from multicond.files.writing.by_suffix import format_of, write_table
from multicond.files.writing.filling import Fills, can_be_copied, copy_with, filled_column
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.rules.empty_cells import EmptyWhere
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, joined, listed

MAX_DRAWS = 1000


def run(arguments: Namespace) -> int:
    out, n_draws = arguments.out, arguments.draws
    check_output_path(out, arguments.data, arguments.model)
    if (n_draws or 1) > MAX_DRAWS:
        raise InputError(f"--draws has a limit of {MAX_DRAWS:,}. Most analyses need 20 to 100.")
    saved = SavedModel.open(arguments.model)
    model, rows = saved.table_model("impute"), saved.read(arguments, with_target=True)
    if (n_draws or 1) * rows.sheet.cells.size > MAX_CELLS:
        raise InputError(
            f"{n_draws:,} draws of this file would pass the limit of {MAX_CELLS:,} cells."
        )
    wanted = _columns_to_fill(saved, rows, arguments)
    with reporting_model_problems():
        completions = model._complete(rows.features, n_draws, arguments.seed, rows.labels, None)
    draws = [_values_for_gaps(saved, rows, wanted, *each) for each in completions]
    skipped = [
        _drop_inapplicable(saved, rows, fills, *each)
        for fills, each in zip(draws, completions, strict=True)
    ]
    notices = _summary_notices(rows, draws[0], is_partial=bool(arguments.only)) + skipped[0]

    if n_draws:
        tables = [
            rename_clashing_columns(_filled_table(rows, fills, out), ["draw"]) for fills in draws
        ]
        stacked = pd.concat(tables, keys=range(1, n_draws + 1), names=["draw"])
        write_table(stacked.reset_index("draw"), out)
    elif can_be_copied(rows.sheet, out):
        notices += copy_with(rows.sheet, draws[0], rows.typed.writers, out)
    else:
        write_table(_filled_table(rows, draws[0], out), out)
    print_notices(notices)
    return 0


def _columns_to_fill(saved: SavedModel, rows: InputRows, arguments: Namespace) -> list[str]:
    fillable = [*saved.fields, *([as_text(saved.target.name)] if saved.target else [])]
    wanted = [as_text(name) for name in arguments.only or []]
    if unknown := [name for name in wanted if name not in fillable or name not in rows.sheet.cells]:
        known = listed([name for name in fillable if name in rows.sheet.cells], 30)
        raise InputError(f"--only has {listed(unknown)}, but the model can fill only {known}.")
    return wanted or fillable


def _values_for_gaps(
    saved: SavedModel, rows: InputRows, wanted: list[str], completed: pd.DataFrame, labels: Any
) -> dict[str, pd.Series]:
    """Return the value for each cell that was empty, including the missing labels."""
    fills = {}
    for name, field in saved.fields.items():
        if field.name in completed and (is_gap := rows.features[field.name].isna()).any():
            fills[name] = as_file_values(completed[field.name][is_gap], field)
    if saved.target and rows.labels is not None and (is_gap := rows.labels.isna()).any():
        values = pd.Series(labels, rows.labels.index[is_gap])
        fills[as_text(saved.target.name)] = as_file_values(values, saved.target)
    return {name: values for name, values in fills.items() if name in wanted}


def _drop_inapplicable(
    saved: SavedModel,
    rows: InputRows,
    fills: dict[str, pd.Series],
    completed: pd.DataFrame,
    guesses: Any,
) -> list[str]:
    """Take the cells that do not apply out of ``fills``. Return a notice for each rule."""
    rules = [rule for rule in saved.model.rules_ if isinstance(rule, EmptyWhere)]
    if not rules:
        return []
    labels, notices = None, []
    if rows.labels is not None:
        labels = rows.labels.astype(object)
        labels[labels.isna()] = guesses
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # They would repeat.
        is_broken = saved.model.broken_rules(completed, labels)
    for rule in rules:
        if (values := fills.get(name := as_text(rule.columns[-1]))) is not None:
            is_skipped = is_broken[rule.text][values.index]
            if n_skipped := is_skipped.sum():
                notices.append(
                    f"Left {counted(n_skipped, 'cell')} empty as not applying: {rule.text}."
                )
            fills[name] = values[~is_skipped]
            if is_skipped.all():
                del fills[name]
    return notices


def as_file_values(values: pd.Series, field: Field) -> pd.Series:
    """Convert a model's values for writing: durations to seconds, and integer columns rounded."""
    if field.kind == "duration":
        return pd.to_timedelta(values).dt.total_seconds()
    if field.kind == "number":
        numbers = values.astype(float)
        return numbers.round().astype(np.int64) if field.dtype.kind in "iu" else numbers
    return values


def _filled_table(rows: InputRows, fills: Fills, out: Path | None) -> pd.DataFrame:
    table, writers = rows.columns_for_output(out).copy(), rows.typed.writers
    for name, values in fills.items():
        if isinstance(table[name].dtype, pd.ArrowDtype):
            table[name] = pd.arrays.ArrowExtensionArray(filled_column(table[name], values, writers))
            continue
        cells = table[name].astype(object)
        if pd.api.types.infer_dtype(cells, skipna=True) == "string":
            values = values.map(writers.get(name, as_text))
        cells[values.index] = values.astype(object)
        table[name] = cells if format_of(out) == "text" else cells.infer_objects()
    return table


def _summary_notices(rows: InputRows, fills: Fills, is_partial: bool) -> list[str]:
    counts = (f"{name!r} {len(values):,}" for name, values in fills.items())
    n_filled = sum(map(len, fills.values()))
    notices = [
        f"Filled {counted(n_filled, 'cell')}: {joined(counts)}." if fills else "Filled no cell."
    ]
    if is_partial:
        return notices
    modelled = {as_text(name) for name in rows.features}
    others = rows.typed.frame.drop(columns=[*modelled, *fills], errors="ignore")
    if unfilled := [repr(name) for name, values in others.items() if values.isna().any()]:
        notices.append(f"The model does not have {joined(unfilled)}, whose gaps remain.")
    return notices
