"""What harmoniums with and without a label share: input, the training loop and sampling."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted

from multicond.kernels.random import new_streams
from multicond.models.harmonium.likelihood import pseudo_likelihood
from multicond.models.harmonium.sampler import Model, pack, run_chains
from multicond.models.harmonium.training import (
    NO_HINGE,
    Data,
    Hinge,
    Optimiser,
    plan_gradient,
    train_epoch,
)
from multicond.models.harmonium.units import GAUSSIAN, UNIT_TYPES, Units, Visible, types_of
from multicond.solvers.adam import new_adam
from multicond.solvers.objective import Objective, Term, resolve_objective
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.errors import listed
from multicond.utils.state import SOME, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import progress_bar, validate_matrix, warn_user
from multicond.utils.views import balancing_scales

INITIAL_WEIGHT_SD = 0.01
MONITORED_DOCUMENTS = 128
MAX_UNITS_FOR_PCD = 200
"""Persistent contrastive divergence (PCD) is unstable with many more visible units than this."""
LARGEST_SINGULAR_VALUE = 0.99
LARGEST_STRETCH = 4
"""Balancing multiplies a standardised column by at most this, because the model cannot give a
Gaussian unit a variance above 1 / (1 − LARGEST_SINGULAR_VALUE²)."""

NextHinge = Callable[[int], Hinge]
"""Given an epoch, return any classifier whose loss is to be lowered during it."""


class BaseHarmonium(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """A harmonium over visible units of three types and any number of classes, including none."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "views": [Mapping, None],
        "units": [StrOptions(set(UNIT_TYPES)), Mapping],
        "hidden_units": [StrOptions({"gaussian", "binary"})],
        "binarize": [Interval(Real, 0, None, closed="left"), None],
        "sampler": [StrOptions({"auto", "cd", "pcd"})],
        "solver": [StrOptions({"adam", "sgd"})],
        "momentum": [Interval(Real, 0, 1, closed="left")],
        "balance_views": ["boolean"],
        "n_steps": [Interval(Integral, 1, None, closed="left")],
        "batch_size": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "weight_decay": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    @abstractmethod
    def _terms(self) -> list[Term]:
        """Return the terms of the objective."""

    def _validate_params(self) -> None:
        super()._validate_params()
        self._terms()
        for view, kind in self.units.items() if isinstance(self.units, Mapping) else ():
            if view not in (self.views or ()) or kind not in UNIT_TYPES:
                raise ValueError(
                    f"units has {view!r}: {kind!r}. Each key must be one of the views, "
                    f"{list(self.views or ())}, and each value one of the types {list(UNIT_TYPES)}."
                )

    def _visible(self, X: ArrayLike, reset: bool = False) -> Visible:
        """Return the states of the visible units."""
        if not reset:
            check_is_fitted(self, "components_")
        data = validate_matrix(self, X, reset=reset)
        if not reset:
            return self._units().encode(data, self.binarize)
        names = getattr(self, "feature_names_in_", None)
        units = Units.learn(data, types_of(self.units, self.views, data.shape[1], names))
        units = units._replace(scale=units.scale * self._balance(units.types))
        self.unit_types_, self.categories_, self.mean_, self.scale_ = units
        visible = units.encode(data, self.binarize)
        if len(erased := units.erased_columns(data, visible)):
            shown = erased if names is None else names[erased]
            warn_user(
                f"Every value in the columns {listed(shown.tolist())} "
                f"is above binarize={self.binarize}, so they all become 1 and tell the model "
                "nothing. For measurements, use units='gaussian', or raise binarize."
            )
        return visible

    def _units(self) -> Units:
        return Units(self.unit_types_, self.categories_, self.mean_, self.scale_)

    @property
    def _is_binary(self) -> bool:
        return self.hidden_units == "binary"

    @property
    def _n_bias_units(self) -> int:
        """Binary hidden units take their biases from one extra visible unit that is always 1."""
        return 1 if self._is_binary else 0

    @property
    def _has_default_units(self) -> bool:
        """Whether units are Bernoulli and hidden units Gaussian, which the likelihoods require."""
        return self.units == "bernoulli" and not self._is_binary

    def _pack(self, weights: np.ndarray, biases: np.ndarray) -> Model:
        """Build the kernels' model from rows for the units, any hidden biases, and the classes."""
        n_words, sizes, n_reals = self._units().sizes
        return pack(weights, biases, n_words, sizes, n_reals + self._n_bias_units, self._is_binary)

    def _with_constant(self, reals: np.ndarray) -> np.ndarray:
        return np.hstack([reals, np.ones((len(reals), self._n_bias_units))], dtype=np.float32)

    def _project(self, visible: Visible) -> np.ndarray:
        """Return the hidden units' input, Wᵀx plus their biases."""
        return visible @ self.components_.T + self.intercept_hidden_

    def _mean_hidden(self, inputs: np.ndarray) -> np.ndarray:
        return expit(inputs) if self._is_binary else inputs

    def _train(
        self, visible: Visible, labels: np.ndarray, next_hinge: NextHinge = lambda _: NO_HINGE
    ) -> None:
        """Fit and store the parameters."""
        n_documents, units = len(labels), self._units()
        random_state = check_random_state(self.random_state)
        names = getattr(self, "feature_names_in_", None)
        objective = resolve_objective(self._terms(), self.views, self.n_features_in_, names)
        # Small data get small batches, so that an epoch still makes a useful number of updates.
        auto_size = np.clip(n_documents // 50, 4, 100)
        batch_size = int(
            min(auto_size if self.batch_size == "auto" else self.batch_size, n_documents)
        )
        n_batches = -(-n_documents // batch_size)

        class_shares = np.bincount(labels[labels >= 0]) / np.count_nonzero(labels >= 0)
        biases = np.concatenate(
            [units.biases(visible), np.zeros(self._n_bias_units), np.log(class_shares)]
        )
        model = self._pack(
            random_state.normal(0, INITIAL_WEIGHT_SD, (len(biases), self.n_components)), biases
        )
        is_small = model.n_visible <= MAX_UNITS_FOR_PCD and not visible.reals.size
        persistent = self.sampler == "pcd" or (self.sampler == "auto" and is_small)
        plan = plan_gradient(
            objective,
            model,
            units.columns,
            n_documents,
            batch_size,
            self.n_steps,
            persistent,
            random_state,
        )
        optimiser, n_updates = self._optimiser(model), int(self.max_iter) * n_batches
        streams, on = new_streams(random_state), visible.on
        csr = on.indptr.astype(np.intp), on.indices.astype(np.int32, copy=False)
        data = Data(*csr, self._with_constant(visible.reals), labels)
        shuffler = np.random.default_rng(random_state.randint(2**31))
        monitored = shuffler.permutation(n_documents)[:MONITORED_DOCUMENTS]
        monitor = self._monitor(model, objective, visible.take(monitored), labels[monitored])

        history, constant_units = [], visible.constant_units
        with one_blas_thread(), progress_bar(self, self.max_iter, "epoch") as bar:
            for epoch in range(self.max_iter):
                order, hinge = shuffler.permutation(n_documents), next_hinge(epoch)
                first = epoch * n_batches
                rates = np.full(n_batches, float(self.learning_rate))
                if optimiser.is_adam:
                    rates *= 1 - (first + np.arange(n_batches)) / n_updates
                train_epoch(
                    model, plan, optimiser, data, hinge, order, batch_size, first, rates, streams
                )
                if not np.isfinite(model.table.sum()):
                    raise FloatingPointError("Training diverged. Lower the learning_rate.")
                if visible.reals.size and not self._is_binary:
                    _keep_normalisable(model)
                # A constant unit gets no weights, so that a new value in it changes no prediction.
                model.table[constant_units, : model.n_hidden] = 0
                self._store(model)
                history.append(monitor())
                bar.update()
        self.history_, self.n_iter_ = np.array(history), self.max_iter

    def _balance(self, types: np.ndarray) -> np.ndarray:
        """Return what each standardised Gaussian column is divided by, to balance the views."""
        views = self.views if self.balance_views else None
        names = getattr(self, "feature_names_in_", None)
        return np.maximum(balancing_scales(views, types == GAUSSIAN, names), 1 / LARGEST_STRETCH)

    def _optimiser(self, model: Model) -> Optimiser:
        penalties = np.zeros(model.table.shape, np.float32)
        penalties[:, :-1] = self.weight_decay  # Biases are not decayed.
        adam, velocities = new_adam(penalties, second_decay=0.999), np.zeros_like(penalties).ravel()
        return Optimiser(self.solver == "adam", adam, velocities, float(self.momentum))

    def _store(self, model: Model) -> None:
        n_units = model.n_visible - self._n_bias_units
        weights, biases = (
            model.table[:, : model.n_hidden].astype(float),
            model.table[:, -1].astype(float),
        )
        self.components_, self.intercept_visible_ = weights[:n_units].T, biases[:n_units]
        self.intercept_hidden_ = weights[n_units : model.n_visible].sum(axis=0)
        if len(weights) > model.n_visible:
            self.class_components_ = weights[model.n_visible :].T
            self.intercept_class_ = biases[model.n_visible :]

    def _monitor(
        self, model: Model, objective: Objective, visible: Visible, labels: np.ndarray
    ) -> Callable[[], float]:
        """Return a function that gives a cheap proxy for the objective on a few documents."""
        weights, units = objective.column_weights, self._units()
        if self._has_default_units:
            entries = np.array(visible.on.nonzero(), np.int32)
            arguments = entries, labels, weights.astype(np.float32), objective.label_weight
            return lambda: pseudo_likelihood(model, *arguments)

        def reconstruction() -> float:
            inputs, known = self._project(visible), labels >= 0
            natural = self._embed(inputs) @ self.components_ + self.intercept_visible_
            total = np.sum(units.log_probabilities(visible, natural) * weights[units.columns])
            if known.any():
                total += (
                    objective.label_weight * self._log_posterior(inputs)[known, labels[known]].sum()
                )
            return total / len(labels)

        return reconstruction

    def _embed(self, inputs: np.ndarray) -> np.ndarray:
        """Return E[h | x]."""
        return self._mean_hidden(inputs)

    def _sample(
        self,
        starts: np.ndarray,
        labels: np.ndarray,
        n_steps: int,
        random_state: np.random.RandomState,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run a Gibbs chain for each label, and return the rows and labels at which they end.

        Chain i starts from independent units with the probabilities ``frequencies_[starts[i]]``.
        """
        hidden_biases = self.intercept_hidden_[:, None][:, : self._n_bias_units]
        classes = getattr(self, "class_components_", hidden_biases[:, :0])
        biases = (
            self.intercept_visible_,
            np.zeros(self._n_bias_units),
            getattr(self, "intercept_class_", []),
        )
        model = self._pack(
            np.hstack([self.components_, hidden_biases, classes]).T, np.concatenate(biases)
        )
        frequencies, units = np.atleast_2d(self.frequencies_), self._units()
        X, drawn = np.zeros((len(labels), self.n_features_in_)), labels.copy()
        streams = new_streams(random_state)
        with one_blas_thread():
            for batch in gen_batches(len(labels), 256):
                probabilities = frequencies[starts[batch]]
                first = np.array(
                    np.nonzero(random_state.random_sample(probabilities.shape) < probabilities),
                    np.int32,
                )
                reals = self._with_constant(np.zeros((len(probabilities), len(self.mean_))))
                entries, reals, drawn[batch] = run_chains(
                    model, first, reals, labels[batch], n_steps, streams
                )
                X[batch] = units.decode(entries, reals[:, : len(self.mean_)])
        return self._with_less_noise(X), drawn

    def _with_less_noise(self, X: np.ndarray) -> np.ndarray:
        """Return drawn rows whose noise is no wider than it would be without balancing.

        A Gaussian unit's noise has a variance of 1, which is more than a column has in all once it
        is scaled down. The noise of a drawn row is what its reconstruction leaves over.
        """
        balance, units = self._balance(self.unit_types_), self._units()
        if (balance > 1).any():
            visible = units.encode(X, binarize=None)
            natural = (
                self._embed(self._project(visible)) @ self.components_ + self.intercept_visible_
            )
            noise = visible.reals - natural[:, -len(balance) :]
            X[:, units.types == GAUSSIAN] -= units.scale * noise * np.maximum(1 - 1 / balance, 0)
        return X

    def _check_state(self, check: Checker) -> None:
        check.array("unit_types_", np.str_, self.n_features_in_)
        n_words, n_variables, n_reals = (
            int(np.sum(self.unit_types_ == kind))
            for kind in ("bernoulli", "categorical", "gaussian")
        )
        is_known = n_words + n_variables + n_reals == self.n_features_in_
        check.require(is_known, "unit_types_", "has an unknown type")
        check.length("categories_", n_variables)
        for i, categories in enumerate(self.categories_):
            check.part(f"categories_[{i}]", categories, np.float64, SOME)
        n_visible = n_words + sum(map(len, self.categories_)) + n_reals
        check.array("mean_", np.float64, n_reals)
        check.array("scale_", np.float64, n_reals)
        check.array("intercept_visible_", np.float64, n_visible)
        (n_hidden,) = check.array("intercept_hidden_", np.float64, SOME)
        check.array("components_", np.float64, n_hidden, n_visible)


def _keep_normalisable(model: Model) -> None:
    """Cap the singular values of the weights between Gaussian visible and hidden units.

    The density can be normalised only if they are all below 1.
    """
    block = model.table[model.category_starts[-1] : model.n_visible, : model.n_hidden]
    left, singular_values, right = np.linalg.svd(block, full_matrices=False)
    block[:] = left * np.minimum(singular_values, LARGEST_SINGULAR_VALUE) @ right
