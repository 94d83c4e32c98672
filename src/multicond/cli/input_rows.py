"""A user's file, read with the column types that a saved model was fitted on."""

from argparse import Namespace
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype
from tqdm import tqdm

from multicond.cli.arguments import print_notices, reading_options, reporting_model_problems
from multicond.cli.saved_model import COLUMN_KINDS, SavedModel, as_model_values
from multicond.files.labels import spelt_alike
from multicond.files.reading import format_of, read_batches, read_sheet
from multicond.files.roles import check_usable
from multicond.files.sheet import Sheet
from multicond.files.types.notation import Notation
from multicond.files.types.numbers import MARKS
from multicond.files.types.one_column import Kind
from multicond.files.types.whole_sheet import TypedColumns, Typing
from multicond.files.writing.conversion import Fills, for_output
from multicond.preprocessing import as_text, exact_number
from multicond.utils.errors import counted, joined


@dataclass(frozen=True)
class InputRows:
    """The rows of data in a file, or in one batch of it."""

    sheet: Sheet
    typed: TypedColumns
    notations: dict[str, Notation]
    """How to write a new value in each column that the model has."""
    features: pd.DataFrame
    labels: pd.Series | None = None
    """The model's target, if it was asked for and the file has it."""

    def for_output(self, out: Path | None, fills: Fills | None = None) -> pd.DataFrame:
        """Return all the file's columns, as an output of this name's format should hold them."""
        return for_output(self.sheet, self.typed, fills or {}, self.notations, format_of(out))


def rename_clashing_columns(inputs: pd.DataFrame, answers: Collection[str]) -> pd.DataFrame:
    """Return ``inputs`` with "input_" before each column name that ``answers`` also uses."""
    names = list(inputs.columns)
    for position, name in enumerate(names):
        if name in answers:
            while name in answers or name in names:
                name = f"input_{name}"
            names[position] = name
    return inputs.set_axis(names, axis=1)


