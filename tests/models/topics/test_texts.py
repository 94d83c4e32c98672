"""Topic models on raw texts: words, vocabulary, descriptions, scores and probabilities."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV

import multicond
from multicond import MedLDAClassifier, MedLDARegressor, TopicModel
from multicond.models.topics.quality import coherence, completion_log_likelihood, halves
from multicond.preprocessing import TextEncoder
from multicond.utils.words import split_words
from tests.support.running import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_model = pytest.mark.parametrize("kind", [TopicModel, MedLDAClassifier, MedLDARegressor])
THEMES = ["soup bread salt oven", "goal team ball match", "star moon sun orbit"]


@pytest.fixture
def posts(random):
    """Texts on three themes, which all say "the" and "today"."""
    y = np.arange(90) % 3
    return [f"The {' '.join(random.choice(THEMES[k].split(), 12))}, today." for k in y], y


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A Cat's 2 CATS™, x-ray_42!", "cat cats ray 42"),
        ("cafe\u0301 café ﬁn ＡＢ", "café café fin ab"),
        ("रोटी और पानी।", "रोटी और पानी"),
        ("كَتَبَ שָׁלוֹם", "كَتَبَ שָׁלוֹם"),
        ("我爱吃鱼。茶、GPU很快", "我爱 爱吃 吃鱼 茶 gpu 很快"),
        ("コーヒーを", "コー ーヒ ヒー ーを"),
        ("กินข้าว", "กิน นข้ ข้า าว"),
        ("학교 에서", "학교 에서"),
        ("hy\u00adphen one\u200btwo \u200f👍", "hyphen one two"),
    ],
)
def test_words_in_many_scripts(text, words):
    assert sorted(split_words(text)) == sorted(words.split())


def test_a_saved_encoder_keeps_its_own_rule_for_words():
    old = multicond.load(ROOT / "tests/fixtures/format1/TextEncoder.npz")[0]
    word, (column,) = old.vocabulary_[0], old.columns_
    table = pd.DataFrame({column: [word, f"{word}_x"]})
    assert old.transform(table).sum(axis=1).tolist() == [1, 0]
    assert TextEncoder(column).fit_transform(table).sum(axis=1).tolist() == [1, 1]


@every_model
def test_texts_are_the_same_model_as_their_counts_and_the_vocabulary_is_saved(
    kind, posts, tmp_path
):
    (texts, y), words = posts, sorted(" ".join(THEMES).split())
    multicond.save(kind(3, max_iter=8, random_state=0).fit(texts, y), tmp_path / "model.npz")
    model, counter = multicond.load(tmp_path / "model.npz"), CountVectorizer(vocabulary=words)
    assert model.vocabulary_ == {word: column for column, word in enumerate(words)}
    plain = kind(3, max_iter=8, random_state=0).fit(counter.transform(texts), y)
    new = ["Soup and a zebra", "", "moon"]
    assert_allclose(model.transform(new), plain.transform(counter.transform(new)))
    assert_array_equal(model.top_words(), plain.top_words(words))
    pd.testing.assert_frame_equal(model.describe_topics(), plain.describe_topics(vocabulary=words))


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        iter,
        np.array,
        pd.Series,
        lambda texts: pd.DataFrame({"body": texts}),
        lambda texts: [[text] for text in texts],
        lambda texts: dict(enumerate(texts)).values(),
        lambda texts: [split_words(text) for text in texts],
        lambda texts: pd.Series([split_words(text) for text in texts]),
        lambda texts: pd.Series(texts, dtype="string").replace("", None),
    ],
)
def test_texts_may_come_in_any_container(form, posts):
    texts, model = ["", *posts[0]], TopicModel(3, max_iter=2, random_state=0)
    expected = model.fit(texts).transform(texts)
    assert_allclose(model.fit(form(texts)).transform(form(texts)), expected)
    assert_allclose(model.transform(form([""])), 1 / 3)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "cat dog"),
        ({"min_df": 1}, "cat dog owl"),
        ({"min_df": 0.7}, "cat"),
        ({"max_df": 1.0}, "cat dog pet"),
        ({"max_df": 10}, "dog"),
        ({"stop_words": None}, "cat dog the"),
        ({"stop_words": frozenset(["Cat", "dog days"])}, "dog the"),
    ],
)
def test_common_and_rare_words_are_dropped(settings, words, tmp_path):
    texts = ["the pet cat", "the pet cat dog", "pet cat dog", "pet"] * 5 + ["pet owl owl"]
    multicond.save(TopicModel(max_iter=1, **settings).fit(texts), tmp_path / "model.npz")
    assert list(multicond.load(tmp_path / "model.npz").vocabulary_) == words.split()


@pytest.mark.parametrize("kind", [MedLDAClassifier, MedLDARegressor])
def test_negations_stay_and_so_do_common_words_that_tell_the_label(kind):
    y = (np.arange(1201) % 10 > 0).astype(int)
    texts = [f"the w{i // 2} hello" + (" fine" if y[i] else " not") for i in range(1201)]
    y[-1], texts[-1] = 2, "w1"  # One text of a third class lacks "the" and "hello".
    words = {"the", "hello", "fine", "not"}
    assert words.isdisjoint(TopicModel(2, max_iter=1).fit(texts).vocabulary_)
    assert words & set(kind(2, max_iter=1).fit(texts, y).vocabulary_) == {"fine", "not"}


def test_automatic_limits_give_way_to_a_tiny_corpus():
    assert list(TopicModel(max_iter=1).fit(["cat", "cat", "dog"]).vocabulary_) == ["cat", "dog"]
    assert len(TopicModel(max_iter=1).fit([f"w{i}" for i in range(30)]).vocabulary_) == 30
    assert list(TopicModel(max_iter=1).fit(["cat dog"]).vocabulary_) == ["cat", "dog"]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", r"Pass \[X\]"),
        ([b"one", b"two"], "Decode them"),
        (pd.DataFrame({"title": ["A cat", "Dogs"], "body": ["b", "c"]}), "several columns"),
        ([["Cats", "A cat is a pet"], ["Dogs", "So is a dog"]], "several columns"),
        (["", "?"], "no words"),
        (["the", "and the"], "No word of X is left"),
        (["cat", "dog", "owl"], "inconsistent numbers"),
    ],
)
def test_bad_texts_are_named(X, message):
    with pytest.raises(ValueError, match=message):
        MedLDAClassifier().fit(X, [0, 1])


def test_tokens_may_be_phrases_and_have_capitals_that_a_raw_text_lacks():
    tokens = [["New York", "Subway"], ["Sugar", "cream", "Cream"]] * 10
    model = TopicModel(2, max_iter=5, random_state=0).fit(tokens)
    assert "New York" in model.vocabulary_
    expected = model.transform([["Subway"], ["Sugar", "cream"]])
    assert_array_equal(model.transform(["The SUBWAY", "sugar and Cream"]), expected)


@every_model
def test_texts_with_no_known_word_get_a_warning(kind, posts, recwarn):
    model = kind(3, max_iter=2).fit(*posts)
    model.transform(["zebra", "soup"]), model.transform([""])
    assert not [each for each in recwarn if "no word" in str(each.message)]
    with pytest.warns(UserWarning, match="no word that the model knows.*'ball'"):
        model.transform(["zebra", ""])


def test_an_encoder_of_texts_warns_too(posts):
    encoder = TextEncoder().fit(pd.DataFrame({"text": posts[0]}))
    with pytest.warns(UserWarning, match="no word that the model knows"):
        encoder.transform(pd.DataFrame({"text": ["zebra"]}))


def test_a_model_of_counts_refuses_texts_and_forgets_an_earlier_vocabulary(posts):
    model = TopicModel(2, max_iter=1).fit(posts[0]).fit(np.eye(12))
    with pytest.raises(ValueError, match="fitted to a matrix"):
        model.transform(["soup"])


def test_a_column_of_texts_becomes_named_columns_of_topics(posts):
    steps = ColumnTransformer([("body", TopicModel(2, max_iter=1), "body")])
    table = steps.set_output(transform="pandas").fit_transform(pd.DataFrame({"body": posts[0]}))
    assert list(table) == ["body__topicmodel0", "body__topicmodel1"]
    assert steps.get_feature_names_out().tolist() == list(table)


def test_relevance_ranks_as_ldavis_defines_it(random):
    X = random.poisson(random.gamma(1, 2, (3, 30))[np.arange(60) % 5 % 3] + np.arange(30) / 4)
    model = TopicModel(3, random_state=0).fit(X)
    lift = model.components_ / (X.sum(axis=0) / X.sum())
    expected = np.argsort(-(0.6 * np.log(model.components_) + 0.4 * np.log(lift)))[:, :5]
    assert_array_equal(model.top_words(n_words=5, relevance=0.6), expected)
    assert (model.top_words(n_words=5) != expected).any()


def test_coherence_matches_its_definition(random):
    X, topics = random.poisson(0.3, (25, 14)), random.random((3, 14))

    def npmi(v, w):
        both = np.mean(X[:, v] * X[:, w] > 0)
        alone = np.mean(X[:, v] > 0) * np.mean(X[:, w] > 0)
        return np.log(both / alone) / -np.log(both) if both else -1

    pairs = [[npmi(*pair) for pair in combinations(np.argsort(t)[-10:], 2)] for t in topics]
    assert np.min(pairs) == -1
    assert_allclose(coherence(sparse.csr_array(X), topics), np.mean(pairs, axis=1))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_description_names_each_topics_words_share_and_class(n_classes, posts):
    texts, y = (np.array(part)[posts[1] < n_classes] for part in posts)
    model = MedLDAClassifier(n_classes, doc_topic_prior=0.1, random_state=0).fit(texts, y)
    table = model.describe_topics(n_words=4)
    assert list(table) == ["share", "words", "coherence", "classes"]
    counts = CountVectorizer(vocabulary=model.vocabulary_).transform(texts).toarray()
    assert_allclose(table.share @ model.components_, counts.sum(axis=0) / counts.sum(), atol=1e-4)
    for words, (label,) in zip(table.words, table.classes, strict=True):
        assert set(words.split()) == set(THEMES[label].split())
    only_food = model.describe_topics(texts[y == 0])
    assert only_food.classes[only_food.share.idxmax()] == [0]
    assert only_food.share.max() > 0.95
    assert_allclose(model.describe_topics(texts).coherence, table.coherence)


def test_a_model_of_the_first_release_is_described_by_new_documents():
    model = multicond.load(ROOT / "tests/fixtures/format1/MedLDAClassifier.npz")
    assert not hasattr(model, "predict_proba")
    with pytest.raises(ValueError, match="Pass documents"):
        model.describe_topics()
    documents = pd.DataFrame(np.eye(model.n_features_in_), columns=model.feature_names_in_)
    assert model.describe_topics(documents).share.sum() == pytest.approx(1)


def test_the_halves_are_fair_coins(random):
    counts = sparse.csr_array(np.column_stack([np.full(4000, 4), random.poisson(40.0, (4000, 3))]))
    first, second = halves(counts.astype(float))
    assert_array_equal((first + second).toarray(), counts.toarray())
    assert_allclose(np.bincount(first[:, 0].toarray().astype(int)) / 250, [1, 4, 6, 4, 1], atol=0.4)


def test_completion_matches_the_exact_predictive_of_separate_topics(random):
    """With no word in two topics, each token's topic is known, and θ's posterior is Dirichlet."""
    topics, X = np.kron(np.eye(2), [0.5, 0.3, 0.2]), random.poisson(1.0, (20, 6)).astype(float)
    parts, total = [half.toarray() for half in halves(sparse.csr_array(X))], 0.0
    for seen, hidden in parts, parts[::-1]:
        tallies = seen @ (topics > 0).T + 0.4
        total += np.sum(hidden * np.log(tallies / tallies.sum(axis=1, keepdims=True) @ topics))
    found = completion_log_likelihood(sparse.csr_array(X), topics, 0.4)
    assert found == pytest.approx(total / X.sum())


def test_a_document_scores_the_same_in_any_company_and_a_search_finds_the_topics(posts):
    texts, model = posts[0], TopicModel(doc_topic_prior=0.1, max_iter=30, random_state=0)
    search = GridSearchCV(model, {"n_components": [1, 3, 60]}, cv=2).fit(texts)
    assert search.best_params_ == {"n_components": 3}
    best = search.best_estimator_
    alone = [best.score([text]) for text in texts[:6]]  # They have twelve words each.
    assert best.score(texts[5::-1] * 2) == pytest.approx(np.mean(alone))
    assert 4 < best.perplexity(texts) < 4.5
    with pytest.raises(ValueError, match="nothing to score"):
        best.score(["zebra"])


@pytest.mark.parametrize("inference", ["gibbs", "variational"])
@pytest.mark.parametrize(("n_classes", "signal"), [(2, 0.0), (3, 0.12)])
def test_probabilities_are_calibrated_though_the_training_set_is_memorised(
    inference, n_classes, signal, random
):
    y = random.integers(n_classes, size=2500)
    own = np.kron(np.eye(n_classes), np.full(10, signal))[y]
    X = random.poisson(np.hstack([own + 0.05, np.full((2500, 1000), 0.015)]))
    settings = {"inference": inference, "calibration_fraction": 0.4, "max_iter": 20}
    model = MedLDAClassifier(8, random_state=0, **settings).fit(X[:1000], y[:1000])
    probabilities, accuracy = model.predict_proba(X[1000:]), model.score(X[1000:], y[1000:])
    assert model.score(X[:1000], y[:1000]) > accuracy + 0.15
    # The temperature comes from a fit to fewer documents, so it may be a little cautious.
    assert -0.1 < probabilities.max(axis=1).mean() - accuracy < 0.05
    assert_allclose(model.predict_proba(0 * X[:1])[0], np.bincount(y[:1000]) / 1000, atol=0.01)


def test_a_rare_class_in_a_small_corpus_does_not_make_it_overconfident(random):
    y = np.arange(1200) % 10 == 0
    X = random.poisson(0.1 + 0.05 * (y[:, None] & (np.arange(200) < 20)))
    for seed in range(8):
        model = MedLDAClassifier(4, max_iter=20, random_state=seed).fit(X[:200], y[:200])
        assert log_loss(y[200:], model.predict_proba(X[200:])) < 0.5  # The shares alone give 0.33.


@pytest.mark.parametrize("n_classes", [2, 3])
def test_predictions_scores_and_probabilities_agree_on_short_texts_too(n_classes, random):
    y = np.maximum(np.arange(400) % 10 - 10 + n_classes, 0)
    words = random.dirichlet(np.full(30, 2), size=n_classes)[y]
    X = random.multinomial(np.append(np.full(200, 30), np.arange(200) % 5), words)
    model = MedLDAClassifier(4, max_iter=20, random_state=0).fit(X[:200], y[:200])
    scores, probabilities = model.decision_function(X), model.predict_proba(X)
    assert_array_equal(model.predict(X), probabilities.argmax(axis=1))
    assert model.predict(0 * X[:1]) == [0]
    scores = np.column_stack([0 * scores, scores]) if n_classes == 2 else scores
    assert_allclose(softmax(scores / model.calibration_temperature_, axis=1), probabilities)


def test_a_model_of_the_second_release_keeps_its_scores():
    model, texts = multicond.load(ROOT / "tests/fixtures/format2/MedLDAClassifier.npz"), ["rain"]
    assert_allclose(model.decision_function(texts), model.transform(texts) @ model.coef_.T)


def test_without_calibration_there_are_no_probabilities(posts):
    model = MedLDAClassifier(calibration_fraction=0, max_iter=2)
    assert not hasattr(model, "predict_proba")
    assert not hasattr(model.fit(*posts), "predict_proba")
