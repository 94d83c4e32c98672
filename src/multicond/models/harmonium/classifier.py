"""The harmonium with a label."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.utils import Tags, check_consistent_length, check_random_state, check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from multicond.models.harmonium.base import BaseHarmonium
from multicond.models.harmonium.likelihood import log_partition
from multicond.solvers.objective import NAMED_OBJECTIVES, Term, parse_terms
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.labels import (
    UNLABELLED,
    PartlyLabelledClassifierMixin,
    class_codes,
    encode_labels,
)
from multicond.utils.state import SOME, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method


class HarmoniumClassifier(PartlyLabelledClassifierMixin, BaseHarmonium):
    """A harmonium with a label, trained for the conditionals that you choose.

    A harmonium, or restricted Boltzmann machine, is an undirected model with one layer of hidden
    units. With the default units, log p(x, y) = a·x + c_y + ‖Wᵀx + U_y‖²/2 − log Z.

    Pal et al. call the objective "joint" ML-2 (maximum likelihood), "conditional" CL (conditional
    likelihood) and "multi" MCL (multi-conditional learning). With two views of different types,
    "joint" is the triple-wing harmonium (TWH). None, NaN or "" in ``y`` marks an unlabelled row.
    Sparse Bernoulli columns are never made dense.

    Parameters
    ----------
    n_components : int, default=20
        The number of hidden units.
    objective : {"hybrid", "multi", "joint", "conditional"} or dict, default="hybrid"
        As for ``MixtureClassifier``.
    generative_weight : float, default=0.1
        The weight of ``x,y`` in "hybrid" and of ``x|y`` in "multi". Pal et al. use 1.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
    embedding : {"posterior", "linear"}, default="posterior"
        What ``transform`` returns: E[h | x], with the label summed out, or Wᵀx alone.
    units : {"bernoulli", "gaussian", "categorical"} or dict, default="bernoulli"
        The type of every column, or of each view by name; other columns are then Bernoulli.
        Gaussian columns are standardised. Each distinct number in a categorical column is a
        category, and one not seen in ``fit`` is ignored.
    balance_views : bool, default=True
        Whether to scale the Gaussian columns towards the same total variance in each of the
        ``views``. Otherwise a wide view can take most of the hidden units.
    hidden_units : {"gaussian", "binary"}, default="gaussian"
        Gaussian hidden units give a linear embedding. Binary ones pass it through a sigmoid.
    binarize : float or None, default=0.0
        In Bernoulli columns, values above this become 1. With None, they must be binary already.
    sampler : {"auto", "cd", "pcd"}, default="auto"
        With "cd" (contrastive divergence), Gibbs chains restart at the data for each update. With
        "pcd" they persist between updates, which gives better samples and likelihoods on a small
        vocabulary, but is unstable on a large one. "auto" is "pcd" for up to 200 visible units,
        none of them Gaussian.
    n_steps : int, default=1
        The number of Gibbs steps in each update.
    batch_size : int or "auto", default="auto"
        The number of rows in each update. "auto" is n_samples / 50, clipped to between 4 and 100.
    max_iter : int, default=30
        The number of epochs.
    solver : {"adam", "sgd"}, default="adam"
        Adam, or plain stochastic gradient ascent with momentum.
    learning_rate : float, default=0.01
        The step size. Under "adam" it falls linearly to zero, and under "sgd" it is constant.
    momentum : float, default=0.5
        Under "sgd", the share of each step that is carried into the next.
    weight_decay : float, default=1e-3
        The strength of the L2 penalty: half the sum of squared weights, times this, for each row.
    random_state : int, RandomState or None, default=None
        Seeds the initial weights, the batches and the chains.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    components_ : ndarray of shape (n_components, n_units)
        The weights between hidden and visible units, Wᵀ. They are 0 for a constant column.
    class_components_ : ndarray of shape (n_components, n_classes)
        The weights between hidden units and classes, Uᵀ.
    intercept_visible_ : ndarray of shape (n_units,)
        The visible biases a.
    intercept_class_ : ndarray of shape (n_classes,)
        The class biases c.
    intercept_hidden_ : ndarray of shape (n_components,)
        The biases of binary hidden units. Gaussian ones have none.
    unit_types_ : ndarray of shape (n_features,)
        The type of each column. The units are the Bernoulli columns, then the categories, then the
        Gaussian columns.
    categories_ : list of ndarray
        The values of each categorical column.
    mean_ : ndarray
        The mean of each Gaussian column.
    scale_ : ndarray
        What each Gaussian column is divided by.
    frequencies_ : ndarray
        Smoothed share of each class's documents with each word or category, where sampling starts.
    history_ : ndarray of shape (n_iter_,)
        After each epoch, the pseudo-likelihood of what the objective predicts, on 128 documents.
        With other units than the default ones, the likelihood of their reconstruction.
    n_iter_ : int
        The number of epochs that were run.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    Harmonium : The same model without a label.
    MaxMarginHarmonium : Trains the hidden units to separate the classes by a margin.

    References
    ----------
    Pal, Wang, Kelm and McCallum, "Multi-Conditional Learning for Joint Probability Models with
    Latent Variables".

    Examples
    --------
    >>> X = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]] * 10
    >>> y = ["sport", "sport", "art", "art"] * 10
    >>> HarmoniumClassifier(4, random_state=0).fit(X, y).predict([[0, 0, 1, 1]]).tolist()
    ['art']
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
        units: str | Mapping[str, str] = "bernoulli",
        balance_views: bool = True,
        hidden_units: str = "gaussian",
        binarize: float | None = 0.0,
        sampler: str = "auto",
        n_steps: int = 1,
        batch_size: int | str = "auto",
        max_iter: int = 30,
        solver: str = "adam",
        learning_rate: float = 0.01,
        momentum: float = 0.5,
        weight_decay: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.objective = objective
        self.generative_weight = generative_weight
        self.views = views
        self.embedding = embedding
        self.units = units
        self.balance_views = balance_views
        self.hidden_units = hidden_units
        self.binarize = binarize
        self.sampler = sampler
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.solver = solver
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on continuous columns, which it thresholds
        return tags

    def _terms(self) -> list[Term]:
        return parse_terms(self.objective, self.generative_weight, self.views)

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.
        y : array-like of shape (n_samples,)
            Text or whole numbers, with None or NaN for unlabelled rows.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        visible = self._visible(X, reset=True)
        self.classes_, labels = encode_labels(y)
        check_consistent_length(visible.reals, labels)
        self._train(visible, labels)
        members = (np.flatnonzero(labels == code) for code in range(len(self.classes_)))
        self.frequencies_ = np.array([visible.take(rows).frequencies for rows in members])
        return self

    def _log_posterior(self, inputs: np.ndarray) -> np.ndarray:
        if self._is_binary:
            by_class = (
                np.logaddexp(0, inputs + own).sum(axis=1) for own in self.class_components_.T
            )
            scores = np.column_stack(list(by_class))
        else:
            scores = inputs @ self.class_components_ + (self.class_components_**2).sum(axis=0) / 2
        return log_softmax(scores + self.intercept_class_, axis=1)

    def _embed(self, inputs: np.ndarray) -> np.ndarray:
        by_class = zip(np.exp(self._log_posterior(inputs)).T, self.class_components_.T, strict=True)
        parts = (share[:, None] * self._mean_hidden(inputs + own) for share, own in by_class)
        return sum(parts, np.zeros(inputs.shape))

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Return log p(class | x), which is exact.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Log probabilities, in the order of ``classes_``.
        """
        return self._log_posterior(self._project(self._visible(X)))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Embed each row, in the way that ``embedding`` selects.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The embedding.
        """
        inputs = self._project(self._visible(X))
        return inputs if self.embedding == "linear" else self._embed(inputs)

    @available_if(lambda self: self._has_default_units)
    def log_likelihood(
        self, X: ArrayLike, y: ArrayLike, *, n_chains: int = 100, n_temperatures: int = 2000
    ) -> np.ndarray:
        """Estimate log p(x | y) for each document, by annealed importance sampling.

        Only each class's normaliser is estimated. Its error tends to make the result too high, and
        shrinks as ``n_chains`` and ``n_temperatures`` grow. This method needs the default units.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.
        y : label or array-like of shape (n_samples,)
            One class for all the rows, or a class for each.
        n_chains : int, default=100
            The number of annealing runs for each class.
        n_temperatures : int, default=2000
            The number of steps in each run.

        Returns
        -------
        ndarray of shape (n_samples,)
            The estimates, in nats.
        """
        documents = self._visible(X).on
        codes = class_codes(self.classes_, y, documents.shape[0])
        random = check_random_state(self.random_state)
        weights = self.components_.T
        log_likelihood = ((documents @ weights) ** 2).sum(axis=1) / 2
        with one_blas_thread():
            for code, frequencies in enumerate(self.frequencies_):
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
        """Draw documents and labels, each from its own Gibbs chain. ``X`` is dense.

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

        Returns
        -------
        X : ndarray of shape (n_samples, n_features)
            The documents.
        y : ndarray of shape (n_samples,)
            Their labels.
        """
        check_is_fitted(self, "components_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        random = check_random_state(self.random_state if random_state is None else random_state)
        if y is None:
            starts = random.randint(len(self.classes_), size=n_samples)
            labels = np.full(n_samples, UNLABELLED, np.int32)
        else:
            starts = labels = class_codes(self.classes_, y, n_samples)
        X, drawn = self._sample(starts, labels, n_steps, random)
        return X, self.classes_[drawn]

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        (n_classes,) = check.array("classes_", np.generic, SOME)
        n_hidden, n_visible = self.components_.shape
        check.array("class_components_", np.float64, n_hidden, n_classes)
        check.array("intercept_class_", np.float64, n_classes)
        check.array("frequencies_", np.floating, n_classes, n_visible - len(self.mean_))
