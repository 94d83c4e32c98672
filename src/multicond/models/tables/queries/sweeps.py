"""The rows behind an effect plot: one column varies, and the others are fixed or unknown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Categories, Column
from multicond.models.tables.encoding.derived import CYCLE_SECONDS
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.given import as_given, given_number, positions_of
from multicond.models.tables.encoding.schema import Schema
from multicond.utils.errors import listed

N_POINTS = 200
TAIL_SHARE = 0.01
"""The share of training values left out at each end, so that outliers do not set the axis."""
MAX_LEVELS = 20
MIN_POINTS_PER_CYCLE = 8


@dataclass(frozen=True)
class Sweep:
    field: Field
    numbers: np.ndarray
    """The column's value in each row, in the form of ``Field.to_numbers``."""
    cells: Cells

    @classmethod
    def of(cls, schema: Schema, name: Any, given: Mapping[Any, Any] | None) -> Self:
        """Sweep the column that has this name, or else this position."""
        positions = {j: j for j in range(len(schema.names))}
        positions |= {each: j for j, each in enumerate(schema.names)}
        if name not in positions:
            raise ValueError(
                f"There is no column {name!r}. The columns are {listed(schema.names)}."
            )
        j = positions[name]
        if j in schema.texts and j not in schema.modelled:
            raise ValueError(f"Column {name!r} is free text, which has no axis to plot along.")
        if j not in schema.modelled:
            raise ValueError(f"Column {name!r} was set aside in fit, so it has no effect.")
        field = schema.fields[j]
        own = _points(field, schema.columns[schema.modelled.tolist().index(j)])
        ignored = [
            each for k, each in enumerate(schema.names) if k == j or k not in schema.modelled
        ]
        fixed = {each: value for each, value in as_given(given).items() if each not in ignored}
        numbers = np.full((len(own), len(schema.fields)), np.nan)
        for k, value in zip(positions_of(schema.fields, fixed), fixed.values(), strict=True):
            numbers[:, k] = given_number(schema.fields[k], value)
        numbers[:, j] = own

        texts = {schema.names[k] for k in schema.texts - {j}}
        frame = pd.DataFrame(
            index=range(len(own)), columns=pd.Index(schema.names, tupleize_cols=False)
        )
        for text in texts & as_given(given).keys():
            frame[text] = as_given(given)[text]

        # A cell that is not given is unknown, which is not the same as known to be missing.
        cells = schema.encode(numbers, derive=True, frame=frame)
        hidden = (np.isnan(numbers) & frame.isna().to_numpy())[:, schema.origins]
        # A cycle of time that spans too few points would look like noise, so it is marginalised.
        spacing = np.ptp(own) * field.step / N_POINTS
        for position, derived in enumerate(schema.derived, len(schema.modelled)):
            cycle = CYCLE_SECONDS.get(derived.aspect, np.inf)
            hidden[:, position] |= derived.field == j and cycle < MIN_POINTS_PER_CYCLE * spacing
        return cls(field, own, cells.hiding(hidden))


def _points(field: Field, column: Column) -> np.ndarray:
    if isinstance(column, Categories):
        shares = column.value_shares * [value is not None for value in field.values]
        if not shares.any():
            raise ValueError(f"Every value of {field.name!r} is rarer than min_count, and hidden.")
        commonest = np.argsort(-shares, kind="stable")[:MAX_LEVELS]
        return np.sort(commonest[shares[commonest] > 0]).astype(float)
    if np.array_equal(column.lows, column.highs):
        return column.lows
    points = np.unique(column.at_ranks(np.linspace(TAIL_SHARE, 1 - TAIL_SHARE, N_POINTS)))
    return points if len(points) > 1 else column.means
