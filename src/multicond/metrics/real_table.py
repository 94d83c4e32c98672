"""A real table as numbers, with its rules, in terms of which other tables are read."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.fields import Field, is_gap
from multicond.models.tables.encoding.holders import Holders
from multicond.models.tables.encoding.identifiers import seldom_repeats, with_patterns
from multicond.models.tables.encoding.rows import canonical_rows
from multicond.models.tables.encoding.schema import training_numbers
from multicond.models.tables.rules.evidence import Evidence
from multicond.models.tables.rules.finding import find_rules
from multicond.models.tables.rules.rule import Rule
from multicond.utils.errors import listed

MIN_COUNT = 5
UNSEEN = -1


@dataclass(frozen=True)
class RealTable:
    fields: list[Field]
    """Identifiers, free text and empty columns are left out."""
    numbers: np.ndarray
    rules: list[Rule]
    """Those that a ``TableModel`` would find."""

    @classmethod
    def of(cls, table: Any) -> Self:
        frame = frames.as_frame(table)
        fields, zeros = [Field.of(column) for _, column in frame.items()], np.zeros(len(frame))
        numbers = training_numbers(fields, frame)
        fields, _ = with_patterns(fields, frame, numbers, zeros, {})
        rows, _ = canonical_rows(numbers, zeros, zeros + 1, None).shuffled()
        kept = [
            j
            for j, field in enumerate(fields)
            if not (
                field.pattern or np.isnan(numbers[:, j]).all() or seldom_repeats(fields, rows, j)
            )
        ]
        if not kept:
            raise ValueError("The real table has only identifiers, free text and empty columns.")
        fields = [fields[j] for j in kept]
        evidence = Evidence(fields, rows.numbers[:, kept], Holders(rows.counts), MIN_COUNT)
        return cls(fields, numbers[:, kept], find_rules(evidence, len(fields)))

    def read(self, table: Any) -> np.ndarray:
        """Return another table as numbers. A category that the real one lacks is ``UNSEEN``."""
        frame = frames.as_frame(table)
        if absent := [field.name for field in self.fields if field.name not in frame.columns]:
            raise ValueError(f"The drawn rows lack the columns {listed(absent)}.")
        numbers = np.column_stack([field.to_numbers(frame[field.name]) for field in self.fields])
        is_known = ~np.column_stack([is_gap(frame[field.name]) for field in self.fields])
        return np.where(np.isnan(numbers) & is_known, UNSEEN, numbers)

    def breaks(self, numbers: np.ndarray) -> pd.DataFrame:
        """Return which rows break each rule."""
        broken = {rule.text: rule.breaks(numbers) for rule in self.rules}
        return pd.DataFrame(broken, range(len(numbers)), dtype=bool)
