"""Each kind of chart draws what its table or its model says."""

import numpy as np
import pytest
from matplotlib.patches import Ellipse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.manifold import trustworthiness

from multicond.study.planning.registry import CHARTS
from multicond.study.report.charts import lines, models, scores
from multicond.study.spec.experiment import FigureSpec
from tests.support.staging import staged

BAYES = {"estimator": "sklearn.naive_bayes.GaussianNB", "label": "Bayes"}
NEIGHBOURS = {"estimator": "sklearn.neighbors.KNeighborsClassifier", "label": "Neighbours"}
MIXTURE = {
    "estimator": "multicond.MixtureClassifier",
    "params": {"covariance_type": "diag", "max_iter": 3},
    "select": "training_objective",
    "label": "Mixture",
}
MADE_UP = """
import numpy as np
from sklearn.datasets import make_blobs

def blobs():
    return make_blobs(120, centers=[[0, 0], [3, 1], [0, 4]], random_state=0)

def counts():
    y = np.arange(60) % 2
    rates = np.array([[40, 20, 0, 0] + [4] * 10, [0, 0, 30, 60] + [1] * 10])
    return np.random.default_rng(0).poisson(rates[y]), y
"""


def spec(**keys):
    return FigureSpec(id="a", kind="any", caption="", **keys)


def names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def drawn_intervals(ax):
    """Return (row, value, low, high) for each dot on a bar."""
    bars = [each.get_segments()[0] for each in ax.collections if hasattr(each, "get_segments")]
    dots = [line for line in ax.lines if line.get_marker() == "o"]
    assert [bar[0, 1] for bar in bars] == [dot.get_ydata()[0] for dot in dots]
    return [
        [bar[0, 1], dot.get_xdata()[0], *bar[:, 0]] for bar, dot in zip(bars, dots, strict=True)
    ]


def expected_intervals(rows):
    return np.column_stack([np.arange(len(rows)), rows[["value", "low", "high"]]])


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("single")).joinpath("made_up.py").write_text(MADE_UP)
    return staged(
        folder,
        data="made_up:blobs",
        split={"test": 0.5},
        methods={
            "mixture": MIXTURE,
            "bayes": BAYES,
            "linear": {"estimator": "sklearn.linear_model.LogisticRegression"},
            "swept": NEIGHBOURS | {"sweep": {"n_neighbors": [1, 30, 55]}},
        },
        metrics=["log_loss", "error"],
        differences=[
            {"method": "mixture", "minus": "bayes"},
            {"method": "swept", "minus": "bayes", "metric": "error", "at": 55},
        ],
    )


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    return staged(
        tmp_path_factory.mktemp("repeated"),
        data={"name": "wine", "repeats": 3},
        methods={"bayes": BAYES, "neighbours": NEIGHBOURS},
        metrics=["error"],
    )


def test_every_kind_has_a_test():
    assert [kind for kind in CHARTS if f"test_{kind}" not in globals()] == []


def test_intervals(single, repeated):
    figure = scores.intervals(single.results, spec(metrics=["error", "log_loss"]))
    for ax, metric in zip(figure.axes, ["error", "log_loss"], strict=True):
        rows = single.table("metrics").query(f"metric == '{metric}'")
        assert_allclose(drawn_intervals(ax), expected_intervals(rows))
    assert names(figure.axes[0]) == ["Mixture", "Bayes", "linear"]
    assert [ax.get_xlabel() for ax in figure.axes] == ["error", "log-loss"]

    figure = scores.intervals(repeated.results, spec(by_case=True))
    assert [ax.get_title() for ax in figure.axes] == ["wine-0", "wine-1", "wine-2"]
    rows = repeated.table("metrics").query("case == 'wine-2'")
    assert_allclose(drawn_intervals(figure.axes[2]), expected_intervals(rows))


def test_restarts(single):
    by_seed = single.table("restarts").pivot_table("value", "seed", "metric")
    strip, ring = scores.restarts(single.results, spec()).axes[0].collections
    assert by_seed.log_loss.nunique() > 1
    assert_allclose(strip.get_offsets()[:, 0], by_seed.log_loss)
    assert_allclose(
        ring.get_offsets(), [[by_seed.log_loss[by_seed.training_objective.idxmax()], 0]]
    )


def test_spread(repeated):
    (ax,), table = scores.spread(repeated.results, spec()).axes, repeated.table("metrics")
    strips = [each.get_offsets() for each in ax.collections if not hasattr(each, "get_segments")]
    for row, (method, strip) in enumerate(zip(["bayes", "neighbours"], strips, strict=True)):
        assert_allclose(strip[:, 0], table.query(f"method == '{method}' and case != ''").value)
        assert_allclose(strip[:, 1], row, atol=0.3)
    assert_allclose(drawn_intervals(ax), expected_intervals(table.query("case == ''")))


def test_differences(single):
    (ax,) = scores.differences(single.results, spec()).axes
    assert_allclose(drawn_intervals(ax), expected_intervals(single.table("differences")))
    assert names(ax) == ["Mixture − Bayes: log-loss", "Neighbours − Bayes: error at 55"]


def test_curves(single):
    (ax,) = lines.curves(single.results, spec(metrics=["error"], methods=["swept", "bayes"])).axes
    rows, (curve, level) = single.table("curves").query("metric == 'error'"), ax.lines
    assert (curve.get_label(), ax.get_xlabel()) == ("Neighbours", "n neighbors")
    assert_allclose(curve.get_xydata(), rows[["x", "value"]])
    assert_allclose(level.get_ydata(), single.scores()["bayes", "error"])
    band = {tuple(point) for point in ax.collections[0].get_paths()[0].vertices}
    assert band == {(row.x, end) for row in rows.itertuples() for end in (row.low, row.high)}


