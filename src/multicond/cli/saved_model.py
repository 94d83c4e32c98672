"""A saved model, and a user's file read with the column types that the model was fitted on."""

from argparse import Namespace
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from multicond.cli.arguments import print_notices, reading_options
from multicond.files.labels import spelt_alike
from multicond.files.reading import read_sheet
from multicond.files.roles import check_usable
from multicond.files.sheet import Sheet
from multicond.files.types.one_column import Kind
from multicond.files.types.whole_sheet import TypedColumns, type_columns
from multicond.files.writing.by_suffix import format_of
from multicond.models.averaging import PosteriorAverage
from multicond.models.tables.base import BaseTableModel
from multicond.models.tables.encoding.fields import Field
from multicond.preprocessing import (
    ColumnMatcher,
    TextColumn,
    TextEncoder,
    as_text,
    match_categories,
)
from multicond.storage import load
from multicond.utils.errors import InputError, counted, joined

COLUMN_KINDS: dict[str, Kind] = {
    "number": "number",
    "duration": "number",
    "date": "date",
    "category": "text",
}


@dataclass(frozen=True)
class InputRows:
    """A user's file, with the columns that a model reads."""

    sheet: Sheet
    typed: TypedColumns
    features: pd.DataFrame
    labels: pd.Series | None = None
    """The model's target, if it was asked for and the file has it."""

    def keeps_cells(self, out: Path | None) -> bool:
        """Whether an output can hold the cells as they were written, and not just their values."""
        return format_of(out) in ("text", format_of(self.sheet.path))

    def columns_for_output(self, out: Path | None) -> pd.DataFrame:
        """Return all the file's columns: as written if the output's format allows, else typed."""
        frame = self.typed.frame
        return self.sheet.cells.loc[frame.index] if self.keeps_cells(out) else frame


def rename_clashing_columns(inputs: pd.DataFrame, answers: Collection[str]) -> pd.DataFrame:
    """Return ``inputs`` with "input_" before each column name that ``answers`` also uses."""
    names = list(inputs.columns)
    for position, name in enumerate(names):
        if name in answers:
            while name in answers or name in names:
                name = f"input_{name}"
            names[position] = name
    return inputs.set_axis(names, axis=1)


