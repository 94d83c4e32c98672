"""`multicond compare` and `multicond predict`, from a user's file to a user's file."""

import csv
import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

import multicond
from multicond.cli.commands import compare
from multicond.cli.parser import main
from multicond.study.protocol.fits import read

LABEL = "<b>kind</b> $(touch gotcha) {x}"
CLASSES = ["NA", "=1+1", "<script>$\\bad$"]


def flowers():
    X, y = load_iris(return_X_y=True)
    table = pd.DataFrame(X, columns=["a", "b", "c", "@d"])
    table.loc[::11, "b"] = np.nan
    table["soil"] = np.resize(["None", "clay", "TRUE"], 150)
    table["plot"], table["id"] = np.arange(150) % 15, [f"{i:03}" for i in range(150)]
    table[LABEL] = pd.Series(np.array(CLASSES, dtype=object)[y]).mask(table.index % 13 == 0)
    return table


def predictions(capsys, *arguments):
    capsys.readouterr()
    assert main(["predict", *map(str, arguments)]) == 0
    return list(csv.reader(io.StringIO(capsys.readouterr().out)))


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    data, out = folder / "it's; {my} table.csv", folder / "Ada's {results}"
    flowers().to_csv(data, index=False, sep=";", decimal=",")
    assert (
        main(
            [
                "compare",
                str(data),
                "--label",
                LABEL,
                "--group",
                "plot",
                "--out",
                str(out),
                "--quick",
            ]
        )
        == 0
    )
    return data, out


def test_the_report_names_a_winner_and_keeps_text_as_text(compared):
    data, out = compared
    page = (out / "report.html").read_text()
    assert re.search(
        r" noise\. The saved model, \w+ table model, scores [^.]*\.\d+, [^<]*</p>", page
    )
    assert "recall of &lt;script&gt;" in page
    assert "Columns that matter most" in page
    assert page.count("<img") == 4
    assert "<script>" not in page
    assert "&lt;b&gt;kind" in page
    assert not list(data.parent.rglob("gotcha"))
    assert "'=1+1" in set(pd.read_csv(out / "confusions.csv").true)
    metrics = pd.read_csv(out / "metrics.csv").query("metric == 'accuracy'")
    assert metrics.method.tolist() == [
        "hybrid",
        "joint",
        "conditional",
        "logistic",
        "boosting",
        "majority",
    ]
    assert metrics.value[:-1].min() > 0.7 > metrics.value.iloc[-1]
    assert (metrics.low < metrics.high).all()


def test_groups_stay_whole_and_the_saved_model_is_the_best_in_validation(compared):
    work = compared[1] / "work" / "experiment"
    (train,), (test,) = (read(work / f"{part}.pickle", dict).values() for part in ("train", "test"))
    assert not set(train.data.groups) & set(test.groups)
    scores = {
        name: read(work / name / "tuning.pickle", dict)["compared", None].score
        for name in ("joint", "conditional", "hybrid")
    }
    assert multicond.load(compared[1] / "model.npz")[-1].objective == min(scores, key=scores.get)
    assert "refitted on all 150 rows" in (compared[1] / "report.html").read_text()


def test_predict_matches_columns_by_name_and_keeps_every_row(compared, tmp_path, capsys):
    model, table = compared[1] / "model.npz", flowers().iloc[::-1, ::-1].drop(columns=LABEL)
    table.to_csv(tmp_path / "new.csv", index=False)
    header, *rows = predictions(capsys, model, tmp_path / "new.csv")
    assert header == [
        "id",
        "plot",
        "soil",
        "'@d",
        "c",
        "b",
        "a",
        "prediction",
        *(f"p_{c}" for c in sorted(CLASSES)),
        "out_of_range",
    ]
    assert [row[0] for row in rows] == table.id.tolist()
    assert {row[7] for row in rows} == {"NA", "'=1+1", CLASSES[2]}
    expected = multicond.load(model).predict_proba(table)
    assert_allclose(np.array([row[8:-1] for row in rows], dtype=float), expected, atol=1e-6)


def test_the_saved_model_knows_its_label_by_name(compared, tmp_path):
    model, out = str(compared[1] / "model.npz"), str(tmp_path / "out.parquet")
    assert main(["sample", model, "--rows=3", f"--given={LABEL}=NA", "--out", out]) == 0
    assert pd.read_parquet(out)[LABEL].tolist() == ["NA"] * 3
    assert main(["impute", model, str(compared[0]), "--out", out]) == 0
    assert pd.read_parquet(out)[LABEL][::13].isin(CLASSES).all()


def test_the_saved_model_remembers_the_files_decimal_comma(compared, tmp_path):
    (tmp_path / "new.csv").write_text("a;b\n5,125;3,250\n")
    model = multicond.load(compared[1] / "model.npz")
    assert multicond.read_table(tmp_path / "new.csv", like=model).a[0] == 5.125


