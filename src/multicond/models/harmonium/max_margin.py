"""The max-margin harmonium."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_consistent_length

from multicond.kernels.lanes import padded
from multicond.models.harmonium.base import BaseHarmonium
from multicond.models.harmonium.training import NO_HINGE, Hinge
from multicond.solvers.margin.alternation import Classifier
from multicond.solvers.objective import Term, parse_terms
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.labels import (
    UNLABELLED,
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.state import Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators

PASSES_PER_EPOCH = 1
"""The solver is warm-started and the features change slowly, so one pass per epoch is enough."""


class MaxMarginHarmonium(ScoringClassifierMixin, BaseHarmonium):
    """A harmonium whose hidden units also separate the classes by a large margin.

    The max-margin harmonium (MMH) scores class y as μ_y·E[h | x], where h are the hidden units. It
    minimises −Σ log p(x) + ½‖μ‖² + C Σ hinge loss. Epochs of contrastive divergence, which fit the
    harmonium, alternate with a max-margin solver, which fits μ.

    Parameters
    ----------
    n_components : int, default=50
        The number of hidden units.
    C : float, default=1.0
        The weight of the hinge. A larger one separates the classes more, which helps retrieval
        but can overfit.
    margin : float or "auto", default="auto"
        The margin ℓ by which the true class must lead. "auto" is n_samples / 50, clipped to between
        1 and 16. On few rows, the penalty on μ would keep a large margin out of reach.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
    units : {"bernoulli", "gaussian", "categorical"} or dict, default="bernoulli"
        The type of every column, or of each view by name; other columns are then Bernoulli.
        Gaussian columns are standardised. Each distinct number in a categorical column is a
        category, and one not seen in ``fit`` is ignored.
    balance_views : bool, default=True
        Whether to scale the Gaussian columns towards the same total variance in each of the
        ``views``. Otherwise a wide view can take most of the hidden units.
    hidden_units : {"gaussian", "binary"}, default="binary"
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
    max_iter : int, default=100
        The number of epochs.
    solver : {"adam", "sgd"}, default="adam"
        Adam, or plain stochastic gradient ascent with momentum.
    learning_rate : float, default=0.01
        The step size. Under "adam" it falls linearly to zero, and under "sgd" it is constant.
    momentum : float, default=0.5
        Under "sgd", the share of each step that is carried into the next.
    weight_decay : float, default=1e-3
        The strength of the L2 penalty: half the sum of squared weights, times this, for each row.
    tol : float, default=1e-3
        The duality gap at which each inner solve stops.
    random_state : int, RandomState or None, default=None
        Seeds the initial weights, the batches and the chains.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (n_classes, n_components)
        The weights of ``transform``'s columns. With two classes, one row that favours the second.
    intercept_ : ndarray of shape (n_classes,)
        The intercepts. With two classes there is just one.
    components_ : ndarray of shape (n_components, n_units)
        The weights between hidden and visible units, Wᵀ. They are 0 for a constant column.
    intercept_visible_ : ndarray of shape (n_units,)
        The visible biases a.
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
    history_ : ndarray of shape (n_iter_,)
        After each epoch, how well 128 documents are modelled, as for ``Harmonium``.
    n_iter_ : int
        The number of epochs that were run.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    Harmonium : The same embedding, learnt without labels.
    HarmoniumClassifier : Models the label too, and gives probabilities.

    References
    ----------
    Zhu and Xing, "Posterior Regularization: an integrative paradigm for learning GMs", lecture
    slides, 2016.

    Examples
    --------
    >>> X = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]] * 10
    >>> y = ["sport", "sport", "art", "art"] * 10
    >>> MaxMarginHarmonium(4, random_state=0).fit(X, y).predict([[0, 0, 1, 1]]).tolist()
    ['art']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseHarmonium._parameter_constraints,
        "C": [Interval(Real, 0, None, closed="neither")],
        "margin": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"})],
        "tol": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        n_components: int = 50,
        *,
        C: float = 1.0,
        margin: float | str = "auto",
        views: Mapping[str, Any] | None = None,
        units: str | Mapping[str, str] = "bernoulli",
        balance_views: bool = True,
        hidden_units: str = "binary",
        binarize: float | None = 0.0,
        sampler: str = "auto",
        n_steps: int = 1,
        batch_size: int | str = "auto",
        max_iter: int = 100,
        solver: str = "adam",
        learning_rate: float = 0.01,
        momentum: float = 0.5,
        weight_decay: float = 1e-3,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.C = C
        self.margin = margin
        self.views = views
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
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.units == "bernoulli"  # on continuous columns
        return tags

    def _terms(self) -> list[Term]:
        return parse_terms({"x": 1}, 0, self.views)

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the harmonium and the classifier.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.
        y : array-like of shape (n_samples,)
            The class of each row, as text or whole numbers.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        visible = self._visible(X, reset=True)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(visible.reals, labels)
        margin = float(np.clip(len(labels) / 50, 1, 16) if self.margin == "auto" else self.margin)
        (random,) = generators(self.random_state)
        classifier = Classifier(labels, len(self.classes_), self.C, margin, random, self.tol)

        def features() -> np.ndarray:
            means = self._embed(self._project(visible))
            return np.column_stack([means, np.ones(len(means))])

        def next_hinge(epoch: int) -> Hinge:
            weights = np.zeros((len(self.classes_), padded(self.n_components + 1)), np.float32)
            if epoch == 0:  # The features are still random.
                return NO_HINGE
            weights[:, [*range(self.n_components), -1]] = classifier.refit(
                features(), PASSES_PER_EPOCH
            ).T
            return Hinge(weights, labels, float(self.C), margin)

        self._train(visible, np.full(len(labels), UNLABELLED, np.int32), next_hinge)
        with one_blas_thread():
            weights = against_first_if_binary(classifier.finish(features()).T)
        self.coef_, self.intercept_ = weights[:, :-1].copy(), weights[:, -1].copy()
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return E[h | x], the mean of the hidden units given each row.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The embedding.
        """
        return self._embed(self._project(self._visible(X)))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            A column for each of ``classes_``. With two classes, the second's score minus the
            first's.
        """
        means = self._embed(self._project(self._visible(X)))
        return flat_if_binary(means @ self.coef_.T + self.intercept_)

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        _, n_scores = check.classes()
        check.array("coef_", np.float64, n_scores, len(self.components_))
        check.array("intercept_", np.float64, n_scores)
