"""Fitting the sequence to a table: the order of its columns, and the form of each one's step."""

from dataclasses import dataclass

import numpy as np

from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.grid import Grid
from multicond.models.tables.encoding.holders import Holders
from multicond.models.tables.encoding.privacy import with_rare_pooled
from multicond.models.tables.rules.ordering import Formula, in_deciding_order
from multicond.models.tables.rules.orders import Order
from multicond.models.tables.rules.rule import Rule
from multicond.models.tables.synthesis.clusters import cluster_labels
from multicond.models.tables.synthesis.conditional import Choice, Conditional
from multicond.models.tables.synthesis.cycles import uneven_cycles
from multicond.models.tables.synthesis.learning import Learner
from multicond.models.tables.synthesis.marginal import Marginal
from multicond.models.tables.synthesis.router import Router
from multicond.models.tables.synthesis.sequence import (
    CLUSTER_KEY,
    Anchor,
    Aspect,
    ColumnSequence,
    Phase,
    Step,
    source_key,
)
from multicond.models.tables.synthesis.sources import Sources

MAX_ATOMS = 256
FEW_VALUES, MIN_SHARE_OF_FEW = 12, 0.9
MIN_SPIKE_SHARE = 0.1
"""The atoms of a column of numbers are its common values if it has few, and else its spikes."""
MIN_UNTICKED_SHARE = 0.2
MAX_DIFFERENCE_SPREAD = 0.5
"""A column is drawn as a difference if that varies less than this, relative to the column."""


@dataclass(frozen=True)
class Training:
    """The distinct rows, in no meaningful order. A column that is not to be drawn is NaN."""

    fields: list[Field]
    known: np.ndarray
    completed: np.ndarray
    """With a draw for each ordinary gap and each typo, and NaN where a cell does not apply."""
    weights: np.ndarray
    holders: Holders
    min_count: int
    is_predicted: bool = False
    """Whether the last column is a label, which is drawn with the help of a predictor."""
    means: np.ndarray | None = None
    """For a numeric label, each row's out-of-fold prediction, or NaN."""


def fit_sequence(table: Training, rules: list[Rule], max_rows: int) -> ColumnSequence:
    """The lines and trees learn from about ``max_rows`` rows, and the marginals from all."""
    fitter, fields = _Fitter(table, rules, max_rows), table.fields

    columns = [j for j, own in enumerate(table.completed.T) if not np.isnan(own).all()]
    solved = _solved_parts(table.completed[:max_rows], rules, columns)

    def turn(j: int) -> tuple[bool, int, int]:
        """Categories come first, and those with most levels earliest. A label comes last."""
        return fitter.is_label(j), -len(fields[j].values), solved.get(j, -1)

    shares = fitter.add_clusters(columns)
    for j in in_deciding_order(rules, sorted(columns, key=turn)):
        if fields[j].kind == "category":
            fitter.add_category(j)
        else:
            fitter.add_number(j)
    ticks = [j for j in fitter.steps if _is_tick_box(table, j)]
    return ColumnSequence(shares, list(fitter.steps.values()), fitter.gaps(ticks), ticks)


def _solved_parts(numbers: np.ndarray, rules: list[Rule], columns: list[int]) -> dict[int, int]:
    """Return, with each formula's turn, the column with most values of those that it rests on.

    A given total is met by solving for the part that is drawn last, so that one must be free.
    """
    formulas = {int(r.positions[-1]): r.positions[:-1] for r in rules if isinstance(r, Formula)}
    free, solved = {j: [j] for j in columns}, {}
    for turn, j in enumerate(in_deciding_order(rules, columns)):
        if j in formulas:
            free[j] = [each for part in formulas[j].tolist() for each in free[part]]
            solved[max(free[j], key=lambda each: len(np.unique(numbers[:, each])))] = turn
    return solved


def _is_tick_box(table: Training, j: int) -> bool:
    own = table.known[:, j]
    is_often_empty = np.average(np.isnan(own), weights=table.weights) >= MIN_UNTICKED_SHARE
    return bool(is_often_empty and np.nanmin(own) == np.nanmax(own) and not table.fields[j].pattern)


