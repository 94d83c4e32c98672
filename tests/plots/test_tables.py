"""The plots of table predictors show the models' own numbers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from multicond import TableClassifier, TableModel, TableRegressor
from multicond.plots import plot_effect, plot_explanation
from tests.support.messy_table import customers, spending, tiers, tiny

pytestmark = pytest.mark.filterwarnings("error")
X = customers(150).assign(wait=pd.to_timedelta(np.arange(150) * 4, "m"))


@pytest.fixture(scope="module")
def regressor():
    return tiny(TableRegressor).fit(X, spending(X))


@pytest.fixture(scope="module")
def classifier():
    return tiny(TableClassifier).fit(X, tiers(X))


@pytest.fixture
def ax():
    return Figure().subplots()


def only(**columns):
    """Rows with gaps in every column but these."""
    return pd.DataFrame(columns).reindex(columns=X.columns)


def texts(labels):
    return [label.get_text() for label in labels]


@pytest.mark.parametrize(
    "row", [X[:1], X.iloc[0], X.iloc[0].to_dict(), X.iloc[0].tolist(), pl.from_pandas(X[:1])]
)
def test_the_steps_lead_from_the_base_value_to_the_prediction(regressor, row, ax):
    assert plot_explanation(regressor, row, n_columns=3, ax=ax) is ax
    values = regressor.explain(X[:1]).iloc[0].sort_values(key=abs, ascending=False)
    assert_allclose([bar.get_width() for bar in ax.patches], [*values[:3], values[3:].sum()])
    first, last = ax.patches[0], ax.patches[-1]
    assert first.get_x() == pytest.approx(regressor.base_value_)
    assert last.get_x() + last.get_width() == pytest.approx(regressor.predict(X[:1])[0], abs=1e-3)
    names = [text.partition(" = ")[0] for text in texts(ax.get_yticklabels())]
    assert names == ["base value", *values.index[:3], "6 other columns", "prediction"]


def test_an_explanation_names_its_class_and_its_gaps(classifier, ax):
    row = X[:1].assign(age=np.nan)
    plot_explanation(classifier, row, label="old", ax=ax)
    assert ax.get_xlabel() == "probability of tier = old"
    assert "age is missing" in texts(ax.get_yticklabels())
    assert ax.lines[-1].get_xdata()[0] == pytest.approx(
        classifier.predict_proba(row)[0, 1], abs=1e-5
    )


def test_a_numbers_effect_is_the_prediction_and_its_interval(regressor, ax):
    assert plot_effect(regressor, "age", given={"plan": "plus"}, level=0.5, ax=ax) is ax
    ages, means = ax.lines[0].get_data()
    rows = only(age=ages, plan="plus")
    assert_allclose(means, regressor.predict(rows))
    outline = pd.DataFrame(ax.collections[0].get_paths()[0].vertices).groupby(0)[1]
    assert_allclose(outline.agg(["min", "max"]), regressor.predict_interval(rows, 0.5))
    assert texts(ax.get_legend().get_texts()) == ["mean", "50% interval"]


def test_a_categorys_effect_has_a_point_for_each_level_and_class(classifier, ax):
    plot_effect(classifier, "size", ax=ax)
    assert texts(ax.get_yticklabels()) == ["S", "M", "L"]
    expected = classifier.predict_proba(only(size=["S", "M", "L"])).T
    assert_allclose([line.get_xdata() for line in ax.lines], expected)
    lows, highs = np.array([bands.get_segments() for bands in ax.collections])[..., 0].T
    assert ((expected > lows.T) & (expected < highs.T)).all()


def test_times_are_drawn_on_their_own_scale(classifier):
    dates, waits = Figure().subplots(2)
    plot_effect(classifier, "joined", label="old", ax=dates)
    plot_effect(classifier, 8, ax=waits)
    moments, chances = dates.lines[0].get_data()
    assert X["joined"].min() <= pd.Timestamp(moments[0], tz="Europe/Paris") < X["joined"].median()
    assert chances[0] > chances[-1]
    assert waits.get_xlabel() == "wait (hours)"
    assert waits.lines[0].get_xdata()[-1] == pytest.approx(9.9, abs=0.2)


def test_columns_that_are_not_given_are_unknown_rather_than_missing(ax, random):
    """A gap in ``b`` means class 1, so an effect that took ``b`` for a gap would be near 1."""
    labels, rows = (
        np.arange(200) % 2,
        pd.DataFrame(random.normal(size=(200, 2)), columns=["a", "b"]),
    )
    model = tiny(TableClassifier).fit(rows.assign(b=rows["b"].mask(labels == 1)), labels)
    assert model.predict_proba([[0, None]])[0, 1] > 0.8
    assert plot_effect(model, "a", ax=ax).lines[0].get_ydata().mean() == pytest.approx(
        0.5, abs=0.15
    )


def test_users_text_is_never_read_as_mathematics():
    odd = r"$\nonsense{$"
    rows = pd.DataFrame({odd: [odd, "b", "c"] * 10, odd + "2": np.arange(30)})
    model = tiny(TableClassifier).fit(rows, pd.Series([odd, "_b", "c"] * 10, name=odd + "3"))
    figure = Figure(dpi=20)
    explanation, levels, curves = figure.subplots(3)
    plot_explanation(model, rows[:1], ax=explanation)
    plot_effect(model, odd, ax=levels)
    plot_effect(model, odd + "2", given=rows.iloc[0], ax=curves)
    figure.draw_without_rendering()  # Matplotlib would fail to parse the text.
    assert texts(curves.get_legend().get_texts())[:2] == [odd, "_b"]
    assert f"{odd} = {odd}" in texts(explanation.get_yticklabels())


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        (lambda m: plot_effect(m, "agee"), "no column 'agee'"),
        (lambda m: plot_effect(m, "age", label="old"), "a regressor has none"),
        (lambda m: plot_explanation(m, X), "one row, but has 150"),
        (lambda _: plot_effect(TableModel(), "age"), "not a TableModel"),
        (lambda _: plot_explanation(TableRegressor(), X[:1]), "not fitted"),
    ],
)
def test_a_bad_plot_says_why(regressor, plot, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plot(regressor)
