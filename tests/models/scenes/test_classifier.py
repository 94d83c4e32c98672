"""The scene model against finite differences and its special cases."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from multicond import SceneClassifier
from multicond.models.scenes import training
from multicond.models.scenes.bounds import Objects, even_tallies, gradient, infer
from multicond.models.scenes.training import fit_margin, softmax_regression
from multicond.models.topics.variational import Corpus
from multicond.solvers.margin import alternation
from tests.support.references import central_differences


@pytest.fixture
def images(random):
    """Three scenes that mix three objects in different proportions, and two global features."""
    y, objects = np.arange(240) % 3, np.kron(np.eye(3), np.full(4, 0.25))
    shares = np.array([random.dirichlet(1 + 3 * np.eye(3)[label]) for label in y])
    features = random.normal(np.eye(3)[y, :2] * 2.5)
    return np.hstack([random.multinomial(40, shares @ objects), features]), y


def test_the_gradient_matches_finite_differences(images, random):
    corpus, weights = Corpus.of(sparse.csr_array(images[0][:4, :12])), random.normal(size=(4, 3))
    objects = Objects(random.normal(0.5, 0.3, (3, 2)), random.normal(size=(12, 2)))

    def inferred(objects):
        tallies = even_tallies(corpus, objects.priors)
        return tallies, *infer(corpus, objects, tallies, 400, weights)

    tallies, _, by_word = inferred(objects)
    for name, ours in gradient(objects, tallies, by_word, weights)._asdict().items():

        def total(value, name=name):
            return np.sum(weights * inferred(objects._replace(**{name: value}))[1])

        assert_allclose(ours, central_differences(total, getattr(objects, name)), atol=1e-5)


def test_scenes_with_one_object_leave_the_svm_on_the_global_features(images, random, monkeypatch):
    """With one object, every scene has the same bound, as it has when the priors are equal."""
    monkeypatch.setattr(alternation, "PASSES", 20_000)
    X, y = images
    classifier = alternation.Classifier(y, 3, 0.2, 1.0, random, tol=1e-9)
    start = Objects(np.zeros((3, 1)), np.zeros((12, 1)))
    corpus = Corpus.of(sparse.csr_array(X[:, :12]))
    _, theta, _ = fit_margin(corpus, X[:, 12:], classifier, start, 1, lambda: None)
    peer = LinearSVC(
        C=0.2, multi_class="crammer_singer", fit_intercept=False, tol=1e-10, max_iter=10**6
    )
    assert_allclose(theta.T, peer.fit(X[:, 12:], y).coef_, atol=1e-3)


def test_the_likelihood_of_the_scenes_is_logistic_regression(images):
    features, y = images[0][:, 12:], images[1]
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(features, y)
    ours = softmax(features @ softmax_regression(features, np.eye(3)[y]), axis=1)
    assert_allclose(ours, peer.predict_proba(features), atol=1e-4)


@pytest.mark.parametrize("objective", ["joint", "margin"])
def test_the_objective_falls_and_global_features_help(images, objective):
    X, y = images
    scores = []
    for views in {"words": range(12)}, {"global": [12, 13]}:
        model = SceneClassifier(
            3, views=views, objective=objective, margin=4, max_iter=20, random_state=0
        )
        scores.append(model.fit(X[:150], y[:150]).score(X[150:], y[150:]))
        assert np.diff(model.history_).max() < 1e-3
        assert model.history_[-1] < model.history_[0] - 1e-3
    assert 0.7 < scores[0] < scores[1]


def test_the_margins_steps_follow_the_slope_of_its_objective(images, random, monkeypatch):
    slopes, y = [], images[1][:9]
    monkeypatch.setattr(training, "gradient", lambda *a: slopes.append(gradient(*a)) or slopes[0])
    monkeypatch.setattr(training, "FIRST_PASSES", 400)
    corpus = Corpus.of(sparse.csr_array(images[0][:9, :12]))
    objects = Objects(random.normal(0.5, 0.3, (3, 2)), random.normal(size=(12, 2)))
    fit_margin(
        corpus,
        np.zeros((9, 1)),
        alternation.Classifier(y, 3, 5, 2, random, 0),
        objects,
        1,
        lambda: None,
    )

    def objective(log_priors):
        moved = objects._replace(log_priors=log_priors)
        bounds, _ = infer(corpus, moved, even_tallies(corpus, moved.priors), 400, np.ones((9, 3)))
        own = bounds[np.arange(9), y]
        return np.sum(5 * ((bounds + 2 * (1 - np.eye(3)[y])).max(axis=1) - own) - own)

    assert_allclose(
        slopes[0].log_priors, -central_differences(objective, objects.log_priors), atol=1e-4
    )


def test_an_image_with_no_words_gets_a_row(images):
    X, y = images[0].copy(), images[1]
    X[::5, :12] = 0
    model = SceneClassifier(3, views={"global": [12, 13]}, max_iter=2, random_state=0).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (None, "Negative values"),
        ({"gist": [12]}, "not 'gist'"),
        ({"global": slice(None)}, "no column"),
    ],
)
def test_bad_views_are_named(images, views, message):
    with pytest.raises(ValueError, match=message):
        SceneClassifier(views=views).fit(*images)
