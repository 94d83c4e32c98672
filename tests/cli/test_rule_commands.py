"""What the commands do with a table's rules, its identifiers and its rare values."""

import io
from contextlib import chdir, redirect_stdout

import numpy as np
import pandas as pd
import pytest

from multicond.cli.parser import main
from tests.support.ruled_table import RULES, broken, stays, with_mistakes

TABLE = with_mistakes(stays())
TABLE.insert(0, "booking", [f"B{i:04}" for i in range(500)])
TABLE.insert(1, "guest_id", np.arange(500) * 37 + 100_000)
TABLE["note"] = ["ann@example.org", *["none", "late"] * 249, None]
TABLE.loc[10:59, "tax"] = np.nan


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    TABLE.to_csv(folder / "stays.csv", index=False)
    with chdir(folder), redirect_stdout(io.StringIO()) as printed:
        assert main(["fit", "stays.csv", "--cores", "1"]) == 0
    return folder, printed.getvalue()


@pytest.fixture
def run(fitted, monkeypatch, capsys):
    """Run a command beside the model, and return its table and its notices."""
    monkeypatch.chdir(fitted[0])

    def run(line, *more):
        assert main([*line.split(), *more]) == 0
        out, notices = capsys.readouterr()
        table = pd.read_csv(io.StringIO(out))
        return table.astype(dict.fromkeys(("start", "end"), "datetime64[s]")), notices

    return run


def test_fit_prints_the_rules(fitted):
    printed = [line.strip() for line in fitted[1].splitlines() if line.startswith("  ")]
    assert [line.removesuffix(" (1 exception)") for line in printed] == RULES
    assert printed[2] == "total = cost + tax (1 exception)"


def test_fit_can_drop_a_rule_and_show_rare_values(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE[["land", "start", "end", "note"]][:90].to_csv("a.csv", index=False)
    assert main(["fit", "a.csv", "--drop-rule", RULES[5], "--min-count", "1", "--cores", "1"]) == 0
    assert [rule for rule in RULES if rule in capsys.readouterr().out] == RULES[:1]
    assert main(["sample", "model.npz", "--rows", "2000"]) == 0
    assert "ann@example.org" in capsys.readouterr().out


def test_a_sample_has_every_column_and_none_of_the_people(run):
    drawn, _ = run("sample model.npz --rows 2000")
    assert list(drawn) == list(TABLE)
    assert not broken(drawn).any(axis=None)
    assert set(drawn["note"]) == {"none", "late", "(rare)"}
    for name in "booking", "guest_id":
        assert len(set(drawn[name]) - set(TABLE[name])) == 2000
    assert drawn["tax"].notna().all()
    assert 0.05 < run("sample model.npz --rows 500 --gaps")[0]["tax"].isna().mean() < 0.15


def test_given_takes_ranges_and_sets(run):
    line = "sample model.npz --rows 200 --given nights=..2 --given nights=8 --given rate=80..90.5"
    drawn, _ = run(line, "--given", "start=2023-06-01..", "--given", "city=city 1,city 2")
    assert (set(drawn["nights"]), set(drawn["city"])) == ({1, 2, 8}, {"city 1", "city 2"})
    assert drawn["rate"].between(80, 90.5).all()
    assert drawn["start"].between("2023-06-01", "2024-01-01").all()
    assert "beyond the training range" in run("sample model.npz --rows 2 --given rate=9999")[1]


def test_check_reports_beside_the_rows(run):
    drawn, notices = run("sample model.npz --rows 200 --check stays.csv")
    assert len(drawn) == 200
    assert 0.4 < float(notices.partition("AUC ")[2][:4]) < 0.65
    assert "Broken: 0 of the real table's 7 rules." in notices
    assert main(["sample", "model.npz", "--rows=30", "--check=stays.csv", "--out=stays.csv"]) == 2


@pytest.mark.parametrize("options", ["", "--draws 1"])
def test_impute_fills_exactly_and_leaves_what_does_not_apply(run, options):
    filled, notices = run(f"impute model.npz stays.csv {options}")
    assert filled["tax"].tolist() == stays()["tax"].tolist()
    assert filled["points"].isna().equals(TABLE["points"].isna())
    n_empty = TABLE["points"].isna().sum()
    assert f"Left {n_empty} cells empty as not applying: {RULES[6]}." in notices


def test_outliers_names_the_rule_the_cell_and_its_right_value(run):
    odd, notices = run("outliers model.npz stays.csv")
    odd, clean = odd[odd["rule"].notna()].set_index("row").sort_index(), stays()
    assert odd["rule"].to_dict() == dict(
        zip(range(2, 7), [RULES[k] for k in (2, 4, 5, 3, 6)], strict=True)
    )
    assert odd["column"][[2, 3, 6]].tolist() == ["total", "region", "points"]
    assert (float(odd["expected"][2]), odd["expected"][3]) == (
        clean["total"][0],
        clean["region"][1],
    )
    assert pd.isna(odd["expected"][6])
    assert "Breaking a rule of the table: 5 rows." in notices
