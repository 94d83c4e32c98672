"""The README and the docs are true of the code."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import multicond
from multicond.cli.parser import EXAMPLES, main
from multicond.study.planning.loading import load_experiment
from multicond.study.planning.names import CHARTS, METRICS, READERS
from multicond.study.spec.claim import Claim
from tests.support.running import ROOT, blocks
from tests.support.staging import staged

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "config" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
PUBLIC_NAMES = [*multicond.__all__, *multicond.metrics.__all__, *multicond.plots.__all__]
NUMBER = r"[+-]?\d+\.?\d*"


@pytest.fixture
def beside_the_loans(tmp_path, monkeypatch):
    """Work in a folder that has the public table of loans."""
    table = Path(os.environ.get("MULTICOND_DATA", ROOT / "downloads"), "tables", "credit_data.csv")
    if not table.exists():
        pytest.skip("needs the public tables")
    monkeypatch.chdir(tmp_path)
    shutil.copy(table, tmp_path)


def run_code(page):
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {})


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") and p != TUTORIAL], ids=lambda p: p.name
)
def test_the_code_runs_without_a_warning(page, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    run_code(page)
    assert [str(warning.message) for warning in recwarn] == []


def test_the_tutorial_prints_what_it_shows(beside_the_loans, capsys, recwarn):
    """Another processor may fit a slightly different model, so the numbers have a tolerance."""
    run_code(TUTORIAL)
    printed, shown = capsys.readouterr().out, "".join(blocks(TUTORIAL, "text"))
    assert re.sub(NUMBER, "#", printed) == re.sub(NUMBER, "#", shown)
    got, expected = (list(map(float, re.findall(NUMBER, text))) for text in (printed, shown))
    assert got == pytest.approx(expected, abs=0.03, rel=0.05)
    assert [str(warning.message) for warning in recwarn] == []


def anchors(page):
    """Return the anchors that GitHub and the site make of a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_site_lists_every_page():
    settings = (ROOT / "docs" / "conf.py").read_text()
    assert [page.name for page in PAGES if f'{page.stem}"' not in settings] == []


def test_the_readme_shows_the_fit_of_the_walk_through():
    """The next test runs that command, and checks its output."""
    walk = blocks(ROOT / "docs" / "own-data.md", "console")
    assert blocks(ROOT / "README.md", "console") == walk[:1]


def test_the_walk_through_a_table_prints_what_it_shows(beside_the_loans, capsys):
    """Another processor may fit a slightly different model, so rows of answers agree in shape."""
    for step in "".join(blocks(ROOT / "docs" / "own-data.md", "console")).split("$ ")[1:]:
        command, *shown = step.splitlines()
        printed = ""
        if command.startswith("multicond"):
            ours, _, command = command.partition("|")
            assert main(ours.split()[1:]) == 0
            printed = capsys.readouterr().out
        lines = subprocess.check_output(command or "cat", input=printed, shell=True, text=True)
        assert [line.count(",") for line in lines.splitlines()] == [s.count(",") for s in shown]
        for line, expected in zip(lines.splitlines(), shown, strict=True):
            if line.startswith("Out-of-fold"):
                assert decimals(line) == pytest.approx(decimals(expected), abs=0.01)
            elif expected == shown[0] or (expected.endswith(".") and "%" not in expected):
                assert line == expected


def decimals(line):
    return list(map(float, re.findall(r"\d\.\d+", line)))


def test_every_option_of_the_commands_is_documented(capsys):
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("commands.md", "files.md"))
    for command in EXAMPLES.keys() - {"reproduce"}:
        with pytest.raises(SystemExit):
            main([command, "--help"])
        options = set(re.findall(r"--[\w-]+", capsys.readouterr().out)) - {"--help"}
        assert [option for option in options if option not in pages] == []


def test_the_example_experiment_is_valid(tmp_path):
    (tmp_path / "mine.yaml").write_text(blocks(ROOT / "docs" / "experiments.md", "yaml")[0])
    assert list(load_experiment(tmp_path / "mine.yaml").methods) == ["hybrid", "bayes"]


def test_the_example_claim_is_judged_in_each_cell(tmp_path):
    example = yaml.safe_load(blocks(ROOT / "docs" / "claims.md", "yaml")[0])
    cells = staged(tmp_path, **example).table("comparisons")
    assert cells[["repeats", "verdict"]].values.tolist()[0] == [10, "holds"]
    assert len(cells) == 3


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("experiments.md", [*READERS, *METRICS, *CHARTS]),
        ("claims.md", list(Claim.model_fields)),
        ("reference.md", PUBLIC_NAMES),
    ],
)
def test_every_public_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"[`.]{name}[`(:]", text)] == []


def test_the_api_reference_has_every_public_name():
    listed = re.findall(r"^   (?:\w+\.)?(\w+)$", (ROOT / "docs" / "api.rst").read_text(), re.M)
    assert set(listed) == {*PUBLIC_NAMES, "metric"}
