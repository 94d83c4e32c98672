"""The base of the three table estimators: fitting, imputing, sampling and scoring cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length, check_scalar
from sklearn.utils.validation import check_is_fitted

from multicond._compat import Interval, StrOptions, check_sample_weight
from multicond.errors import listed
from multicond.fitting import Seed, check_unmasked, generators, progress_bar
from multicond.tables import frames
from multicond.tables.blending import HeldOut
from multicond.tables.cells import Query
from multicond.tables.ensemble import Ensemble, in_blocks
from multicond.tables.fields import Field, is_gap
from multicond.tables.folds import N_QUARTERS
from multicond.tables.imputation import blend_for_filling, blended_values, mixture_values
from multicond.tables.member import Member
from multicond.tables.preparation import Prepared
from multicond.tables.problem import Objective, Problem
from multicond.tables.recipes import Recipe
from multicond.tables.rows import Rows, canonical_rows
from multicond.tables.sampling import draw
from multicond.tables.schema import training_numbers
from multicond.tables.surprise import cell_surprise, combined_surprise, row_log_probability
from multicond.tables.targets import read_labels
from multicond.tables.training import Trained, train
from multicond.threads import map_in_threads, one_blas_thread

ROWS_FOR_DEFAULT_SIZE = 5000
"""Beyond this many rows, the number of components grows as their fourth root."""
CELLS_FOR_FILLING_BLEND = 8000
"""About this many held-out cells are used to choose the blend for imputation."""


@dataclass(frozen=True)
class Fit:
    """The training data and its folds, which a subclass needs to finish its fit."""

    problem: Problem
    prepared: Prepared
    scoring_members: list[list[Member]]
    """For each quarter of each fold, members that its rows neither trained nor stopped."""
    random: np.random.Generator

    def held_out(self, max_rows: int) -> HeldOut:
        return HeldOut.draw(self.problem, self.prepared.folds, max_rows, self.random)


class BaseTableModel(BaseEstimator):
    """The base class. A subclass sets ``_recipes`` and ``_problem``, and encodes its own target."""

    _recipes: ClassVar[tuple[Recipe, ...]]
    _problem: ClassVar[type[Problem]]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left"), None],
        "categorical_features": ["array-like", None],
        "objective": [StrOptions({"hybrid", "joint", "conditional"})],
        "max_mask_share": [Interval(Real, 0, 1, closed="both")],
        "n_folds": [Interval(Integral, 2, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }
    _generative_weight: ClassVar[float] = 0.15

    def __init__(
        self,
        n_components: int | None = None,
        *,
        categorical_features: Sequence[Any] | None = None,
        objective: str = "hybrid",
        max_mask_share: float = 0.6,
        n_folds: int = 5,
        max_iter: int = 100,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.categorical_features = categorical_features
        self.objective = objective
        self.max_mask_share = max_mask_share
        self.n_folds = n_folds
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _training_rows(
        self, X: Any, targets: np.ndarray | None, sample_weight: Any, groups: Any
    ) -> tuple[list[Field], Rows]:
        """Read a table. ``targets`` are numbers or indices of classes, with NaN for no label."""
        frame = frames.as_frame(X)
        targets = np.zeros(len(frame)) if targets is None else targets
        check_unmasked(sample_weight, "sample_weight")
        check_unmasked(groups, "groups")
        weights = check_sample_weight(
            sample_weight, np.empty((len(frame), 0)), dtype=np.float64, ensure_non_negative=True
        )
        if groups is not None:
            groups = np.asarray(groups, dtype=object)
            if groups.shape not in ((len(frame),), (len(frame), 1)):
                raise ValueError(
                    f"groups must have a value for each of the {len(frame)} rows, but has shape "
                    f"{groups.shape}."
                )
            groups, _ = pd.factorize(groups.ravel(), sort=True)
            # A row with no group is a group by itself.
            groups = np.where(groups < 0, -1 - np.arange(len(groups)), groups)
        check_consistent_length(frame, targets)
        if not weights[~np.isnan(targets)].any():
            raise ValueError("Every labelled row has a sample_weight of zero.")

        self.n_features_in_, self.from_polars_ = frame.shape[1], frames.is_polars(X)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object)
        wanted = [] if self.categorical_features is None else self.categorical_features
        coded = frames.select_columns(frame.columns, wanted, "categorical_features")
        fields = [Field.of(column, name in coded) for name, column in frame.items()]
        numbers = training_numbers(fields, frame)
        return fields, canonical_rows(numbers, targets, weights, groups)

    def _fit_members(
        self,
        prepared: Prepared,
        encode_targets: Callable[[np.ndarray], np.ndarray],
        random: np.random.Generator,
    ) -> Fit:
        """Train each kind of member on each fold, and choose their blend for imputation."""
        rows, schema, folds = prepared.rows, prepared.schema, prepared.folds
        self.schema_, self.conditionals_, self.fold_rule_ = (
            schema,
            prepared.conditionals,
            folds.rule,
        )
        conditional, generative = {
            "hybrid": (1.0, self._generative_weight),
            "joint": (0.0, 1.0),
            "conditional": (1.0, 0.0),
        }[self.objective]
        problem = self._problem(
            schema.columns,
            schema.sources,
            prepared.cells,
            prepared.weights.astype(np.float32),
            encode_targets(prepared.completed[:, -1]),
            ~np.isnan(rows.targets),
            Objective(conditional, generative, self.max_mask_share),
        )
        completions = [problem] * folds.count
        if np.isnan(prepared.numbers).any():
            for fold in range(folds.count):
                completed = prepared.completed_without(fold, random)
                completions[fold] = replace(problem, cells=prepared.cells_of(completed))
        recipes = self._sized_recipes(int(problem.labelled.sum()))
        jobs = [(fold, recipe) for fold in range(folds.count) for recipe in recipes]
        randoms, max_iter = random.spawn(len(jobs)), int(self.max_iter)
        with one_blas_thread(), progress_bar(self, len(jobs) * max_iter, "round") as bar:

            def run(index: int) -> Trained:
                fold, recipe = jobs[index]
                trained = train(
                    problem,
                    completions[fold],
                    folds.of_rows == fold,
                    folds.quarters,
                    recipe,
                    max_iter,
                    randoms[index],
                    bar.update,
                )
                bar.update(max_iter - len(trained.history))
                return trained

            results = map_in_threads(run, range(len(jobs)), self.n_jobs)

        self.n_iter_ = max(len(each.history) for each in results)
        padded = [
            np.pad(each.history, (0, self.n_iter_ - len(each.history)), "edge") for each in results
        ]
        self.history_ = np.mean(padded, axis=0)
        self.converged_ = all(each.converged for each in results)
        by_fold = [
            results[start : start + len(recipes)] for start in range(0, len(jobs), len(recipes))
        ]
        members = [[each.member for each in own] for own in by_fold]
        for_scoring = [
            [each.for_scoring[q] for each in own] for own in by_fold for q in range(N_QUARTERS)
        ]
        fit = Fit(problem, prepared, for_scoring, random)
        held_out = fit.held_out(max(50, CELLS_FOR_FILLING_BLEND // len(schema.columns)))
        weights, shares = blend_for_filling(
            members,
            schema.columns,
            prepared.conditionals,
            held_out,
            prepared.numbers[held_out.rows],
            len(schema.modelled),
        )
        self.ensemble_ = Ensemble(members, weights)
        # Only known cells can test a blend. If the gaps are unlike them, then filling extrapolates,
        # which the regressions do better.
        self.fill_blend_ = shares + (1 - shares) * np.minimum(2 * prepared.gap_shifts(), 1)
        return fit

    def _sized_recipes(self, n_rows: int) -> list[Recipe]:
        factor = max(1, n_rows / ROWS_FOR_DEFAULT_SIZE) ** 0.25
        if self.n_components is not None:
            factor = self.n_components / max(recipe.n_components for recipe in self._recipes)
        return [recipe.scaled(factor) for recipe in self._recipes]

    def _named_frame(self, X: Any) -> pd.DataFrame:
        """Return ``X`` as a frame that has each modelled column under its training name."""
        check_is_fitted(self, "ensemble_")
        frame, names = frames.as_frame(X), self.schema_.names
        if self._matches_by_name(X):
            absent = [names[j] for j in self.schema_.modelled if names[j] not in frame.columns]
            if absent:
                raise ValueError(
                    f"X lacks the columns {listed(absent)}, which were seen in fit. "
                    "If their values are unknown, add them with every cell missing."
                )
            return frame
        if frame.shape[1] != len(names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{len(names)} features as input."
            )
        return frame.set_axis(pd.Index(names), axis=1)

    def _matches_by_name(self, X: Any) -> bool:
        """Return whether to match columns by name. Otherwise they are matched by position."""
        names = self.schema_.names
        was_named = names != list(range(len(names)))
        return frames.has_names(X) and (was_named or set(names) <= set(X.columns))

    def _names_in(self, X: Any) -> pd.Index:
        """Return the names that the training columns have in ``X``."""
        by_position = frames.has_names(X) and not self._matches_by_name(X)
        return pd.Index(X.columns if by_position else self.schema_.names)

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

    def _generator(self, random_state: Seed) -> np.random.Generator:
        return generators(self.random_state if random_state is None else random_state)[0]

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
            A column that was empty, nested or identifier-like in ``fit`` is not filled.
        """
        tables = [table for table, _ in self._complete(X, draws, random_state, y, columns)]
        return tables[0] if draws is None else tables

    def _complete(
        self, X: Any, draws: int | None, random_state: Seed, y: Any, columns: Sequence[Any] | None
    ) -> list[tuple[Any, np.ndarray]]:
        """Return each completion of ``X``, with the labels that go with it where ``y`` has gaps."""
        frame, schema = self._named_frame(X), self.schema_
        query, wanted = self._query(frame, y), frame.columns
        if columns is not None:
            given = pd.Index(X.columns) if frames.has_names(X) else wanted
            wanted = wanted[given.isin(frames.select_columns(given, columns, "columns"))]
        # An unseen level is NaN among the numbers, but it is a known cell.
        gaps = {j: is_gap(frame[n]) for j in schema.fillable if (n := schema.names[j]) in wanted}
        gaps = {j: own for j, own in gaps.items() if own.any()}

        def filled_with(values: np.ndarray) -> Any:
            values, filled = schema.by_field(values, schema.constants), {}
            for j, own in gaps.items():
                field = schema.fields[j]
                position = frame.columns.get_loc(field.name)
                filled[position] = field.filled(frame[field.name], own, values[own, j])
            return frames.with_columns(X, frame, filled)

        unlabelled = np.zeros(len(query), bool) if y is None else ~read_labels(y, len(query))[0]
        if draws is None:
            values = np.full((len(query), len(schema.columns)), np.nan)
            if gaps:
                rows = np.any(list(gaps.values()), axis=0)
                values[rows] = in_blocks(self._best_values, query[rows], self.n_jobs)
            return [(filled_with(values), self._best_labels(frame[unlabelled]))]
        check_scalar(draws, "draws", Integral, min_val=1)
        if self.conditionals_ is None:
            raise ValueError(
                "This model was saved by multicond 0.2, and lacks what valid draws need. Fit it "
                "again."
            )
        random = self._generator(random_state)
        with one_blas_thread():
            drawn = (self._drawn_values(query, random) for _ in range(draws))
            return [(filled_with(each), self._as_labels(each[unlabelled, -1])) for each in drawn]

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

    def _drawn_values(self, query: Query, random: np.random.Generator) -> np.ndarray:
        """Start Gibbs sampling from a draw of the mixtures, in which the gaps already agree."""
        schema, rows = self.schema_, np.isnan(query.numbers).any(axis=1)
        n_modelled, start = len(schema.modelled), np.full(query.numbers.shape, np.nan)
        drawn = draw(self.ensemble_, schema.columns, query.cells[rows], random)
        start[rows, :n_modelled] = drawn.numbers[:, :n_modelled]
        parameters = self.conditionals_.draw_parameters(random)
        return self.conditionals_.draw(query.numbers, start, parameters, random)

    def sample(
        self, n_samples: int = 1, given: Mapping[Any, Any] | None = None, random_state: Seed = None
    ) -> Any:
        """Draw new rows.

        Drawn cells often repeat training values, so the rows are not anonymous.

        Parameters
        ----------
        n_samples : int, default=1
            Number of rows.
        given : dict, default=None
            Fixed values by column name, which may include the target. The other columns are drawn
            conditionally on them. For that, a number outside the training range is clipped to it.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` is used.

        Returns
        -------
        rows : DataFrame of shape (n_samples, n_features) or (n_samples, n_features + 1)
            The training columns with their types, followed by the target if there is one. A column
            that was empty, nested or identifier-like in ``fit`` is left empty. It is a polars frame
            if the model was fitted to one.
        """
        check_is_fitted(self, "ensemble_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        schema, n_fields = self.schema_, self.n_features_in_
        fields = schema.fields + self._target_fields()
        fixed = schema.read_given(fields, given)
        cells = schema.encode(fixed[None, :n_fields], derive=False)[np.zeros(n_samples, int)]
        target = None if np.isnan(fixed[n_fields:]).all() else self._encode_target(fixed[-1])
        with one_blas_thread():
            drawn = draw(
                self.ensemble_, schema.columns, cells, self._generator(random_state), target
            )
        numbers = schema.by_field(drawn.numbers, schema.constants)
        if self._target_fields():
            numbers = np.column_stack([numbers, self._decode_targets(drawn.targets)])
        numbers = np.where(np.isnan(fixed), numbers, fixed)
        frame = pd.DataFrame(
            {f.name: f.to_series(own) for f, own in zip(fields, numbers.T, strict=True)}
        )
        return frames.to_polars(frame) if self.from_polars_ else frame

    def _target_fields(self) -> list[Field]:
        return []

    def _encode_target(self, number: float) -> float:
        """Return a target as ``sampling.draw`` takes it."""
        return number

    def _decode_targets(self, drawn: np.ndarray) -> np.ndarray:
        """Return the targets of ``sampling.draw`` as their field's numbers."""
        return drawn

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
        columns = self.schema_.columns

        def score(members: Ensemble, _: int | None, query: Query) -> np.ndarray:
            numbers = query.numbers[:, : len(self.schema_.modelled)]
            return row_log_probability(members, columns, query.cells, numbers)

        return self._out_of_fold(score, self._query(self._named_frame(X)), np.minimum)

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
            comparable whatever their units. With ``y``, the last column is the label's. It is NaN
            for a missing cell, for a category not seen in ``fit``, and for a column that ``fit``
            set aside.
        """
        frame = self._named_frame(X)
        surprise = self._out_of_fold(self._surprise, self._query(frame, y), np.maximum)
        by_field, names = self.schema_.by_field(surprise), self._names_in(X)
        if y is not None:
            by_field = np.column_stack([by_field, surprise[:, -1]])
            names = pd.Index([*names, self._target_fields()[0].name], tupleize_cols=False)
        return frames.cell_frame(by_field, names, X)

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

        if self.fold_rule_ is None:  # A row gains nothing from the folds that trained on it.
            return reduce(worse, (of_fold(f, query) for f in range(len(self.ensemble_.members))))
        folds = self.fold_rule_(query.numbers[:, : len(self.schema_.modelled)])
        by_fold = np.concatenate([of_fold(f, query[folds == f]) for f in np.unique(folds)])
        return by_fold[np.argsort(folds, kind="stable").argsort()]
