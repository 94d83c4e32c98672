"""Experiments on a user's file: reading it, the report's words, and the saved model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

import multicond
from multicond.cli.parser import main
from multicond.study.datasets.user_files import read_file
from multicond.study.protocol.fits import read
from multicond.utils.errors import InputError
from tests.support.staging import staged

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
ENCODE = [{"estimator": "multicond.preprocessing.TableEncoder"}]
RIDGE = {"ridge": {"steps": ENCODE, "estimator": "sklearn.linear_model.Ridge"}}
BAYES = {"bayes": {"steps": ENCODE, "estimator": "sklearn.naive_bayes.GaussianNB"}}
MIXTURE = {
    "steps": ENCODE,
    "estimator": "multicond.MixtureClassifier",
    "params": {"covariance_type": "diag", "n_components": 3, "max_iter": 2},
}


@pytest.fixture
def houses(random):
    area, town = random.uniform(30, 150, 120).round(2), random.choice(["Århus", "NA"], 120)
    price = (1000 * area + 20_000 * (town == "NA") + random.normal(0, 5000, 120)).astype(int)
    return pd.DataFrame({"area": area, "town": town, "street": np.arange(120) % 12, "price": price})


def test_whole_number_prices_are_regressed_alike_from_csv_and_parquet(tmp_path, houses):
    houses.to_parquet(tmp_path / "houses.parquet")
    houses.set_axis(3 * houses.index).to_csv(
        tmp_path / "houses.csv", sep=";", decimal=",", encoding="cp1252"
    )
    tables = []
    for file in "houses.parquet", "houses.csv":
        data = {"file": file, "label": "price", "ignore": ["street"], "repeats": 3}
        run = staged(tmp_path, data=data, methods=RIDGE, metrics=["r2", "error"])
        tables.append(run.table("metrics"))
        tests = read(run.work / "test", dict)
        assert [(list(test.X), len(test.y)) for test in tests.values()] == [
            (["area", "town"], 30)
        ] * 3
        assert run.table("confusions").empty
    pd.testing.assert_frame_equal(*tables)
    assert tables[0].case.tolist() == ["", "houses-0", "houses-1", "houses-2"]
    assert tables[0].value.nunique() == 4
    assert tables[0].value.min() > 0.9


def test_rows_with_no_number_are_never_held_out_and_groups_stay_whole(tmp_path, houses):
    houses.assign(price=houses.price.mask(houses.index % 5 == 0)).to_csv(tmp_path / "a.csv")
    data = {"file": "a.csv", "label": "price", "group": "street"}
    run = staged(tmp_path, data=data, methods=RIDGE, metrics=["neg_mean_absolute_error"])
    train, test = read(run.work / "train", dict)["a"].data, read(run.work / "test", dict)["a"]
    assert np.isfinite(test.y).all()
    assert not set(train.groups) & set(test.groups)
    assert -6000 < run.scores().item() < -2000


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_row_numbers_are_left_out_with_a_notice_unless_they_are_kept(tmp_path, houses, suffix):
    table = houses.sort_values("price").assign(rownames=range(120))
    getattr(table, f"to_{suffix}")(tmp_path / f"a.{suffix}", index=False)
    for keep in [], ["rownames"], "all":
        data = {"file": f"a.{suffix}", "label": "price", "keep": keep}
        run = staged(tmp_path, data=data, methods=RIDGE, metrics=["r2"])
        assert ("rownames" in read(run.work / "test", dict)["a"].X) == bool(keep)
        assert ["data.keep overrides this" in text for text in run.report()] == [not keep] * 2


def test_dates_and_durations_reach_a_model_and_its_predictions_as_numbers(tmp_path, random, capsys):
    days, seconds = random.permutation(300)[:80], random.integers(60, size=80)
    table = pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")})
    table = table.assign(lap=[f"0:01:{each:02}" for each in seconds], y=days + 5 * seconds > 300)
    table.assign(is_wet=days % 2 == 0).to_csv(tmp_path / "a.csv", index=False)
    scale = {"estimator": "sklearn.preprocessing.StandardScaler"}
    methods = {"ours": {"steps": [*ENCODE, scale], "estimator": "multicond.MaxMarginClassifier"}}
    keys = {"metrics": ["error"], "export": {"file": "model.npz", "methods": ["ours"]}}
    model = staged(tmp_path, data={"file": "a.csv", "label": "y"}, methods=methods, **keys).export()
    words = "predict", model, tmp_path / "a.csv", "--out", tmp_path / "b.csv"
    assert main(list(map(str, words))) == 0
    assert (pd.read_csv(tmp_path / "b.csv").prediction == table.y).mean() > 0.9


def test_whole_numbers_stay_classes_for_a_classifier(tmp_path, houses):
    houses.assign(price=(houses.area > 60) * 1 + (houses.area > 140)).to_csv(tmp_path / "a.csv")
    run = staged(
        tmp_path, data={"file": "a.csv", "label": "price"}, methods=BAYES, metrics=["error"]
    )
    counts = run.table("confusions").groupby("true")["count"].sum()
    assert_allclose(counts, np.histogram(houses.area, [0, 60, 140, 200])[0] / 4, atol=1)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("a,b\n1,2\n", {}, r"has no column 'y' \(data.label\)"),
        ("a,y\n1,2\n", {"ignore": ["b"]}, r"has no column 'b' \(data.ignore\)"),
        ("a;y\n1,234;2\n", {}, r"row 2, column 'a'.* Give data.decimal: "),
        ("a,y\n1,2\n2,3\n3,dear\n", {}, "row 4, column 'y': 'dear' is not a finite number"),
        ("a,y\n1,2\n", {"encoding": "martian"}, "martian"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_cause(tmp_path, text, keys, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_file(str(tmp_path / "a.csv"), "y", has_numeric_target=True, **keys)


@pytest.mark.parametrize("published", [{}, {"published": 0.2}, {"source": "A paper"}])
def test_the_report_speaks_of_published_claims_only_if_there_are_some(tmp_path, published):
    claim = {"id": "low", "text": "Low.", "metric": "error", "method": "bayes", "at_most": 0.5}
    methods = {"bayes": {"estimator": "sklearn.naive_bayes.GaussianNB"}}
    keys = {"title": "Wines & such", "targets": ["mcl"], "claims": [claim | published]}
    page, summary = staged(
        tmp_path, data="wine", methods=methods, metrics=["error"], **keys
    ).report()
    assert ("<h1>Wines &amp; such</h1>" in page) != bool(published)
    for found in "published" in page.lower(), "McCallum" in page:
        assert found == bool(published)
    assert "published" not in summary or published


def exported(folder, select):
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(kind=y).to_csv(folder / "wine.csv", index=False)
    run = staged(
        folder,
        data={"file": "wine.csv", "label": "kind"},
        methods={"ours": MIXTURE | {"select": select}},
        metrics=["log_loss"],
        export={"file": "model.npz", "methods": ["ours"]},
    )
    params = MIXTURE["params"] | {"n_init": 1}
    refits = [multicond.MixtureClassifier(**params, random_state=i).fit(X, y) for i in range(4)]
    return run, multicond.load(run.export()), X, refits


@pytest.mark.parametrize("select", ["training_objective", "validation"])
def test_export_saves_the_restart_that_its_rule_chooses(tmp_path, select):
    run, model, X, refits = exported(tmp_path, select)
    seed = by_objective = np.argmax([each.objective_value_ for each in refits])
    if select == "validation":
        seed = (
            run.table("restarts").query("metric == 'validation'").set_index("seed").value.idxmin()
        )
        assert seed != by_objective
    assert_allclose(model.predict_proba(X), refits[seed].predict_proba(X), atol=1e-9)


def test_export_leaves_a_sweep_out_and_so_fits_all_rows(tmp_path):
    method = {"estimator": "multicond.MixtureClassifier", "sweep": {"training_size": [30, 60]}}
    export = {"file": "model.npz", "methods": ["ours"]}
    run = staged(tmp_path, data="wine", methods={"ours": method}, metrics=["error"], export=export)
    whole = multicond.MixtureClassifier(random_state=0).fit(*load_wine(return_X_y=True))
    assert_array_equal(multicond.load(run.export())[-1].means_, whole.means_)


def test_a_regressor_may_be_scored_on_classes(tmp_path):
    methods = {"tree": {"estimator": "sklearn.tree.DecisionTreeRegressor"}}
    assert staged(tmp_path, data="iris", methods=methods, metrics=["error"]).scores().item() < 0.15


def test_the_summary_says_so_if_no_metric_applies(tmp_path):
    methods = {"svm": {"estimator": "sklearn.svm.SVC"}}
    _, summary = staged(tmp_path, data="iris", methods=methods, metrics=["log_loss"]).report()
    assert "mine has no scores" in summary


def test_export_saves_an_average_that_predict_can_use(tmp_path):
    run, model, X, refits = exported(tmp_path, "average")
    expected = np.mean([each.predict_proba(X) for each in refits], axis=0)
    assert_allclose(model.predict_proba(X), expected, atol=1e-9)
    files = run.work / "model.npz", tmp_path / "wine.csv", "--out", tmp_path / "out.csv"
    assert main(["predict", *map(str, files)]) == 0
    assert_array_equal(pd.read_csv(tmp_path / "out.csv").prediction, expected.argmax(axis=1))


@pytest.mark.parametrize("split", [{"folds": 3}, {"validation": 0.3}])
def test_with_a_time_every_held_out_row_is_later_than_those_fitted(tmp_path, houses, split):
    houses.assign(month=np.arange(120) * 7 % 24).to_csv(tmp_path / "a.csv", index=False)
    data = {"file": "a.csv", "label": "price", "time": "month"}
    run = staged(tmp_path, data=data, split=split, methods=RIDGE, metrics=["r2"])
    training, test = read(run.work / "train", dict)["a"], read(run.work / "test", dict)["a"]
    assert sorted(set(test.X.month)) == list(range(18, 24))
    assert len(training.folds) == split.get("folds", 1)
    for fitted, held_out in (training.data, test), *map(training.without, training.folds):
        assert fitted.X.month.max() + 1 == held_out.X.month.min()


def test_an_identifier_that_repeats_stays_on_one_side(tmp_path, houses):
    houses.assign(customer_id=np.arange(120) % 30).to_csv(tmp_path / "a.csv", index=False)
    run = staged(tmp_path, data={"file": "a.csv", "label": "price"}, methods=RIDGE, metrics=["r2"])
    train, test = read(run.work / "train", dict)["a"].data, read(run.work / "test", dict)["a"]
    assert "customer_id" not in train.X
    assert not set(train.row_numbers % 30) & set(test.row_numbers % 30)
