"""The comparison of table models, on small made-up tables whose answers are known."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from multicond.baselines import boosting, mixed_tables
from multicond.data.rdatasets import TASKS, SplitTable, load_table
from multicond.errors import InputError
from multicond.study.config import load_config
from multicond.study.plan import Plan
from multicond.study.records import write
from multicond.study.tables import measures
from multicond.study.tables.charts import CHARTS
from multicond.study.tables.jobs import Scored, TablesReportJob
from multicond.study.tables.labels import METHODS
from multicond.study.tables.methods import fit_and_score, ours, peers
from multicond.study.tables.plan import TablesPlan
from scripts import tables_report


def made_up(has_classes=False, n_rows=120):
    """Two numbers and a word follow one hidden number. The target is that number or its sign."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=2 * n_rows)
    X = pd.DataFrame(
        {
            "first": hidden + random.normal(0, 0.1, len(hidden)),
            "second": 1000 * (hidden + random.normal(0, 0.1, len(hidden))),
            "word": np.where(hidden > 0, "high", "low"),
        }
    )
    X.loc[[3, n_rows + 3], ["first", "word"]] = np.nan
    y = pd.Series(np.where(hidden > 0, "yes", "no") if has_classes else hidden)
    X_test, y_test = (each[n_rows:].reset_index(drop=True) for each in (X, y))
    return SplitTable(X[:n_rows], X_test, y[:n_rows], y_test, has_classes)


def answers(question, table, **methods):
    scores = question(SimpleNamespace(**methods), table, 0)
    return {(score.metric, score.missing): score.value for score in scores}


def test_a_table_is_read_and_split_as_documented(tmp_path):
    salary = np.exp(np.arange(6100) / 1000)
    table = pd.DataFrame({"rownames": 0, "Salary": salary, "row": range(6100), "League": "None"})
    table.loc[:99, "Salary"] = np.nan
    table.loc[::2, "League"] = "NA"
    table.to_csv(tmp_path / "Hitters.csv", index=False)
    split = load_table("Hitters", tmp_path)
    assert (split.X_train.shape, split.X_test.shape) == ((4000, 2), (1500, 2))
    assert not set(split.X_test.row) & set(split.X_train.row)
    assert split.X_train.League.isna().tolist() == (split.X_train.row % 2 == 0).tolist()
    rows = split.X_train.row
    assert rows.min() >= 100
    assert np.allclose(split.y_test, (split.X_test.row - rows.mean()) / rows.std(ddof=0))


def test_classes_are_stratified_and_a_giveaway_column_is_dropped(tmp_path):
    table = pd.DataFrame({"rownames": 0, "region": "a", "area": ["x"] * 90 + ["y"] * 10, "oil": 1})
    table.to_csv(tmp_path / "olive.csv", index=False)
    for seed in range(5):
        split = load_table("olive", tmp_path, seed)
        assert list(split.X_train) == ["oil"]
        assert split.y_test.value_counts().to_dict() == {"x": 27, "y": 3}


@pytest.mark.parametrize("has_classes", [True, False])
@pytest.mark.parametrize("name", ["lightgbm_gaps", "catboost", "histogram_boosting", "linear"])
def test_a_peer_learns_from_text_with_gaps(name, has_classes, tmp_path, monkeypatch):
    if (library := name.partition("_")[0]) in boosting.PEERS:
        pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    table = made_up(has_classes)
    X_train, X_test = table.X_train[["word"]], table.X_test[["word"]].copy()
    X_test.loc[0, "word"] = "unseen"
    table = replace(table, X_train=X_train, X_test=X_test)
    scores = fit_and_score(peers(has_classes, 0)[name], table, 0)
    losses = [score.value for score in scores if score.metric in ("error", "rmse")]
    assert losses[0] < (0.05 if has_classes else 0.7)
    assert losses[-1] > losses[0] + 0.1
    assert list(tmp_path.iterdir()) == []


def test_lightgbm_is_not_stopped_on_copies_of_its_training_rows(random):
    pytest.importorskip("lightgbm")
    noise = random.normal(size=(200, 6))
    model = boosting.FoldedLightGBMRegressor(2, random_state=0).fit(noise[:, 1:], noise[:, 0])
    assert np.median([each.best_iteration for each in model.boosters_]) < 20


def test_masked_copies_lose_three_tenths_of_their_cells(random):
    shares = np.isnan(boosting.with_masked_copies(np.ones((500, 200)), 2, random)).mean(axis=2)
    assert shares.mean(axis=1) == pytest.approx([0, 0.3, 0.3], abs=0.02)
    assert shares[1].std() == pytest.approx(0.6 / 12**0.5, abs=0.02)


def test_an_absent_peer_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match=r"needs lightgbm.*\[peers\]"):
        boosting.FoldedLightGBMRegressor().fit(np.eye(9), np.arange(9))


@pytest.mark.parametrize("has_classes", [True, False])
def test_every_method_has_a_label_and_each_ablation_changes_one_setting(has_classes):
    methods = ours(has_classes, 0)
    assert set(methods | peers(has_classes, 0)) == set(METHODS)
    defaults = methods["ours"].estimator.get_params().items()
    changes = [
        methods[name].estimator.get_params().items() - defaults
        for name in ("joint", "conditional", "no_masks")
    ]
    assert changes == [
        {("objective", "joint")},
        {("objective", "conditional")},
        {("max_mask_share", 0)},
    ]