def test_confusions(single):
    (ax,) = scores.confusions(single.results, spec(methods=["bayes"])).axes
    trial = single.results.trials(spec())["bayes"]
    expected = np.zeros((3, 3), int)
    np.add.at(expected, (trial.test.y, trial.predictions), 1)
    assert (expected != expected.T).any()
    assert_array_equal(ax.collections[0].get_array(), expected)
    assert (ax.get_ylabel(), names(ax)) == ("true class", ["0", "1", "2"])


def test_timings(single):
    curve, level = lines.timings(single.results, spec(methods=["swept", "mixture"])).axes[0].lines
    table = single.table("timings")
    assert_allclose(curve.get_xydata(), table.query("method == 'swept'")[["x", "seconds"]])
    assert_allclose(level.get_ydata(), table.query("method == 'mixture'").seconds.median())


def test_components(single):
    (ax,) = models.components(single.results, spec()).axes
    model = single.results.trials(spec())["mixture"].final
    centres = [patch.center for patch in ax.patches if isinstance(patch, Ellipse)]
    assert_allclose(sorted(map(tuple, centres)), sorted(map(tuple, model.means_)))
    assert f"log-loss {single.scores()['mixture', 'log_loss']:.3g}" in ax.get_title()


def test_regions(single):
    (ax,) = models.regions(single.results, spec(methods=["swept"], at=30)).axes
    trial = single.results.trials(spec(at=30))["swept"]
    filled, *points = ax.collections
    assert trial.final.n_neighbors == 30
    for label, centre in enumerate([(0, 0), (3, 1), (0, 4)]):
        assert_allclose(points[label].get_offsets(), trial.train.X[trial.train.y == label])
        inside = [path.contains_point(centre) for path in filled.get_paths()]
        assert inside == (np.arange(3) == trial.final.predict([centre])).tolist()


def test_embedding(single):
    (ax,) = models.embedding(single.results, spec(methods=["linear"])).axes
    trial = single.results.trials(spec())["linear"]
    shown = trial.test.take(np.random.default_rng(0).permutation(60))
    assert [len(each.get_offsets()) for each in ax.collections] == np.bincount(shown.y).tolist()
    points = np.vstack([each.get_offsets() for each in ax.collections])
    latent = trial.embed(shown.X[np.argsort(shown.y, kind="stable")])
    assert trustworthiness(latent, np.asarray(points)) > 0.95


def test_topics(tmp_path):
    (tmp_path / "made_up.py").write_text(MADE_UP)
    methods = {"lda": {"estimator": "multicond.TopicModel", "params": {"n_components": 2}}}
    run = staged(
        tmp_path, data="made_up:counts", methods=methods | {"bayes": BAYES}, metrics=["map"]
    )
    (ax,) = models.topics(run.results, spec()).axes
    assert [label.split()[:2] for label in names(ax)] == [["0", "1"], ["3", "2"]]
    # A bar is the probability of its topic's eight top words.
    assert_allclose([bar.get_width() for bar in ax.patches], [0.84, 0.96], atol=0.04)


def test_weights(single):
    (ax,) = models.weights(single.results, spec()).axes
    weights = single.results.trials(spec())["linear"].final.coef_
    weights = weights / np.abs(weights).max()
    expected = [[[j + 1, weights[:, j].min()], [j + 1, weights[:, j].max()]] for j in range(2)]
    assert_allclose(ax.collections[0].get_segments(), expected)


def test_a_chart_with_nothing_to_show_is_left_out(repeated):
    charts = scores.restarts, scores.differences, lines.curves, models.components, models.weights
    assert [chart(repeated.results, spec()) for chart in charts] == [None] * 5


LOGISTIC = {
    "estimator": "multicond.baselines.logistic.PenalisedLogistic",
    "sweep": {"max_iter": [1, 5, 25]},
}


@pytest.fixture(scope="module")
def iterated(tmp_path_factory):
    return staged(
        tmp_path_factory.mktemp("lines"),
        data="wine",
        methods={"one": LOGISTIC, "other": LOGISTIC | {"params": {"C": 1e-4}}},
        metrics=["log_loss", "training_seconds"],
        differences=[{"method": "one", "minus": "other"}],
    )


def values(run, method, metric="log_loss"):
    rows = run.table("curves")
    return rows.value[(rows.method == method) & (rows.metric == metric)].to_numpy()


def test_progress(iterated):
    by_steps, by_time = (
        ax.lines[0].get_data() for ax in lines.progress(iterated.results, spec()).axes
    )
    assert np.array_equal(by_steps, [[1, 5, 25], values(iterated, "one")])
    assert np.array_equal(
        by_time, [values(iterated, "one", "training_seconds"), values(iterated, "one")]
    )


def test_a_difference_along_a_curve_has_a_panel_and_a_mark_has_a_line(iterated):
    figure = lines.curves(iterated.results, spec(with_differences=True, marks={"published": 0.4}))
    curves, difference = figure.axes
    assert difference.get_title() == "one − other"
    assert difference.lines[1].get_ydata() == pytest.approx(
        values(iterated, "one") - values(iterated, "other")
    )
    assert curves.lines[-1].get_ydata() == [0.4, 0.4]
    assert figure.legends[0].get_texts()[0].get_text() == "published: 0.4"
    assert scores.differences(iterated.results, spec()) is None
