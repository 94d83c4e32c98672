"""One column's cells, with what is known of them and what was assumed."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from multicond.files.sheet import ReadingOptions, Sheet, quoted
from multicond.files.texts import sample_of
from multicond.files.types.notation import Notation


class Doubt(Exception):
    """A column cannot be given its type. It stays text, unless a model needs that type."""


class Mistake(Doubt):
    """A column plainly holds numbers, but some cannot be read. It stays text only if unused."""


@dataclass
class Cells:
    sheet: Sheet
    name: str
    options: ReadingOptions
    known: Notation
    """How the column was written for the model, or in this file's earlier batches."""
    texts: pa.Array
    """Trimmed, with null for any word that marks a gap among numbers."""
    plain: np.ndarray | None = None
    """The values, if every cell is a plain number."""
    has_doubtful_points: bool = False
    """Whether the file gives cause to think that a point may separate thousands."""
    notices: dict[str, str] = field(default_factory=dict)
    """For each notice, what this column puts in its braces."""

    @cached_property
    def sample(self) -> pa.Array:
        return sample_of(self.texts)

    def place(self, is_chosen: np.ndarray) -> str:
        """Return the place and the contents of the first of some cells, for a message."""
        cells, k = self.sheet.cells[self.name], is_chosen.argmax()
        return f"row {cells.index[k]}, column {self.name!r}: {quoted(cells.iloc[k])}"

    def note(self, notice: str, is_chosen: np.ndarray) -> None:
        """Give a notice if there are such cells, with the first of them as its example."""
        if is_chosen.any():
            example = quoted(self.sheet.cells[self.name].iloc[is_chosen.argmax()])
            self.notices[notice] = f"{self.name!r} ({example})"
