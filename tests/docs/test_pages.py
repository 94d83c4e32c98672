"""The README and the docs are true of the code."""

import re

import pytest
import yaml

import multicond
from multicond.cli.parser import EXAMPLES, main
from multicond.study.planning.loading import load_experiment
from multicond.study.planning.registry import CHARTS, METRICS, READERS
from multicond.study.spec.claim import Claim
from tests.support.running import ROOT, blocks
from tests.support.staging import staged

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "config" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
PUBLIC_NAMES = [*multicond.__all__, *multicond.metrics.__all__, *multicond.plots.__all__]


def run_code(page):
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {})


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") and p != TUTORIAL], ids=lambda p: p.name
)
def test_the_code_runs_without_a_warning(page, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    run_code(page)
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


def test_every_option_of_the_commands_is_documented(capsys):
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("commands.md", "files.md"))
    for command in EXAMPLES.keys() - {"reproduce"}:
        with pytest.raises(SystemExit):
            main([command, "--help"])
        options = set(re.findall(r"--[\w-]+", capsys.readouterr().out)) - {"--help"}
        assert options - set(re.findall(r"--[\w-]+", pages)) == set()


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