@dataclass(frozen=True)
class SavedModel:
    """A loaded model, without the ``ColumnMatcher`` that ``compare`` puts before a table model."""

    model: Any

    @classmethod
    def open(cls, path: Path) -> Self:
        model = load(path)
        if isinstance(model, Pipeline) and isinstance(model[-1], BaseTableModel):
            steps = [step for step in model[:-1] if not isinstance(step, ColumnMatcher)]
            model = model if steps else model[-1]
        return cls(model)

    @property
    def is_table_model(self) -> bool:
        return isinstance(self.model, BaseTableModel)

    def table_model(self, command: str) -> Any:
        """Return the model if it is a table model, and otherwise refuse the ``command``."""
        if not self.is_table_model:
            final = self.model[-1] if isinstance(self.model, Pipeline) else self.model
            raise InputError(
                f"{command} needs a table model, and this is a {type(final).__name__}. "
                "Make one with multicond fit, without --text."
            )
        return self.model

    @property
    def target(self) -> Field | None:
        return getattr(self.model, "target_", None) if self.is_table_model else None

    @property
    def fields(self) -> dict[str, Field]:
        """The columns that a table model can impute, keyed by their names as text."""
        schema = self.model.schema_
        if not hasattr(self.model, "feature_names_in_"):
            raise InputError("This model has no column names to match. Fit it on a DataFrame.")
        return {as_text(schema.fields[j].name): schema.fields[j] for j in schema.fillable}

    @property
    def texts(self) -> dict[str, Field]:
        """The columns whose words a table model reads."""
        schema = self.model.schema_
        return {as_text(schema.fields[j].name): schema.fields[j] for j in sorted(schema.texts)}

    def _needed_kinds(self) -> dict[str, Kind]:
        """Return the columns that the model reads, and the type in which to read each."""
        if self.is_table_model:
            schema = self.model.schema_
            modelled = {schema.names[j] for j in schema.modelled}
            return {
                name: COLUMN_KINDS[f.kind] for name, f in self.fields.items() if f.name in modelled
            } | dict.fromkeys(self.texts, "text")
        model = self.model.models[0] if isinstance(self.model, PosteriorAverage) else self.model
        first = model[0] if isinstance(model, Pipeline) else model
        if isinstance(first, TextColumn | TextEncoder):
            return dict.fromkeys(first.columns_, "text")
        if hasattr(first, "columns_"):
            kinds: dict[str, Kind] = dict.fromkeys(first.columns_, "number")
            kinds |= dict.fromkeys(getattr(first, "dates_", ()), "date")
            return kinds | dict.fromkeys(first.categories_, "text")
        if hasattr(first, "feature_names_in_"):
            return dict.fromkeys(first.feature_names_in_.tolist(), "number")
        raise InputError("This model has no column names to match. Fit it on a DataFrame.")

    def read(self, arguments: Namespace, with_target: bool = False) -> InputRows:
        """Read the file that the arguments name, and print what was assumed."""
        options, needed = reading_options(arguments), self._needed_kinds()
        fields = self.fields if self.is_table_model else {}
        # A constant column can be filled or checked, but has no bearing on a prediction.
        fields = {name: field for name, field in fields.items() if with_target or name in needed}
        target = self.target if with_target else None
        if target:
            fields[as_text(target.name)] = target
        sheet = read_sheet(arguments.data, needed | fields, options, keeps_text=True)
        fields = {name: field for name, field in fields.items() if name in sheet.cells}
        for name in needed | fields:
            sheet.column(name, "which the model needs", options)
            check_usable(sheet, name)
        kinds: dict[str, Kind] = dict.fromkeys(sheet.cells, "any")
        kinds |= {name: COLUMN_KINDS[field.kind] for name, field in fields.items()} | needed
        typed = type_columns(sheet, options, kinds)
        summary = f"Read {sheet.path.name} ({sheet.form}): {counted(len(typed.frame), 'row')}."
        print_notices([summary, *sheet.notices, *typed.notices])
        if not self.is_table_model:
            return InputRows(sheet, typed, typed.frame[list(needed)])

        columns = {f.name: as_model_values(typed.frame[name], f) for name, f in fields.items()}
        if target and target.kind == "category" and (name := as_text(target.name)) in fields:
            # A word such as NA is a gap, unless an older model took it for a class.
            known, cells = columns[target.name], spelt_alike(typed.frame[name], sheet, options)
            columns[target.name] = known.where(
                known.isin(target.values), as_model_values(cells, target)
            )
        columns |= {
            f.name: typed.frame[name] for name, f in self.texts.items() if name not in fields
        }
        unseen = {
            name: new
            for name, field in fields.items()
            if name not in self.texts and len(new := unseen_categories(columns[field.name], field))
        }
        if unseen:
            examples = (f"{new.iloc[0]!r} in {name!r}" for name, new in unseen.items())
            notice = f"Categories that the model has not seen count as unknown: {joined(examples)}."
            print_notices([f"{notice} If one marks a gap, name it in --missing."])
        labels = columns.pop(target.name, None) if target else None
        return InputRows(sheet, typed, pd.DataFrame(columns), labels)


def as_model_values(values: pd.Series, field: Field) -> pd.Series:
    """Convert a file's column to the type and categories that the model saw in training."""
    if field.kind == "duration":
        return pd.to_timedelta(values.astype(float), unit="s")
    if field.kind != "category":
        return values.astype(float) if field.kind == "number" else values
    return match_categories(values, field.values)


def unseen_categories(values: pd.Series, field: Field) -> pd.Series:
    """Return the cells whose category the model did not see in training."""
    if field.kind != "category":
        return values[:0]
    return values[values.notna() & np.isnan(field.to_numbers(values))]
