"""The answers that every table model gives: filled gaps, broken rules and surprising cells."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.cells import Query
from multicond.models.tables.encoding.fields import is_gap
from multicond.models.tables.encoding.privacy import revealing
from multicond.models.tables.encoding.targets import read_labels
from multicond.models.tables.ensemble.average import Ensemble, in_blocks
from multicond.models.tables.queries.imputation import blended_values, mixture_values
from multicond.models.tables.queries.surprise import (
    cell_surprise,
    combined_surprise,
    row_log_probability,
)
from multicond.models.tables.rules.filling import deduced, settled
from multicond.models.tables.sampler import SamplingEstimator
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed


class BaseTableModel(SamplingEstimator):
    """The base of the three estimators. A predictor overrides the methods about its label."""

    def _query(self, frame: pd.DataFrame, y: Any = None) -> Query:
        """Read a frame from ``_named_frame``. The cells have no derived columns."""
        schema, numbers = self.schema_, self.schema_.read(frame)
        labels = self._read_labels(y, len(frame))
        return Query(
            schema.encode(numbers, False), np.hstack([numbers[:, schema.modelled], labels])
        )

    def _read_labels(self, y: Any, n_rows: int) -> np.ndarray:
        """Return the label as the regressions take it, in one column if the model has a label."""
        if y is not None:
            raise ValueError(f"{type(self).__name__} has no label, so it takes no y.")
        return np.empty((n_rows, 0))

    def _ruled_rows(self, frame: pd.DataFrame, y: Any) -> np.ndarray:
        """Read the columns that are in a rule. A category that ``fit`` did not see is −1."""
        numbers = np.full((len(frame), len(self._fields)), np.nan, order="F")
        for j in {j for rule in self.rules_ for j in rule.positions.tolist()}:
            if j == self.n_features_in_:
                numbers[:, j:] = self._label_numbers(self._read_labels(y, len(frame)))
            elif (field := self.schema_.fields[j]).name in frame.columns:
                own = field.to_numbers(frame[field.name])
                numbers[:, j] = np.where(np.isnan(own) & ~is_gap(frame[field.name]), -1, own)
        return numbers

    def broken_rules(self, X: Any, y: Any = None) -> Any:
        """Return which rows break each rule.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A rule cannot be broken by a missing cell.
        y : array-like of shape (n_samples,), default=None
            For a classifier or regressor, the rows' labels, which some rules may be about.

        Returns
        -------
        is_broken : DataFrame of shape (n_samples, n_rules)
            A column of booleans for each of ``rules_``, under its text.
        """
        frame = self._named_frame(X)
        self._read_labels(y, len(frame))
        numbers, is_broken = (
            self._ruled_rows(frame, y),
            np.zeros((len(frame), len(self.rules_)), bool),
        )
        for k, rule in enumerate(self.rules_):
            is_broken[:, k] = rule.breaks(numbers)
        return frames.cell_frame(is_broken, pd.Index([rule.text for rule in self.rules_]), X)

    def impute(
        self,
        X: Any,
        draws: int | None = None,
        random_state: Seed = None,
        *,
        y: Any = None,
        columns: Sequence[Any] | None = None,
    ) -> Any:
        """Fill each missing cell, given the rest of its row.

        A cell that ``rules_`` determine is filled exactly, and the others keep within the rules. A
        cell that does not apply is filled too, since the next step may not take gaps.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with missing cells.
        draws : int, default=None
            The number of random completions to return, for multiple imputation. Each has its own
            draw of the parameters, so `multicond.pool` gives valid intervals from them. By default
            there is one deterministic completion: a number gets its conditional mean, rounded if
            its column holds whole numbers, and a category gets its most probable value.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` is used.
        y : array-like of shape (n_samples,), default=None
            For a classifier or regressor, the rows' labels, with None or NaN where one is unknown.
            Give them if the completed table will be analysed together with the labels. Otherwise
            the filled cells seem less related to the labels than the true ones are.
        columns : array-like, default=None
            The columns to fill, as names, positions or a boolean mask. The others keep their gaps.
            By default all are filled.

        Returns
        -------
        filled : DataFrame or ndarray, or a list of ``draws`` of them
            A copy of ``X`` with the same types and index, in which only missing cells have changed.
            A column that was empty, nested or identifier-like in ``fit`` is not filled. A rare
            category that does not occur in ``X`` is shown as its placeholder.
        """
        tables = [table for table, _ in self._complete(X, draws, random_state, y, columns)]
        return tables[0] if draws is None else tables

    def _complete(
        self,
        X: Any,
        draws: int | None,
        random_state: Seed,
        y: Any,
        columns: Sequence[Any] | None,
        batch: int = 0,
    ) -> list[tuple[Any, np.ndarray]]:
        """Return each completion of ``X``, with the labels that go with it where ``y`` has gaps.

        If ``X`` is one ``batch`` of a table, its single draw has the parameters that the other
        batches get from the same seed, and noise of its own.
        """
        frame, schema = self._named_frame(X), self.schema_
        query, wanted = self._query(frame, y), frame.columns
        if columns is not None:
            given = pd.Index(X.columns) if frames.has_names(X) else wanted
            wanted = wanted[given.isin(frames.select_columns(given, columns, "columns"))]
        # An unseen level is NaN among the numbers, but it is a known cell.
        gaps = {j: is_gap(frame[n]) for j in schema.fillable if (n := schema.names[j]) in wanted}
        gaps = {j: own for j, own in gaps.items() if own.any()}

        known = self._ruled_rows(frame, y)
        exact = deduced(self.rules_, known)
        is_deduced = np.isnan(known) & ~np.isnan(exact)
        query = self._with_deduced(query, np.where(is_deduced, exact, np.nan))
        unlabelled = np.zeros(len(query), bool) if y is None else ~read_labels(y, len(query))[0]

        def completion(values: np.ndarray) -> tuple[Any, np.ndarray]:
            guesses = self._whole_rows(values, schema.constants)
            if y is None:  # A label that nobody gave or wants must not bind the other cells.
                guesses[:, len(schema.fields) :] = np.nan
            numbers, filled = settled(self.rules_, exact, guesses, self._ranges()), {}
            for j, own in gaps.items():
                cells = frame[name := schema.names[j]]
                field = revealing(schema.fields[j], cells)
                filled[frame.columns.get_loc(name)] = field.filled(cells, own, numbers[own, j])
            labels = self._label_codes(numbers[unlabelled, -1])
            return frames.with_columns(X, frame, filled), self._as_labels(labels)

        if draws is None:
            values, n_modelled = query.numbers.copy(), len(schema.modelled)
            if gaps:
                rows = np.any(list(gaps.values()), axis=0)
                best = in_blocks(self._best_values, query[rows], self.n_jobs)
                values[rows, :n_modelled] = best[:, :n_modelled]
            if unlabelled.any():
                labels = self._best_labels(frame[unlabelled])
                values[unlabelled, n_modelled:] = self._read_labels(labels, len(labels))
            return [completion(values)]
        check_scalar(draws, "draws", Integral, min_val=1)
        if self.conditionals_ is None:
            raise ValueError(
                "This model was saved by multicond 0.2, and lacks what valid draws need. Fit it "
                "again."
            )
        random = self._generator(random_state)
        with one_blas_thread():
            return [
                completion(self.conditionals_.draw(query.numbers, random, batch))
                for _ in range(draws)
            ]

    def _with_deduced(self, query: Query, cells: np.ndarray) -> Query:
        """Add some cells, which are given as whole rows with NaN elsewhere."""
        schema = self.schema_
        labels = self._label_codes(cells[:, len(schema.fields) :])
        numbers = np.hstack([cells[:, schema.modelled], labels])
        numbers = np.where(np.isnan(numbers), query.numbers, numbers)
        return Query(query.cells.filled_from(schema.encode(cells, False)), numbers)

    def _best_labels(self, frame: pd.DataFrame) -> np.ndarray:
        return np.empty(0)

    def _as_labels(self, numbers: np.ndarray) -> np.ndarray:
        """Undo ``_read_labels``."""
        return numbers

    def _best_values(self, query: Query) -> np.ndarray:
        ensemble, columns = self.ensemble_, self.schema_.columns
        if self.conditionals_ is None:
            return mixture_values(ensemble, columns, query)
        return blended_values(ensemble, columns, self.conditionals_, self.fill_blend_, query)

    def score_samples(self, X: Any) -> np.ndarray:
        """Return the log-probability of each row. Unusual rows have low values.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out.

        Returns
        -------
        log_probability : ndarray of shape (n_samples,)
            A number is scored by the probability of its bin, so units do not matter. The score
            keeps falling beyond the training range. Two rows are comparable only if the same cells
            are missing in both; otherwise use ``surprise``.
        """
        query, columns = self._query(self._named_frame(X)), self.schema_.columns

        def score(members: Ensemble, _: int | None, query: Query) -> np.ndarray:
            numbers = query.numbers[:, : len(self.schema_.modelled)]
            return row_log_probability(members, columns, query.cells, numbers)

        return self._out_of_fold(score, query, np.minimum)

    def surprise(self, X: Any, y: Any = None) -> Any:
        """Return how unusual each cell is, given the rest of its row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, which may have missing cells. They may be the training rows, because no row is
            scored by members that trained on it.
        y : array-like of shape (n_samples,), default=None
            For a classifier or regressor, the rows' labels. They are then scored too, and help to
            score the other cells.

        Returns
        -------
        surprise : DataFrame of shape (n_samples, n_features) or (n_samples, n_features + 1)
            The negative logarithm of the chance that a correct cell is this unusual, so columns are
            comparable whatever their units. With ``y``, the last column is the label's. For a
            category that ``fit`` did not see, such as a typo, the chance is that of any new
            category in its column. It is NaN for a missing cell, and for other cells of a column
            that ``fit`` set aside.
        """
        frame = self._named_frame(X)
        query = self._query(frame, y)
        surprise = self._out_of_fold(self._surprise, query, np.maximum)
        by_field, names = self.schema_.by_field(surprise), self._names_in(X)
        if y is not None:
            by_field = np.column_stack([by_field, surprise[:, -1]])
            names = pd.Index([*names, self._target_fields()[0].name], tupleize_cols=False)
        for j, is_unseen in self._unseen_cells(frame, y, query).items():
            by_field[is_unseen, j] = np.log(1 / self._chance_of_new(j))
        return frames.cell_frame(by_field, names, X)

    def _unseen_cells(self, frame: pd.DataFrame, y: Any, query: Query) -> dict[int, np.ndarray]:
        """Return which rows hold a category that ``fit`` did not see, by the field's position."""
        fields = {j: self.schema_.fields[j] for j in self.schema_.fillable.tolist()}
        found = {
            j: f.is_unseen(frame[f.name]) for j, f in fields.items() if f.name in frame.columns
        }
        if y is not None and self._target_fields()[0].kind == "category":
            is_labelled = read_labels(y, len(frame))[0]
            found[self.n_features_in_] = is_labelled & np.isnan(query.numbers[:, -1])
        return {j: own for j, own in found.items() if own.any()}

    def _surprise(self, members: Ensemble, fold: int | None, query: Query) -> np.ndarray:
        columns, n_modelled = self.schema_.columns, len(self.schema_.modelled)
        of_cells = cell_surprise(members, columns, query.cells, query.numbers[:, :n_modelled])
        of_label = self._label_surprise(members, query)
        if fold is None:
            return np.hstack([of_cells, of_label])
        chances = self.conditionals_.chances_beyond(query.numbers, np.full(len(query), fold))
        return combined_surprise(columns, of_cells, of_label, chances)

    def _label_surprise(self, members: Ensemble, query: Query) -> np.ndarray:
        """Return −log of the members' chance of so unusual a label, in a column if there is one."""
        return np.empty((len(query), 0))

    def _out_of_fold(
        self,
        answer: Callable[[Ensemble, int | None, Query], np.ndarray],
        query: Query,
        worse: np.ufunc,
    ) -> np.ndarray:
        """Answer for each row with the members and the fold that did not train on it."""
        if self.conditionals_ is None:
            return in_blocks(partial(answer, self.ensemble_, None), query, self.n_jobs)

        def of_fold(fold: int, rows: Query) -> np.ndarray:
            return in_blocks(partial(answer, self.ensemble_.fold(fold), fold), rows, self.n_jobs)

        if not len(query):
            return of_fold(0, query)
        if self.fold_rule_ is None:  # A row gains nothing from the folds that trained on it.
            return reduce(worse, (of_fold(f, query) for f in range(self.n_folds_)))
        folds = self.fold_rule_(query.numbers[:, : len(self.schema_.modelled)])
        by_fold = np.concatenate([of_fold(f, query[folds == f]) for f in np.unique(folds)])
        return by_fold[np.argsort(folds, kind="stable").argsort()]
