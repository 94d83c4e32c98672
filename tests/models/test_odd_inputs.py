"""Inputs that once gave a wrong answer without a word, tried on every estimator that they fit."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import norm
from sklearn.base import clone

import multicond
from multicond import (
    Harmonium,
    HarmoniumClassifier,
    InfiniteSVM,
    MaxMarginClassifier,
    MaxMarginHarmonium,
    MixtureClassifier,
    SceneClassifier,
    TableClassifier,
    TopicModel,
    plots,
)
from multicond.metrics import mean_average_precision
from multicond.models.mixture.covariance import COVARIANCE_TYPES
from tests.support.estimators import ESTIMATORS, TABLE_MODELS, TAGGERS, fitted, outputs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

y = np.arange(60) % 3
X = np.random.default_rng(0).poisson(0.5 + 3.0 * (y[:, None] == np.arange(6) % 3)).astype(float)
MASK = np.random.default_rng(1).random(X.shape) < 0.1

HARMONIUMS = [Harmonium, HarmoniumClassifier, MaxMarginHarmonium]
WORD_COUNTERS = [TopicModel, multicond.MedLDAClassifier, multicond.MedLDARegressor, SceneClassifier]
TAKE_GAPS = [MixtureClassifier, *TABLE_MODELS]
TAKE_UNLABELLED = [
    MixtureClassifier,
    HarmoniumClassifier,
    TableClassifier,
    multicond.TableRegressor,
]
SUPERVISED = [e for e in ESTIMATORS if e not in (Harmonium, TopicModel, multicond.TableModel)]
CLASSIFIERS = [e for e in SUPERVISED if not e.__name__.endswith("Regressor")]
every_covariance_type = pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)


def quick(estimator, **params):
    return estimator(max_iter=3, random_state=0, **params)


def with_column(value):
    return np.column_stack([np.full(len(X), value), X])


def scores(model, rows):
    """A tagger's labels would hide a small change in its scores."""
    if type(model) in TAGGERS:
        return np.array([list(node.values()) for node in model.predict_marginals([rows])[0]])
    return outputs(model, rows)


@pytest.mark.parametrize(
    "model",
    [quick(e) for e in ESTIMATORS if e not in WORD_COUNTERS]
    + [quick(e, units=units) for e in HARMONIUMS for units in ("gaussian", "categorical")]
    + [quick(InfiniteSVM, kernel="rbf"), quick(SceneClassifier, views={"global": [0]})],
    ids=repr,
)
def test_a_constant_column_has_no_say(model):
    model = fitted(clone(model), with_column(2.1), y)
    expected = scores(model, with_column(2.1))
    assert np.ptp(expected, axis=0).max() > 1e-3
    for later in 0, 2031:
        assert_allclose(scores(model, with_column(later)), expected, atol=1e-8)


