"""Which of a table's columns are modelled, and how a table becomes ``Cells``."""

from dataclasses import dataclass, replace
from dataclasses import field as with_default
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import MAX_LEVELS, Categories, Column, Numbers
from multicond.models.tables.encoding.derived import Derived, depends_on_target
from multicond.models.tables.encoding.effects import Effects
from multicond.models.tables.encoding.fields import Field, is_gap
from multicond.models.tables.encoding.holders import Holders
from multicond.models.tables.encoding.identifiers import seldom_repeats
from multicond.models.tables.encoding.patterns import Pattern
from multicond.models.tables.encoding.privacy import hiding_rare
from multicond.models.tables.encoding.rows import Rows
from multicond.utils.errors import listed
from multicond.utils.identifiers import is_free_text
from multicond.utils.state import ANY, SOME, Checker
from multicond.utils.validation import check_magnitude, warn_user

REASONS_TO_SET_ASIDE = "empty", "constant", "identifiers", "identifier-like", "nested", "free text"


@dataclass(frozen=True)
class Schema:
    """A table's fields, and the columns that the members see."""

    fields: list[Field]
    modelled: np.ndarray
    """The fields that become columns. The others are set aside."""
    derived: list[Derived]
    columns: list[Column]
    """Those of the modelled fields, then the derived ones, and then those of the effects."""
    constants: np.ndarray
    """For each field, its only value if it has just one, and otherwise NaN."""
    had_gaps: np.ndarray
    muted: np.ndarray = with_default(default_factory=lambda: np.empty(0, np.int64))
    """The columns that have too many levels to predict from. They are gaps in a prediction."""
    effects: list[Effects] = with_default(default_factory=list)
    n_rows: int | None = None

    @classmethod
    def choose(cls, fields: list[Field], rows: Rows, derived: list[Derived] | None) -> Self:
        """Choose what to model. ``with_columns`` then learns the columns.

        ``derived`` is None if there is no target.
        """
        gaps, has_target, derived = np.isnan(rows.numbers), derived is not None, derived or []
        flagged = {each.field for each in derived if each.aspect == "gap"}
        constants, modelled, identifiers = np.full(len(fields), np.nan), [], []
        set_aside: dict[str, list[Any]] = {reason: [] for reason in REASONS_TO_SET_ASIDE}
        for j, field in enumerate(fields):
            numbers = rows.numbers[~gaps[:, j], j]
            check_magnitude(numbers, f"Column {field.name!r}")
            if field.kind == "nested":
                set_aside["nested"].append(field.name)
            elif not len(numbers) and field.pattern:
                set_aside["identifiers"].append(field.name)
            elif not len(numbers):
                set_aside["empty"].append(field.name)
            elif numbers.min() == numbers.max() and j not in flagged:
                set_aside["constant"].append(field.name)
                constants[j] = numbers[0]
            elif seldom_repeats(fields, rows, j):
                identifiers.append(j)
                is_read = has_target and is_free_text(field.values)
                set_aside["free text" if is_read else "identifier-like"].append(field.name)
            else:
                modelled.append(j)
        reasons = {why: f"{why} {listed(names)}" for why, names in set_aside.items() if names}
        if not modelled:
            advice = " For texts alone, use MedLDA." if set_aside["free text"] else ""
            raise ValueError(
                f"No column can be modelled, with n_samples={len(gaps)}: "
                f"{'; '.join(reasons.values())}.{advice}"
            )
        # Words are read, a constant is listed as a rule, and identifiers have been reported.
        for why in "free text", "constant", "identifiers":
            reasons.pop(why, None)
        if reasons:
            message = f"These columns are set aside: {'; '.join(reasons.values())}."
            if set_aside["identifier-like"]:
                message += " If text holds numbers or dates, convert it."
            warn_user(message)

        derived = [each for each in derived if each.field in modelled]
        # An identifier's values would identify the training rows, so they are not stored.
        fields = [_without_values(f) if j in identifiers else f for j, f in enumerate(fields)]
        return cls(
            fields, np.array(modelled), derived, [], constants, gaps.any(axis=0), n_rows=len(gaps)
        )

    def with_columns(self, rows: Rows, completed: np.ndarray) -> Self:
        """Learn the levels and bins from a completion of the modelled columns."""
        pairs = zip(self.modelled, completed.T, strict=False)
        columns = [_fit_column(self.fields[j], own, rows.weights) for j, own in pairs]
        by_field = self.by_field(completed) if self.derived else completed
        for each in self.derived:
            numbers = each.read(self.fields, rows.numbers if each.aspect == "gap" else by_field)
            columns.append(Numbers.fit(numbers, rows.weights))
        return replace(self, columns=columns)

    def with_effects(self, learnt: list[tuple[Effects, np.ndarray]], weights: np.ndarray) -> Self:
        """Add effects, each given with its values in the training rows."""
        columns = [
            Numbers.fit(own[~np.isnan(own)], weights[~np.isnan(own)])
            for _, values in learnt
            for own in values.T
        ]
        return replace(self, columns=self.columns + columns, effects=[each for each, _ in learnt])

    def hiding_rare(self, numbers: np.ndarray, holders: Holders, min_count: int) -> Self:
        """Forget the categories, and the constant numbers, that few training rows hold."""
        fields, constants = list(self.fields), self.constants.copy()
        for j, own in enumerate(numbers.T):
            if fields[j].kind == "category":
                fields[j] = hiding_rare(fields[j], own, holders.of(own), min_count)
            elif not np.isnan(constants[j]) and holders.of(own).sum() < min_count:
                constants[j] = np.nan
        return replace(self, fields=fields, constants=constants)

    @property
    def names(self) -> list[Any]:
        return [field.name for field in self.fields]

    @property
    def fillable(self) -> np.ndarray:
        """The fields that are modelled or constant."""
        return np.union1d(self.modelled, np.flatnonzero(~np.isnan(self.constants)))

    @property
    def origins(self) -> np.ndarray:
        """The field that each column comes from."""
        of_effects = [each.field for each in self.effects for _ in each.table.T]
        return np.array([*self.modelled, *(each.field for each in self.derived), *of_effects])

    @property
    def inputs(self) -> np.ndarray:
        """The fields that have a column: the modelled ones, and any text that has effects."""
        return np.unique(self.origins)

    @property
    def sources(self) -> np.ndarray:
        """For each column, the position of its field among the ``inputs``."""
        return np.searchsorted(self.inputs, self.origins)

    @property
    def is_muted(self) -> np.ndarray:
        return np.isin(np.arange(len(self.columns)), self.muted)

    @property
    def representatives(self) -> np.ndarray:
        """For each input, a column that is a gap in a prediction only if that input is unknown."""
        order = np.argsort(self.is_muted, kind="stable")
        return order[np.unique(self.sources[order], return_index=True)[1]]

    def by_input(self, values: np.ndarray) -> np.ndarray:
        """Expand a value for each input to all the fields, with 0 in the others."""
        by_field = np.zeros((len(values), len(self.fields)))
        by_field[:, self.inputs] = values
        return by_field

    def by_field(self, by_column: np.ndarray, set_aside: ArrayLike = np.nan) -> np.ndarray:
        """Expand the modelled columns to all input columns, with ``set_aside`` in the others."""
        by_field = np.full((len(by_column), len(self.fields)), set_aside, np.float64, order="F")
        by_field[:, self.modelled] = by_column[:, : len(self.modelled)]
        return by_field

    def gaps_chosen_by(self, codes: np.ndarray, strata: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return which columns some labelled rows alone would keep. Only gap indicators vary."""
        is_kept = np.ones(len(self.columns), bool)
        for j, each in enumerate(self.derived, len(self.modelled)):
            if each.aspect == "gap":
                is_kept[j] = depends_on_target(codes[rows, j] == 1, strata[rows])
        return is_kept

    @property
    def texts(self) -> set[int]:
        """The fields whose words are read."""
        return {each.field for each in self.effects if each.vocabulary}

    def read(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the numbers of a frame with the fields' names. Those set aside are left NaN."""
        numbers = np.full((len(frame), len(self.fields)), np.nan, order="F")
        texts, muted = self.texts, self.modelled[self.muted]
        for j in self.modelled:
            field = self.fields[j]
            numbers[:, j] = field.to_numbers(frame[field.name])
            if field.kind == "category" and np.isnan(numbers[:, j]).all() and j not in texts:
                field.warn_if_all_unseen(frame[field.name], is_few_levels=j not in muted)
        return numbers

    def encode(self, numbers: np.ndarray, derive: bool, frame: pd.DataFrame | None = None) -> Cells:
        """Return rows as cells: to predict from if ``derive`` is true, and else as they are.

        ``frame`` is what the numbers were read from. It holds any text, and it tells a gap from a
        level that training did not have.
        """
        columns = [numbers[:, j] for j in self.modelled]
        if not derive:
            return Cells.encode(self.columns, columns)
        for position in self.muted:
            columns[position] = np.full(len(numbers), np.nan)
        columns += self._derive(numbers, frame) if self.derived else []
        for each in self.effects:
            cells = None if frame is None else frame[self.fields[each.field].name]
            columns += list(each.read(numbers[:, each.field], cells).T)
        return Cells.encode(self.columns, columns)

    def _derive(self, numbers: np.ndarray, frame: pd.DataFrame | None) -> list[np.ndarray]:
        # A level that training did not have is marginalised, but does not set a gap indicator.
        is_unseen = np.zeros(numbers.shape, bool)
        for j in self.modelled:
            if frame is not None and (field := self.fields[j]).kind == "category":
                is_unseen[:, j] = np.isnan(numbers[:, j]) & ~is_gap(frame[field.name])
        # If a row has a gap in a column that was always complete in training, its cells went
        # missing for a new reason. So its gap indicators are treated as unknown.
        is_empty = np.isnan(numbers) & ~is_unseen
        has_new_gaps = is_empty[:, self.modelled[~self.had_gaps[self.modelled]]].any(axis=1)
        columns = [each.read(self.fields, numbers) for each in self.derived]
        for each, column in zip(self.derived, columns, strict=True):
            if each.aspect == "gap":
                column[(has_new_gaps | is_unseen[:, each.field]) & (column == 1)] = np.nan
        return columns

    def check(self, n_fields: int) -> None:
        check = Checker(self)
        check.length("fields", n_fields)
        for own in self.fields:
            own.check()
        check.array("modelled", np.int64, SOME)
        check.array("constants", np.float64, n_fields)
        check.array("had_gaps", np.bool_, n_fields)
        check.indices("modelled", n_fields)
        check.require((np.diff(self.modelled) > 0).all(), "modelled", "is not in increasing order")
        is_modelled = {each.field for each in self.derived} <= set(self.modelled.tolist())
        check.require(is_modelled, "derived", "refers to a field that is not modelled")
        check.numbers("n_rows", optional=True)
        check.array("muted", np.int64, ANY)
        check.indices("muted", len(self.modelled))
        for each in self.effects:
            check.require(each.field in range(n_fields), "effects", "refers to no field")
            each.check(len(self.fields[each.field].values))
        check.length("columns", len(self.origins))
        n_further = len(self.columns) - len(self.modelled)
        fields = [self.fields[j] for j in self.modelled] + [None] * n_further
        for field, column in zip(fields, self.columns, strict=True):
            if isinstance(column, Categories):
                column.check(len(field.values) if field else 0)
            else:
                check.require(not field or field.kind != "category", "columns", "has a wrong type")
                column.check()


def training_numbers(fields: list[Field], frame: pd.DataFrame) -> np.ndarray:
    """Return a training table as numbers, with each infinity at its column's finite extreme."""
    numbers, with_infinities = np.empty(frame.shape, order="F"), []
    for j, field in enumerate(fields):
        column = field.to_numbers(frame.iloc[:, j])
        if np.isinf(column).any():
            with_infinities.append(field.name)
            finite = column[np.isfinite(column)]
            if len(finite):
                column = column.clip(finite.min(), finite.max())
            else:
                column = np.full(len(column), np.nan)
        numbers[:, j] = column
    if with_infinities:
        warn_user(
            f"These columns hold infinities: {listed(with_infinities)}. Each counts as its "
            "column's largest or smallest finite value. Use NaN for a missing cell."
        )
    return numbers


def _without_values(field: Field) -> Field:
    pattern = None if is_free_text(field.values) else Pattern.of(field.values)
    return replace(field, values=[], pattern=pattern)


def _fit_column(field: Field, numbers: np.ndarray, weights: np.ndarray) -> Column:
    if field.kind != "category":
        return Numbers.fit(numbers, weights)
    column = Categories.fit(numbers, weights, len(field.values), field.ordered)
    if column.levels.max() >= MAX_LEVELS:
        warn_user(
            f"Column {field.name!r} has {len(field.values):,} levels. The {MAX_LEVELS:,} "
            f"commonest are kept. The others, in {column.shares[-1]:.0%} of its cells, are pooled."
        )
    return column
