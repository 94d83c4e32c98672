"""Seed words: the constrained posterior, and the topics that it gives."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax

import multicond
from multicond import TopicModel
from multicond.models.topics.gibbs import Chain, Hinges
from multicond.models.topics.seeds import find_seeds
from tests.models.topics.test_inference import PRIORS, STATES, TINY, every_inference, log_lda

THEMES = [["subway", "rent", "tower"], ["spoon", "sugar", "cream"], ["goal", "team", "ball"]]


@pytest.fixture
def texts(random):
    return [" ".join(random.choice(THEMES[i % 3], 12)) for i in range(60)]


def test_the_sampler_draws_from_the_posterior_given_the_constraint(random):
    seeds = find_seeds([[], ["b"]], {"a": 0, "b": 1, "c": 2}, (3, 2))
    chain, visits = Chain(TINY, PRIORS, Hinges.none(2), random, seeds=seeds), Counter()
    for _ in range(20_000):
        chain.advance()
        visits[tuple(chain.state.topics)] += 1
    expected = softmax([log_lda(state) if state[2:4] == (1, 1) else -np.inf for state in STATES])
    assert_allclose([visits[state] / 20_000 for state in STATES], expected, atol=0.012)
    assert chain.log_joint == pytest.approx(log_lda(chain.state.topics), abs=1e-2)


def test_tokens_start_in_their_documents_shares_or_their_words_topics(random):
    seeds = find_seeds([["a"], [], ["a", "c"]], {"a": 0, "b": 1, "c": 2}, (3, 3))
    counts = sparse.csr_array([[0.0, 9000, 2], [9000, 0, 0]])
    free, certain, shared = np.split(seeds.starting_topics(counts, random), [9000, 9002])
    assert_allclose(np.bincount(free) / 9000, [1 / 9, 1 / 9, 7 / 9], atol=0.02)
    assert_array_equal(certain, 2)
    assert_allclose(np.bincount(shared) / 9000, [0.5, 0, 0.5], atol=0.02)


@every_inference
@pytest.mark.parametrize("order", [(0, 1), (2, 0), (1, 2)])
def test_seed_words_decide_which_topic_is_which(inference, order, texts):
    seed_words = [[THEMES[order[0]][0].title()], [], {THEMES[order[1]][1]}]
    model = TopicModel(3, seed_words=seed_words, inference=inference, random_state=0).fit(texts)
    found = model.top_words(n_words=3)
    assert [set(found[0]), set(found[2])] == [set(THEMES[theme]) for theme in order]
    assert inference == "gibbs" or np.all(np.diff(model.history_) < 1e-9)


@every_inference
def test_seed_words_join_themes_that_never_meet(inference, texts):
    settings = {"seed_words": [["rent", "goal"], ["sugar"]], "inference": inference}
    model = TopicModel(2, doc_topic_prior=0.1, random_state=0, **settings).fit(texts)
    assert model.transform(["subway", "ball", "cream"]).argmax(axis=1).tolist() == [0, 0, 1]


def test_a_seed_word_is_kept_however_rare_or_common_and_is_saved(texts, tmp_path):
    model = TopicModel(2, seed_words=[("The", "lone wolf")], max_iter=1)
    multicond.save(model.fit([f"the {text}" for text in [*texts, "lone wolf"]]), tmp_path / "m.npz")
    loaded = multicond.load(tmp_path / "m.npz")
    assert {"the", "lone", "wolf"} <= loaded.vocabulary_.keys()
    assert loaded.seed_words == model.seed_words


def test_a_matrix_is_seeded_by_its_columns_and_absent_words_are_named():
    X = np.tile([[5, 5, 0, 0, 0], [0, 0, 5, 5, 0]], (10, 1))
    for table, seed_words, absent in [
        (X, [[3, 4], [0, 9]], "4, 9"),
        (pd.DataFrame(X, columns=list("abcde")), [["d", "e"], ["a", "zebra"]], "'e', 'zebra'"),
    ]:
        with pytest.warns(UserWarning, match=f"steer nothing: {absent}"):
            model = TopicModel(2, seed_words=seed_words, random_state=0).fit(table)
        assert model.transform(table[:2]).argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("seed_words", "message"),
    [
        (["rent", "sugar"], "a list of words for each topic"),
        ([[["rent"]]], "a list of words"),
        ([[], [], []], "has 3 lists"),
    ],
)
def test_bad_seed_words_are_named(seed_words, message, texts):
    with pytest.raises(ValueError, match=message):
        TopicModel(2, seed_words=seed_words).fit(texts)