@pytest.mark.parametrize("estimator", WORD_COUNTERS + HARMONIUMS)
def test_a_word_that_training_never_saw_has_no_say(estimator, tmp_path):
    multicond.save(fitted(quick(estimator), with_column(0), y), tmp_path / "model")
    model = multicond.load(tmp_path / "model")
    assert_allclose(outputs(model, with_column(50)), outputs(model, with_column(0)), atol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_constant_feature_is_still_the_intercept_of_a_model_that_has_no_other(form):
    by_hand = quick(MaxMarginClassifier, fit_intercept=False)
    rows = np.column_stack([with_column(2), np.ones(len(X))])
    model = quick(MaxMarginClassifier).fit(form(with_column(2)), y)
    expected = by_hand.fit(form(rows), y).decision_function(rows)
    assert by_hand.coef_[:, 0].all()
    assert_allclose(model.decision_function(with_column(9)), expected, atol=1e-8)


@every_covariance_type
def test_a_mixture_with_a_constant_column_is_the_mixture_without_it(covariance_type):
    params = {"covariance_type": covariance_type, "objective": {"y|x": 1, "a|y": 1}}
    narrow = quick(MixtureClassifier, views={"a": [0, 1]}, **params).fit(X, y)
    model = quick(MixtureClassifier, views={"a": [0, 1, 2]}, **params).fit(with_column(2024), y)
    for later in 2024, 2031, 1e200, np.nan:
        assert_allclose(model.predict_proba(with_column(later)), narrow.predict_proba(X))
    gappy = np.where(MASK, np.nan, X)
    filled = model.impute(np.column_stack([np.full(len(X), 1e9), gappy]))
    assert_allclose(filled[:, 1:], narrow.impute(gappy))
    assert_allclose(model.impute(with_column(np.nan)), with_column(2024))

    variance = model.weights_ @ model.covariances_ if covariance_type == "spherical" else 0.02
    extra = model.score_samples(with_column(2025)) - narrow.score_samples(X)
    assert_allclose(extra, norm.logpdf(2025, 2024, np.sqrt(variance)))


@every_covariance_type
def test_a_mixture_of_only_constant_columns_predicts_the_classes_shares(covariance_type):
    model = MixtureClassifier(1, covariance_type=covariance_type).fit(np.ones((4, 2)), list("aaab"))
    assert_allclose(model.predict_proba([[1, 1], [5, -9]]), [[0.75, 0.25]] * 2, atol=0.01)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("unit", [1e-80, 1, 1e80])
@pytest.mark.parametrize(
    "model", [quick(MixtureClassifier, covariance_type=kind) for kind in COVARIANCE_TYPES], ids=repr
)
def test_a_huge_cell_gets_finite_probabilities_and_a_very_low_density(model, unit):
    model, rows = clone(model).fit(unit * X, y), unit * X[:3]
    rows[0, 0], rows[1, :3] = 1e200, [-1.7e308, 1.7e308, np.nan]
    assert_allclose(model.predict_proba(rows).sum(axis=1), 1)
    assert_allclose(model.predict_proba(rows)[2], model.predict_proba(unit * X)[2])
    densities = model.score_samples(rows)[:2]
    assert ((-np.inf < densities) & (densities < -1e100)).all()
    filled = model.impute(rows)
    assert np.isfinite(filled).all()
    assert filled[0, 0] == 1e200


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_huge_cell_is_refused_in_fit_and_later_is_answered_or_refused(estimator):
    huge = X.copy()
    huge[3, 0] = 1e200
    with pytest.raises(ValueError, match="Rescale it"):
        fitted(quick(estimator), huge, y)
    model = fitted(quick(estimator), X, y)
    if estimator in TAKE_GAPS:
        assert np.isfinite(outputs(model, huge)).all()
        assert model.score_samples(huge).argmin() == 3
    else:
        with pytest.raises(ValueError, match=r"beyond ±1e\+100"):
            outputs(model, huge)


@pytest.mark.parametrize("form", [lambda rows: rows, list], ids=["array", "list of rows"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_masked_cells_are_missing_or_refused(estimator, form):
    masked, gappy = form(np.ma.array(X, mask=MASK)), np.where(MASK, np.nan, X)
    if estimator in TAKE_GAPS:
        expected = outputs(fitted(quick(estimator), gappy, y), gappy)
        assert_allclose(outputs(fitted(quick(estimator), masked, y), masked), expected)
        return
    model = fitted(quick(estimator), np.ma.array(X, mask=False), y)
    masked, labels = ([masked], [y]) if estimator in TAGGERS else (masked, y)
    with pytest.raises(ValueError, match="masked entries"):
        (model.predict if hasattr(model, "predict") else model.transform)(masked)
    with pytest.raises(ValueError, match="masked entries"):
        model.fit(masked, labels)


@pytest.mark.parametrize("estimator", SUPERVISED)
def test_masked_labels_are_missing_or_refused(estimator):
    masked, gappy = np.ma.array(y, mask=MASK[:, 0]), np.where(MASK[:, 0], np.nan, y)
    if estimator in TAKE_UNLABELLED:
        model, expected = (fitted(quick(estimator), X, labels) for labels in (masked, gappy))
        assert_allclose(outputs(model, X), outputs(expected, X))
        assert model.score(X, masked) == pytest.approx(model.score(X, gappy))
    else:
        with pytest.raises(ValueError, match="masked"):
            fitted(quick(estimator), X, masked)


def test_masks_are_heeded_in_the_other_arguments():
    masked, model = np.ma.array(y + 1, mask=MASK[:, 0]), quick(MixtureClassifier).fit(X, y + 1)
    for call in (
        lambda: quick(MixtureClassifier).fit(X, y, sample_weight=masked),
        lambda: quick(TableClassifier).fit(X, y, sample_weight=masked),
        lambda: quick(TableClassifier).fit(X, y, groups=masked),
        lambda: model.score(X, y, sample_weight=masked),
        lambda: model.log_likelihood(X, masked),
        lambda: mean_average_precision(np.ma.array(X, mask=MASK), y, X, y),
        lambda: mean_average_precision(X, y, X, masked),
    ):
        with pytest.raises(ValueError, match="masked entries"):
            call()
    texts = np.ma.array(["red fox", "red hen", "secret fox"], mask=[False, False, True])
    assert set(quick(TopicModel, min_df=1).fit(texts).vocabulary_) == {"red", "fox", "hen"}


@pytest.mark.parametrize("estimator", HARMONIUMS)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_harmonium_names_the_measurements_that_binarising_erases(estimator, form, recwarn):
    rows = np.column_stack([X, np.ones(len(X)), X[:, :2] + 0.5])
    quick(estimator, views={"sizes": [7, 8]}, units={"sizes": "gaussian"}).fit(form(rows), y)
    assert not recwarn
    with pytest.warns(UserWarning, match="columns 7, 8 is above binarize=0.0.*units='gaussian'"):
        quick(estimator).fit(form(rows), y)


@pytest.mark.parametrize("estimator", CLASSIFIERS)
def test_minus_one_among_the_labels_is_a_class_with_a_warning(estimator, recwarn):
    fitted(quick(estimator), X, np.where(y, 1, -1))
    assert not [warning for warning in recwarn if "unlabelled" in str(warning.message)]
    with pytest.warns(UserWarning, match="unlabelled rows.*None, NaN"):
        assert fitted(quick(estimator), X, y - 1).classes_.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("classes", "warns"),
    [([-1.0, 1.0, 2.0], True), (["-1", "cat", "dog"], True), ([-2, -1, 0], False)],
)
def test_minus_one_is_suspect_only_as_the_one_negative_label(classes, warns, recwarn):
    quick(MixtureClassifier).fit(X, np.array(classes)[y])
    assert any("unlabelled" in str(warning.message) for warning in recwarn) == warns


def figures(names):
    """Draw each plot that shows names. These serve as classes, categories and a column's name."""
    labels, frame = np.array(names)[y], pd.DataFrame(X[:, :2], columns=[names[0], "girth"])
    table = frame.assign(site=labels)
    predictor = fitted(quick(TableClassifier), table, labels)
    mixture, topics = quick(MixtureClassifier), quick(multicond.MedLDAClassifier).fit(X, labels)
    for draw in (
        lambda ax: plots.plot_components(mixture.fit(frame, labels), frame, labels, ax=ax),
        lambda ax: plots.plot_topics(topics, list("abcdef"), ax=ax),
        lambda ax: plots.plot_effect(predictor, "site", ax=ax),
        lambda ax: plots.plot_explanation(predictor, table[:1], ax=ax),
    ):
        yield draw(Figure(layout="constrained").subplots())


def shown_texts(ax):
    legend = ax.get_legend().get_texts() if ax.get_legend() else []
    return [ax.xaxis.label, ax.yaxis.label, *ax.get_yticklabels(), *legend]


@pytest.mark.filterwarnings("error:No installed font")
def test_long_names_stay_distinct_and_inside_the_figure():
    half = "woodland on a north-facing slope with clay soil"
    for ax in figures([f"{half} in {season}, {half}" for season in ("May", "June", "July")]):
        ax.figure.draw_without_rendering()
        box, (width, _) = ax.get_tightbbox(), ax.figure.bbox.size
        assert 0 <= box.x0 < box.x1 <= width
        assert ax.get_position().width > 0.25
        texts = [text.get_text() for text in shown_texts(ax)[2:]]
        for group in texts[: len(ax.get_yticks())], texts[len(ax.get_yticks()) :]:
            assert len(set(group)) == len(group)


@pytest.mark.filterwarnings("error:Glyph")
def test_every_letter_is_drawn_in_some_font_or_replaced_by_a_number():
    """Matplotlib ships a font with の, though its default lacks it. U+0378 is no letter at all."""
    assert ord("の") not in get_font(findfont(FontProperties())).get_charmap()
    with pytest.warns(UserWarning, match=r"No installed font.*\] is \u0378"):
        axes = list(figures(["の\u0378", "松树", "柳树"]))
    for ax in axes:
        ax.figure.draw_without_rendering()
        assert any("の[" in text.get_text() for text in shown_texts(ax))


def test_masked_cells_and_labels_are_not_plotted_as_known():
    model, hidden = quick(MixtureClassifier).fit(X, y), np.arange(len(y)) < 5
    rows = np.ma.array(X, mask=MASK)
    ax = plots.plot_components(model, rows, np.ma.array(y, mask=hidden), ax=Figure().subplots())
    assert_array_equal(ax.lines[0].get_xydata(), rows.filled(np.nan)[hidden, :2])
