"""`fit`, `predict`, `impute`, `sample` and `outliers`, from a user's file to a user's file."""

import io
import re
import subprocess
import sys
from contextlib import redirect_stdout
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import multicond
from multicond.cli.parser import EXAMPLES, _parser, main
from tests.support.running import ROOT
from tests.support.table_files import rows_of, workbook


def loans(n=150, seed=0):
    """Cost follows size, the plot follows the kind, and a tick marks the large rows."""
    random = np.random.default_rng(seed)
    codes, size = np.arange(n) % 3, random.integers(10, 100, n)
    columns = {
        "id": [f"T-{seed}{i:03}" for i in range(n)],
        "size": size,
        "cost": (20 * size + random.normal(0, 10, n)).round(2),
        "plot": np.array(["1", "01", "001"])[codes],
        "tick": np.where(size > 55, "x", ""),
        "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 300, n), "D"),
        "kind": np.array(["=ash", "elm; wych", "épicéa"])[codes],
    }
    return pd.DataFrame(columns)


def european(table):
    options = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y", "float_format": "%.2f"}
    return table.to_csv(index=False, lineterminator="\r\n", **options)


def run(*arguments):
    assert main(list(map(str, arguments))) == 0


def answer(capsys, *arguments):
    capsys.readouterr()
    run(*arguments)
    return pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"plot": str, "value": str})


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The folder of a model for each kind of label, and what each fit printed."""
    folder, printed = tmp_path_factory.mktemp("models"), {}
    (folder / "loans.csv").write_bytes(european(loans()).encode("cp1252"))
    for name, label in ("kind", ["--label", "kind"]), ("cost", ["--label", "cost"]), ("all", []):
        with redirect_stdout(io.StringIO()) as output:
            run("fit", folder / "loans.csv", *label, "--out", folder / f"{name}.npz", "--cores", 1)
        printed[name] = output.getvalue()
    return folder, printed


@pytest.fixture
def here(models, tmp_path, monkeypatch):
    """Work in an empty folder that has the models, and new rows in new.csv."""
    monkeypatch.chdir(tmp_path)
    for model in models[0].glob("*.npz"):
        (tmp_path / model.name).symlink_to(model)
    loans(30, seed=1).to_csv("new.csv", index=False)
    return tmp_path


def figures(line, text):
    return list(map(float, re.search(rf"{line}: ([\d.]+), against \D*([\d.]+\d)", text).groups()))


def test_fit_sets_its_score_beside_a_baseline(models):
    folder, printed = models
    assert "Left out 'id'" in printed["all"]
    assert figures("accuracy", printed["kind"]) == [1, 0.333]
    assert figures("log-loss", printed["kind"])[1] == round(np.log(3), 3)
    assert "matter most: 'plot'" in printed["kind"]
    error, spread = figures("squared error", printed["cost"])
    assert 9 < error < 60
    assert spread == round(loans().cost.std(ddof=0), 1)
    assert "Task: numbers" in printed["cost"]
    assert np.less(*figures("hidden cell", printed["all"]))
    assert isinstance(multicond.load(folder / "all.npz"), multicond.TableModel)


def test_predict_gives_the_models_probabilities_and_reasons(here, capsys):
    answers, new = answer(capsys, "predict", "kind.npz", "new.csv", "--explain"), loans(30, seed=1)
    assert answers.id.tolist() == new.id.tolist()
    assert answers.prediction.tolist() == answers.kind.tolist()
    assert answers.prediction[0] == "'=ash"
    expected = multicond.load("kind.npz").predict_proba(new)
    assert_allclose(answers.filter(regex="^p_"), expected, atol=1e-6)
    assert [reason.partition(" (+0.")[0] for reason in answers.reason_1] == [
        f"plot = {plot}" for plot in new["plot"]
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_predict_gives_an_interval_in_the_format_that_is_named(here, suffix):
    run("predict", "cost.npz", "new.csv", "--out", f"out.{suffix}")
    answers = pd.read_parquet("out.parquet") if suffix == "parquet" else pd.read_excel("out.xlsx")
    new = loans(30, seed=1)
    assert_allclose(
        answers[["lower", "upper"]], multicond.load("cost.npz").predict_interval(new), 1e-6
    )
    assert answers.cost.tolist() == new.cost.tolist()
    assert answers.day.tolist() == new.day.tolist()


def test_impute_changes_nothing_but_the_gaps(here):
    lines = [
        "Loans of 2024;;;;;;",
        "id;size;cost;plot;tick;day;kind",
        '"two\r\nlines";  50 ;{cost};01;;13.02.2024;"elm; wych"',
        '=A1;{size};"1.400,00";001;x;01.03.2024;épicéa',
        ";;;;;;",
        ";20;400,00;01;;{day};{kind}",
        "c;30;600,5;{plot};;01.03.2024;=ash",
    ]
    text = "\r\n".join(lines)
    gappy = text.format(cost="NA", size="", day='""', kind="", plot="#N/A")
    (here / "gappy.csv").write_bytes(gappy.encode("cp1252"))
    run("impute", "all.npz", "gappy.csv", "--out", "filled.csv")
    pattern = re.escape(text).replace(r"\{", "{").replace(r"\}", "}")
    pattern = pattern.format(
        cost=r"(\d+,\d\d)", size=r"(\d+)", day=r"\d\d\.\d\d\.2024", kind='"elm; wych"', plot="1"
    )
    cost, size = re.fullmatch(pattern, (here / "filled.csv").read_bytes().decode("cp1252")).groups()
    assert abs(float(cost.replace(",", ".")) - 1000) < 60
    assert abs(int(size) - 70) <= 3


def gappy_loans():
    new = loans(30, seed=1).astype({"size": "Int64"})
    for row, name in enumerate(["size", "cost", "day", "kind"]):
        new.loc[row, name] = None
    return new


def test_impute_keeps_the_rest_of_a_workbook(here):
    rows = rows_of(gappy_loans().replace({"kind": {"=ash": None}}))
    book = workbook(notes=[["=1+1"]], loans=rows)
    book["loans"]["C2"].number_format = "0.00 €"
    book.save("gappy.xlsx")
    run("impute", "kind.npz", "gappy.xlsx", "--out", "filled.xlsx")
    filled = openpyxl.load_workbook("filled.xlsx")
    assert filled["notes"]["A1"].value == "=1+1"
    assert filled["loans"]["C3"].number_format == "0.00 €"
    assert (filled["loans"]["G2"].value, filled["loans"]["G2"].data_type) == ("=ash", "s")
    for old, new in zip(rows, filled["loans"].values, strict=True):
        assert all(
            a == (b or "") if a is not None else b is not None
            for a, b in zip(old, new, strict=True)
        )


def test_impute_keeps_parquets_types(here):
    new = gappy_loans().astype(
        {"kind": pd.CategoricalDtype(loans().kind[2::-1], True), "size": "Int8"}
    )
    new["cost"] = [None if np.isnan(cost) else Decimal(f"{cost:.2f}") for cost in new.cost]
    new["day"] = [None if pd.isna(day) else date(*day.timetuple()[:3]) for day in new.day]
    pyarrow.parquet.write_table(old := pa.Table.from_pandas(new), "gappy.parquet")
    run("impute", "all.npz", "gappy.parquet", "--out", "filled.parquet")
    filled = pyarrow.parquet.read_table("filled.parquet")
    assert filled.schema == pyarrow.parquet.read_schema("gappy.parquet")
    assert filled[4:].to_pylist() == old[4:].to_pylist()
    assert not any(column.null_count for column in filled.columns)
    assert filled["kind"][3].as_py() == "=ash"
    assert filled.to_pandas().kind.dtype == new.kind.dtype
    run("impute", "all.npz", "gappy.parquet", "--draws", 2, "--out", "drawn.parquet")
    assert pyarrow.parquet.read_table("drawn.parquet")["cost"].type == old["cost"].type


def test_impute_refuses_what_it_would_spoil(here, capsys):
    new = loans(30, seed=1)
    new.assign(cost=pd.array([None, *range(29)], "Int8"), size=99).to_parquet("narrow.parquet")
    new.assign(cost=[[1]] * 30).to_parquet("nested.parquet")
    workbook(data=rows_of(new.assign(cost="=20*B2", kind="épicéa"))).save("formulas.xlsx")
    causes = {"narrow.parquet": "as int8", "nested.parquet": "lists", "formulas.xlsx": "never calc"}
    for name, cause in causes.items():
        assert main(["impute", "all.npz", name, "--out", f"filled-{name}"]) == 2
        assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not list(here.glob("*filled*"))


def test_a_word_is_a_gap_only_if_the_user_says_so(here, capsys):
    loans(3, seed=1).assign(kind="none").rename(columns=str.upper).to_csv("a.csv", index=False)
    assert set(answer(capsys, "impute", "kind.npz", "a.csv").KIND) == {"none"}
    assert answer(capsys, "impute", "kind.npz", "a.csv", "--missing", "none").KIND[2] == "épicéa"


@pytest.mark.parametrize("source", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("target", ["tsv", "xlsx", "parquet"])
def test_draws_are_stacked_in_any_format(here, source, target):
    new = gappy_loans().replace({"kind": {"=ash": "épicéa"}})
    getattr(new, {"xlsx": "to_excel"}.get(source, f"to_{source}"))(f"a.{source}", index=False)
    run("impute", "cost.npz", f"a.{source}", "--draws", 8, "--out", f"b.{target}")
    drawn = multicond.read_table(f"b.{target}")
    assert drawn.draw.tolist() == np.repeat(np.arange(1, 9), 30).tolist()
    assert not drawn.drop(columns="tick").isna().any().any()
    n_values = drawn.groupby("id")[["size", "cost", "day"]].nunique().to_numpy()
    assert_array_equal(n_values > 1, np.eye(30, 3, dtype=bool))


def test_sample_keeps_what_is_given_and_follows_the_seed(here, capsys):
    arguments = "sample", "kind.npz", "--rows", 40, "--given", "kind==ash", "--given", "size=80"
    rows = answer(capsys, *arguments)
    assert (len(rows), set(rows.kind), set(rows["size"])) == (40, {"'=ash"}, {80})
    assert rows["plot"].mode().item() == "1"
    assert abs(rows.cost.median() - 1600) < 150
    assert rows.equals(answer(capsys, *arguments))
    assert not rows.equals(answer(capsys, *arguments, "--seed", 1))


@pytest.mark.parametrize("model", ["all.npz", "kind.npz", "cost.npz"])
def test_outliers_finds_planted_cells_and_what_they_should_be(here, capsys, model):
    new = loans(30, seed=1)
    cost = new.cost[4]
    new.loc[4, "cost"], new.loc[10, "kind"] = 100 * cost, "elm, wych"
    new.to_csv("odd.csv", index=False)
    odd = answer(capsys, "outliers", model, "odd.csv", "--top", 2).set_index("row")
    assert odd.column.to_dict() == {6: "cost", 12: "kind"}
    assert odd.value[12] == "elm, wych"
    assert abs(float(odd.expected[6]) - cost) < new.cost.drop(4).std() / 2
    assert odd.id[6] == new.id[4]
    assert model == "cost.npz" or odd.expected[12] == "elm; wych"


def test_outliers_lists_a_typo_but_not_new_values_where_they_are_usual(here, capsys):
    table = loans(400, seed=2)[["size", "cost", "kind"]]
    table["town"] = [f"town {row if row % 8 == 0 else row % 3}" for row in range(400)]
    model = multicond.TableModel(4, n_folds=2, max_iter=2, random_state=0).fit(table[:200])
    multicond.save(model, "mine.npz")
    table.loc[210, "kind"] = "épiccéa"
    table[200:].to_csv("a.csv", index=False)
    odd = answer(capsys, "outliers", "mine.npz", "a.csv")
    assert odd[["row", "value", "surprise"]].to_numpy().tolist() == [[12, "épiccéa", 5.3]]
    assert model.surprise(table).loc[210, "kind"] == pytest.approx(np.log(201))


def test_outliers_lists_only_rows_beyond_chance_in_the_fitted_file(here, capsys):
    table = loans(200, seed=2).drop(columns=["tick", "plot"])
    for name, ages in ("clean", {}), ("dirty", {3: 999}):
        table["age"] = [ages.get(row, 20 + 7 * row % 50) for row in range(200)]
        table.to_csv(f"{name}.csv", index=False)
        run("fit", f"{name}.csv", "--out", f"{name}.npz", "--cores", 1)
        odd = answer(capsys, "outliers", f"{name}.npz", f"{name}.csv")
        assert odd[["row", "column"]].to_numpy().tolist() == [[row + 2, "age"] for row in ages]
    top = answer(capsys, "outliers", "dirty.npz", "dirty.csv", "--top", 5)
    assert top.chance[0] < 1e-6 < 0.05 < top.chance[1] <= top.chance[4] <= 1
    assert 20 <= float(top.expected[0]) < 70


def test_impute_uses_the_label_and_fills_only_what_is_asked(here, capsys):
    rows = "size,cost,plot,tick,day,kind\n,300,,,,\n,1000,,,,\n50,,,,,\n"
    (here / "a.csv").write_text(rows)
    for options in [], ["--draws", 1]:
        filled = answer(capsys, "impute", "cost.npz", "a.csv", "--only", "size", *options)
        assert_allclose(filled["size"], [15, 50, 50], atol=7)
        assert filled[["cost", "kind"]].isna().sum().tolist() == [1, 3]


def test_a_model_of_the_last_release_lists_outliers_but_does_not_draw(here, capsys):
    old = ROOT / "tests" / "fixtures" / "compared" / "model.npz"
    multicond.load(old)[-1].sample(5, random_state=0).to_csv("a.csv", index=False)
    assert len(answer(capsys, "outliers", old, "a.csv", "--top", 2)) == 2
    assert main(["impute", str(old), "a.csv", "--draws", "2"]) == 2
    assert "Fit it again" in capsys.readouterr().err


def test_a_model_fitted_in_python_reads_files_too(here, capsys):
    new = loans(30, seed=1)
    X = pd.DataFrame({" big": new["size"] > 55, "soil": pd.Categorical(new["size"] % 2)})
    X["took"] = [timedelta(minutes=int(size)) for size in new["size"]]
    model = multicond.TableRegressor(max_iter=5, n_folds=2, random_state=0).fit(X, new.cost)
    multicond.save(model, "mine.npz")
    (here / "a.csv").write_text("took,soil,big\n1:10:00,1,TRUE\n,0,FALSE\n1:30:00,0,\n")
    rows = pd.DataFrame({" big": [True], "soil": [1], "took": [timedelta(minutes=70)]})
    assert_allclose(
        answer(capsys, "predict", "mine.npz", "a.csv").prediction[0], model.predict(rows)[0], 1e-6
    )
    filled = answer(capsys, "impute", "mine.npz", "a.csv")
    assert re.fullmatch(r"\d:\d\d:00", filled.took[1])
    assert filled.big.dtype == bool


@pytest.mark.parametrize("label", ["topic", "stars"])
def test_documents_are_fitted_and_explained_by_their_words(here, capsys, random, label):
    words = {"food": ["soup", "bread", "salt", "oven"], "sport": ["goal", "team", "ball", "match"]}
    topics = np.resize(list(words), 120)
    texts = [f"the {'; '.join(random.choice(words[topic], 6))}" for topic in topics]
    stars = (topics == "food") + random.normal(0, 0.01, 120)
    pd.DataFrame({"body": texts, "topic": topics, "stars": stars}).to_csv("posts.csv", index=False)
    run("fit", "posts.csv", "--label", label, "--text", "body")
    ours, baseline = figures("log-loss" if label == "topic" else "error", capsys.readouterr().out)
    assert ours < baseline / 2
    (here / "a.csv").write_text("body\nthe soup\n\ngoal\n")
    answers = answer(capsys, "predict", "model.npz", "a.csv", "--explain")
    assert answers.prediction[0] == "food" or answers.prediction[0] > answers.prediction[2]
    assert answers.reason_1[0].startswith("soup (+")
    assert pd.isna(answers.reason_1[1])


@pytest.mark.parametrize(
    ("food", "school", "joiner"),
    [
        ("रोटी पानी चीनी मीठा", "किताब कापी सीखा भाषा", " "),
        ("米饭 面条 茶 鱼", "老师 学生 书 笔", ""),
    ],
    ids=["hindi", "chinese"],
)
def test_documents_in_any_script_are_learnt(here, capsys, random, food, school, joiner):
    topics, words = np.resize(["food", "school"], 80), {"food": food, "school": school}
    texts = [joiner.join(random.choice(words[topic].split(), 6)) for topic in topics]
    pd.DataFrame({"body": texts[:60], "topic": topics[:60]}).to_csv("posts.csv", index=False)
    pd.DataFrame({"body": [f"今天{joiner}{text}" for text in texts[60:]]}).to_csv("a.csv")
    run("fit", "posts.csv", "--label", "topic", "--text", "body")
    capsys.readouterr()
    assert_array_equal(answer(capsys, "predict", "model.npz", "a.csv").prediction, topics[60:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit new.csv --label knid", "Its columns: 'id', 'size'"),
        ("fit new.csv --text id", "--text needs a --label"),
        ("fit new.csv --out new.csv", "would overwrite the input"),
        ("fit new.csv --out few.csv", "which is not a model"),
        ("fit new.csv --out mine.npz", "which is not a model"),
        ("predict kind.npz new.csv --out a.json", ".json is not written"),
        ("fit new.csv --out absent/model.npz", "no folder"),
        ("fit new.csv --delimiter ab", "one ASCII character"),
        ("predict all.npz new.csv", "no label to predict"),
        ("predict new.csv new.csv", "not a multicond model"),
        ("predict kind.npz few.csv", "no column 'plot'"),
        ("impute kind.npz new.csv --out .", "is a folder"),
        ("impute kind.npz new.csv --draws 0", "--draws"),
        ("impute kind.npz new.csv --draws 1000000", "limit"),
        ("impute kind.npz new.csv --only id", "can fill only 'size'"),
        ("sample all.npz --rows 5 --given size", "COLUMN=VALUE"),
        ("sample all.npz --rows 5 --given age=3", "no column 'age'"),
        ("sample all.npz --rows 5 --given size=big", "'big' is not a finite number"),
        ("sample all.npz --rows 5 --given kind=oak", "'oak'"),
        ("sample all.npz --rows 5 --given day=2024-02-30", "not a date"),
        ("sample all.npz --rows 2000000 --out a.xlsx", "A worksheet has"),
        ("sample all.npz --rows 5 --out kind.npz", "which is a saved model"),
        ("predict kind.npz new.csv --out a.arff", ".arff is not written"),
        ("describe kind.npz new.csv --out a.csv", "must end in .html"),
        ("outliers {old} new.csv", "needs a table model"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(here, capsys, arguments, message):
    (here / "few.csv").write_text("size,cost\n1,2\n")
    np.savez("mine.npz", weights=[1])
    old = next((ROOT / "tests" / "fixtures" / "format1").glob("*.npz"))
    before = {path: path.read_bytes() for path in here.iterdir()}
    assert main([word.format(old=old) for word in arguments.split()]) == 2
    *notices, line = capsys.readouterr().err.splitlines()
    assert message in line
    assert all(notice.startswith("Read ") for notice in notices)
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_the_examples_and_old_abbreviations_parse():
    for command, example in EXAMPLES.items():
        assert (
            command == "reproduce" or _parser().parse_args(example.split()[1:]).command == command
        )
    assert _parser().parse_args(["compare", "a", "--t", "body", "--de", ","]).text == "body"
    assert _parser().parse_args(["predict", "a", "b", "--e", "latin1"]).encoding == "iso8859-1"
    parsed = _parser().parse_args(["compare", "--d=,", "--header", "--", "--t"])
    assert (parsed.decimal, parsed.header, parsed.data.name) == (",", True, "--t")


def test_help_loads_no_library_and_fit_needs_no_workflow():
    code = (
        "import sys, contextlib, multicond.cli\n"
        "with contextlib.suppress(SystemExit): multicond.cli.main(['fit', '--help'])\n"
        "assert not {'numpy', 'pandas'} & set(sys.modules)\n"
        "from multicond.cli.commands import fit, impute, outliers, predict, sample\n"
        "assert not {'snakemake', 'pydantic', 'matplotlib'} & set(sys.modules)\n"
    )
    assert "example:" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_predict_imports_nothing_that_only_fits_or_other_formats_need(here):
    code = (
        "import gc, sys, multicond.cli\n"
        "assert multicond.cli.main() == 0 and gc.isenabled() and gc.get_freeze_count()\n"
        "print(*sys.modules)"
    )
    run("predict", "kind.npz", "new.csv")  # Its kernels are now cached.
    words = [sys.executable, "-c", code, "predict", "kind.npz", "new.csv", "--out", "a.csv"]
    imported = set(subprocess.check_output(words, text=True).split())
    unneeded = {
        *("babel", "lightgbm", "matplotlib", "openpyxl", "pydantic"),
        *("sklearn.linear_model", "sklearn.model_selection", "sklearn.tree"),
        "numba.np.polynomial.polynomial_functions",  # It comes with Numba's compiler.
    }
    assert "numba" in imported
    assert not imported & unneeded


@pytest.mark.parametrize("spelt", [["0.1", "0.25", "-2.5"], ["0.10", "0.25", "-2.50"]])
def test_a_stored_number_is_the_category_with_its_value(here, capsys, spelt):
    table = pd.DataFrame({"dose": spelt * 20, "effect": ["low", "mid", "high"] * 20})
    table.to_csv("doses.csv", index=False)
    run("fit", "doses.csv", "--label", "effect", "--categorical", "dose", "--cores", 1)
    run("predict", "model.npz", "doses.csv", "--out", "expected.csv")
    expected = pd.read_csv("expected.csv").filter(like="p_")
    assert expected.max(axis=1).min() > 0.8
    numbers = table.dose.astype(float)
    table.assign(dose=numbers).to_excel("doses.xlsx", index=False)
    table.assign(dose=numbers.astype("float32")).to_parquet("floats.parquet")
    table.assign(dose=[Decimal(f"{x:.3f}") for x in numbers]).to_parquet("decimals.parquet")
    for name in "doses.xlsx", "floats.parquet", "decimals.parquet":
        assert_allclose(answer(capsys, "predict", "model.npz", name).filter(like="p_"), expected)
