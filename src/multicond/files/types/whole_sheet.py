"""Typing a sheet's columns, which share a decimal mark, an order of dates and any totals."""

import re
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from multicond.files.layout.totals import RunningTotals, rows_of_totals
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.types.date_column import IGNORED_ZONE, DateColumn
from multicond.files.types.notation import Notation, TableNotation
from multicond.files.types.number_column import DROPPED, NumberColumn
from multicond.files.types.one_column import Column, Kind
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, joined

MAX_NOTICES = 10
LOSSES = {*DROPPED.values(), IGNORED_ZONE}
CHOICES = {NumberColumn: ("mark", "decimal"), DateColumn: ("order", "date_order")}
"""What each kind of column may leave open: its name in a ``Notation``, and the user's option."""
ANSWER = re.compile("prediction|p_.+|lower|upper|surprise|chance")
"""The commands add these columns with a decimal point, whatever mark the file's own have."""


@dataclass(frozen=True)
class TypedColumns:
    """A sheet's rows of data with typed columns, and how each column is written."""

    frame: pd.DataFrame
    notations: dict[str, Notation]
    lossy: set[str]
    """The columns whose values lack some of their text, in this batch or an earlier one."""

    def remembered(self, names: list[str], options: ReadingOptions) -> TableNotation:
        """A column that showed no mark or order gets the option's, or that of all the others."""
        columns = {name: self.notations[name] for name in names}
        for kind, (field, option) in zip(("number", "date"), CHOICES.values(), strict=True):
            shown = {getattr(own, field) for own in columns.values()} - {""}
            usual: Any = getattr(options, option) or (min(shown) if len(shown) == 1 else "")
            for name, own in columns.items():
                if own.kind == kind:
                    columns[name] = own if getattr(own, field) else replace(own, **{field: usual})
        return TableNotation(list(options.missing), columns)


