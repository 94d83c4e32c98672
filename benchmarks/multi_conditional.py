"""The mixture, the harmonium and retrieval, each beside a peer on the same data and work."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import average_precision_score
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import BernoulliRBM
from sklearn.preprocessing import normalize

from benchmarks.inputs import clusters, documents, public
from benchmarks.measuring import Row, in_turn, share_of_limit
from multicond import Harmonium, MixtureClassifier
from multicond.metrics import mean_average_precision, retrieval_curve
from tests.references import diagonal_multi_objective

MULTI = {"objective": "multi", "generative_weight": 1, "tol": 0, "random_state": 0}


def mixture() -> Iterator[Row]:
    """Iterations 6 to 25, as the difference between two fits from random rows."""
    X, y = clusters(220_000)
    (X, test), (y, truth), lengths = np.split(X, [200_000]), np.split(y, [200_000]), (5, 25)
    start = {"init_params": "random_from_data", "tol": 0, "random_state": 0}
    for kind, n_features, target, rounds in ("diag", 41, 7, 5), ("full", 231, 6, 2):
        models = [
            MixtureClassifier(8, covariance_type=kind, n_init=1, max_iter=n, **MULTI)
            for n in lengths
        ]
        models += [GaussianMixture(32, covariance_type=kind, max_iter=n, **start) for n in lengths]
        seconds, (_, ours, _, peer) = in_turn(
            *(partial(m.fit, X, y) for m in models), rounds=rounds
        )
        each, peer_each = np.diff(seconds)[::2] / np.diff(lengths)
        # The peer classifies by the share of each class among a component's rows.
        counts = peer.predict_proba(X).T @ np.eye(4)[y]
        votes = peer.predict_proba(test) @ (counts / counts.sum(axis=1, keepdims=True))
        accuracy = ours.score(test, truth), np.mean(votes.argmax(axis=1) == truth)
        density = ours.score_samples(test).mean(), peer.score(test)
        yield Row(
            f"Mixture iteration, {kind}, 200,000 × 20, 32 components, beside `GaussianMixture`",
            peer_each / each,
            "×",
            at_least=target,
            detail=f"{1e3 * each:.0f} ms against {1e3 * peer_each:.0f}; "
            f"{seconds[3] / seconds[1]:.1f}× with set-up",
            quality="accuracy {:.3f} against {:.3f}; log p(x) {:.2f} against {:.2f}".format(
                *accuracy, *density
            ),
            sound=accuracy[0] >= accuracy[1],
            share=share_of_limit(4 * len(X) * n_features * 32, each, "f8"),
        )


def vowels() -> Iterator[Row]:
    """The same objective, from the same kind of start."""
    data = public("vowel")
    X, y = data.X[~data.is_test], data.y[~data.is_test] - 1
    ours = MixtureClassifier(3, covariance_type="diag", n_init=30, max_iter=200, **MULTI)
    variances = np.array([X[y == label].var(axis=0) for label in range(11)])
    scale, owners = np.sqrt(variances.mean(axis=0)), np.arange(33) // 3
    standard, owned = (X - X.mean(axis=0)) / scale, y[:, None] == owners

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = diagonal_multi_objective(point, standard, owned, 0.02 * 0.5 / 66, 0.02)
        return -value, -gradient

    def peer() -> float:
        random, ends = np.random.default_rng(0), []
        for _ in range(30):
            means = [random.permutation(standard[y == label])[:3] for label in range(11)]
            spread = np.log(variances[owners] / scale**2 + 0.1)
            start = np.concatenate([np.zeros(33), np.ravel(means), spread.ravel()])
            options = {"maxiter": 200, "ftol": 0, "gtol": 0}
            ends.append(-minimize(loss, start, jac=True, method="L-BFGS-B", options=options).fun)
        return max(ends) - np.log(scale).sum() / 2

    (our_time, peer_time), (_, peer_best) = in_turn(partial(ours.fit, X, y), peer, rounds=2)
    yield Row(
        "Vowels, 30 restarts of 200 iterations, beside plain NumPy under SciPy's L-BFGS",
        peer_time / our_time,
        "×",
        at_least=4,
        detail=f"{our_time:.1f} s against {peer_time:.1f}",
        quality=f"best objective {ours.objective_value_:.3f} against {peer_best:.3f}",
        sound=ours.objective_value_ >= peer_best - 0.02,  # The starts differ, so the optima do.
        share=share_of_limit(30 * 200 * 4 * len(X) * 21 * 33, our_time, "f8"),
    )


def harmonium() -> Iterator[Row]:
    """Whole fits on 12,000 documents. The peer runs on the fastest of four input types."""
    news = public("news_w100")
    for name, data, n_epochs, target in (
        ("`news_w100`", news.take(np.random.default_rng(0).permutation(len(news.y))), 30, 8),
        ("5,000 words", documents(14_000), 10, 10),
    ):
        X, y, queries, asked = data.X[:12_000], data.y[:12_000], data.X[12_000:], data.y[12_000:]
        forms = [form.astype(dtype) for form in (X, X.toarray()) for dtype in ("f4", "f8")]
        peer = BernoulliRBM(20, batch_size=100, n_iter=1, random_state=0)
        trial_times, _ = in_turn(*(partial(peer.fit, form) for form in forms), rounds=2)
        ours = Harmonium(20, batch_size=100, max_iter=n_epochs, random_state=0)
        fit_peer = partial(peer.set_params(n_iter=n_epochs).fit, forms[np.argmin(trial_times)])
        (our_time, peer_time), models = in_turn(partial(ours.fit, X), fit_peer)
        precision = [
            mean_average_precision(model.transform(queries), asked, model.transform(X), y)
            for model in models
        ]
        yield Row(
            f"Harmonium epoch, {name}, 20 hiddens, batch 100, beside `BernoulliRBM`",
            peer_time / our_time,
            "×",
            at_least=target,
            detail=f"{1e3 * our_time / n_epochs:.1f} ms against {1e3 * peer_time / n_epochs:.0f}",
            quality="mean average precision {:.3f} against {:.3f}".format(*precision),
            sound=precision[0] >= precision[1],
            share=share_of_limit(2 * n_epochs * np.prod(X.shape) * 21, our_time, "f4"),
        )


def retrieval() -> Iterator[Row]:
    X, y = clusters(16_242)
    arguments = X[12_000:], y[12_000:], X[:12_000], y[:12_000]

    def peer() -> float:
        items, pairs = normalize(X[:12_000]), zip(X[12_000:], y[12_000:], strict=True)
        return np.mean([average_precision_score(y[:12_000] == c, items @ q) for q, c in pairs])

    (our_time, peer_time), (_, expected) = in_turn(
        partial(retrieval_curve, *arguments), peer, rounds=2
    )
    gap = abs(mean_average_precision(*arguments) - expected)
    yield Row(
        "Retrieval curves, 4,242 × 12,000, beside a loop over `average_precision_score`",
        peer_time / our_time,
        "×",
        at_least=25,
        detail=f"{our_time:.2f} s against {peer_time:.1f}",
        quality=f"mean average precision differs by {gap:.0e}",
        sound=gap < 1e-8,
        share=share_of_limit(2 * 4242 * 12_000 * 20, our_time, "f8"),
    )


def threads() -> Iterator[Row]:
    X, y = clusters(50_000)
    settings = {"covariance_type": "diag", "n_init": 8, "max_iter": 40, **MULTI}
    fits = [partial(MixtureClassifier(8, n_jobs=n, **settings).fit, X, y) for n in (2, 1)]
    (two, one), (first, second) = in_turn(*fits)
    identical = np.array_equal(first.predict_proba(X), second.predict_proba(X))
    yield Row(
        "Eight restarts on 50,000 × 20, two threads beside one",
        one / two,
        "×",
        at_least=1.7,
        detail=f"{two:.1f} s against {one:.1f}",
        quality="identical results" if identical else "different results",
        sound=identical,
    )
