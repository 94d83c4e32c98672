"""What the three table estimators share in ``fit``: parameters, reading, and training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.identifiers import with_patterns
from multicond.models.tables.encoding.rows import Rows, canonical_rows
from multicond.models.tables.encoding.schema import training_numbers
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.queries.imputation import blend_for_filling
from multicond.models.tables.training.blending import HeldOut
from multicond.models.tables.training.folds import N_QUARTERS
from multicond.models.tables.training.loop import Trained, train
from multicond.models.tables.training.muted_columns import with_muted_columns
from multicond.models.tables.training.preparation import Prepared
from multicond.models.tables.training.problem import Objective, Problem
from multicond.models.tables.training.recipes import Recipe
from multicond.utils.compat import Interval, StrOptions, check_sample_weight
from multicond.utils.errors import listed
from multicond.utils.state import Checker
from multicond.utils.threads import map_in_threads, one_blas_thread
from multicond.utils.validation import Seed, check_unmasked, progress_bar, warn_user

ROWS_FOR_DEFAULT_SIZE = 5000
"""Beyond this many rows, the number of components grows as their fourth root."""
MAX_ROWS_FOR_MUTED = 20_000
CELLS_FOR_FILLING_BLEND = 8000
"""About this many held-out cells are used to choose the blend for imputation."""


@dataclass(frozen=True)
class Fit:
    """The training data and its folds, which a subclass needs to finish its fit."""

    problem: Problem
    prepared: Prepared
    scoring_members: list[list[Member]]
    """For each quarter of each fold, members that its rows neither trained nor stopped."""
    judged: np.ndarray
    """Which rows have a label, and are in a fold that has members."""
    random: np.random.Generator

    def held_out(self, max_rows: int) -> HeldOut:
        return HeldOut.draw(self.problem, self.prepared.folds, self.judged, max_rows, self.random)


def read_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    check_unmasked(sample_weight, "sample_weight")
    return check_sample_weight(
        sample_weight, np.empty((n_rows, 0)), dtype=np.float64, ensure_non_negative=True
    )


def read_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """Return an integer for each row's group. A row with no group is a group by itself."""
    if groups is None:
        return None
    check_unmasked(groups, "groups")
    groups = np.asarray(groups, dtype=object)
    if groups.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"groups must have a value for each of the {n_rows} rows, but has shape {groups.shape}."
        )
    codes, _ = pd.factorize(groups.ravel(), sort=True)
    return np.where(codes < 0, -1 - np.arange(n_rows), codes)


