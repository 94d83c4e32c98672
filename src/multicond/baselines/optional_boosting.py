"""LightGBM and CatBoost on raw tables, as the table models are compared with them.

Both treat text columns as categories, handle missing cells natively, and use one thread. CatBoost
is in the optional extra ``peers``. Each library is imported only when a model is fitted.
"""

from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.utils.validation import check_is_fitted

from multicond.utils.errors import InputError

PEERS = ("catboost",)
N_FOLDS = 5
MAX_ROUNDS = 3000
PATIENCE = 50
MAX_MASK_SHARE = 0.6
LIGHTGBM_SETTINGS = {
    "learning_rate": 0.05,
    "num_leaves": 15,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.6,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "num_threads": 1,
    # Left to itself, LightGBM chooses between rows and columns by timing both, so fits could vary.
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}
SINGLE_LIGHTGBM_SETTINGS = LIGHTGBM_SETTINGS | {
    "learning_rate": 0.1,
    "num_leaves": 63,
    "min_data_in_leaf": 20,
    "feature_fraction": 1.0,
    "bagging_fraction": 1.0,
}
MANY_CLASSES = 11
SETTINGS_FOR_MANY_CLASSES = {"iterations": 300, "one_hot_max_size": 255}
"""CatBoost keeps a statistic of each category for each class, which makes it slow with many."""


def require_peers(*libraries: str) -> None:
    """Say how to install the libraries, if any is absent."""
    if absent := [name for name in libraries if find_spec(name) is None]:
        raise InputError(
            f"This needs {' and '.join(absent)}: install multicond with its [peers] extra. "
            "In a checkout, run: pip install --editable '.[peers]'"
        )


def peer_versions() -> dict[str, str]:
    """Return the version of each library that is installed."""
    return {name: version(name) for name in PEERS if find_spec(name)}


def needs_peers(estimator: str) -> bool:
    """Whether an estimator, given by its full name, is built on an optional library."""
    return estimator.startswith(f"{__name__}.DefaultCatBoost")


class _Booster(BaseEstimator):
    """Reads a table as a matrix in which each category is the index of its level."""

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        frame = pd.DataFrame(X)
        self.columns_ = frame.columns
        self.levels_ = {
            j: pd.Index(column.dropna().unique())
            for j, (_, column) in enumerate(frame.items())
            if not pd.api.types.is_numeric_dtype(column)
        }
        if not is_classifier(self):
            return self._matrix(frame), np.asarray(y, float)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return self._matrix(frame), labels

    def _matrix(self, X: Any) -> np.ndarray:
        """A gap and an unseen level both become NaN."""
        check_is_fitted(self, "levels_")
        frame = pd.DataFrame(X)[self.columns_]
        matrix = np.empty(frame.shape)
        for j, (_, column) in enumerate(frame.items()):
            if j in self.levels_:
                codes = self.levels_[j].get_indexer(column)
                matrix[:, j] = np.where(codes < 0, np.nan, codes)
            else:
                matrix[:, j] = column.to_numpy(float, na_value=np.nan)
        return matrix


class _LikeliestClassMixin(ClassifierMixin):
    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _FoldedLightGBM(_Booster):
    _settings, _patience, _n_folds, _n_models = LIGHTGBM_SETTINGS, PATIENCE, N_FOLDS, N_FOLDS

    def __init__(self, n_masked_copies: int = 0, random_state: int | None = None) -> None:
        self.n_masked_copies = n_masked_copies
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        lightgbm = import_module("lightgbm")
        matrix, targets = self._read_training(X, y)
        random = np.random.default_rng(self.random_state)
        seed = int(random.integers(2**31))
        folds = StratifiedKFold if is_classifier(self) else KFold
        splitter = folds(self._n_folds, shuffle=True, random_state=seed)
        copies = with_masked_copies(matrix, self.n_masked_copies, random)

        def dataset(rows: np.ndarray, reference: Any = None) -> Any:
            """Return some rows with their masked copies, so that copies stay in one fold."""
            return lightgbm.Dataset(
                copies[:, rows].reshape(-1, matrix.shape[1]),
                np.tile(targets[rows], len(copies)),
                categorical_feature=list(self.levels_),
                reference=reference,
            )

        self.boosters_ = []
        for training_rows, validation_rows in list(splitter.split(matrix, targets))[
            : self._n_models
        ]:
            training = dataset(training_rows)
            booster = lightgbm.train(
                self._settings | self._objective() | {"seed": seed},
                training,
                MAX_ROUNDS,
                valid_sets=[dataset(validation_rows, training)],
                callbacks=[lightgbm.early_stopping(self._patience, verbose=False)],
            )
            self.boosters_.append(booster)
        return self

    def _objective(self) -> dict[str, Any]:
        if not is_classifier(self):
            return {"objective": "regression"}
        if len(self.classes_) == 2:
            return {"objective": "binary"}
        return {"objective": "multiclass", "num_class": len(self.classes_)}

    def _average(self, X: Any) -> np.ndarray:
        matrix = self._matrix(X)
        return np.mean([each.predict(matrix, num_threads=1) for each in self.boosters_], axis=0)