class _Fitter:
    def __init__(self, table: Training, rules: list[Rule], max_rows: int) -> None:
        self.table, self.rules = table, rules
        is_kept = np.arange(len(table.weights)) < max_rows
        # A column that seldom applies keeps some of its rows too.
        for own in [*table.completed.T, *([] if table.means is None else [table.means])]:
            is_kept[np.flatnonzero(~np.isnan(own))[: max_rows // 10]] = True
        self.rows = np.flatnonzero(is_kept)
        self.sources = Sources(max(table.min_count, 2), len(self.rows))
        self.steps: dict[int, Step] = {}

    def is_label(self, j: int) -> bool:
        return self.table.is_predicted and j == len(self.table.fields) - 1

    def add_clusters(self, columns: list[int]) -> np.ndarray:
        """Return their shares.

        A predictor saves the time. And where people have several rows, one could fill a cluster.
        """
        table, labels = self.table, np.zeros(len(self.rows))
        if columns and not table.is_predicted and table.holders.people is None:
            is_category = [table.fields[j].kind == "category" for j in columns]
            labels = cluster_labels(table.completed[self.rows][:, columns], is_category)
        self.sources.add_category(CLUSTER_KEY, labels, False)
        masses = np.bincount(labels.astype(np.intp), table.weights[self.rows])
        return masses / masses.sum()

    def add_category(self, j: int) -> None:
        field = self.table.fields[j]
        numbers = with_rare_pooled(field, self.table.completed[:, j])
        is_known = ~np.isnan(numbers)
        values, inverse = np.unique(numbers[is_known], return_inverse=True)
        masses = np.bincount(inverse, self.table.weights[is_known])
        if self.is_label(j):  # The predictor gives its chances.
            atoms = np.arange(float(len(field.values)))
            choice = Choice(Router.of_nothing(), np.ones((1, len(atoms)), np.float32))
            conditional = Conditional(atoms, choice if len(atoms) > 1 else None, None)
        else:
            is_seen = np.isin(values, numbers[self.rows])
            is_atom = is_seen & (np.argsort(-masses * is_seen, kind="stable").argsort() < MAX_ATOMS)
            rest = None if is_atom.all() else Marginal.of_atoms(values[~is_atom], masses[~is_atom])
            conditional = self._conditional(numbers, is_known, values[is_atom], rest)
        ends = conditional.ends
        self.sources.add_category(source_key(j, Aspect.VALUE), numbers[self.rows], field.ordered)
        self.steps[j] = Step(j, conditional, ends, Grid(1.0, 0), None, self._knots(j))

    def add_number(self, j: int) -> None:
        table, numbers = self.table, self.table.completed[:, j]
        if (of_values := self._marginal(j, numbers)) is None:
            return
        aspects, grid = {Aspect.VALUE: (numbers, of_values)}, of_values.grid
        if anchor := self._anchor(j, grid):
            differences = grid.nearest(numbers - anchor.read(table.completed, grid))
            if of_differences := self._marginal(j, differences):
                aspects[Aspect.DIFFERENCE] = differences, of_differences
        response, marginal = aspects.get(Aspect.DIFFERENCE, aspects[Aspect.VALUE])

        is_used = ~np.isnan(response)
        if self.is_label(j) and table.means is not None:
            is_used &= ~np.isnan(table.means)
            key = source_key(j, Aspect.PREDICTION)
            self.sources.add_number(key, table.means[self.rows], of_values)
        conditional = self._of_numbers(j, response, marginal, is_used)
        anchor, phases = anchor if Aspect.DIFFERENCE in aspects else None, list[Phase]()
        if table.fields[j].kind == "date":
            rare = np.where(np.isin(response, conditional.common_values), np.nan, numbers)
            spread = _spread(response[is_used])
            for cycle in uneven_cycles(rare[~np.isnan(rare)], table.fields[j].step, spread):
                if of_phases := self._marginal(j, own := cycle.phases(rare)):
                    aspect = Aspect(Aspect.FIRST_PHASE + len(phases))
                    aspects[aspect] = cycle.phases(numbers), of_phases
                    phases.append(Phase(cycle, self._of_numbers(j, own, of_phases, ~np.isnan(own))))
        for aspect, (own, marginal) in aspects.items():
            self.sources.add_number(source_key(j, aspect), own[self.rows], marginal)
        self.steps[j] = Step(j, conditional, of_values.ends, grid, anchor, self._knots(j), phases)

    def _of_numbers(
        self, j: int, numbers: np.ndarray, marginal: Marginal, is_used: np.ndarray
    ) -> Conditional:
        atoms, shares = marginal.atoms()
        if len(atoms) > FEW_VALUES or shares.sum() < MIN_SHARE_OF_FEW:
            atoms = atoms[shares >= MIN_SPIKE_SHARE]
        others = np.where(np.isin(numbers, atoms), np.nan, numbers)
        rest = self._marginal(j, others) if len(atoms) else marginal
        return self._conditional(numbers, is_used, atoms, rest)

    def gaps(self, firsts: list[int]) -> dict[int, Choice]:
        """Learn which cells are ordinary gaps, given the whole row and its earlier gaps."""
        gaps = {}
        for j in dict.fromkeys([*firsts, *self.steps]):
            is_gap = np.isnan(self.table.known[self.rows, j])
            applies = ~np.isnan(self.table.completed[self.rows, j])
            if is_gap[applies].any():
                gaps[j] = self._learner(applies, self.table.weights).choice(
                    is_gap[applies].astype(np.intp), 2
                )
                flags = 1.0 * (is_gap & applies)
                self.sources.add_category(source_key(j, Aspect.GAP), flags, False, n_levels=2)
        return gaps

    def _knots(self, j: int) -> dict[int, np.ndarray]:
        found = {int(aspect): self.sources.by_key.get(source_key(j, aspect)) for aspect in Aspect}
        return {aspect: source.knots for aspect, source in found.items() if source}

    def _conditional(
        self, numbers: np.ndarray, is_used: np.ndarray, atoms: np.ndarray, rest: Marginal | None
    ) -> Conditional:
        weights = self.table.holders.learning_weights(numbers, self.table.weights)
        numbers, is_used = numbers[self.rows], (is_used & (weights > 0))[self.rows]
        is_atom, amount, choice = np.isin(numbers, atoms), None, None
        if rest is not None and (in_rest := is_used & ~is_atom).any():
            amount = self._learner(in_rest, weights).amount(numbers[in_rest], rest)
        else:  # The other values are too few to hide among, so they are never drawn.
            is_used = is_used & is_atom
        if (n_outcomes := len(atoms) + (amount is not None)) > 1:
            outcomes = np.where(is_atom, np.searchsorted(atoms, numbers), len(atoms))
            choice = self._learner(is_used, weights).choice(outcomes[is_used], n_outcomes)
        return Conditional(atoms, choice, amount)

    def _marginal(self, j: int, numbers: np.ndarray) -> Marginal | None:
        table, is_known = self.table, ~np.isnan(numbers)
        is_real = table.known[:, j] == table.completed[:, j]
        holders = table.holders.of(np.where(is_real, numbers, np.nan))[is_known]
        if holders.sum() < self.sources.min_count:
            return None
        values, inverse = np.unique(numbers[is_known], return_inverse=True)
        masses, counts, n_holders = (
            np.bincount(inverse, own)
            for own in (table.weights[is_known], table.holders.of(numbers)[is_known], holders)
        )
        return Marginal.fit(values, masses, counts.astype(int), n_holders, self.sources.min_count)

    def _anchor(self, j: int, grid: Grid) -> Anchor | None:
        """Return the earlier column, in an order with this one, that it stays closest to."""
        fields, anchors = self.table.fields, []
        for rule in self.rules:
            if isinstance(rule, Order) and j in rule.positions:
                (other,) = set(rule.positions.tolist()) - {j}
                if other in self.steps:
                    anchors.append(Anchor(other, fields[other].step / fields[j].step))
        if not anchors:
            return None
        numbers = self.table.completed[self.rows[~np.isnan(self.table.completed[self.rows, j])]]
        spreads = np.array([_spread(numbers[:, j] - each.read(numbers, grid)) for each in anchors])
        is_close = spreads < MAX_DIFFERENCE_SPREAD * _spread(numbers[:, j])
        return anchors[np.where(is_close, spreads, np.inf).argmin()] if is_close.any() else None

    def _learner(self, is_used: np.ndarray, weights: np.ndarray) -> Learner:
        rows = np.flatnonzero(is_used)
        return Learner(self.sources, rows, weights[self.rows[rows]])


def _spread(numbers: np.ndarray) -> float:
    """It is NaN if a number is, so a column that may be empty is no anchor."""
    return float(np.abs(numbers - np.median(numbers)).mean())
