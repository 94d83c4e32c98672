"""``--time``, ``--positive`` and ``--threshold``, and free text beside other columns."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import multicond
from multicond.cli.parser import main


def claims(n_rows=600):
    """The cost rises by 0.3 a day. One claim in eight is fraud, mostly if its note says "cash"."""
    random, days = np.random.default_rng(0), np.arange(n_rows)
    is_cash, size = random.random(n_rows) < 0.2, random.normal(size=n_rows).round(2)
    table = pd.DataFrame({"day": pd.Timestamp(2021, 1, 1) + pd.to_timedelta(days, "D")})
    notes = [f"claim {i} was paid by {'cash' if c else 'card'}" for i, c in enumerate(is_cash)]
    is_fraud = random.random(n_rows) < np.where(is_cash, 0.55, 0.02)
    return table.assign(
        size=size,
        note=notes,
        cost=(100 + 0.3 * days + 10 * size + random.normal(0, 4, n_rows)).round(1),
        kind=np.where(is_fraud, "fraud", "ok"),
    )


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    claims()[:450].to_csv("old.csv", index=False)
    claims()[450:].to_csv("new.csv", index=False)

    def command(line, status=0):
        capsys.readouterr()
        assert main([*line.split(), *["--cores", "1"] * line.startswith("fit")]) == status
        return capsys.readouterr()

    return command


def answers(printed):
    return pd.read_csv(io.StringIO(printed.out), keep_default_na=False)


def test_a_forecast_follows_the_trend_and_flags_its_far_rows(run):
    said = run("fit old.csv --label cost --time day").out
    assert float(re.search(r"Later rows' root mean squared error: ([\d.]+\d)", said)[1]) < 6
    assert "The trend in 'day' held" in said
    printed = run("predict model.npz new.csv")
    rows = answers(printed)
    assert (rows.prediction - rows.cost).abs().mean() < 5
    assert rows.cost.between(rows.lower, rows.upper).mean() > 0.85
    assert rows.out_of_range.tolist() == [""] * 44 + ["day"] * 106
    assert printed.err.count("far beyond the training range of 'day'") == 1


def test_a_rare_class_leads_with_its_ranking_and_takes_a_threshold(run):
    said = run("fit old.csv --label kind --ignore day --ignore cost").out
    scores = re.findall(r"Out-of-fold (.*?): ([\d.]+\d)", said)
    assert [name for name, _ in scores[:2]] == ["AUC for 'fraud'", "average precision for 'fraud'"]
    assert float(scores[0][1]) > 0.8
    printed = run("predict model.npz new.csv --threshold 0.1 --explain")
    rows = answers(printed)
    assert "for the rarer class, 'fraud'" in printed.err
    assert "%|" not in printed.err  # A log has no progress bar.
    assert_array_equal(rows.prediction == "fraud", rows.p_fraud >= 0.1)
    assert (rows.prediction[rows.note.str.contains("cash")] == "fraud").all()
    assert rows.reason_1[rows.note.str.contains("cash")].str.match(r"note = .*cash \(\+").all()
    opposite = answers(run("predict model.npz new.csv --positive ok --explain"))
    assert opposite.reason_1[rows.note.str.contains("cash")].str.contains(r"\(-").all()


def test_a_model_remembers_its_positive_class(run):
    assert "AUC for 'ok'" in run("fit old.csv --label kind --positive ok").out
    rows = answers(run("predict model.npz new.csv --threshold 0.9"))
    assert_array_equal(rows.prediction == "ok", rows.p_ok >= 0.9)
    assert "not a probability" in run("predict model.npz new.csv --threshold 20", 2).err
    assert "the classes are 'fraud', 'ok'" in run("predict model.npz new.csv --positive x", 2).err


def test_documents_alone_are_also_scored_on_later_rows(run):
    said = run("fit old.csv --label kind --text note --time day").out
    assert float(re.search(r"Later rows' AUC for 'fraud': ([\d.]+\d)", said)[1]) > 0.7
    rows = answers(run("predict model.npz new.csv --positive fraud --threshold 0.2 --explain"))
    assert_array_equal(rows.prediction == "fraud", rows.p_fraud >= 0.2)
    assert rows.reason_1[rows.note.str.contains("cash")].str.startswith("cash (+").all()


def test_a_comparison_tests_on_the_latest_rows_and_tabulates_thresholds(run, tmp_path):
    run("compare old.csv --label kind --time day --positive fraud --quick")
    folder = tmp_path / "comparison"
    page, scores = (folder / "report.html").read_text(), pd.read_csv(folder / "metrics.csv")
    assert re.search(r'class="lead">[^<]*test AUC[^<]*In average precision', page)
    assert re.search(r"Threshold, for \w+ table model.*?precision.*?recall", page)
    # The rivals read the notes too.
    assert scores.query("metric == 'auc' and method != 'majority'").value.min() > 0.7
    counts = pd.read_csv(folder / "confusions.csv").query("method == 'majority'")
    assert dict(counts[["true", "count"]].values) == dict(claims().kind[338:450].value_counts())
    model = multicond.load(folder / "model.npz")
    assert model[-1].pos_label == "fraud"
    assert model[-1].forecast_ is not None
    assert "was paid" not in np.load(folder / "model.npz")["header"].item()
    assert len(answers(run("predict comparison/model.npz new.csv"))) == 150
