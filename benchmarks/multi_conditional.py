"""The mixture, the harmonium and retrieval, each timed to the same quality as a tuned peer."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit
from sklearn.cluster import KMeans
from sklearn.metrics import average_precision_score
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import BernoulliRBM
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from benchmarks.gates import SEEDS, Fit, Gate, Point, Score, curves, ladder, measure, quickest
from benchmarks.inputs import clusters, overlapping_clusters, public
from benchmarks.measuring import in_turn
from benchmarks.plain_mixture import diagonal_multi_objective
from benchmarks.rows import Ratio
from multicond import Harmonium, MixtureClassifier
from multicond.metrics import mean_average_precision, retrieval_curve
from multicond.models.mixture.rows import canonical_rows
from multicond.models.mixture.starts import START_ROWS
from multicond.study.datasets.dataset import Dataset

MULTI = {"objective": "multi", "generative_weight": 1, "covariance_type": "diag", "tol": 0}
MULTI |= {"covariance_shrinkage": 0}
N_COMPONENTS = 8
"""For each class of ``clusters``, which is the true number."""
MOST_EM_STEPS = 30
N_HIDDEN = 20
N_EPOCHS, TRIAL_EPOCHS = 12, 3
OUR_RATES, PEER_RATES = (0.003, 0.01, 0.03), (0.3, 1, 3)
BATCH_SIZES = {100: (25, 100, 400), 5000: (10, 25, 100)}
"""For each size of vocabulary. Both sides try the same ones, which lie around the peer's best."""


def mixture() -> Iterator[Ratio]:
    """Whole fits, to within 0.01 nats a row of the best held-out log p(x | y)."""
    for data, are_distinct in (clusters(240_000), True), (overlapping_clusters(90_000), False):
        for kind, name, target in ("diag", "diagonal", 4), ("full", "full", 6):
            yield _mixture_ratio(data, are_distinct, kind, name, target)


def _mixture_ratio(
    data: tuple[np.ndarray, np.ndarray], are_distinct: bool, kind: str, name: str, target: float
) -> Ratio:
    """Set-up decides the time if the clusters are distinct, and EM's steps do if they overlap."""
    train, *held_out = zip(*(np.split(each, [-40_000, -20_000]) for each in data), strict=True)
    forms = {"float32": (train[0].astype("f4"), train[1]), "float64": train}
    if not are_distinct:  # These fits are long, so the peer keeps only its quicker precision.
        trials = (partial(_MixtureForEachClass, *form, kind, 1, 5, 0) for form in forms.values())
        forms = dict([list(forms.items())[np.argmin(in_turn(*trials)[0])]])

    def score(model: Any) -> tuple[float, float]:
        validation, test = (model.log_likelihood(*part).mean() for part in held_out)
        return validation, test

    ours: dict[str, Fit] = {
        f"{solver} from {start}": partial(_joint_mixture, *train, kind, solver, start)
        for start, solver in product(["kmeans", "random_from_data"], ["em", "lbfgs"])
    }
    starts = {f"best of {n} k-means on a sample": n for n in (3, 1, 10)}
    starts |= {start: start for start in ("kmeans", "k-means++")}
    theirs: dict[str, Fit] = {
        f"{form}, {text}": partial(_MixtureForEachClass, *forms[form], kind, start)
        for (text, start), form in product(starts.items(), forms)
    }
    firsts = [next(iter(side.values())) for side in (ours, theirs)]
    if are_distinct:
        best = max(score(fit(10, 0))[0] for fit in firsts)
    else:  # Seeds end at different local optima, so take the best mean that both sides reach.
        best = min(measure("", fit, score, MOST_EM_STEPS).validation for fit in firsts)
    one_gaussian = MixtureClassifier(1, covariance_type=kind, objective="joint", solver="em")
    floor = score(one_gaussian.fit(*train))[1]
    gate = Gate("log p(x given y)", best - 0.01, slack=0.01, floor=floor)
    components = "components" if are_distinct else "overlapping components"
    return gate.ratio(
        f"joint mixture, {name}, {len(train[1]):,} × 20, 32 {components}",
        "a `GaussianMixture` for each class",
        quickest(curves(ours, score, ladder(1, MOST_EM_STEPS)), gate.goal),
        quickest(curves(theirs, score, ladder(0, MOST_EM_STEPS)), gate.goal),
        target,
    )