def test_an_edited_experiment_can_be_rerun_whatever_the_users_profile(
    compared, capsys, monkeypatch
):
    monkeypatch.setenv("SNAKEMAKE_PROFILE", "a-cluster-that-is-not-here")
    path = compared[1] / "experiment.yaml"
    original = path.read_text()
    path.write_text(original.replace("max_iter: 1000", "max_itre: 1000"))
    assert main(["compare", str(path)]) == 2
    assert "methods.logistic.params: unknown parameter" in capsys.readouterr().err
    path.write_text(original.replace("label: Logistic regression", "label: Old faithful"))
    assert main(["compare", str(path)]) == 0
    assert "Old faithful" in (compared[1] / "report.html").read_text()


def test_numbers_are_compared_and_a_rerun_goes_where_it_is_told(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flowers().assign(price=np.arange(150) % 3 + 100 * flowers().c).to_csv("a.csv", index=False)
    with monkeypatch.context() as patch:  # The run below is the rerun.
        patch.setattr(compare, "_run_pipeline", lambda *arguments: 0)
        assert (
            main(
                [
                    "compare",
                    "a.csv",
                    "--label=price",
                    "--task=numbers",
                    "--seed=3",
                    "--quick",
                    "--out",
                    "it's {a}",
                ]
            )
            == 0
        )
    assert main(["compare", "it's {a}/experiment.yaml", "--out", "b"]) == 0
    assert not (tmp_path / "it's {a}" / "report.html").exists()
    assert "Study seed 3" in (tmp_path / "b" / "report.html").read_text()
    errors = pd.read_csv("b/metrics.csv").query("metric == 'rmse'").set_index("method").value
    assert list(errors.index[-3:]) == ["ridge", "boosting", "mean"]
    assert errors[:-1].max() < errors["mean"] / 4
    header, *_ = predictions(capsys, "b/model.npz", "a.csv")
    assert header[-4:] == ["prediction", "lower", "upper", "out_of_range"]
    assert main(["impute", "b/model.npz", "a.csv", "--out", "filled.csv"]) == 0
    assert pd.read_csv("filled.csv").b.notna().all()


def test_documents_go_from_compare_to_predict(tmp_path, capsys, random):
    topics = {"food": ["soup", "bread", "salt", "oven"], "sport": ["goal", "team", "ball", "match"]}
    labels = np.resize(list(topics), 120)
    texts = [f'The {", ".join(random.choice(topics[label], 3))};\n"so" it was' for label in labels]
    pd.DataFrame({"body": texts, "topic": labels}).to_csv(tmp_path / "posts.csv", index=False)
    options = ["--label", "topic", "--text", "body", "--out", str(tmp_path / "out"), "--quick"]
    assert main(["compare", str(tmp_path / "posts.csv"), *options]) == 0
    (tmp_path / "new.csv").write_text("body\nsoup and salt\n\nthe it was\nzyzzyva\ngoal\n")
    _, *rows = predictions(capsys, tmp_path / "out" / "model.npz", tmp_path / "new.csv")
    assert [row[0] for row in rows] == ["soup and salt", "", "the it was", "zyzzyva", "goal"]
    assert (rows[0][1], rows[-1][1]) == ("food", "sport")
    assert "medlda" in set(pd.read_csv(tmp_path / "out" / "metrics.csv").method)
    topic = pd.read_csv(tmp_path / "out" / "topics.csv").query("`class` == 'food'").words.iloc[0]
    assert topic.split()[0] in topics["food"]
    assert topic in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "{data}", "--label", "knid"], "Its columns: 'a', 'b', 'c', '@d'"),
        (["compare", "{data}"], "required: --label"),
        (["compare", "absent.csv", "--label", "a"], "absent.csv: No such file"),
        (["compare", "{data}", "--label", "a", "--cores", "0"], "--cores"),
        (["compare", "{data}", "--label", LABEL, "--out", "."], "already has report.html"),
        (["compare", "{experiment}", "--out", "."], "already has report.html"),
        (["compare", "{other}", "--out", "{folder}"], "holds another comparison"),
        (["predict", "{data}", "{data}"], "not a multicond model"),
        (["predict", "{model}", "few.csv"], "no column 'b'"),
        (["predict", "{model}", "{data}", "--out", "{data}"], "would overwrite"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(
    compared, tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "few.csv").write_text("a,c\n1,2\n")
    (tmp_path / "report.html").write_text("mine")
    paths = {"{data}": str(compared[0]), "{model}": str(compared[1] / "model.npz")}
    paths["{experiment}"] = str(compared[1] / "experiment.yaml")
    paths["{other}"] = str(shutil.copy(paths["{experiment}"], compared[0].parent))
    paths["{folder}"] = str(compared[1])
    assert main([paths.get(word, word) for word in arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["few.csv", "report.html"]
