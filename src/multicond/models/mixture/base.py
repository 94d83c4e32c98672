"""What a fitted Gaussian mixture answers: classes, densities, filled cells and drawn rows."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_softmax, logsumexp
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from multicond.models.mixture.components import Components
from multicond.models.mixture.covariance import COVARIANCE_TYPES
from multicond.utils.labels import PartlyLabelledClassifierMixin, class_codes
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, has_masked_entries


class BaseMixture(PartlyLabelledClassifierMixin, BaseEstimator):
    """The queries of ``MixtureClassifier``, which read only its public fitted attributes."""

    classes_: np.ndarray
    component_classes_: np.ndarray

    def _validate_rows(self, X: ArrayLike, reset: bool = False) -> np.ndarray:
        if not reset:
            check_is_fitted(self, "means_")
        if has_masked_entries(X):
            X = np.ma.array(X, dtype=np.float64).filled(np.nan)
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")

    def _components(self) -> Components:
        covariance = COVARIANCE_TYPES[self.covariance_type](*self.means_.shape)
        log_weights = np.log(np.maximum(self.weights_, np.finfo(float).tiny))
        return covariance.components(log_weights, self.means_, covariance.stack(self.covariances_))

    def _owners(self) -> np.ndarray:
        """Return the index among ``classes_`` of each component's class."""
        return np.searchsorted(self.classes_, self.component_classes_)

    def _split_constant(self, data: np.ndarray) -> tuple[Components, np.ndarray, np.ndarray]:
        """Return the components, the rows to score under them, and the rest of each log density.

        Cells of constant columns are scored apart, under one Gaussian for all components, and then
        treated as missing. Their part can be large enough to round away the classes' differences.
        """
        components, constant = self._components(), self.constant_features_
        data = components.clip(data)
        variances = self.weights_ @ components.variances()[:, constant]
        squares = (data[:, constant] - self.means_[0, constant]) ** 2 / variances
        shared = -np.nansum(squares + np.log(2 * np.pi * variances), axis=1) / 2
        data[:, constant] = np.nan
        return components, data, shared

    def _log_joint_parts(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return log p(varying columns, class), and log p(constant columns) as one column."""
        components, data, shared = self._split_constant(self._validate_rows(X))
        if 0 < len(self.constant_features_) < self.n_features_in_:  # Quicker than marginalising.
            kept = np.delete(np.arange(self.n_features_in_), self.constant_features_)
            components, data = components.restrict(kept), data[:, kept]
        with one_blas_thread():
            log_joint = components.log_joint(data)
        class_starts = np.searchsorted(self._owners(), np.arange(len(self.classes_)))
        return np.logaddexp.reduceat(log_joint, class_starts, axis=1), shared[:, None]

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Return log p(x, class) of each row's observed cells.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows, with NaN for missing cells.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Log densities in the units of ``X``, in the order of ``classes_``.
        """
        by_class, shared = self._log_joint_parts(X)
        return by_class + shared

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Return log p(class | x).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows, with NaN for missing cells.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Log probabilities, in the order of ``classes_``.
        """
        by_class, _ = self._log_joint_parts(X)
        return log_softmax(by_class, axis=1)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return log p(x) of each row's observed cells.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows, with NaN for missing cells. So that the result is finite, a cell is taken to be at
            most 1e100 standard deviations from the components.

        Returns
        -------
        ndarray of shape (n_samples,)
            Log densities in the units of ``X``.
        """
        return logsumexp(self.predict_joint_log_proba(X), axis=1)

    def log_likelihood(self, X: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Return log p(x | y) of each row's observed cells.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows, with NaN for missing cells.
        y : label or array-like of shape (n_samples,)
            One class for all the rows, or a class for each.

        Returns
        -------
        ndarray of shape (n_samples,)
            Log densities in the units of ``X``.
        """
        log_joint = self.predict_joint_log_proba(X)
        codes = class_codes(self.classes_, y, len(log_joint))
        priors = np.bincount(self._owners(), np.exp(self._components().log_weights))
        return log_joint[np.arange(len(codes)), codes] - np.log(priors[codes])

    def impute(self, X: ArrayLike) -> np.ndarray | pd.DataFrame:
        """Fill each missing cell with its mean given the rest of its row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows, with NaN for missing cells.

        Returns
        -------
        ndarray or DataFrame of shape (n_samples, n_features)
            A filled copy of ``X``, which is a DataFrame if ``X`` is one.
        """
        filled = np.array(self._validate_rows(X))
        gaps = np.isnan(filled)
        incomplete = gaps.any(axis=1)
        components, rows, _ = self._split_constant(filled[incomplete])
        with one_blas_thread():
            filled[gaps] = components.expected_rows(rows)[gaps[incomplete]]
        return pd.DataFrame(filled, X.index, X.columns) if isinstance(X, pd.DataFrame) else filled

    def sample(
        self,
        n_samples: int = 1,
        y: Any = None,
        random_state: Seed = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw rows and their labels from the model.

        Parameters
        ----------
        n_samples : int, default=1
            Number of rows.
        y : label or array-like of shape (n_samples,), default=None
            The class of every row or of each row. By default classes are drawn too.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` does.

        Returns
        -------
        X : ndarray of shape (n_samples, n_features)
            The rows.
        y : ndarray of shape (n_samples,)
            Their labels.
        """
        check_is_fitted(self, "means_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        random = check_random_state(self.random_state if random_state is None else random_state)
        components = self._components()
        # The Gumbel-max trick: argmax(log weight + Gumbel noise) is a draw from the weights.
        scores = components.log_weights + random.gumbel(size=(n_samples, len(self.weights_)))
        if y is not None:
            scores[class_codes(self.classes_, y, n_samples)[:, None] != self._owners()] = -np.inf
        drawn = scores.argmax(axis=1)
        X = random.standard_normal((n_samples, self.n_features_in_))
        for component in np.unique(drawn):
            X[drawn == component] = components.draw(component, X[drawn == component])
        return X, self.component_classes_[drawn]
