"""The page that explains a table."""

import base64
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import multicond
from multicond.cli import main
from multicond.cli.describing import dependence
from tests.support.messy_table import tiny
from tests.support.running import ROOT

NAME, LEVEL = '<img src=x onerror="alert(1)">', "</style><script>$x^{"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has a table whose row 9 has a wrong total, and whose row 22 has a wild age."""
    folder, random = tmp_path_factory.mktemp("described"), np.random.default_rng(0)
    net, tax = random.uniform(10, 99, 400).round(2), random.uniform(1, 9, 400).round(2)
    table = pd.DataFrame(
        {
            "email": [f"person{k}@example.org" for k in range(400)],
            "net": net,
            "tax": tax,
            "total": (net + tax).round(2),
            NAME: random.choice([LEVEL, "plain"], 400),
            "age": pd.array(random.integers(20, 70, 400), "Int64"),
            "until": random.choice(["13.01.2024", "14.02.2024", "31.12.9999"], 400),
        }
    )
    table["late"] = np.where(table.age + 30 * (table[NAME] == LEVEL) > 65, "yes", "no")
    table.loc[7, "total"], table.loc[20, "age"] = 500, 999
    table.loc[100:139, "age"] = None
    table.to_csv(folder / "a.csv", sep=";", decimal=",", index=False)
    return folder


def described(folder, *label):
    model, data, page = (str(folder / name) for name in ("model.npz", "a.csv", "page.html"))
    assert main(["fit", data, *label, "--out", model, "--cores", "1"]) == 0
    assert main(["describe", model, data, "--out", page]) == 0
    return BeautifulSoup((folder / "page.html").read_text("utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


@pytest.fixture(scope="module")
def page(folder):
    return described(folder, "--label", "late")


def test_each_column_has_its_reading_its_spread_and_its_gaps(page):
    cards = {card.h3.bdi.text: words(card) for card in page.select("#columns article")}
    assert len(cards) == 8
    assert "Numbers, with a decimal comma" in cards["net"]
    assert "written with the day first" in cards["until"]
    assert re.search(r"From 20 to 999\..* 1 far value\. 40 missing \(10%\)", cards["age"])
    assert "not used" in cards["email"]
    assert "predicted" in cards["late"]


def test_the_scores_and_the_effects_are_the_models(page, folder):
    model = multicond.load(folder / "model.npz")
    scores = f"The model {model.oof_accuracy_:.0%} Always the commonest"
    assert scores in words(page.find(id="prediction")).replace("over 99%", "100%")
    assert {figure.h3.text for figure in page.select("#importance figure")[:2]} == {"age", NAME}
    pictures = [base64.b64decode(img["src"].partition(",")[2]) for img in page.find_all("img")]
    assert all(b"<svg" in picture for picture in pictures)


def test_the_dependences_the_rules_and_the_odd_cells_are_found(page):
    assert "net and total very strong: they rise together" in words(page.find(id="dependence"))
    assert "tax and age" not in words(page.find(id="dependence"))
    assert "total = net + tax broken in 1 row" in words(page.find(id="rules"))
    odd = {words(row.h3): row.mark.text for row in page.select("#odd article")}
    assert (odd["Row 9 worth checking"], odd["Row 22 worth checking"]) == ("500,0", "999")


def test_the_page_is_plain_self_contained_and_safe(page):
    assert not page.find_all(["script", "link"])
    assert not page.find_all(onerror=True)
    assert all(img["src"].startswith("data:") for img in page.find_all("img"))
    assert all(link["href"].startswith("#") for link in page.find_all("a"))
    assert LEVEL in page.text
    assert not re.search("hybrid|joint|fold|@example", words(page.body), re.I)


@pytest.mark.parametrize(
    ("label", "sentence"),
    [(["--label", "net"], "The typical miss"), ([], "no one column to predict")],
)
def test_other_kinds_of_model_have_a_page(folder, tmp_path, label, sentence):
    (tmp_path / "a.csv").symlink_to(folder / "a.csv")
    assert sentence in words(described(tmp_path, *label).find(id="prediction"))


def test_a_label_of_noise_is_not_explained(tmp_path, random):
    table = pd.DataFrame(random.normal(size=(200, 3)), columns=["a", "b", "y"])
    table.to_csv(tmp_path / "a.csv", index=False)
    text = words(described(tmp_path, "--label", "y").body)
    for sentence in "no better than a plain guess", "No column was found", "No two columns go":
        assert sentence in text


def test_what_the_model_was_not_given_is_not_shown(tmp_path, random):
    table = pd.DataFrame(random.normal(size=(60, 2)).round(2), columns=["a", "y"])
    table["who"] = [f"secret{k % 6}" for k in range(60)]
    table["pin"] = 987_000 + random.integers(999, size=60)
    table["far"] = random.choice([-1e308, *range(9), 1e308], 60)
    table.to_csv(tmp_path / "a.csv", index=False)
    page = described(tmp_path, "--label=y", "--group=who", "--ignore=pin", "--ignore=far")
    assert not re.search("secret|987,", words(page.body))
    assert len(page.select(".histogram")) == 5


def test_a_blank_or_a_wild_label_hides_no_dependence(tmp_path, random, monkeypatch):
    monkeypatch.setattr(dependence, "MAX_COLUMNS", 2)
    table = pd.DataFrame({"latitude": random.uniform(51.5, 51.51, 200).round(4)})
    table["member"] = random.choice(["x", ""], 200)
    table["y"] = (50 + 40 * (table.member == "x") + random.normal(size=200)).round(1)
    table.loc[7, "y"] *= 1000
    table.to_csv(tmp_path / "a.csv", index=False)
    text = words(described(tmp_path, "--label", "y").body)
    for part in "member and y very strong", "Yet some columns do go", "leaves out 1 more":
        assert part in text
    assert "No column was found" not in text
    assert re.search(r"From 51\.5\d* to 51\.5(1|09)", text)


def test_a_durations_axis_has_its_unit_and_one_gap_is_not_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    minutes = np.arange(200) * 37 % 140 + 10
    X = pd.DataFrame({"took": pd.to_timedelta(minutes, "min")})
    model = tiny(multicond.TableClassifier).fit(X, pd.Series(minutes > 70, name="late"))
    multicond.save(model, "model.npz")
    X.assign(took=X.took.mask(X.index == 5)).to_csv("a.csv")
    assert main(["describe", "model.npz", "a.csv"]) == 0
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert "1 missing (under 1%)" in words(page)
    picture = base64.b64decode(page.img["src"].partition(",")[2]).decode()
    assert "took (minutes)" in picture
    assert "<!-- 100 -->" in picture


def test_an_old_model_has_a_page_and_another_report_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = ROOT / "tests" / "fixtures" / "compared" / "model.npz"
    multicond.load(old)[-1].sample(30, random_state=0).to_csv("a.csv", index=False)
    (tmp_path / "report.html").write_text("<p>Mine</p>")
    assert main(["describe", str(old), "a.csv"]) == 2
    (tmp_path / "report.html").unlink()
    assert main(["describe", str(old), "a.csv"]) == main(["describe", str(old), "a.csv"]) == 0
    assert "The oddest rows" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("correlation", [0, 0.4, -0.8])
def test_for_normal_data_a_pairs_strength_is_its_correlation(random, correlation):
    pair = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 5000)
    frame = pd.DataFrame(
        {"a": pair[:, 0], "b": pair[:, 1], "sign": pair[:, 0] > np.median(pair[:, 0])}
    )
    found = dependence.strengths(frame)
    assert found.a.b == pytest.approx(abs(correlation), abs=0.04)
    assert found.a.sign == pytest.approx(1, abs=0.01)


def test_it_needs_no_workflow():
    code = "import sys, multicond.cli.commands.describe; assert 'snakemake' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pydantic' not in sys.modules"], check=True
    )