def _joint_mixture(
    X: np.ndarray, y: np.ndarray, kind: str, solver: str, start: str, steps: int, seed: int
) -> MixtureClassifier:
    """Fit by maximum likelihood, as the peer does, so without the priors."""
    model = MixtureClassifier(N_COMPONENTS, covariance_type=kind, objective="joint", n_init=1)
    model.set_params(
        solver=solver, init_params=start, covariance_ridge=0, covariance_shrinkage=0, tol=0
    )
    return model.set_params(max_iter=steps, random_state=seed).fit(X, y)


class _MixtureForEachClass:
    """The peer. ``start`` is one of its own, or a number of k-means restarts on a sample."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, kind: str, start: str | int, steps: int, seed: int
    ) -> None:
        self.mixtures = []
        for label in range(y.max() + 1):
            rows = X.compress(y == label, axis=0)
            model = GaussianMixture(
                N_COMPONENTS, covariance_type=kind, tol=0, max_iter=steps, random_state=seed
            )
            if isinstance(start, str):
                model.set_params(init_params=start)
            else:
                # With a given start, the peer cannot stop before its first step.
                given = _start_from_sample(rows, kind, start, seed)
                model.set_params(max_iter=max(steps, 1), **given)
            self.mixtures.append(model.fit(rows))

    def log_likelihood(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        result = np.empty(len(y))
        for label, model in enumerate(self.mixtures):
            result[y == label] = model.score_samples(X[y == label])
        return result


def _start_from_sample(rows: np.ndarray, kind: str, n_init: int, seed: int) -> dict[str, Any]:
    """Give the peer a start like ours: a sample's clusters, with their pooled covariance."""
    sample = rows[np.random.default_rng(seed).choice(len(rows), START_ROWS, replace=False)]
    found = KMeans(N_COMPONENTS, n_init=n_init, random_state=seed).fit(sample)
    pooled = np.cov((sample - found.cluster_centers_[found.labels_]).T)
    precision = np.linalg.inv(pooled) if kind == "full" else 1 / pooled.diagonal()
    return {
        "weights_init": (np.bincount(found.labels_) / len(sample)).astype(rows.dtype),
        "means_init": found.cluster_centers_,
        "precisions_init": np.array(N_COMPONENTS * [precision], rows.dtype),
    }


def vowels() -> Iterator[Ratio]:
    """The same objective from the same starts, to within 0.005 of the lower final median."""
    data = public("vowel")
    X, y = data.X[~data.is_test], data.y[~data.is_test] - 1
    model, seeds = MixtureClassifier(3, n_init=1, max_iter=200, **MULTI), range(30)

    # The peer is handed the standardised rows and the starts that a fit makes for itself.
    rows, labels = canonical_rows(X, y, np.ones(len(y)))
    _, scale, varies = model.fit(X, y)._standardise(rows)
    problem = model._problem(rows, np.flatnonzero(varies), labels, len(y))
    starts = [problem.start(np.random.RandomState(seed)) for seed in seeds]
    standard, owned = rows.values.T.copy(), rows.labels[:, None] == problem.owners

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = diagonal_multi_objective(
            point, standard, owned, problem.trace_weight, model.covariance_floor
        )
        return -value, -gradient

    def ours(steps: int) -> list[np.ndarray]:
        model.set_params(max_iter=steps)
        return [model.set_params(random_state=seed).fit(X, y).history_ for seed in seeds]

    def peer(steps: int) -> list[np.ndarray]:
        return [problem.log_jacobian(scale) - _descent(loss, start, steps) for start in starts]

    def medians(histories: list[np.ndarray]) -> np.ndarray:
        return np.median([np.pad(each, (0, 200 - len(each)), "edge") for each in histories], axis=0)

    paths = [medians(side(200)) for side in (ours, peer)]
    goal = min(path[-1] for path in paths) - 0.005
    our_steps, peer_steps = (1 + int(np.argmax(path >= goal)) for path in paths)
    seconds, ends = in_turn(partial(ours, our_steps), partial(peer, peer_steps), rounds=2)
    our_median, peer_median = (medians(histories)[-1] for histories in ends)
    yield Ratio(
        "multi-conditional mixture, vowels, 30 starts",
        "NumPy under SciPy's L-BFGS",
        tuple(seconds),
        4,
        f"median objective {our_median:.3f} / {peer_median:.3f}".replace("-", "−"),
        sound=abs(our_median - peer_median) <= 0.005,
    )


