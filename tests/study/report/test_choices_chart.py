"""The chart of open choices puts each cell under the options that it takes."""

from numpy.testing import assert_allclose

from multicond.study.report.charts.choices import by_option
from multicond.study.spec.experiment import FigureSpec
from tests.support.staging import staged


def test_each_panel_groups_the_cells_by_one_choice(tmp_path):
    methods = {
        "knn": {
            "estimator": "sklearn.neighbors.KNeighborsClassifier",
            "choices": {"n_neighbors": [1, 60], "p": [1, 2, 9]},
        },
        "bayes": {"estimator": "sklearn.naive_bayes.GaussianNB"},
    }
    run = staged(tmp_path, data="wine", methods=methods, metrics=["log_loss"])
    spec = FigureSpec(id="a", kind="any", caption="")
    scores = run.table("curves").sort_values("x").value.to_numpy().reshape(2, 3)

    neighbours, powers = by_option(run.results, spec).axes
    assert [label.get_text() for label in powers.get_xticklabels()] == ["1", "2", "9"]
    for ax, places, means in (
        (neighbours, [0, 0, 0, 1, 1, 1], scores.mean(axis=1)),
        (powers, [0, 1, 2, 0, 1, 2], scores.mean(axis=0)),
    ):
        points, bars = ax.collections
        assert_allclose(points.get_offsets().T, [places, scores.ravel()])
        assert_allclose([bar[0, 1] for bar in bars.get_segments()], means)
    assert by_option(run.results, spec.model_copy(update={"methods": ["bayes"]})) is None