class InputFile:
    """Reads the file that a command's arguments name, and prints what was assumed."""

    def __init__(self, saved: SavedModel, arguments: Namespace, with_target: bool = False) -> None:
        self.saved, self.path = saved, arguments.data
        self.options = saved.notation.added_to(reading_options(arguments))
        self.needed = saved.needed_kinds()
        fields = saved.fields if saved.is_table_model else {}
        # A constant column can be filled or checked, but has no bearing on a prediction.
        self.fields = {name: f for name, f in fields.items() if with_target or name in self.needed}
        self.target = saved.target if with_target else None
        if self.target:
            self.fields[as_text(self.target.name)] = self.target
        self.notices: list[str] = []
        self._warnings: set[str] = set()
        self._unseen: dict[str, object] = {}

    def whole(self, seed: int | None = None, max_rows: int | None = None) -> InputRows:
        """Return all the rows, or with a ``seed`` a sample of a file that is too large."""
        sheet = read_sheet(self.path, self.needed | self.fields, self.options, seed, max_rows)
        return next(self._typed(iter([sheet])))

    def batches(self) -> Iterator[InputRows]:
        return self._typed(read_batches(self.path, self.needed | self.fields, self.options))

    def reporting_problems(self, rows: InputRows) -> AbstractContextManager[None]:
        """Report a model's warnings about some rows, unless an earlier batch had them too."""
        index, prefix = rows.features.index, ""
        if len(index) and not rows.sheet.is_whole:
            prefix = f"First in rows {index[0]:,} to {index[-1]:,}: "
        return reporting_model_problems(self._warnings, prefix)

    def _typed(self, sheets: Iterator[Sheet]) -> Iterator[InputRows]:
        kinds: dict[str, Kind] = {}
        typing, n_rows, notices = Typing(self.options, kinds, self.saved.notation), 0, list[str]()
        with tqdm(unit="row", unit_scale=True, disable=None, delay=2, leave=False) as bar:
            for sheet in sheets:
                fields = {name: f for name, f in self.fields.items() if name in sheet.cells}
                for name in self.needed | fields:
                    sheet.column(name, "which the model needs", self.options)
                    check_usable(sheet, name)
                kinds |= dict.fromkeys(sheet.cells, "any")
                kinds |= {name: COLUMN_KINDS[f.kind] for name, f in fields.items()} | self.needed
                rows = self._rows(sheet, typing(sheet), typing)
                n_rows, notices = n_rows + len(rows.features), notices + sheet.notices
                summary = f"Read {sheet.path.name} ({sheet.form}): {counted(n_rows, 'row')}."
                if sheet.is_whole:
                    self._report([summary, *notices, *typing.notices])
                yield rows
                bar.update(len(rows.features))
        if not sheet.is_whole:
            self._report([summary, *notices, *typing.notices])

    def _report(self, notices: list[str]) -> None:
        if self._unseen:
            examples = joined(f"{cell!r} in {name!r}" for name, cell in self._unseen.items())
            notices.append(
                f"Categories that the model has not seen count as unknown: {examples}. If one "
                "marks a gap, name it in --missing."
            )
        if not self.notices:  # The file may be read again.
            print_notices(notices)
        self.notices = notices

    def _rows(self, sheet: Sheet, typed: TypedColumns, typing: Typing) -> InputRows:
        frame, saved, target = typed.frame, self.saved, self.target
        if len(frame) < len(sheet.cells):
            sheet = replace(sheet, cells=sheet.cells.loc[frame.index])
        with_type = [name for name, own in typing.known.columns.items() if own.kind != "text"]
        names = [*self.needed, *self.fields, *with_type]
        marks = {own.mark for own in typed.notations.values()} | set(typing.settled.values())
        marks = {self.options.decimal} if self.options.decimal else marks & set(MARKS)
        notations = {
            name: _for_new_values(typed, name, typing.known.columns.get(name), marks)
            for name in names
            if name in frame
        }
        values = {name: _with_stored_numbers(frame[name], sheet.cells[name]) for name in notations}
        if not saved.is_table_model:
            features = pd.DataFrame({name: values[name] for name in self.needed}, frame.index)
            return InputRows(sheet, typed, notations, features)

        fields = {name: field for name, field in self.fields.items() if name in frame}
        columns = {f.name: as_model_values(values[name], f) for name, f in fields.items()}
        if target and target.kind == "category" and (name := as_text(target.name)) in fields:
            # A word such as NA is a gap, unless an older model took it for a class.
            known, cells = columns[target.name], spelt_alike(frame[name], sheet, self.options)
            columns[target.name] = known.where(
                known.isin(target.values), as_model_values(cells, target)
            )
        columns |= {f.name: frame[name] for name, f in saved.texts.items() if name not in fields}
        for name, field in fields.items():
            cells = columns[field.name]
            if name not in saved.texts and len(new := cells[field.is_unseen(cells)]):
                self._unseen.setdefault(name, new.iloc[0])
        labels = columns.pop(target.name, None) if target else None
        return InputRows(sheet, typed, notations, pd.DataFrame(columns), labels)


def _with_stored_numbers(values: pd.Series, stored: pd.Series) -> pd.Series:
    """Make a stored number that was read as text a number again, so that it matches by value."""
    if values.dtype.kind != "O" or is_string_dtype(stored):
        return values
    numbers = values.map({text: exact_number(text) for text in values.dropna().unique()})
    is_text = stored.astype(object).map(lambda cell: isinstance(cell, str))
    return values.astype(object).where(is_text | numbers.isna(), numbers)


def _for_new_values(
    typed: TypedColumns, name: str, known: Notation | None, marks_in_file: set[str]
) -> Notation:
    """New values are written as the file's own are, and as precisely as the model's table had."""
    own, values = typed.notations[name], typed.frame[name]
    notation = known if known and values.isna().all() else own
    if notation.kind == "date" and not notation.form and known:
        return replace(known, zone=notation.zone)
    if notation.kind != "number":
        return notation
    if known and known.kind == "number":
        shift = 2 * (known.suffix.endswith("%") - notation.suffix.endswith("%"))  # 12% is 0.12.
        places = -1 if known.places < 0 else max(known.places + shift, own.places, 0)
    else:  # A few cells such as 0.0 say little about the column's precision.
        is_telling = values.dtype.kind == "f" and np.abs(values.dropna()).nunique() > 5
        places = (own.places or 2) if is_telling else -1
    usual = min(marks_in_file) if len(marks_in_file) == 1 else known.mark if known else ""
    return replace(notation, mark=own.mark or usual, places=places)
