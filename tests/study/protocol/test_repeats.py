"""What repeats share and what they vary, and how far a grid is searched."""

import time

import numpy as np
import pandas as pd
import pytest
from numba import njit

from multicond.study.datasets.dataset import Dataset
from multicond.study.planning.run_plan import Plan
from multicond.study.protocol.fits import read
from multicond.study.protocol.grid_search import search
from multicond.study.protocol.splits import split
from multicond.study.protocol.stopwatch import stopwatch
from multicond.study.spec.config import load_config
from multicond.study.spec.experiment import Split
from scripts import report
from tests.support.staging import staged

CUSTOMARY = """
import numpy as np
from sklearn.datasets import load_wine
from multicond.study.datasets.dataset import Dataset

def wines():
    return Dataset(*load_wine(return_X_y=True), is_test=np.arange(178) % 2 == 0)
"""
GUESS = {"estimator": "sklearn.dummy.DummyClassifier", "params": {"strategy": "uniform"}}
BAYES = {"estimator": "sklearn.naive_bayes.GaussianNB"}


def test_each_repeat_has_a_seed_that_all_methods_share(tmp_path):
    (tmp_path / "fixed.py").write_text(CUSTOMARY)
    claim = {"id": "a", "text": "", "kind": "ours", "metric": "error", "method": "guess"}
    run = staged(
        tmp_path,
        data={"name": "fixed:wines", "repeats": 10},
        methods={"guess": GUESS, "twin": dict(GUESS)},
        metrics=["error"],
        claims=[claim | {"ties": "twin", "within": 1e-9}],
    )
    by_case = run.table("metrics").query("method == 'guess' and case != ''")
    assert by_case.value.nunique() > 4
    assert run.table("claims")[["verdict", "repeats"]].values.tolist() == [["holds", 10]]


def test_a_report_names_the_shipped_experiments_that_a_claim_lacks():
    plan = Plan(load_config({"experiments": ["noisy_chains"], "data": {"download": False}}))
    lacking = plan.report("all").lacking
    assert lacking["laplace-prior-helps"] == ["ocr", "ocr_size"]
    assert "laplace-prior-is-sparse" not in lacking


def test_the_claims_table_keeps_its_columns_and_every_comparison_has_a_row(tmp_path):
    claim = {"id": "a", "text": "It wins.", "kind": "source", "quote": "<b>wins", "metric": "error"}
    data = {name: {"data": name} for name in ("red", "iris")}
    run = staged(
        tmp_path,
        data=[{"name": "wine", "alias": "red", "repeats": 10}, {"name": "iris", "repeats": 10}],
        methods={"guess": GUESS, "bayes": BAYES},
        metrics=["error", "training_seconds", "test_seconds"],
        claims=[claim | {"method": "bayes", "beats": "guess", "choices": {"the data": data}}],
    )
    page, paths = tmp_path / "page", [tmp_path / "claims.csv", tmp_path / "comparisons.csv"]
    tables = [run.work / "tables.pickle"]
    report.main(run.plan.report("all"), tables, [], [], [], page, tmp_path / "summary", paths)
    claims, comparisons = map(pd.read_csv, paths)
    released = ["id", "source", "claim", "published", "ours", "low", "high", "verdict", "note"]
    assert list(claims)[:12] == [*released, "kind", "quote", "repeats"]
    assert claims.verdict.tolist() == ["reproduced"]
    assert comparisons.cell.tolist() == ["the data: red", "the data: iris"]
    means = run.table("metrics").set_index(["metric", "case", "method"]).value.sort_index()
    expected = [means["error", name, "bayes"] - means["error", name, "guess"] for name in data]
    assert comparisons.ours.tolist() == pytest.approx(expected, abs=1e-5)
    assert means["training_seconds"].gt(0).all()
    assert "&lt;b&gt;wins" in page.read_text()


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(
    ("spec", "test_varies"), [(Split(validation=0.3), True), (Split(folds=3), False)]
)
def test_no_row_scored_in_a_shared_tuning_is_ever_a_test_row(random, spec, test_varies, grouped):
    groups = np.arange(200) // 4 if grouped else None
    data = Dataset(np.arange(200)[:, None], np.arange(200) % 2, groups)
    training, first = split(data, spec, random)
    _, test = split(data, spec, random, tuned_on=(training, first))
    assert not set(training.data.X[np.concatenate(training.folds)].flat) & set(test.X.flat)
    assert len(test.y) == pytest.approx(len(first.y), abs=8 * grouped)
    assert (set(test.X.flat) != set(first.X.flat)) == test_varies


def test_a_rotating_customary_split_drops_the_rows_scored_in_a_shared_tuning(random):
    folds = np.arange(90) // 30
    first, second = (
        Dataset(np.arange(90)[:, None], np.arange(90) % 2, is_test=folds != i) for i in (0, 1)
    )
    training, test = split(second, Split(), random, tuned_on=split(first, Split(), random))
    assert (set(folds[training.data.X.flat]), set(folds[test.X.flat])) == ({1}, {2})


def test_a_setting_tuned_once_is_extended_and_used_in_every_repeat(tmp_path):
    method = {
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "grid": {"n_neighbors": [40, 80]},
    }
    run = staged(
        tmp_path,
        data={"name": "iris", "repeats": 3},
        split={"validation": 0.2},
        tuning={"once": True, "extend": 1},
        methods={"a": method},
        metrics=["brier"],
    )
    tunings = list(read(run.work / "a" / "tuning", dict).values())
    assert tunings == [tunings[0]] * 3
    assert (tunings[0].params, tunings[0].edges) == ({"n_neighbors": 20}, ["n_neighbors"])
    assert "at the edge of its grid: n_neighbors" in run.report()[0]


@pytest.mark.parametrize(
    ("values", "peak", "steps", "best", "is_at_edge"),
    [
        ([0.1, 1, 10], 1, 3, 1, False),
        ([0.1, 1], 100, 0, 1, True),
        ([0.1, 1], 100, 2, 100, True),
        ([0.1, 1], 100, 3, 100, False),
        ([1, 10], 0.01, 5, 0.01, False),
        ([2, 3], 5, 5, 5, False),
        ([100, 1000], 1e6, 5, 1000, False),  # The next value is not valid.
        ([0, 1], 1e-9, 5, 0, False),
    ],
)
def test_a_grid_grows_while_its_winner_is_at_the_edge(values, peak, steps, best, is_at_edge):
    def merit_of(setting):
        return -abs(np.log((setting["C"] + 1e-12) / peak)) + (setting["kernel"] == "b")

    grid = {"C": values, "kernel": ["a", "b"]}
    found, _, edges = search([grid], merit_of, lambda setting: setting["C"] < 5000, steps)
    assert (found, edges) == ({"C": best, "kernel": "b"}, ["C"] * is_at_edge)


def test_the_stopwatch_leaves_out_compilation(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "process_time", lambda: now[0])
    kernel = njit(lambda: 0)
    compile_it = kernel._compiler.compile

    def slowly(*arguments):
        now[0] += 100
        return compile_it(*arguments)

    kernel._compiler.compile = slowly
    with stopwatch() as watch:
        now[0] += 1
        kernel()
        now[0] += 2
    assert (now[0], watch.seconds) == (103, 3)
