"""The scene classifier."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, check_non_negative

from multicond.models.scenes.bounds import Objects, even_tallies, infer
from multicond.models.scenes.training import (
    FIRST_PASSES,
    fit_likelihood,
    fit_margin,
    softmax_regression,
)
from multicond.models.topics.variational import Corpus
from multicond.solvers.margin.alternation import Classifier
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.state import ANY, SOME, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import (
    Seed,
    fit_method,
    generators,
    progress_bar,
    validate_matrix,
    without_columns,
)
from multicond.utils.views import view_columns

LIKELIHOOD_ROUNDS = 50


class SceneClassifier(ScoringClassifierMixin, BaseEstimator):
    """A topic model that classifies images by scene, trained by likelihood or by the margin.

    The scene (the class) is drawn from a softmax of the image's global features g. The scene's own
    Dirichlet prior then gives the proportions of objects (the topics), which emit visual words.
    The model is called upstream because the class comes before the topics.

    Scene y scores θ_y·g + B(y), where B is the variational bound of latent Dirichlet allocation on
    the words' log-likelihood. The slides of Zhu and Xing give no equations for their scene model,
    so this is a reconstruction.

    Parameters
    ----------
    n_components : int, default=20
        The number of objects.
    views : dict, default=None
        ``{"global": columns}`` names the global features, as a list of positions or names, or a
        slice; they are standardised. The other columns are counts of words, unless ``"words"``
        names those too.
    objective : {"margin", "joint"}, default="margin"
        "joint" is maximum likelihood. "margin" starts there, and adds C times the hinge loss.
    C : float, default=1.0
        The weight of the hinge. Without global features, try 100.
    margin : float, default=128
        The margin ℓ, in nats. It is large so that θ·g can outweigh B, which is overconfident.
        Without global features, or with few words in an image, try 4.
    max_iter : int, default=50
        The number of rounds. With "margin", they follow 50 rounds of maximum likelihood.
    tol : float, default=1e-3
        The duality gap at which each inner solve stops.
    random_state : int, RandomState or None, default=None
        Seeds the first objects and the solver.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    components_ : ndarray of shape (n_components, n_words)
        The probability of each word under each object.
    unseen_words_ : ndarray of shape (n_unseen_words,)
        The indices of the words that no training image has. Predictions ignore them.
    doc_topic_prior_ : ndarray of shape (n_classes, n_components)
        Each scene's Dirichlet parameters.
    coef_ : ndarray of shape (n_classes, n_global_features)
        θ, on standardised features. With two classes, one row that favours the second.
    intercept_ : ndarray of shape (n_classes,)
        The intercepts. With two classes there is just one.
    mean_ : ndarray of shape (n_global_features,)
        The mean of each global feature.
    scale_ : ndarray of shape (n_global_features,)
        The standard deviation of each.
    history_ : ndarray of shape (n_iter_,)
        The objective per image, after each round. For "joint", only the words' part of it.
    n_iter_ : int
        Rounds made.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    MedLDAClassifier : A topic model in which the class is predicted from the topics.

    References
    ----------
    Zhu and Xing, "Posterior Regularization: an integrative paradigm for learning GMs", lecture
    slides, 2016.

    Examples
    --------
    >>> X = [[9, 7, 0, 1], [8, 9, 1, 0], [0, 1, 9, 8], [1, 0, 7, 9]] * 5
    >>> y = ["beach", "beach", "forest", "forest"] * 5
    >>> model = SceneClassifier(2, objective="joint", random_state=0).fit(X, y)
    >>> model.predict([[0, 0, 8, 8]]).tolist()
    ['forest']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "views": [Mapping, None],
        "objective": [StrOptions({"margin", "joint"})],
        "C": [Interval(Real, 0, None, closed="neither")],
        "margin": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        views: Mapping[str, Any] | None = None,
        objective: str = "margin",
        C: float = 1.0,
        margin: float = 128,
        max_iter: int = 50,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.views = views
        self.objective = objective
        self.C = C
        self.margin = margin
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on scikit-learn's test data, which are not counts
        return tags

    def _validate_params(self) -> None:
        super()._validate_params()
        if unknown := set(self.views or ()) - {"words", "global"}:
            raise ValueError(f"views may name 'words' and 'global', not {unknown.pop()!r}.")

    def _read(self, X: ArrayLike, reset: bool = False) -> tuple[sparse.csr_array, np.ndarray]:
        """Return the counts, and the standardised global features followed by a constant."""
        data = sparse.csr_array(validate_matrix(self, X, reset=reset, dtype=np.float64))
        names, width = getattr(self, "feature_names_in_", None), data.shape[1]
        named = {
            name: view_columns(name, own, width, names) for name, own in (self.views or {}).items()
        }
        global_columns = named.get("global", frozenset())
        if not (words := named.get("words", set(range(width)) - global_columns)):
            raise ValueError("views leaves no column for the words.")
        counts, features = data[:, sorted(words)], data[:, sorted(global_columns)].toarray()
        check_non_negative(counts, "SceneClassifier, among the words")
        features = np.column_stack([features, np.ones(len(features))])
        if reset:
            scaler = StandardScaler().fit(features)
            self.mean_, self.scale_ = scaler.mean_[:-1], scaler.scale_[:-1]
            self.unseen_words_ = np.flatnonzero(counts.sum(axis=0) == 0)
        else:
            counts = without_columns(counts, self.unseen_words_)
        features[:, :-1] = (features[:, :-1] - self.mean_) / self.scale_
        return counts, features

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Each image's counts of visual words, and any global features that ``views`` names.
        y : array-like of shape (n_samples,)
            The scene of each image, as text or whole numbers.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        counts, features = self._read(X, reset=True)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(features, labels)
        corpus, truth = Corpus.of(counts), np.eye(len(self.classes_))[labels]
        (random,) = generators(self.random_state)
        # Each object starts from the words of a random image, mixed with noise.
        sampled = counts[random.integers(len(labels), size=self.n_components)].toarray().T
        start = np.ascontiguousarray(sampled + random.gamma(3, 1 + sampled.mean(), sampled.shape))
        objects = Objects(np.zeros((len(self.classes_), self.n_components)), np.log(start))

        is_joint = self.objective == "joint"
        n_first_rounds = self.max_iter if is_joint else LIKELIHOOD_ROUNDS
        n_rounds = self.max_iter if is_joint else LIKELIHOOD_ROUNDS + self.max_iter
        with one_blas_thread(), progress_bar(self, n_rounds, "round") as bar:
            objects, history = fit_likelihood(corpus, truth, objects, n_first_rounds, bar.update)
            if is_joint:
                theta = softmax_regression(features, truth)
            else:
                classifier = Classifier(
                    labels, len(self.classes_), self.C, self.margin, random, self.tol
                )
                objects, theta, history = fit_margin(
                    corpus, features, classifier, objects, self.max_iter, bar.update
                )

        self.components_, self.doc_topic_prior_ = objects.word_probabilities.T, objects.priors
        by_class = against_first_if_binary(theta.T)
        self.coef_, self.intercept_ = by_class[:, :-1].copy(), by_class[:, -1].copy()
        self.history_, self.n_iter_ = np.array(history) / len(labels), self.max_iter
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each scene's score.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Each image's counts of visual words, and any global features that ``views`` names.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            A column for each of ``classes_``. With two classes, the second's score minus the
            first's.
        """
        check_is_fitted(self, "components_")
        counts, features = self._read(X)
        corpus, scores = Corpus.of(counts), features[:, :-1] @ self.coef_.T + self.intercept_
        objects = Objects(np.log(self.doc_topic_prior_), np.log(self.components_).T.copy())
        tallies = even_tallies(corpus, self.doc_topic_prior_)
        bounds, _ = infer(corpus, objects, tallies, FIRST_PASSES, np.ones(tallies.shape[:2]))
        return flat_if_binary(scores + against_first_if_binary(bounds.T).T)

    def _check_state(self, check: Checker) -> None:
        n_classes, n_scores = check.classes()
        (n_global,) = check.array("mean_", np.float64, ANY)
        check.array("scale_", np.float64, n_global)
        check.array("coef_", np.float64, n_scores, n_global)
        check.array("intercept_", np.float64, n_scores)
        _, n_objects = check.array("doc_topic_prior_", np.float64, n_classes, SOME)
        _, n_words = check.array("components_", np.float64, n_objects, self._n_words_to_read())
        check.array("unseen_words_", np.int64, ANY)
        check.indices("unseen_words_", n_words)

    def _n_words_to_read(self) -> int:
        """Any number will do if ``views`` has changed so that prediction fails anyway."""
        width, names = self.n_features_in_, getattr(self, "feature_names_in_", None)
        try:
            sizes = {
                name: len(view_columns(name, columns, width, names))
                for name, columns in (self.views or {}).items()
            }
        except ValueError:
            return SOME
        n_global = sizes.get("global", 0)
        return sizes.get("words", width - n_global) if n_global == len(self.mean_) else SOME