def with_masked_copies(
    matrix: np.ndarray, n_copies: int, random: np.random.Generator
) -> np.ndarray:
    """Stack a matrix on copies of it, in which each row loses cells at a rate from U(0, 0.6)."""
    rates = random.uniform(0, MAX_MASK_SHARE, (n_copies, len(matrix), 1))
    masked = np.where(random.random((n_copies, *matrix.shape)) < rates, np.nan, matrix)
    return np.concatenate([matrix[None], masked])


class FoldedLightGBMClassifier(_LikeliestClassMixin, _FoldedLightGBM):
    """The mean probabilities of five LightGBM models, each stopped early on its own fold.

    ``n_masked_copies`` adds copies of the rows with random gaps, to train and to validate on.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        mean = self._average(X)
        return np.column_stack([1 - mean, mean]) if mean.ndim == 1 else mean


class FoldedLightGBMRegressor(RegressorMixin, _FoldedLightGBM):
    """The mean prediction of five LightGBM models, each stopped early on its own fold.

    ``n_masked_copies`` adds copies of the rows with random gaps, to train and to validate on.
    """

    def predict(self, X: Any) -> np.ndarray:
        return self._average(X)


class _SingleLightGBM(_FoldedLightGBM):
    _settings, _patience, _n_folds, _n_models = SINGLE_LIGHTGBM_SETTINGS, 20, 10, 1


class SingleLightGBMClassifier(_SingleLightGBM, FoldedLightGBMClassifier):
    """One LightGBM model with large trees, stopped on a tenth of the rows, for a large table."""


class SingleLightGBMRegressor(_SingleLightGBM, FoldedLightGBMRegressor):
    """One LightGBM model with large trees, stopped on a tenth of the rows, for a large table."""


class _DefaultCatBoost(_Booster):
    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        require_peers("catboost")
        catboost = import_module("catboost")
        matrix, targets = self._read_training(X, y)
        estimator = catboost.CatBoostRegressor
        settings = {}
        if is_classifier(self):
            estimator = catboost.CatBoostClassifier
            if len(self.classes_) > MANY_CLASSES:
                settings = SETTINGS_FOR_MANY_CLASSES
        self.model_ = estimator(
            **settings,
            cat_features=list(self.levels_),
            random_seed=self.random_state,
            thread_count=1,
            allow_writing_files=False,
            verbose=False,
        ).fit(self._with_integer_levels(matrix), targets)
        return self

    def _with_integer_levels(self, matrix: np.ndarray) -> pd.DataFrame:
        """CatBoost refuses NaN in a category, so there a gap is a level of its own."""
        frame = pd.DataFrame(matrix)
        for j in self.levels_:
            frame[j] = frame[j].fillna(-1).astype(int)
        return frame


class DefaultCatBoostClassifier(_LikeliestClassMixin, _DefaultCatBoost):
    """CatBoost at its defaults, unless there are over 11 classes."""

    def predict_proba(self, X: Any) -> np.ndarray:
        frame = self._with_integer_levels(self._matrix(X))
        return self.model_.predict_proba(frame, thread_count=1)


class DefaultCatBoostRegressor(RegressorMixin, _DefaultCatBoost):
    """CatBoost at its defaults."""

    def predict(self, X: Any) -> np.ndarray:
        frame = self._with_integer_levels(self._matrix(X))
        return self.model_.predict(frame, thread_count=1)
