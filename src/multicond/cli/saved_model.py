"""A saved model, and the columns that it reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from multicond.files.types.notation import TableNotation
from multicond.files.types.one_column import Kind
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
from multicond.utils.errors import InputError

COLUMN_KINDS: dict[str, Kind] = {
    "number": "number",
    "duration": "number",
    "date": "date",
    "category": "text",
}


@dataclass(frozen=True)
class SavedModel:
    """A loaded model, without the ``ColumnMatcher`` that ``compare`` puts before a table model."""

    model: Any
    notation: TableNotation

    @classmethod
    def open(cls, path: Path) -> Self:
        notation = TableNotation.of(model := load(path))
        if isinstance(model, Pipeline) and isinstance(model[-1], BaseTableModel):
            steps = [step for step in model[:-1] if not isinstance(step, ColumnMatcher)]
            model = model if steps else model[-1]
        return cls(model, notation)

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

    def needed_kinds(self) -> dict[str, Kind]:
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


def as_model_values(values: pd.Series, field: Field) -> pd.Series:
    """Convert a file's column to the type and categories that the model saw in training."""
    if field.kind == "duration":
        return pd.to_timedelta(values.astype(float), unit="s")
    if field.kind != "category":
        return values.astype(float) if field.kind == "number" else values
    return match_categories(values, field.values)


def as_file_values(values: pd.Series, field: Field) -> pd.Series:
    """Convert a model's values for writing: durations to seconds, and integer columns rounded."""
    if field.kind == "duration":
        return pd.to_timedelta(values).dt.total_seconds()
    if field.kind == "number":
        numbers = values.astype(float)
        return numbers.round().astype(np.int64) if field.dtype.kind in "iu" else numbers
    return values