class Typing:
    """Types the batches of one file alike, guessing the kinds that ``kinds`` does not name."""

    def __init__(
        self, options: ReadingOptions, kinds: Mapping[str, Kind], known: TableNotation | None = None
    ) -> None:
        self.options, self.kinds, self.known = options, kinds, known or TableNotation()
        self.lossy: set[str] = set()
        self.settled: dict[str, str] = {}
        """The mark or the order with which each column's earlier batches were read."""
        self.marks: set[str] | None = None
        """The decimal marks that a file of several batches has shown, if they were looked for."""
        self.running = RunningTotals()
        self.totals: list[int] = []
        self.details: dict[str, dict[str, str]] = defaultdict(dict)

    def __call__(self, sheet: Sheet) -> TypedColumns:
        columns, choices = self._columns(sheet)
        if totals := self._totals(sheet, columns, choices):
            sheet = replace(sheet, cells=sheet.cells.drop(index=totals))
            columns, choices = self._columns(sheet)
        values, notations = {}, {}
        for name, column in columns.items():
            values[name], notation = column.converted(choices.get(name))
            notations[name] = notation = replace(notation, heading=sheet.units.get(name, ""))
            known = column.cells.known
            if "" != notation.heading != known.heading != "" and column.kind == "number":
                raise InputError(
                    f"{sheet.path} gives the unit of {name!r} as {notation.heading!r}, but the "
                    f"model's table gave {known.heading!r}."
                )
            own = known if values[name].isna().all() else notation
            if own.prefix or own.suffix or own.zone or LOSSES & column.cells.notices.keys():
                self.lossy.add(name)
            for notice, detail in ({} if column.is_quiet else column.cells.notices).items():
                self.details[notice].setdefault(name, detail)
        frame = pd.DataFrame(values, copy=False).set_axis(sheet.cells.index)
        if not sheet.is_whole:
            notations |= self._with_marks_of_other_batches(sheet, columns, frame, notations)
        return TypedColumns(frame, notations, self.lossy)

    def look_for_subtotals(self, sheet: Sheet) -> None:
        """Add a batch's totals to ``totals``, unless earlier batches rule out any subtotals."""
        if self.running.open_group is not None:
            self._totals(sheet, *self._columns(sheet))

    @property
    def notices(self) -> list[str]:
        """What was assumed so far. A notice whose braces are at its end lists all its columns."""
        notices, single = [], list[str]()
        if self.totals:
            notices.append(
                f"Left out the totals in row{'s' * (len(self.totals) > 1)} {joined(self.totals)}, "
                f"which sum up the other rows. {self.options.spell('keep_totals')} overrides this."
            )
        for notice, details in self.details.items():
            if notice.endswith("{}."):
                notices.append(notice.format(joined(details.values())))
            else:
                single += map(notice.format, details.values())
        if len(single) > MAX_NOTICES:
            single[MAX_NOTICES:] = [f"There are {len(single) - MAX_NOTICES:,} more such notices."]
        return notices + single

    def _with_marks_of_other_batches(
        self,
        sheet: Sheet,
        columns: dict[str, Column],
        frame: pd.DataFrame,
        own: dict[str, Notation],
    ) -> dict[str, Notation]:
        """Gaps are filled with the file's decimal mark, even if only a later batch shows it."""
        if shown := {notation.mark for notation in own.values()} - {""}:
            self.marks = shown | (self.marks or set())
        lacking = [
            name
            for name, column in columns.items()
            if isinstance(column.parser, NumberColumn)
            and not (column.is_quiet or own[name].mark or self.options.decimal)
            and frame[name].hasnans
        ]
        known = [columns[name].cells.known for name in lacking]
        has_fractions = any(each.places != 0 or each.suffix.endswith("%") for each in known)
        if has_fractions and self.marks is None and sheet.reread:
            ahead = Typing(self.options, self.kinds, self.known)
            with closing(sheet.reread()) as batches:
                for batch in batches:
                    ahead(batch)
                    if ahead.marks:
                        break
            self.marks = ahead.marks or set()
        usual = min(self.marks) if self.marks and len(self.marks) == 1 else ""
        return {name: replace(own[name], mark=self.settled.get(name, usual)) for name in lacking}

    def _columns(self, sheet: Sheet) -> tuple[dict[str, Column], dict[str, str]]:
        """Return the columns, and the mark or the order of each for which that is settled."""

        def column(name: str) -> Column:
            known = self.known.columns.get(name, Notation())
            return Column(sheet, name, self.kinds.get(name), self.options, known)

        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow's functions run side by side.
            columns = dict(zip(sheet.cells, pool.map(column, sheet.cells), strict=True))
        choices: dict[str, str] = {}
        for kind, (field, option) in CHOICES.items():
            own = {name: c for name, c in columns.items() if isinstance(c.parser, kind)}
            choices |= self._choices(own, field, option)
        return columns, choices

    def _choices(self, columns: dict[str, Column], field: str, option: str) -> dict[str, str]:
        """A column that reads either way, as 1,234 or 01/02/2024 does, is read as the model's was.

        It follows the file's other columns if the model lacks it, or if their own have changed.
        """
        flag, given = self.options.spell(option), getattr(self.options, option)
        known = {name: getattr(column.cells.known, field) for name, column in columns.items()}
        shown = {
            name: column.parser.choices[0]
            for name, column in columns.items()
            if column.parser.is_shown and len(column.parser.choices) == 1
        }
        used = {name: own for name, own in shown.items() if not columns[name].is_quiet}
        in_file = {own for name, own in used.items() if not ANSWER.fullmatch(name)}
        in_file = in_file or set(used.values())
        changed = {own for name, own in shown.items() if known[name] not in ("", own)}
        choices = {}
        for name, column in columns.items():
            others, sheet = changed if known[name] else in_file, column.cells.sheet
            column.cells.has_doubtful_points = sheet.delimiter == ";" or len(others) > 1
            usual = min(others) if len(others) == 1 else known[name]
            choice = shown.get(name) or self.settled.get(name) or usual
            if choice in column.parser.choices:
                choices[name] = choice
            if column.is_quiet or not column.parser.is_shown:
                continue
            choice = choices.get(name, column.parser.choices[0])
            if self.settled.setdefault(name, choice) != choice:
                raise InputError(
                    f"{sheet.path}, column {name!r} is written otherwise after row "
                    f"{sheet.cells.index[0]}. Write it in one way, or give {flag}."
                )
            if given not in (None, choice):
                column.cells.notices[
                    f"Read {{}} with the other mark than {given!r}, as its cells show."
                ] = repr(name)
            elif field == "order" and known[name] not in ("", choice):
                notice = "Read dates in another order than the model's table had, in {}."
                column.cells.notices[notice] = f"{name!r} ({choice})"
        return choices

    @np.errstate(invalid="ignore", over="ignore")
    def _totals(
        self, sheet: Sheet, columns: dict[str, Column], choices: dict[str, str]
    ) -> list[int]:
        """Return the numbers of the rows of totals, and add them to ``totals``."""
        if self.options.keep_totals:
            return []
        numbers = {
            n: own for n, c in columns.items() if (own := c.numbers(choices.get(n))) is not None
        }

        def cells_of(row: int) -> list[str]:
            return list(map(as_text, sheet.cells.iloc[row])) if row >= 0 else []

        if sheet.is_whole:
            found = rows_of_totals(list(numbers.values()), cells_of)
        else:
            found = self.running.rows_of_totals(pd.DataFrame(numbers), cells_of, sheet.has_more)
        self.totals += (rows := sheet.cells.index[found].tolist())
        return rows
