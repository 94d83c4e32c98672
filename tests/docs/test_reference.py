"""The committed results, the docs that quote them, and the command that checks a run."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from multicond.study.planning.loading import load_experiment
from scripts.maintenance.check_results import REFERENCE, adopt, differences
from scripts.maintenance.write_results import (
    GENERATED,
    PAGES,
    PICTURE,
    pictured_losses,
    with_current_tables,
)
from tests.support.running import ROOT

STALE = "run scripts/maintenance/write_results.py"


def test_the_reference_has_a_row_for_every_claim():
    experiments = map(load_experiment, ROOT.glob("config/experiments/*.yaml"))
    claims = {claim.id: bool(claim.untested) for spec in experiments for claim in spec.claims}
    verdicts = pd.read_csv(REFERENCE / "claims.csv", index_col="id").verdict
    assert (verdicts == "not run").to_dict() == claims
    assert "no verdict" not in set(verdicts)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_tables_are_current(page):
    text = page.read_text()
    assert with_current_tables(text) == text, STALE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_score_is_typed_outside_the_generated_tables(page):
    prose = re.sub(r"```.*?```", "", GENERATED.sub("", page.read_text()), flags=re.DOTALL)
    assert re.findall(r"\d\.\d{3}", prose) == []


def test_the_docs_tables_follow_the_reference(tmp_path):
    changed = shutil.copytree(REFERENCE, tmp_path / "changed")
    metrics = pd.read_csv(changed / "metrics.csv")
    metrics.loc[metrics.eval("experiment == 'vowel' and method == 'svm'"), "value"] = 0.1234
    metrics.to_csv(changed / "metrics.csv", index=False)
    claims = pd.read_csv(changed / "claims.csv")
    claims.assign(verdict="inconclusive").to_csv(changed / "claims.csv", index=False)

    readme = with_current_tables((ROOT / "README.md").read_text(), changed)
    assert readme.count("RBF SVM 0.123 |") == 1
    assert f"| our own | 0 | 0 | 0 | {(claims.kind == 'ours').sum()} | 0 |" in readme


def test_the_readmes_picture_is_current():
    with Image.open(PICTURE) as picture:
        assert picture.info["Description"] == pictured_losses().to_csv(), STALE


@pytest.mark.parametrize(
    ("change", "noticed"),
    [
        (lambda row: {"ours": row.ours + 0.001}, False),
        (lambda row: {"ours": row.ours + 1}, True),
        (lambda row: {"verdict": "inconclusive"}, False),
        (lambda row: {"verdict": "fails"}, True),
    ],
)
def test_a_run_is_compared_within_the_stated_tolerances(tmp_path, change, noticed):
    run = shutil.copytree(REFERENCE, tmp_path / "run")
    claims = pd.read_csv(run / "claims.csv", index_col="id")
    name = "news-validated-mcl-wins"
    for column, value in change(claims.loc[name]).items():
        claims.loc[name, column] = value
    claims.to_csv(run / "claims.csv")
    lines, n_compared = differences(run, REFERENCE)
    assert n_compared > 100
    assert [line.partition(":")[0] for line in lines] == [name] * noticed


def test_adopting_a_run_replaces_its_own_experiments_and_keeps_the_rest(tmp_path):
    reference, run = (shutil.copytree(REFERENCE, tmp_path / name) for name in ("kept", "run"))
    for table in "metrics", "curves", "comparisons":
        rows = pd.read_csv(run / f"{table}.csv").query("experiment == 'table_fills'")
        repeats = rows.assign(experiment="table_fills/OJ-0")
        pd.concat([rows, repeats]).assign(low=-7).to_csv(run / f"{table}.csv", index=False)
    claims = pd.read_csv(run / "claims.csv").query("id == 'tables-best-fill'")
    claims.assign(note="Judged without OJ.").to_csv(run / "claims.csv", index=False)
    with pytest.raises(SystemExit, match="cannot be the reference"):
        adopt(run, reference)

    claims.assign(low=-7).to_csv(run / "claims.csv", index=False)
    adopt(run, reference)
    old, new = (pd.read_csv(folder / "metrics.csv") for folder in (REFERENCE, reference))
    assert set(new.experiment[new.low == -7]) == {"table_fills"}
    others = (rows[~rows.experiment.str.startswith("table_fills")] for rows in (old, new))
    assert np.array_equal(*(rows.value for rows in others), equal_nan=True)
    assert pd.read_csv(reference / "claims.csv").query("low == -7").id.item() == "tables-best-fill"