def _descent(loss: Callable[[np.ndarray], Any], start: np.ndarray, steps: int) -> np.ndarray:
    """Return the loss after each iteration of SciPy's L-BFGS."""
    losses, options = [], {"maxiter": steps, "ftol": 0, "gtol": 0}

    def record(intermediate_result: Any) -> None:
        losses.append(intermediate_result.fun)

    minimize(loss, start, jac=True, method="L-BFGS-B", callback=record, options=options)
    return np.array(losses)


def harmonium() -> Iterator[Ratio]:
    """Whole fits on 12,000 newsgroup posts, to the lower of the two sides' best precisions."""
    for name, n_words, is_slow in ("news_w100", 100, False), ("news_bydate", 5000, True):
        data = public(name)
        shuffled = data.take(np.random.default_rng(0).permutation(len(data.y)))
        yield _harmonium_ratio(shuffled, n_words, is_slow)


def _harmonium_ratio(data: Dataset, n_words: int, is_slow: bool) -> Ratio:
    """If fits are slow, each side keeps only its best setting after a few epochs of one seed."""
    X = (data.X > 0).astype("f4")
    X = X[:, np.sort(np.argsort(-X[:12_000].sum(axis=0), kind="stable")[:n_words])]
    train, items, held_out = X[:12_000], slice(3000), (slice(12_000, 13_500), slice(13_500, 15_000))

    def precisions(embed: Callable[[Any], Any]) -> tuple[float, float]:
        database = embed(X[items]), data.y[items]
        validation, test = (
            mean_average_precision(embed(X[part]), data.y[part], *database) for part in held_out
        )
        return validation, test

    def score(model: Any) -> tuple[float, float]:
        return precisions(model.transform)

    def fit(rate: float, batch_size: int, steps: int, seed: int) -> Harmonium:
        model = Harmonium(N_HIDDEN, learning_rate=rate, batch_size=batch_size, max_iter=steps)
        return model.set_params(random_state=seed).fit(train)

    def our_curve(rate: float, batch_size: int, steps: list[int], seeds: Any) -> list[Point]:
        setting, fit_it = _describe(rate, batch_size), partial(fit, rate, batch_size)
        return [measure(setting, fit_it, score, epochs, seeds) for epochs in steps]

    def tuned(curve: Callable[..., list[Point]], rates: Any) -> list[list[Point]]:
        settings = list(product(rates, BATCH_SIZES[n_words]))
        if is_slow:
            trials = [curve(*setting, [TRIAL_EPOCHS], SEEDS[:1])[0] for setting in settings]
            settings = [settings[np.argmax([trial.validation for trial in trials])]]
        return [curve(*setting, ladder(1, N_EPOCHS), SEEDS) for setting in settings]

    fit(OUR_RATES[0], BATCH_SIZES[n_words][-1], 1, SEEDS[0])  # This loads the kernels.
    ours = tuned(our_curve, OUR_RATES)
    theirs = tuned(partial(_rbm_curve, _quickest_form(train), score), PEER_RATES)

    # A curve's highest point is partly luck, so the goal is a little below it.
    lower_best = min(max(point.validation for point in chain(*side)) for side in (ours, theirs))
    raw_cosine = precisions(lambda words: words)[1]
    gate = Gate("mean average precision", lower_best - 0.005, slack=0.01, floor=raw_cosine)
    return gate.ratio(
        f"harmonium, 12,000 posts, {n_words:,} words, {N_HIDDEN} hidden units",
        "`BernoulliRBM`",
        quickest(ours, gate.goal),
        quickest(theirs, gate.goal),
        15,
    )


