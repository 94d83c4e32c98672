"""``multicond impute``: a user's file with its gaps filled."""

import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from multicond.cli.arguments import print_notices
from multicond.cli.input_rows import InputFile, InputRows, rename_clashing_columns
from multicond.cli.outputs import check_table_output
from multicond.cli.saved_model import SavedModel, as_file_values
from multicond.files.reading import format_of
from multicond.files.writing.conversion import Fills
from multicond.files.writing.copies import Filled, can_be_copied, write_copy
from multicond.files.writing.tables import write_table
from multicond.models.tables.rules.empty_cells import EmptyWhere
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, joined, listed

MAX_DRAWS = 1000
FORMULA = "a formula, which is kept"


def run(arguments: Namespace) -> int:
    out, n_draws = arguments.out, arguments.draws
    is_copy = not n_draws and can_be_copied(arguments.data, out)
    check_table_output(out, arguments.data, arguments.model, is_copy=is_copy)
    if (n_draws or 1) > MAX_DRAWS:
        raise InputError(f"--draws has a limit of {MAX_DRAWS:,}. Most analyses need 20 to 100.")
    saved = SavedModel.open(arguments.model)
    saved.table_model("impute")
    filler = _Filler(saved, arguments, keeps_formulas=is_copy and format_of(out) == "workbook")
    if is_copy:
        write_copy((Filled(r.sheet, fills, r.notations) for r, fills in filler.batches()), out)
    elif n_draws:
        write_table(_stacked(filler, arguments), out)
    else:
        write_table((rows.for_output(out, fills) for rows, fills in filler.batches()), out)
    print_notices(filler.notices())
    return 0


def _stacked(filler: "_Filler", arguments: Namespace) -> Iterator[pd.DataFrame]:
    seeds = np.random.RandomState(arguments.seed).choice(2**20, MAX_DRAWS, replace=False)
    for draw, seed in enumerate(seeds[: arguments.draws].tolist(), 1):
        for rows, fills in filler.batches(seed):
            table = rename_clashing_columns(rows.for_output(arguments.out, fills), ["draw"])
            yield pd.concat([pd.Series(draw, table.index, name="draw"), table], axis=1)


class _Filler:
    """Finds the values for a file's gaps, and counts them."""

    def __init__(self, saved: SavedModel, arguments: Namespace, keeps_formulas: bool) -> None:
        self.saved, self.keeps_formulas = saved, keeps_formulas
        self.only = [as_text(name) for name in arguments.only or []]
        self.file = InputFile(saved, arguments, with_target=True)
        self.whole: list[InputRows] = []
        """The file's only batch, if it has just one, which need not be read again for each draw."""

    def batches(self, seed: int | None = None) -> Iterator[tuple[InputRows, Fills]]:
        """With a seed, the fills are one random draw. The counts are those of the last pass."""
        self.n_filled: Counter[str] = Counter()
        self.n_left: Counter[str] = Counter()
        self.unfilled: dict[str, None] = {}
        for batch, rows in enumerate(self.whole or self.file.batches()):
            self.whole = [rows] if rows.sheet.is_whole else []
            wanted, n_draws = self._columns_to_fill(rows), None if seed is None else 1
            with self.file.reporting_problems(rows):
                ((completed, labels),) = self.saved.model._complete(
                    rows.features, n_draws, seed, rows.labels, None, batch
                )
            fills = _values_for_gaps(self.saved, rows, wanted, completed, labels)
            for reason, name, is_left in self._cells_to_leave(rows, fills, completed, labels):
                self.n_left[reason] += is_left.sum()
                fills[name] = fills[name][~is_left]
            fills = {name: values for name, values in fills.items() if len(values)}
            self.n_filled.update({name: len(values) for name, values in fills.items()})
            others = rows.typed.frame.drop(columns=list(self.file.fields), errors="ignore")
            self.unfilled |= dict.fromkeys(others.columns[others.isna().any()])
            yield rows, fills

    def _columns_to_fill(self, rows: InputRows) -> list[str]:
        fillable = [name for name in self.file.fields if name in rows.sheet.cells]
        if unknown := [name for name in self.only if name not in fillable]:
            known = listed(fillable, 30)
            raise InputError(f"--only has {listed(unknown)}, but the model can fill only {known}.")
        return self.only or fillable

    def _cells_to_leave(
        self, rows: InputRows, fills: Fills, completed: pd.DataFrame, guesses: Any
    ) -> Iterator[tuple[str, str, np.ndarray]]:
        """Yield a reason, a column, and which of that column's fills must not be made."""
        for name in fills if self.keeps_formulas else ():
            column, formulas = rows.sheet.positions[name] + 1, rows.sheet.source.formulas
            yield FORMULA, name, np.array([(k, column) in formulas for k in fills[name].index])
        model, labels = self.saved.model, None
        if not (rules := [rule for rule in model.rules_ if isinstance(rule, EmptyWhere)]):
            return
        if rows.labels is not None:
            labels = rows.labels.astype(object)
            labels[labels.isna()] = guesses
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # They would repeat.
            is_broken = model.broken_rules(completed, labels)
        for rule in rules:
            if (name := as_text(rule.columns[-1])) in fills:
                yield rule.text, name, is_broken[rule.text][fills[name].index].to_numpy()

    def notices(self) -> list[str]:
        counts = joined(f"{name!r} {count:,}" for name, count in self.n_filled.items())
        n_filled = counted(self.n_filled.total(), "cell")
        notices = [f"Filled {n_filled}: {counts}." if self.n_filled else "Filled no cell."]
        if self.unfilled and not self.only:
            notices.append(f"The model does not have {listed(self.unfilled)}, whose gaps remain.")
        for reason, count in (+self.n_left).items():
            why = f"unfilled, as each holds {reason}"
            why = why if reason == FORMULA else f"empty as not applying: {reason}"
            notices.append(f"Left {counted(count, 'cell')} {why}.")
        if self.keeps_formulas and self.n_filled and self.whole[0].sheet.source.formulas:
            notices.append("Formulas keep their old values until a spreadsheet calculates them.")
        return notices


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
