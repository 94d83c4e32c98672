"""The harmonium, with and without a label."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax, softmax
from sklearn.base import _fit_context
from sklearn.utils import Tags, check_consistent_length, check_random_state, check_scalar
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from multicond.fitting import one_blas_thread
from multicond.harmonium.base import BaseHarmonium, word_frequencies
from multicond.harmonium.likelihood import log_partition
from multicond.harmonium.sampler import pack
from multicond.labels import UNLABELLED, PartlyLabelledClassifierMixin, class_codes, encode_labels
from multicond.objective import NAMED_OBJECTIVES, Term, parse_terms

Seed = int | np.random.RandomState | None


class Harmonium(BaseHarmonium):
    """An undirected model of binary words with Gaussian hidden units, as an embedding.

    log p(x) = a·x + ‖Wᵀx‖²/2 − log Z. This is ML-1 in Pal et al. Hidden units are identified
    only up to a rotation, so a single one is not a topic. Sparse input stays sparse.

    Parameters
    ----------
    n_components : int, default=20
        Hidden units.
    objective : "joint" or dict, default="joint"
        "joint" is log p(x). A dict gives weighted conditionals over ``views``, such as
        ``{"title|body": 1, "body|title": 1}``.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
    binarize : float or None, default=0.0
        Values above this become 1 and the rest 0. With None, ``X`` must be binary already.
    sampler : {"auto", "cd", "pcd"}, default="auto"
        Whether Gibbs chains restart at the data, or persist between updates. "pcd" gives better
        samples and likelihoods on a small vocabulary, but is unstable on a large one.
        "auto" is "pcd" for up to 200 words.
    n_steps : int, default=1
        Gibbs steps for each update.
    batch_size : int or "auto", default="auto"
        Documents for each update. "auto" is a fiftieth of them, but from 4 to 100.
    max_iter : int, default=30
        Epochs.
    learning_rate : float, default=0.01
        Adam's first step size, which falls linearly to zero.
    weight_decay : float, default=1e-3
        The objective for each document loses this times half the sum of squared weights.
    random_state : int, RandomState or None, default=None
        Seeds the initial weights, the batches and the chains.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Wᵀ.
    intercept_visible_ : ndarray of shape (n_features,)
        The word biases a.
    word_frequencies_ : ndarray of shape (n_features,)
        Smoothed share of the training documents with each word, where sampling starts.
    history_ : ndarray of shape (n_iter_,)
        After each epoch, the pseudo-likelihood of what the objective predicts, on 128 documents.
    n_iter_ : int
        Epochs run.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseHarmonium._parameter_constraints,
        "objective": [StrOptions({"joint"}), Mapping],
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        objective: str | Mapping[str, float] = "joint",
        views: Mapping[str, Any] | None = None,
        binarize: float | None = 0.0,
        sampler: str = "auto",
        n_steps: int = 1,
        batch_size: int | str = "auto",
        max_iter: int = 30,
        learning_rate: float = 0.01,
        weight_decay: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.objective = objective
        self.views = views
        self.binarize = binarize
        self.sampler = sampler
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state
        self.verbose = verbose

    def _terms(self) -> list[Term]:
        terms = parse_terms(
            {"x": 1} if self.objective == "joint" else self.objective, 0, self.views
        )
        for term in terms:
            if "y" in term.predicted + term.given:
                raise ValueError(f"The term {term.text!r} has a label: use HarmoniumClassifier.")
        return terms

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the model to a dense or sparse matrix of documents by words. ``y`` is ignored."""
        documents = self._documents(X, reset=True)
        self._train(documents, np.full(documents.shape[0], UNLABELLED, np.int32), n_classes=0)
        self.word_frequencies_ = word_frequencies(documents)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return E[h | x] = Wᵀx, of shape (n_samples, n_components)."""
        return self._documents(X) @ self.components_.T

    def sample(
        self, n_samples: int = 1, random_state: Seed = None, *, n_steps: int = 500
    ) -> np.ndarray:
        """Draw documents, each from its own Gibbs chain, as a dense matrix of 0 and 1.

        Parameters
        ----------
        n_samples : int, default=1
            Number of documents.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` does.
        n_steps : int, default=500
            Length of each chain.
        """
        check_is_fitted(self, "components_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        random = check_random_state(self.random_state if random_state is None else random_state)
        model = pack(self.components_.T, self.intercept_visible_, self.n_features_in_)
        starts, labels = np.zeros(n_samples, int), np.full(n_samples, UNLABELLED, np.int32)
        frequencies = self.word_frequencies_[None]
        return self._run_chains(model, frequencies, starts, labels, n_steps, random)[0]


class HarmoniumClassifier(PartlyLabelledClassifierMixin, BaseHarmonium):
    """A harmonium over binary words and a label, trained for the conditionals that you choose.

    log p(x, y) = a·x + c_y + ‖Wᵀx + U_y‖²/2 − log Z. In Pal et al., the objectives "joint",
    "conditional" and "multi" are ML-2, CL and MCL. None, NaN or "" in ``y`` marks an unlabelled
    row. Sparse input stays sparse.

    Parameters
    ----------
    n_components : int, default=20
        Hidden units.
    objective : {"hybrid", "multi", "joint", "conditional"} or dict, default="hybrid"
        As for ``MixtureClassifier``.
    generative_weight : float, default=0.1
        The weight of ``x,y`` in "hybrid" and of ``x|y`` in "multi". The paper's is 1.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
    embedding : {"posterior", "linear"}, default="posterior"
        What ``transform`` returns: E[h | x] = Wᵀx + Σ_y p(y | x) U_y, or Wᵀx alone.
    binarize : float or None, default=0.0
        Values above this become 1 and the rest 0. With None, ``X`` must be binary already.
    sampler : {"auto", "cd", "pcd"}, default="auto"
        Whether Gibbs chains restart at the data, or persist between updates. "pcd" gives better
        samples and likelihoods on a small vocabulary, but is unstable on a large one.
        "auto" is "pcd" for up to 200 words.
    n_steps : int, default=1
        Gibbs steps for each update.
    batch_size : int or "auto", default="auto"
        Documents for each update. "auto" is a fiftieth of them, but from 4 to 100.
    max_iter : int, default=30
        Epochs.
    learning_rate : float, default=0.01
        Adam's first step size, which falls linearly to zero.
    weight_decay : float, default=1e-3
        The objective for each document loses this times half the sum of squared weights.
    random_state : int, RandomState or None, default=None
        Seeds the initial weights, the batches and the chains.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    components_ : ndarray of shape (n_components, n_features)
        Wᵀ.
    class_components_ : ndarray of shape (n_components, n_classes)
        Uᵀ.
    intercept_visible_ : ndarray of shape (n_features,)
        The word biases a.
    intercept_class_ : ndarray of shape (n_classes,)
        The class biases c.
    word_frequencies_ : ndarray of shape (n_classes, n_features)
        Smoothed share of each class's documents with each word, where sampling starts.
    history_ : ndarray of shape (n_iter_,)
        After each epoch, the pseudo-likelihood of what the objective predicts, on 128 documents.
    n_iter_ : int
        Epochs run.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseHarmonium._parameter_constraints,
        "objective": [StrOptions(set(NAMED_OBJECTIVES)), Mapping],
        "generative_weight": [Interval(Real, 0, None, closed="left")],
        "embedding": [StrOptions({"posterior", "linear"})],
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        objective: str | Mapping[str, float] = "hybrid",
        generative_weight: float = 0.1,
        views: Mapping[str, Any] | None = None,
        embedding: str = "posterior",
        binarize: float | None = 0.0,
        sampler: str = "auto",
        n_steps: int = 1,
        batch_size: int | str = "auto",
        max_iter: int = 30,
        learning_rate: float = 0.01,
        weight_decay: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.objective = objective
        self.generative_weight = generative_weight
        self.views = views
        self.embedding = embedding
        self.binarize = binarize
        self.sampler = sampler
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on continuous columns, which it thresholds
        return tags

    def _terms(self) -> list[Term]:
        return parse_terms(self.objective, self.generative_weight, self.views)

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model to a dense or sparse matrix of documents by words, and their labels."""
        documents = self._documents(X, reset=True)
        classes, labels = encode_labels(y)
        check_consistent_length(documents, labels)
        weights, self.intercept_class_ = self._train(documents, labels, len(classes))
        self.classes_, self.class_components_ = classes, weights.T.copy()
        self.word_frequencies_ = np.array(
            [word_frequencies(documents[labels == code]) for code in range(len(classes))]
        )
        return self

    def _class_scores(self, projected: np.ndarray) -> np.ndarray:
        offsets = self.intercept_class_ + (self.class_components_**2).sum(axis=0) / 2
        return projected @ self.class_components_ + offsets

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Return log p(class | x), which is exact, of shape (n_samples, n_classes)."""
        return log_softmax(self._class_scores(self._documents(X) @ self.components_.T), axis=1)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return each document's ``embedding``, of shape (n_samples, n_components)."""
        projected = self._documents(X) @ self.components_.T
        if self.embedding == "linear":
            return projected
        return projected + softmax(self._class_scores(projected), axis=1) @ self.class_components_.T

    def log_likelihood(
        self, X: ArrayLike, y: ArrayLike, *, n_chains: int = 100, n_temperatures: int = 2000
    ) -> np.ndarray:
        """Estimate log p(x | y) for each document, by annealed importance sampling.

        Only each class's normaliser is estimated. Its error tends to flatter the model, and
        shrinks as ``n_chains`` and ``n_temperatures`` grow.
        """
        documents = self._documents(X)
        codes = class_codes(self.classes_, y, documents.shape[0])
        random = check_random_state(self.random_state)
        weights = self.components_.T
        log_likelihood = ((documents @ weights) ** 2).sum(axis=1) / 2
        with one_blas_thread():
            for code, frequencies in enumerate(self.word_frequencies_):
                # Given y the model is a harmonium with word biases a + W U_y.
                biases = self.intercept_visible_ + weights @ self.class_components_[:, code]
                log_z = log_partition(
                    weights, biases, frequencies, n_chains, n_temperatures, random
                )
                log_likelihood[codes == code] += documents[codes == code] @ biases - log_z
        return log_likelihood

    def sample(
        self, n_samples: int = 1, y: Any = None, random_state: Seed = None, *, n_steps: int = 500
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw documents and labels, each from its own Gibbs chain. ``X`` is dense, of 0 and 1.

        Parameters
        ----------
        n_samples : int, default=1
            Number of documents.
        y : label or array-like of shape (n_samples,), default=None
            The class of every document or of each. By default classes are drawn too.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` does.
        n_steps : int, default=500
            Length of each chain.
        """
        check_is_fitted(self, "components_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        random = check_random_state(self.random_state if random_state is None else random_state)
        model = pack(
            np.hstack([self.components_, self.class_components_]).T,
            np.append(self.intercept_visible_, self.intercept_class_),
            self.n_features_in_,
        )
        if y is None:
            starts = random.randint(len(self.classes_), size=n_samples)
            labels = np.full(n_samples, UNLABELLED, np.int32)
        else:
            starts = labels = class_codes(self.classes_, y, n_samples)
        X, drawn = self._run_chains(model, self.word_frequencies_, starts, labels, n_steps, random)
        return X, self.classes_[drawn]