def _describe(rate: float, batch_size: int) -> str:
    return f"rate {rate}, batches of {batch_size}"


def _quickest_form(X: Any) -> Any:
    """Return ``X`` as the peer likes it best: sparse or dense, in single or double precision."""
    forms = [(is_dense, dtype) for is_dense in (False, True) for dtype in ("f4", "f8")]

    def converted(rows: Any, is_dense: bool, dtype: str) -> Any:
        return (rows.toarray() if is_dense else rows).astype(dtype)

    peer = BernoulliRBM(N_HIDDEN, batch_size=50, n_iter=1)
    seconds, _ = in_turn(*(partial(peer.fit, converted(X[:1000], *form)) for form in forms))
    return converted(X, *forms[np.argmin(seconds)])


def _rbm_curve(
    X: Any, score: Score, rate: float, batch_size: int, steps: list[int], seeds: Any
) -> list[Point]:
    """Score the peer as it trains. Its rate is constant, so one run gives every stopping point.

    Its visible biases start where ours do, at the words' log-odds. ``fit`` would reset them to
    zero, from where it learns far more slowly, so the loop over batches in ``fit`` is made here.
    """
    results = np.empty((len(seeds), len(steps), 3))
    for run, seed in zip(results, seeds, strict=True):
        began, seconds, random = time.process_time(), 0.0, np.random.RandomState(seed)
        model = BernoulliRBM(N_HIDDEN, learning_rate=rate, batch_size=batch_size, n_iter=0)
        model.set_params(random_state=random).fit(X)
        model.intercept_visible_[:] = logit((X.sum(axis=0) + 0.5) / (X.shape[0] + 1))
        batches = [X[batch] for batch in gen_batches(X.shape[0], batch_size)]
        for epoch in range(1, steps[-1] + 1):
            for batch in batches:
                model._fit(batch, random)
            if epoch in steps:
                seconds += time.process_time() - began
                run[steps.index(epoch)] = seconds, *score(model)
                began = time.process_time()
    means = zip(steps, results.mean(axis=0).tolist(), strict=True)
    return [Point(_describe(rate, batch_size), epochs, *mean) for epochs, mean in means]


def retrieval() -> Iterator[Ratio]:
    X, y = clusters(16_242)
    arguments = X[12_000:], y[12_000:], X[:12_000], y[:12_000]

    def peer() -> float:
        items, pairs = normalize(X[:12_000]), zip(X[12_000:], y[12_000:], strict=True)
        return np.mean([average_precision_score(y[:12_000] == c, items @ q) for q, c in pairs])

    (our_time,), _ = in_turn(partial(retrieval_curve, *arguments))
    (peer_time,), (expected,) = in_turn(peer, rounds=1)
    gap = abs(mean_average_precision(*arguments) - expected)
    yield Ratio(
        "retrieval curves, 4,242 queries × 12,000 items",
        "a loop over `average_precision_score`",
        (our_time, peer_time),
        25,
        f"mean average precision differs by {gap:.0e}",
        sound=gap < 1e-8,
    )


def threads() -> Iterator[Ratio]:
    X, y = clusters(50_000)
    settings = {"n_init": 8, "max_iter": 40, "random_state": 0, **MULTI}
    fits = [partial(MixtureClassifier(8, n_jobs=n, **settings).fit, X, y) for n in (2, 1)]
    (two, one), (first, second) = in_turn(*fits, clock=time.perf_counter)
    identical = np.array_equal(first.predict_proba(X), second.predict_proba(X))
    yield Ratio(
        "mixture, eight restarts on 50,000 × 20, two threads",
        "one thread",
        (two, one),
        1.7,
        "identical results" if identical else "different results",
        sound=identical,
    )
