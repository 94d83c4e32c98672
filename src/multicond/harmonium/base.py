"""What harmoniums with and without a label share: input, the training loop and sampling."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from multicond.fitting import one_blas_thread, progress_bar
from multicond.harmonium.likelihood import pseudo_likelihood
from multicond.harmonium.sampler import Model, pack, run_chains
from multicond.harmonium.training import new_adam, plan_gradient, train_epoch
from multicond.kernels.random import new_streams
from multicond.kernels.sparse import entries_of_rows
from multicond.objective import Term, resolve_objective

INITIAL_WEIGHT_SD = 0.01
MONITORED_DOCUMENTS = 128
PCD_WORDS = 200


def word_frequencies(documents: sparse.csr_array) -> np.ndarray:
    """Return the share of documents that have each word, kept away from 0 and 1."""
    return (np.ones(documents.shape[0], np.float32) @ documents + 0.5) / (documents.shape[0] + 1.0)


class BaseHarmonium(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """A harmonium over binary words and any number of classes, including none."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "views": [Mapping, None],
        "binarize": [Interval(Real, 0, None, closed="left"), None],
        "sampler": [StrOptions({"auto", "cd", "pcd"})],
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

    def _documents(self, X: ArrayLike, reset: bool = False) -> sparse.csr_array:
        """Return ``X`` as a CSR matrix whose stored values are all 1."""
        if not reset:
            check_is_fitted(self, "components_")
        if sparse.issparse(X) and hasattr(X, "check_format"):
            # SciPy trusts the indices that it was given, and so do the kernels.
            X.check_format(full_check=True)
        data = validate_data(self, X, reset=reset, accept_sparse="csr")
        if sparse.issparse(data) and not data.has_canonical_format:
            data = data.copy()
            data.sum_duplicates()
        if self.binarize is None:
            values = data.data if sparse.issparse(data) else data
            if ((values != 0) & (values != 1)).any():
                raise ValueError("With binarize=None, X must hold only 0 and 1.")
        return sparse.csr_array(data > (self.binarize or 0))

    def _train(
        self, documents: sparse.csr_array, labels: np.ndarray, n_classes: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit and store the words' parameters; return the classes' weights and biases."""
        n_documents, n_words = documents.shape
        random_state = check_random_state(self.random_state)
        names = getattr(self, "feature_names_in_", None)
        objective = resolve_objective(self._terms(), self.views, n_words, names)
        # Small data get small batches, so that an epoch still makes a useful number of updates.
        wanted = (
            np.clip(n_documents // 50, 4, 100) if self.batch_size == "auto" else self.batch_size
        )
        batch_size = int(min(wanted, n_documents))
        n_batches = -(-n_documents // batch_size)

        class_shares = np.bincount(labels[labels >= 0]) / np.count_nonzero(labels >= 0)
        model = pack(
            random_state.normal(0, INITIAL_WEIGHT_SD, (n_words + n_classes, self.n_components)),
            np.append(logit(word_frequencies(documents)), np.log(class_shares)),
            n_words,
        )
        persistent = self.sampler == "pcd" or (self.sampler == "auto" and n_words <= PCD_WORDS)
        plan = plan_gradient(
            objective, model, n_documents, batch_size, self.n_steps, persistent, random_state
        )
        adam = new_adam(model, self.learning_rate, self.weight_decay, self.max_iter * n_batches)
        streams = new_streams(random_state)
        csr = documents.indptr.astype(np.intp), documents.indices.astype(np.int32, copy=False)
        shuffler = np.random.default_rng(random_state.randint(2**31))
        watched = shuffler.permutation(n_documents)[:MONITORED_DOCUMENTS]
        monitor = (
            entries_of_rows(*csr, watched),
            labels[watched],
            objective.column_weights.astype(np.float32),
            objective.label_weight,
        )

        history = []
        with one_blas_thread(), progress_bar(self, self.max_iter, "epoch") as bar:
            for epoch in range(self.max_iter):
                order = shuffler.permutation(n_documents)
                train_epoch(
                    model, plan, adam, *csr, labels, order, batch_size, epoch * n_batches, streams
                )
                history.append(pseudo_likelihood(model, *monitor))
                if not np.isfinite(history[-1]):
                    raise FloatingPointError("Training diverged. Lower the learning_rate.")
                bar.update()

        weights = model.table[:, : self.n_components].astype(float)
        biases = model.table[:, -1].astype(float)
        self.components_, self.intercept_visible_ = weights[:n_words].T.copy(), biases[:n_words]
        self.history_, self.n_iter_ = np.array(history), self.max_iter
        return weights[n_words:], biases[n_words:]

    def _run_chains(
        self,
        model: Model,
        frequencies: np.ndarray,
        starts: np.ndarray,
        labels: np.ndarray,
        n_steps: int,
        random_state: np.random.RandomState,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run a chain for each label, from independent words at ``frequencies[starts]``."""
        X, drawn = np.zeros((len(labels), model.n_words)), labels.copy()
        streams = new_streams(random_state)
        with one_blas_thread():
            for batch in gen_batches(len(labels), 256):
                on = random_state.random_sample(X[batch].shape) < frequencies[starts[batch]]
                first = np.array(np.nonzero(on), dtype=np.int32)
                entries, drawn[batch] = run_chains(model, first, labels[batch], n_steps, streams)
                X[batch][*entries] = 1
        return X, drawn
