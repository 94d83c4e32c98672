"""Taggers on sentences of named features: input, constraints, marginals and chunks."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
import polars as pl
import pycrfsuite
import pytest
import seqeval.metrics
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.model_selection import GridSearchCV

import multicond
from multicond import LatentMaxMarginTagger, MaxMarginTagger
from multicond.metrics import chunk_f1
from multicond.models.taggers.features import encode_features
from multicond.solvers.margin.leaving_out import weights_without
from multicond.solvers.margin.problem import forest_of, labelling
from multicond.solvers.margin.rounds import descend
from multicond.solvers.sum_product import tree_marginals
from tests.support.references import random_parents

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_tagger = pytest.mark.parametrize("tagger", [MaxMarginTagger, LatentMaxMarginTagger])
TAGS = ["B-NP", "B-VP", "I-NP", "O"]


def is_legal(tags):
    return all(b[0] != "I" or a[2:] == b[2:] for a, b in pairwise(["O", *tags]))


def noisy_sentences(random, n_sentences, noise=0.35):
    """Legal tags, and tokens that name their tag or, with some probability, any tag."""
    legal = [list(tags) for tags in product(TAGS, repeat=4) if is_legal(tags)]
    y = [legal[i] for i in random.integers(len(legal), size=n_sentences)]
    seen = [[random.choice(TAGS) if random.random() < noise else t for t in tags] for tags in y]
    return [[{"word": str(word), "id": str(random.integers(300))} for word in s] for s in seen], y


@pytest.fixture
def sentences(random):
    return noisy_sentences(random, 80)


TOKENS = [
    {"word": "the", "length": 3, "share": -0.5, "title": True, "upper": False},
    {"word": "1", "one": 1, "yes": True, "text": "True", "é": "ñ:x"},
    {"tags": ["a", "b"], "set": {"c", "d"}, "next": {"word": "ox", "n": 2, "more": ["e"]}},
    ["bias", "word=cat"],
    {},
]


@pytest.mark.parametrize("tokens", [TOKENS, TOKENS[:2], TOKENS[3:4], [TOKENS[0], TOKENS[3]]])
def test_features_have_crfsuites_names_and_values(tokens):
    matrix, vocabulary = encode_features([tokens[:1], tokens[1:]], None)
    ours = [{k: row[j] for k, j in vocabulary.items() if row[j]} for row in matrix.toarray()]
    theirs = pycrfsuite.ItemSequence(tokens).items()
    assert ours == [{name: value for name, value in token.items() if value} for token in theirs]


@pytest.mark.parametrize("form", [np.array, np.float32, list, tuple, pd.Series, pl.Series])
def test_a_vector_is_a_feature_for_each_of_its_numbers(form, random):
    vectors = random.integers(-8, 8, (3, 2, 3)) / 4
    whole = [{"w": "a", "v": form(own), "next": {"v": form(after)}} for own, after in vectors]
    by_number = [
        {"w": "a"}
        | {f"v:{i}": x for i, x in enumerate(own)}
        | {f"next:v:{i}": x for i, x in enumerate(after)}
        for own, after in vectors
    ]
    matrix, vocabulary = encode_features([whole[:1], [], [{"w": "b"}, *whole[1:]]], None)
    expected, _ = encode_features([by_number[:1], [{"w": "b"}, *by_number[1:]]], vocabulary)
    assert len(vocabulary) == 8
    assert_array_equal(matrix.toarray(), expected.toarray())


@every_tagger
def test_a_tagger_learns_from_vectors_and_refuses_another_length(tagger, random):
    X = [[{"vector": vector} for vector in each] for each in random.normal(size=(60, 4, 3))]
    y = [[token["vector"][1] > 0 for token in sentence] for sentence in X]
    model = tagger(C=1, random_state=0).fit(X[:40], y[:40])
    assert model.score(X[40:], y[40:]) > 0.9
    assert model.top_features(True, 1)["feature"].item() == "vector:1"
    with pytest.raises(ValueError, match="vectors of 2 numbers for 'vector', but fit saw 3"):
        model.predict([[{"vector": [0.5, 0.5]}]])


def test_input_with_no_known_feature_gets_a_warning(sentences, recwarn):
    model = MaxMarginTagger(max_iter=1, tol=1).fit(*sentences)
    model.predict([[{"Word": "O"}, {"word": "O"}], [], [{}]])
    assert not [each for each in recwarn if "no feature" in str(each.message)]
    with pytest.warns(UserWarning, match="no feature that the tagger knows.*'Word:O'.*'word:"):
        model.predict([[{"Word": "O"}]])


@every_tagger
def test_named_features_are_the_same_model_as_their_matrices(tagger, sentences):
    X, y = sentences
    named = tagger(random_state=0).fit(X, y)
    matrices = [encode_features([sentence], named.vocabulary_)[0] for sentence in X]
    plain = tagger(random_state=0).fit(matrices, y)
    assert_allclose(named.coef_, plain.coef_, atol=1e-9)
    assert named.predict(X) == [tags.tolist() for tags in plain.predict(matrices)]


@every_tagger
def test_the_vocabulary_is_saved_and_new_features_are_ignored(tagger, sentences, tmp_path):
    X, y = sentences
    model = tagger(scheme="BIO", random_state=0).fit(X, y)
    multicond.save(model, tmp_path / "tagger.npz")
    loaded = multicond.load(tmp_path / "tagger.npz")
    wider = [[token | {"new": "x", "size": 9.0} for token in sentence] for sentence in X]
    assert loaded.predict(wider) == model.predict(X)
    assert loaded.predict_marginals(wider) == model.predict_marginals(X)
    assert [len(tags) for tags in loaded.predict([[], [{}], [{"word": "O"}] * 2])] == [0, 1, 2]
    assert loaded.predict([[]]) == loaded.predict_marginals([[]]) == [[]]


def test_sentences_may_come_from_a_column_of_parquet_or_polars(sentences, tmp_path):
    X, y = sentences
    names = [[[f"{key}:{value}" for key, value in token.items()] for token in each] for each in X]
    pd.DataFrame({"names": names, "y": y}).to_parquet(tmp_path / "sentences.parquet")
    table, tagger = pd.read_parquet(tmp_path / "sentences.parquet"), MaxMarginTagger(random_state=0)
    expected = tagger.fit(X, y).predict(X)
    for column in table["names"], pl.Series(X):
        assert tagger.fit(column, table["y"]).predict(column) == expected


def test_grid_search_takes_sentences(sentences):
    search = GridSearchCV(MaxMarginTagger(random_state=0), {"C": [0.1]}, cv=2).fit(*sentences)
    assert search.best_score_ > 0.6


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[{"word": None}, {}]], r"X\[0\]\[0\] has None for the feature 'word'"),
        ([[{"a": 1}, {"size": np.nan}]], r"X\[0\]\[1\] has nan for the feature 'size'"),
        ([[{"vector": [[0.1], [0.2]]}, {}]], "Give each number, or each flat list"),
        ([[{"vector": [0.1, np.nan]}, {}]], r"X\[0\]\[0\] has a vector 'vector' with something"),
        ([[{"vector": np.ma.masked_less([0.1, -1], 0)}, {}]], "other than finite numbers"),
        ([[{"size": np.array(np.inf)}, {}]], "has inf for the feature 'size'"),
        ([[{"vector": [0.1, "a"]}, {}]], "other than finite numbers"),
        ([[{"vector": [0.1, 2]}, {"vector": [3]}]], r"X\[0\]\[1\] has 1 number for 'vector'"),
        ([[{"a": 1}, "dog"]], r"X\[0\]\[1\] must be a dict"),
        ([[{}, {}]], "No token in X has a feature"),
        ([{"a": 1}, {"a": 2}], r"For a single se\w+, pass \[X\]"),
        ([["the", "dog"]], "a dict of features for each token"),
    ],
)
def test_bad_sentences_are_named(X, message):
    with pytest.raises(ValueError, match=message):
        MaxMarginTagger().fit(X, [["a", "b"]] * len(X))


def test_sum_product_matches_enumeration_with_forbidden_labels(random):
    parents, scores = random_parents(5, random), 30 * random.normal(size=(5, 3))
    transitions = 30 * random.normal(size=(3, 3))
    scores[2, 0] = transitions[1, 2] = -np.inf
    every, children = np.array(list(product(range(3), repeat=5))), np.flatnonzero(parents >= 0)
    totals = scores[np.arange(5), every].sum(axis=1)
    totals += transitions[every[:, parents[children]], every[:, children]].sum(axis=1)
    for scale in 0.02, 1:
        expected = np.einsum("e,enl->nl", softmax(scale * totals), np.eye(3)[every])
        found = tree_marginals(parents, scale * scores, scale * transitions).nodes
        assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("scheme", [None, "BIO"])
@pytest.mark.parametrize("known", [None, {2: "I-NP"}, ["O", None, None, "B-VP"]])
def test_constrained_decoding_and_marginals_match_enumeration(scheme, known, sentences, random):
    model = MaxMarginTagger(scheme=scheme, random_state=0).fit(*sentences)
    model.transitions_ = random.normal(size=(4, 4))  # so that illegal labellings can be the best
    fixed = known if isinstance(known, dict) else dict(enumerate(known or []))
    allowed = [
        codes
        for codes in product(range(4), repeat=4)
        if (scheme is None or is_legal([TAGS[code] for code in codes]))
        and all(tag in (None, TAGS[codes[i]]) for i, tag in fixed.items())
    ]
    every = np.array(allowed)
    for sentence in sentences[0][:10]:
        scores = encode_features([sentence], model.vocabulary_)[0] @ model.coef_.T
        totals = (scores + model.intercept_)[np.arange(4), every].sum(axis=1)
        totals += model.transitions_[every[:, :-1], every[:, 1:]].sum(axis=1)
        assert model.predict([sentence], [known]) == [[TAGS[i] for i in every[totals.argmax()]]]
        shares = softmax(totals / model.calibration_temperature_)
        marginals = pd.DataFrame(model.predict_marginals([sentence], [known])[0])
        assert_allclose(marginals[TAGS], np.tensordot(shares, np.eye(4)[every], 1), atol=1e-9)


@every_tagger
def test_the_scheme_mends_illegal_tags_after_the_fit(tagger, random):
    model = tagger(C=10, random_state=0).fit(*noisy_sentences(random, 40, noise=0))
    stray = [[{"word": word} for word in words] for words in product(TAGS, repeat=2)]
    assert not all(map(is_legal, model.predict(stray)))
    assert all(map(is_legal, model.set_params(scheme="BIO").predict(stray)))


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ([{0: "I-NP"}], r"No tags that obey scheme='BIO' agree with known\[0\]"),
        ([{1: "B-VP", 2: "I-NP"}], "No tags that obey"),
        ([{0: "B-XX"}], "known has 'B-XX'"),
        ([{4: "O"}], "the position 4"),
        ([["O"]], r"known\[0\] must list a label for each of the 4"),
        ([None, None], "known has 2"),
        ({0: "O"}, "known must be a list"),
    ],
)
def test_impossible_known_tags_are_named(known, message, sentences):
    model = MaxMarginTagger(scheme="BIO", random_state=0).fit(*sentences)
    with pytest.raises(ValueError, match=message):
        model.predict(sentences[0][:1], known=known)


def test_the_scheme_checks_the_training_tags():
    X = [[{"word": "a"}, {"word": "b"}]]
    with pytest.raises(ValueError, match="y has 'noun'"):
        MaxMarginTagger(scheme="BIO").fit(X, [["noun", "O"]])
    with pytest.warns(UserWarning, match="1 I- tag with no B- before"):
        MaxMarginTagger(scheme="BIO").fit(X, [["O", "I-NP"]])


@every_tagger
def test_marginals_are_calibrated_though_the_training_set_is_memorised(tagger, random):
    (X, y), (new, truth) = noisy_sentences(random, 300), noisy_sentences(random, 500)
    for i, sentence in enumerate(X):
        for j, token in enumerate(sentence):
            token["own"] = f"{i} {j}"
    model = tagger(C=10, random_state=0).fit(X, y)
    marginals = pd.DataFrame([token for each in model.predict_marginals(new) for token in each])
    accuracy = np.mean(marginals.idxmax(axis=1) == np.ravel(truth))
    assert model.score(X, y) > 0.99
    assert accuracy < 0.8
    assert marginals.max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)


@every_tagger
def test_calibration_leaves_the_weights_as_they_are(tagger, sentences):
    with_it = tagger(random_state=0).fit(*sentences)
    without = tagger(calibration_fraction=0, random_state=0).fit(*sentences)
    assert_array_equal(with_it.coef_, without.coef_)
    with pytest.raises(ValueError, match="not calibrated"):
        without.predict_marginals(sentences[0])


def test_leaving_examples_out_gives_the_fit_to_the_others(random):
    X, y = random.normal(size=(36, 3)), random.integers(3, size=36)

    def fit(n_chains):
        starts, parents = 3 * np.arange(n_chains + 1), np.tile([-1, 0, 1], n_chains)
        problem = labelling(forest_of(X[: starts[-1]], starts, parents), y[: starts[-1]], 3)
        return descend(problem, 0.3, None, tol=1e-9, max_iter=10_000, random=random)

    whole, expected = fit(12), fit(8).solution.weights
    assert np.abs(whole.solution.weights - expected).max() > 0.1
    assert_allclose(weights_without(np.arange(8, 12), whole, 0.3, 0, random), expected, atol=0.01)


@every_tagger
def test_weights_come_as_labelled_tables(tagger, sentences):
    model = tagger(scheme="BIO", random_state=0).fit(*sentences)
    top = model.top_features("B-VP", 3)
    assert top["feature"].iloc[0] == "word:B-VP"
    assert len(top) == 3
    assert top["weight"].is_monotonic_decreasing
    table = model.transition_table()
    assert table.loc["B-NP", "I-NP"] == model.transitions_[0, 2]
    assert table.loc["O", "I-NP"] == -np.inf < table.loc["I-NP", "O"]
    with pytest.raises(ValueError, match="'B-XX' is not among"):
        model.top_features("B-XX")


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
def test_chunk_f1_is_seqevals(prefixes, random):
    tags = ["O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("NP", "A-B"))]
    truth = random.choice(tags, (200, 7))
    guess = np.where(random.random(truth.shape) < 0.2, random.choice(tags, truth.shape), truth)
    expected = seqeval.metrics.f1_score(truth.tolist(), guess.tolist())
    assert chunk_f1(truth, guess) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("truth", "guess", "message"),
    [
        ([["O"]], [], "y_pred has 0"),
        ([["O"]], [["O", "O"]], r"y_pred\[0\] has 2"),
        ([["noun"]], [["O"]], "'noun' is not a chunk's tag"),
        (["B-NP", "O"], ["B-NP", "O"], r"pass \[tags\]"),
    ],
)
def test_chunk_f1_names_bad_input(truth, guess, message):
    with pytest.raises(ValueError, match=message):
        chunk_f1(truth, guess)