class EnsembleEstimator(BaseEstimator):
    """A subclass sets ``_recipes`` and ``_problem``, and encodes its own target."""

    _recipes: ClassVar[tuple[Recipe, ...]]
    _problem: ClassVar[type[Problem]]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left"), None],
        "categorical_features": ["array-like", None],
        "identifiers": ["array-like", Mapping, None],
        "min_count": [Interval(Integral, 1, None, closed="left")],
        "drop_rules": ["array-like", StrOptions({"all"}), None],
        "objective": [StrOptions({"hybrid", "joint", "conditional"})],
        "max_mask_share": [Interval(Real, 0, 1, closed="both")],
        "n_folds": [Interval(Integral, 2, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }
    _generative_weight: ClassVar[float] = 0.15
    # With metadata routing, the groups that a search's splitter gets reach our own folds too.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        n_components: int | None = None,
        *,
        categorical_features: Sequence[Any] | None = None,
        identifiers: Sequence[Any] | Mapping[Any, bool] | None = None,
        min_count: int = 5,
        drop_rules: Sequence[Any] | str | None = None,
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
        self.identifiers = identifiers
        self.min_count = min_count
        self.drop_rules = drop_rules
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
        weights, groups = read_weights(sample_weight, len(frame)), read_groups(groups, len(frame))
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
        fields, guessed = with_patterns(fields, frame, numbers, targets, self._declared(frame))
        if guessed:
            warn_user(
                f"These columns look like identifiers, and are set aside: {listed(guessed)}. "
                f"To use one, pass identifiers={{{guessed[0]!r}: False}}, or --keep to the command."
            )
        return fields, canonical_rows(numbers, targets, weights, groups)

    def _declared(self, frame: pd.DataFrame) -> dict[Any, bool]:
        """Return whether each column that ``identifiers`` names is one."""
        said = [] if self.identifiers is None else self.identifiers
        names = frames.select_columns(frame.columns, said, "identifiers")
        if isinstance(said, Mapping):
            return dict(zip(names, map(bool, said.values()), strict=True))
        return dict.fromkeys(names, True)

    def _fit_members(
        self,
        prepared: Prepared,
        targets: np.ndarray,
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
            schema.is_muted,
            prepared.cells,
            prepared.weights.astype(np.float32),
            targets,
            ~np.isnan(rows.targets),
            Objective(conditional, generative, self.max_mask_share),
        )
        self.n_folds_, n_trained = folds.count, self._n_trained_folds(problem, folds.count)
        completions = [problem] * n_trained
        if np.isnan(prepared.numbers).any():
            for fold in range(n_trained):
                completed = prepared.completed_without(fold, random)
                completions[fold] = replace(problem, cells=prepared.cells_of(completed))
        unmuted = schema.encode(rows.numbers[:MAX_ROWS_FOR_MUTED], derive=False)
        recipes = self._sized_recipes(int(problem.labelled.sum()))
        jobs = [(fold, recipe) for fold in range(n_trained) for recipe in recipes]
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
                own_rows = np.flatnonzero(folds.of_rows[: len(unmuted)] != fold)
                return replace(
                    trained, member=with_muted_columns(trained.member, problem, unmuted, own_rows)
                )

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
        fit = Fit(
            problem, prepared, for_scoring, problem.labelled & (folds.of_rows < n_trained), random
        )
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

    def _n_trained_folds(self, problem: Problem, n_folds: int) -> int:
        return n_folds

    def _sized_recipes(self, n_rows: int) -> list[Recipe]:
        factor = max(1, n_rows / ROWS_FOR_DEFAULT_SIZE) ** 0.25
        if self.n_components is not None:
            factor = self.n_components / max(recipe.n_components for recipe in self._recipes)
        return [recipe.scaled(factor) for recipe in self._recipes]

    def _named_frame(self, X: Any) -> pd.DataFrame:
        """Return ``X`` as a frame that has each column that is read under its training name."""
        check_is_fitted(self, "ensemble_")
        frame, names = frames.as_frame(X, needs_rows=False), self.schema_.names
        if self._matches_by_name(X):
            absent = [names[j] for j in self.schema_.inputs if names[j] not in frame.columns]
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

    def _check_ensemble(self, check: Checker, n_classes: int = 1, n_targets: int = 0) -> None:
        """Check what all table models hold. ``n_targets`` is 1 if the target is a number."""
        schema = self.schema_
        schema.check(self.n_features_in_)
        n_levels = np.array([len(column.shares) for column in schema.columns])
        self.ensemble_.check(n_levels, n_classes, n_targets)
        if self.conditionals_ is None:  # Release 0.2 had no regressions.
            return
        fields = [schema.fields[j] for j in schema.modelled]
        n_values = [len(field.values) if field.kind == "category" else None for field in fields]
        if hasattr(self, "target_"):
            n_values.append(None if n_targets else n_classes)
        check.numbers("n_folds_", kind=Integral)
        n_folds = self.n_folds_
        self.conditionals_.check(n_values, n_folds)
        check.array("fill_blend_", np.float64, 2, len(fields))
        if self.fold_rule_ is not None:
            Checker(self.fold_rule_).numbers("salt", kind=Integral)
            Checker(self.fold_rule_).array("cuts", np.float64, n_folds - 1)
