"""The topic models beside tomotopy's, on 20 Newsgroups, with lists of words in."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import tomotopy

from benchmarks.gates import SEEDS, Gate, Point, Score, curve, ladder, quickest
from benchmarks.inputs import customary_parts, public
from benchmarks.measuring import calibration_error
from benchmarks.rows import Quality, Ratio
from multicond import MedLDAClassifier, TopicModel
from multicond.models.topics.fit import infer_shares
from multicond.models.topics.quality import coherence, completion_log_likelihood
from multicond.models.topics.texts import count_known_words
from multicond.models.topics.variational import Corpus

EVERY_WORD = {"stop_words": None, "min_df": 1, "max_df": 1.0}
"""The corpus has already lost its stop words, and both sides must model the same tokens."""
COHERENCE_SEEDS = 10
"""Coherence varies more between seeds than between the libraries, so it needs this many."""
SLDA_SETTINGS = {
    "binary responses": {"vars": "b" * 20},
    **{
        f"linear responses of variance {variance}": {"vars": "l" * 20, "glm_param": [variance] * 20}
        for variance in (0.008, 0.002, 0.0005)
    },
}


class Posts(NamedTuple):
    X: list[list[str]]
    y: np.ndarray

    def take(self, rows: Any) -> "Posts":
        return Posts([self.X[row] for row in rows], self.y[rows])


def _posts() -> list[Posts]:
    data = public("news_bydate")
    words, parts = np.array(data.feature_names, object), []
    for part in customary_parts(data):
        part = part.take(np.flatnonzero(part.X.sum(axis=1)))
        texts = [np.repeat(words[row.indices], row.data.astype(int)).tolist() for row in part.X]
        parts.append(Posts(texts, part.y))
    return parts


def _samples(n_training: int) -> tuple[Posts, Posts, Posts]:
    """Return some posts to train on, and a thousand each to validate and to test."""
    train, test = _posts()
    first, second = (np.random.default_rng(0).permutation(len(p.y)) for p in (train, test))
    return train.take(first[1000:][:n_training]), train.take(first[:1000]), test.take(second[:1000])


def _lda(posts: Posts, n_topics: int, seed: int, **options: Any) -> Any:
    """Return tomotopy's sampler, with our default priors held fixed."""
    kind = tomotopy.SLDAModel if options else tomotopy.LDAModel
    peer = kind(k=n_topics, alpha=6.4 / n_topics, eta=0.01, seed=seed, **options)
    peer.optim_interval, classes = 0, np.unique(posts.y)
    for words, label in zip(*posts, strict=True):
        peer.add_doc(words, *([(classes == label).astype(float).tolist()] if options else []))
    return peer


def _trained_on(
    setting: str, start: Callable[[int], Any], score: Score, steps: list[int], seeds: Any = SEEDS
) -> list[Point]:
    """Return a peer's curve. It goes on from each stopping point to the next."""
    results = np.zeros((len(seeds), len(steps), 3))
    for seed, own in zip(seeds, results, strict=True):
        began = time.process_time()
        peer = start(seed)
        for row, n_more in zip(own, np.diff([0, *steps]), strict=True):
            peer.train(n_more, workers=1)
            row[:] = time.process_time() - began, *score(peer)
            began = time.process_time() - row[0]  # Scoring is not timed.
    points = [Point(setting, n, *row) for n, row in zip(steps, results.mean(axis=0), strict=True)]
    print(*points, sep="\n", flush=True)
    return points


def _topics_of(model: Any, vocabulary: dict[str, int]) -> np.ndarray:
    if isinstance(model, TopicModel):
        return model.components_
    topics = np.zeros((model.k, len(vocabulary)))
    columns = [vocabulary[word] for word in model.used_vocabs]
    topics[:, columns] = [model.get_topic_word_dist(k) for k in range(model.k)]
    return topics


def lda() -> Iterator[Ratio]:
    """Time to within 0.02 nats a token of the peer's best. One function scores both sides."""
    train, *held = _samples(5000)
    unigram = TopicModel(1, max_iter=1, **EVERY_WORD).fit(train.X)
    counts = [count_known_words(part.X, unigram.vocabulary_) for part in held]

    def score(model: Any) -> tuple[float, float]:
        topics = _topics_of(model, unigram.vocabulary_)
        return tuple(completion_log_likelihood(each, topics, 6.4 / len(topics)) for each in counts)

    def fit(n_topics: int, steps: int, seed: int) -> TopicModel:
        return TopicModel(n_topics, max_iter=steps, random_state=seed, **EVERY_WORD).fit(train.X)

    for n_topics in 50, 200:
        theirs = _trained_on("", partial(_lda, train, n_topics), score, ladder(30, 200))
        goal = max(point.validation for point in theirs) - 0.02
        ours = quickest([curve("", partial(fit, n_topics), score, ladder(30, 400))], goal)
        gate = Gate("log p(word)", goal, slack=0.02, floor=score(unigram)[1])
        work = f"`TopicModel`, {n_topics} topics"
        yield gate.ratio(work, "tomotopy's LDA", ours, quickest([theirs], goal), target=1.5)


