"""The README and the docs are true of the code."""

import re

import pytest

import multicond
from multicond.study.checks import load_experiment
from multicond.study.resolve import CHARTS, METRICS, READERS
from tests.running import ROOT, blocks

PAGES = [ROOT / "README.md", ROOT / "config" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_code_runs_without_a_warning(page, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {})
    assert [str(warning.message) for warning in recwarn] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_experiment_is_valid(tmp_path):
    (tmp_path / "mine.yaml").write_text(blocks(ROOT / "docs" / "experiments.md", "yaml")[0])
    assert list(load_experiment(tmp_path / "mine.yaml").methods) == ["hybrid", "bayes"]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("experiments.md", [*READERS, *METRICS, *CHARTS]),
        (
            "reference.md",
            [*multicond.__all__, *multicond.metrics.__all__, *multicond.plots.__all__],
        ),
    ],
)
def test_every_public_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", text)] == []
