"""The metrics of intervals, fills, wrong rows and drawn rows, on models with known answers."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, mean_pinball_loss

from multicond.baselines.mixed_tables import ShuffledColumns, without_random_codes
from multicond.baselines.sequential_trees import SequentialTrees
from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics import drawn_rows, importances, imputation, regression, wrong_rows
from multicond.study.protocol.damage import damaged
from multicond.study.protocol.trial import Trial
from multicond.study.spec.experiment import Damage
from multicond.utils.errors import InputError
from tests.support.made_up_table import made_up
from tests.support.ruled_table import stays
from tests.support.staging import staged


class Answering(SimpleNamespace):
    def __sklearn_tags__(self):
        return ShuffledColumns().__sklearn_tags__()


def trial(test, train=None, **answers):
    return Trial(Answering(**answers), train or test, test, seed=0)


def test_coverage_and_width_are_those_of_the_intervals():
    data = replace(made_up(n_rows=10), y=np.arange(10.0))
    fixed = trial(data, predict_quantiles=lambda X, levels: np.tile([0.5, 7.5], (10, 1)))
    assert (regression.coverage.score(fixed), regression.width.score(fixed)) == (0.7, 7)


def test_crps_is_a_ratio_of_pinball_losses():
    data, levels = made_up(), regression.CRPS_LEVELS
    ours, plain = (
        sum(mean_pinball_loss(data.y, 0 * data.y + q, alpha=a) for q, a in zip(qs, levels))  # noqa: B905
        for qs in (levels, np.quantile(data.y, levels))
    )
    uniform = trial(data, predict_quantiles=lambda X, levels: np.tile(levels, (len(X), 1)))
    assert regression.crps.score(uniform) == pytest.approx(ours / plain)


def test_filling_is_scored_on_the_hidden_cells_against_the_mean():
    data = damaged(made_up(), Damage(gaps=0.3), seed=0)
    half_way = (data.clean.X[["first", "second"]] + data.X.mean(numeric_only=True)) / 2
    filler = trial(data, impute=lambda X: X.fillna(half_way.assign(word="wrong")))
    assert (
        imputation.fill_rmse.score(filler),
        imputation.fill_error.score(filler),
    ) == pytest.approx((0.5, 1))


@pytest.mark.parametrize(("guess", "error"), [(0.6, 0), (0.4, 1)])
def test_a_column_of_two_numbers_is_filled_as_a_category(guess, error):
    clean = Dataset(pd.DataFrame({"flag": [0, 1, 1]}), np.zeros(3))
    data = replace(clean, X=pd.DataFrame({"flag": [0, None, None]}), clean=clean)
    filler = trial(data, impute=lambda X: X.fillna(guess))
    assert imputation.fill_error.score(filler) == error
    assert imputation.fill_rmse.statistics(filler) == []


def test_shuffled_rows_are_detected_and_copied_rows_are_too_near():
    train, test = made_up(), made_up(seed=1)
    shuffled = trial(test, train, sample=ShuffledColumns().fit(train.X).sample)
    copied = trial(test, train, sample=train.X.dropna().sample)
    auc, nearer = drawn_rows.detection_auc.score, drawn_rows.drawn_nearer.score
    assert auc(copied) < 0.65 < 0.8 < auc(shuffled)
    assert (nearer(shuffled) < 0.3, nearer(copied)) == (True, 1)


def test_sequential_trees_copy_cells_and_keep_a_lookup_but_not_a_sum():
    train, test = (
        Dataset.from_columns(
            stays(300, seed)[["city", "region", "cost", "tax", "total"]], np.zeros(300)
        )
        for seed in (0, 1)
    )
    test.X.loc[:5, "total"] += 1
    trees = SequentialTrees(random_state=0).fit(train.X)
    drawn = trees.sample(300, 0)
    assert drawn.isin(train.X.to_dict("list")).all(axis=None)
    assert drawn.groupby("city")["region"].nunique().max() == 1
    assert drawn["cost"].corr(drawn["total"]) > 0.95
    run = trial(test, train, sample=lambda n, random_state: drawn)
    n_wrong = np.sum(~np.isclose(drawn["cost"] + drawn["tax"], drawn["total"], rtol=0))
    assert drawn_rows.drawn_breaking.score(run) == pytest.approx(n_wrong / 300)
    assert drawn_rows.real_breaking.score(run) == pytest.approx(6 / 300)


@pytest.mark.parametrize("damage", [Damage(wrong_cells=0.1), Damage(wrong_labels=0.1)])
def test_wrong_rows_are_scored_by_their_ranks(random, damage):
    data = damaged(made_up(has_classes=True), damage, seed=0)
    changed = data.X.compare(data.clean.X).index
    is_wrong = data.X.index.isin(changed) | (data.y != data.clean.y)
    assert is_wrong.sum() == 12
    oddness = random.normal(size=120) + 2 * is_wrong
    for answers in {"score_samples": lambda X: -oddness}, {"surprise": lambda X, y: oddness}:
        ranker = trial(data, **answers)
        precision = wrong_rows.wrong_row_precision.score(ranker)
        assert precision == pytest.approx(average_precision_score(is_wrong, oddness))
        found = is_wrong[np.argsort(-oddness)[:24]].mean() * 2
        assert wrong_rows.wrong_row_recall.score(ranker) == pytest.approx(found)


def test_an_experiment_fits_the_dirty_table_and_asks_about_that_same_table(tmp_path):
    imputer = {"imputer": {"estimator": "sklearn.impute.SimpleImputer"}}
    methods = {"mean": {"estimator": "multicond.baselines.imputers.EncodedImputer"}}
    methods["mean"]["params"] = imputer
    made_up().X.assign(y=np.arange(120) % 2).to_csv(tmp_path / "a.csv", index=False)
    keys = {"damage": {"gaps": 0.3}, "split": {"test": "training"}, "metrics": ["fill_rmse"]}
    run = staged(
        tmp_path, data={"file": "a.csv", "label": "y", "repeats": 2}, methods=methods, **keys
    )
    (mean,) = run.results.trials(SimpleNamespace(methods=None, at=None)).values()
    assert mean.test.X.equals(mean.train.X)
    assert mean.test.X.isna().mean(axis=None) == pytest.approx(0.3, abs=0.06)
    assert run.scores().item() == pytest.approx(1)


ALL = ["fill_rmse", "correlations_kept", "wrong_row_precision", "detection_auc", "drawn_nearer"]
MEAN = {
    "estimator": "multicond.baselines.imputers.EncodedImputer",
    "params": {"imputer": {"estimator": "sklearn.impute.SimpleImputer"}},
}


@pytest.mark.filterwarnings("ignore")
def test_they_take_arrays_and_a_mixture_on_held_out_rows(tmp_path):
    mixture = {"estimator": "multicond.MixtureClassifier", "params": {"covariance_type": "diag"}}
    keys = {"data": "iris", "damage": {"gaps": 0.1, "wrong_cells": 0.2}, "metrics": ALL}
    scores = staged(tmp_path, methods={"mixture": mixture, "mean": MEAN}, **keys).scores()
    assert set(scores["mixture"].dropna().index) == set(ALL) - {"correlations_kept"}
    assert set(scores["mean"].dropna().index) == {"fill_rmse", "correlations_kept"}

    scaled = mixture | {"steps": [{"estimator": "sklearn.preprocessing.StandardScaler"}]}
    with pytest.raises(InputError, match="can have no steps"):
        staged(tmp_path, methods={"mixture": scaled}, **keys)


def test_drawn_dates_and_many_categories_can_be_told_from_real_ones(random):
    def table(first_day):
        days = pd.Timestamp(first_day) + pd.to_timedelta(random.integers(900, size=300), "D")
        return pd.DataFrame({"day": days, "code": random.integers(400, size=300).astype(str)})

    real = Dataset.from_columns(table("2020-01-01"), np.zeros(300))
    alike, later = (
        drawn_rows.detection_auc.score(trial(real, sample=table(day).sample))
        for day in ("2020-01-01", "2030-01-01")
    )
    assert alike < 0.6 < 0.95 < later


def test_training_rows_are_tested_only_if_they_have_labels_and_tune_nothing(tmp_path):
    data = made_up(has_classes=True)
    table = data.X[["second"]].assign(y=pd.Series(data.y).mask(data.X.index % 2 == 0))
    table.to_csv(tmp_path / "a.csv", index=False)
    keys = {"data": {"file": "a.csv", "label": "y"}, "split": {"test": "training"}}
    tree = {"estimator": "sklearn.tree.DecisionTreeClassifier"}
    assert staged(tmp_path, methods={"tree": tree}, metrics=["error"], **keys).scores().item() == 0
    with pytest.raises(InputError, match="nothing can be tuned"):
        staged(
            tmp_path,
            methods={"tree": tree | {"grid": {"max_depth": [1]}}},
            metrics=["error"],
            **keys,
        )


def test_random_codes_are_added_dropped_and_their_importance_summed():
    data = damaged(made_up(n_rows=300), Damage(codes=[50, 3]), 0)
    assert data.X.iloc[:, -2:].nunique().tolist() == [50, 3]
    assert without_random_codes().fit_transform(data.X).equals(data.clean.X)
    shares = np.append(np.ones(data.clean.X.shape[1]), [0.25, 0.5])
    assert importances.importance_of_codes.score(trial(data, feature_importances_=shares)) == 0.75