def medlda() -> Iterator[Ratio]:
    """Time to within 0.01 of the peer's best accuracy, with a response for each class."""
    train, *held = _samples(3000)
    classes = np.unique(train.y)

    vocabulary = TopicModel(1, max_iter=1, **EVERY_WORD).fit(train.X).vocabulary_
    counts = [count_known_words(part.X, vocabulary).astype(float) for part in held]

    def predict(model: Any, X: Any) -> np.ndarray:
        """Our inference scores the peer too, since its own samples, and takes far longer."""
        if isinstance(model, MedLDAClassifier):
            return model.predict(X)
        shares = infer_shares(*Corpus.of(X), _topics_of(model, vocabulary).T.copy(), 6.4 / 50)
        return classes[np.argmax(shares @ model.get_regression_coef().T, axis=1)]

    def score(model: Any) -> tuple[float, float]:
        parts = zip(counts, held, strict=True)
        return tuple(np.mean(predict(model, X) == part.y) for X, part in parts)

    def fit(steps: int, seed: int) -> MedLDAClassifier:
        return MedLDAClassifier(50, max_iter=steps, random_state=seed, **EVERY_WORD).fit(*train)

    def peer_curve(setting: str, steps: list[int], seeds: Any) -> list[Point]:
        start = partial(_lda, train, 50, **SLDA_SETTINGS[setting])
        return _trained_on(setting, start, score, steps, seeds)

    best = max(SLDA_SETTINGS, key=lambda name: peer_curve(name, [12], SEEDS[:1])[0].validation)
    theirs = peer_curve(best, ladder(3, 50), SEEDS)
    goal = max(point.validation for point in theirs) - 0.01
    ours = quickest([curve("", fit, score, ladder(2, 200))], goal)
    gate = Gate("accuracy", goal, slack=0.02, floor=2 / len(classes))
    work = "`MedLDAClassifier`, 20 classes, 50 topics"
    yield gate.ratio(work, "tomotopy's sLDA", ours, quickest([theirs], goal), target=20)


def coherent_topics() -> Iterator[Quality]:
    """The whole corpus, as means over the seeds. Coherence may trail by the seeds' spread."""
    train, coherences = _posts()[0], []
    for seed in range(COHERENCE_SEEDS):
        fixed, learnt = (
            TopicModel(50, doc_topic_prior=prior, random_state=seed, **EVERY_WORD).fit(train.X)
            for prior in ("auto", "learn")
        )
        fixed_peer, learning_peer = _lda(train, 50, seed), tomotopy.LDAModel(k=50, seed=seed)
        for words in train.X:
            learning_peer.add_doc(words)
        for peer in fixed_peer, learning_peer:
            peer.train(fixed.max_iter, workers=1)
        counts = count_known_words(train.X, fixed.vocabulary_)
        models = fixed, fixed_peer, learnt, learning_peer
        topics = (_topics_of(model, fixed.vocabulary_) for model in models)
        coherences.append([coherence(counts, each).mean() for each in topics])
        print(*coherences[-1], flush=True)
    pairs = np.split(np.array(coherences), 2, axis=1)
    for prior, pair in zip(("our default α", "α learnt"), pairs, strict=True):
        (ours, peer), spread = pair.mean(axis=0), pair.std(axis=0, ddof=1).mean()
        yield Quality(
            f"Coherence of 50 topics with {prior}: {ours:.3f}, and tomotopy's {peer:.3f}. "
            f"The seeds' standard deviation is {spread:.3f}.",
            sound=ours >= peer - spread,
        )


def medlda_accuracy() -> Iterator[Quality]:
    """The whole corpus, as means over the seeds."""
    (train, test), accuracies, errors = _posts(), [], []
    for seed in SEEDS:
        models = [MedLDAClassifier(n_chains=n, random_state=seed).fit(*train) for n in (1, 5)]
        accuracies.append([model.score(*test) for model in models])
        probabilities = models[0].predict_proba(test.X)
        errors.append(calibration_error(probabilities, models[0].classes_, test.y))
    one, five = np.mean(accuracies, axis=0)
    yield Quality(
        f"MedLDA's accuracy: {one:.3f} with one chain, whose calibration error is "
        f"{np.mean(errors):.3f}, and {five:.3f} with five.",
        sound=five >= 0.81,
    )