def test_coverage_and_width_are_those_of_the_intervals():
    table = replace(made_up(n_rows=10), y_test=pd.Series(np.arange(10.0)))
    bounds = np.tile([0.5, 7.5], (10, 1))
    scores = answers(measures.intervals, table, predict_interval=lambda X, level: bounds)
    assert (scores["coverage", 0], scores["width", 0.3]) == (0.7, 7)


def test_filling_is_scored_on_the_hidden_cells_against_the_mean():
    table = made_up()
    half_way = table.X_test.assign(
        **(table.X_test[["first", "second"]] + table.X_train.mean(numeric_only=True)) / 2,
        word="wrong",
    )
    scores = answers(measures.imputation, table, impute=lambda X: X.fillna(half_way))
    assert scores == pytest.approx({("fill_rmse", 0.3): 0.5, ("fill_error", 0.3): 1})

    means, neighbours = (
        answers(measures.imputation, table, impute=model.fit(table.X_train).impute)
        for model in (mixed_tables.IndependentColumns(), mixed_tables.NearestRows())
    )
    assert means["fill_rmse", 0.3] == pytest.approx(1)
    assert neighbours["fill_rmse", 0.3] < 0.6
    assert neighbours["fill_error", 0.3] < 0.2 < means["fill_error", 0.3]


@pytest.mark.parametrize(("guess", "error"), [(0.6, 0), (0.4, 1)])
def test_a_column_of_two_numbers_is_filled_as_a_category(guess, error):
    X_train, X_test = pd.DataFrame({"flag": [0, 1]}), pd.DataFrame({"flag": [1] * 20})
    table = replace(made_up(), X_train=X_train, X_test=X_test)
    scores = answers(measures.imputation, table, impute=lambda X: X.fillna(guess))
    assert scores == {("fill_error", 0.3): error}


def test_shuffled_rows_are_detected_and_copied_rows_are_too_near():
    table = made_up()
    shuffle = mixed_tables.IndependentColumns().fit(table.X_train).sample
    shuffled = answers(measures.sampling, table, sample=shuffle)
    copied = answers(measures.sampling, table, sample=table.X_train.dropna().sample)
    assert copied["detection_auc", 0] < 0.65 < 0.8 < shuffled["detection_auc", 0]
    assert shuffled["drawn_nearer", 0] < 0.3
    assert copied["drawn_nearer", 0] == 1
    assert copied["drawn_distance", 0] < 1e-6 < copied["test_distance", 0]


def test_one_far_value_is_planted_in_a_twentieth_of_the_rows():
    X = made_up(n_rows=400).X_test
    spoilt, is_planted = measures.plant_wrong_cells(X, 0)
    changed = (spoilt != X) & ~(X.isna() & spoilt.isna())
    assert is_planted.sum() == 20
    assert changed.sum(axis=1).tolist() == is_planted.tolist()
    assert changed.any().all()
    assert all(spoilt[name].isin(X[name]).all() for name in X)
    assert ((spoilt.second - X.second).abs()[changed.second] >= 2 * X.second.std()).all()


def test_a_low_score_or_a_high_surprise_marks_a_wrong_row():
    table = made_up()
    neighbours = mixed_tables.NearestRows().fit(table.X_train)
    scores = answers(
        measures.wrong_cells,
        table,
        score_samples=neighbours.score_samples,
        surprise=neighbours.distances,
    )
    assert scores["row_score_auc", 0] > 0.9
    assert scores["surprise_auc", 0] > 0.9


def test_the_report_has_means_and_paired_differences(tmp_path):
    losses = {"ours": [0.1, 0.2, 0.6], "catboost": [0.3, 0.5, 0.4]}
    losses |= dict.fromkeys(["joint", "conditional", "no_masks"], (0.5, 0.7, 0.8))
    where = {"task": "regression", "metric": "rmse"}
    scores = [
        where | {"table": table, "method": method, "missing": share, "value": value + share}
        for method, values in losses.items()
        for table, value in zip("abc", values, strict=True)
        for share in measures.CURVE_SHARES
    ]
    write(scored := tmp_path / "scored", Scored(pd.DataFrame(scores), {}))
    csv, page, summary = (tmp_path / name for name in ("scores.csv", "report.md", "summary.txt"))
    job = TablesReportJob(credit="Made up.", seed=0, code="")
    tables_report.main(job, [scored], csv, page, summary, figures=[])

    text = " ".join(page.read_text().split())
    half_width = stats.t.ppf(0.975, 2) * stats.sem([-0.2, -0.3, 0.2])
    assert "| CatBoost | 0.400 | 0.700 |" in " ".join(summary.read_text().split())
    assert f"-0.100 ({-0.1 - half_width:+.3f} to {-0.1 + half_width:+.3f}), 2 of 3" in text
    assert "| c | 0.600 | 0.400 |" in text
    assert "Classification" not in text
    (_, ratios) = CHARTS["predictions"](pd.read_csv(csv)).axes[0].lines
    assert ratios.get_xdata() == pytest.approx([3, 2.5, 2 / 3])


def tables_plan(overrides):
    config = {"experiments": ["bundled"], "overrides": {"tables": overrides}}
    return TablesPlan(Plan(load_config(config)))


def test_every_table_is_pinned_and_compared_by_default():
    plan = tables_plan({})
    assert plan.names == list(TASKS)
    assert {f"{name}.csv" for name in TASKS} == set(plan.pinned.files)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"data": ["hitters"]}, "Did you mean 'Hitters'"),
        ({"data": []}, "at least one"),
        ({"methods": {}}, "unknown key 'methods'"),
    ],
)
def test_a_bad_choice_of_tables_is_explained(overrides, message):
    with pytest.raises(InputError, match=message):
        tables_plan(overrides)
