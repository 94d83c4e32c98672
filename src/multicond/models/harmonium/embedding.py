"""The harmonium without a label."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from multicond.models.harmonium.base import BaseHarmonium
from multicond.solvers.objective import Term, parse_terms
from multicond.utils.compat import StrOptions
from multicond.utils.labels import UNLABELLED
from multicond.utils.state import Checker
from multicond.utils.validation import Seed, fit_method


class Harmonium(BaseHarmonium):
    """An embedding by a harmonium: an undirected model with one layer of hidden units.

    With the default units, log p(x) = a·x + ‖Wᵀx‖²/2 − log Z, which Pal et al. call ML-1 (maximum
    likelihood without the label). With two views of different types it is the dual-wing harmonium
    (DWH). Gaussian hidden units are identified only up to a rotation, so a single one cannot be
    read as a topic. Sparse Bernoulli columns are never made dense.

    Parameters
    ----------
    n_components : int, default=20
        The number of hidden units.
    objective : "joint" or dict, default="joint"
        "joint" is log p(x). A dict gives weighted conditionals over ``views``, such as
        ``{"title|body": 1, "body|title": 1}``.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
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
    frequencies_ : ndarray
        Smoothed share of the training documents with each word or category, where sampling starts.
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
    HarmoniumClassifier : Models the label too, and gives probabilities.
    MaxMarginHarmonium : Trains the hidden units to separate the classes by a margin.
    sklearn.neural_network.BernoulliRBM : A harmonium whose units are all binary.

    References
    ----------
    Pal, Wang, Kelm and McCallum, "Multi-Conditional Learning for Joint Probability Models with
    Latent Variables".

    Examples
    --------
    >>> X = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]] * 10
    >>> Harmonium(2, random_state=0).fit_transform(X).shape
    (40, 2)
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

    @fit_method
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, such as the word counts of documents.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        visible = self._visible(X, reset=True)
        self._train(visible, np.full(len(visible.reals), UNLABELLED, np.int32))
        self.frequencies_ = visible.frequencies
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

    def sample(
        self, n_samples: int = 1, random_state: Seed = None, *, n_steps: int = 500
    ) -> np.ndarray:
        """Draw documents, each from its own Gibbs chain, as a dense matrix.

        Parameters
        ----------
        n_samples : int, default=1
            Number of documents.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` does.
        n_steps : int, default=500
            Length of each chain.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The documents.
        """
        check_is_fitted(self, "components_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        random = check_random_state(self.random_state if random_state is None else random_state)
        starts, labels = np.zeros(n_samples, int), np.full(n_samples, UNLABELLED, np.int32)
        return self._sample(starts, labels, n_steps, random)[0]

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        check.array("frequencies_", np.floating, len(self.intercept_visible_) - len(self.mean_))
