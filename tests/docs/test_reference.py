"""The committed results, the docs that quote them, and the command that checks a run."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from multicond.study.planning.loading import load_experiment
from scripts.maintenance.check_results import adopt, changed_verdicts, moved_figures, pooled_claims
from scripts.maintenance.reference import GENERATED, REFERENCE
from scripts.maintenance.write_results import (
    PAGES,
    PICTURE,
    pictured_losses,
    stale_files,
    with_current_tables,
)
from tests.support.running import ROOT

STALE = "run python -m scripts.maintenance.write_results"


def test_the_reference_has_a_row_for_every_claim():
    experiments = map(load_experiment, ROOT.glob("config/experiments/*.yaml"))
    claims = {claim.id: bool(claim.untested) for spec in experiments for claim in spec.claims}
    verdicts = pd.read_csv(REFERENCE / "claims.csv", index_col="id").verdict
    assert (verdicts == "not run").to_dict() == claims
    assert "no verdict" not in set(verdicts)


def test_the_references_verdicts_follow_from_its_comparisons_and_todays_claims():
    expected = pooled_claims(REFERENCE).to_csv(index=False, float_format="%.6g")
    assert (REFERENCE / "claims.csv").read_text() == expected


def test_the_docs_tables_and_the_picture_of_the_claims_are_current():
    assert stale_files() == [], STALE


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
    results = with_current_tables((ROOT / "docs" / "results.md").read_text(), changed)
    assert results.count("RBF SVM 0.123,") == 1
    assert f"| our own | 0 | 0 | 0 | {(claims.kind == 'ours').sum()} | 0 | 0 |" in readme
    stale = {path.name for path in stale_files(changed)}
    assert stale == {"README.md", "results.md", "claims.svg", "paper.svg"}


def test_the_readmes_picture_is_current():
    with Image.open(PICTURE) as picture:
        assert picture.info["Description"] == pictured_losses().to_csv(), STALE


@pytest.mark.parametrize(("shift", "n_noticed"), [(0.001, 0), (1, 1)])
def test_a_figure_may_move_within_the_stated_tolerance(tmp_path, shift, n_noticed):
    run = shutil.copytree(REFERENCE, tmp_path / "run")
    rows = pd.read_csv(run / "comparisons.csv")
    rows.loc[rows.id == "news-validated-mcl-wins", "ours"] += shift
    rows.to_csv(run / "comparisons.csv", index=False)
    lines, n_compared = moved_figures(run, REFERENCE)
    assert (len(lines), n_compared > 100) == (n_noticed, True)


@pytest.mark.parametrize(
    ("verdict", "note", "n_noticed"),
    [
        ("holds", "", 0),
        ("inconclusive", "", 1),
        ("no verdict", "A verdict needs 10 repeats.", 1),
        ("no verdict", "Its primary reading needs faces.", 0),
    ],
)
def test_any_other_verdict_is_noticed(tmp_path, verdict, note, n_noticed):
    claims = pd.read_csv(REFERENCE / "claims.csv")
    claims.loc[claims.id == "news-validated-mcl-wins", ["verdict", "note"]] = verdict, note
    claims.to_csv(tmp_path / "claims.csv", index=False)
    assert len(changed_verdicts(tmp_path, REFERENCE)[0]) == n_noticed


def test_adopting_a_run_replaces_its_own_experiments_and_keeps_the_rest(tmp_path):
    reference, run = (shutil.copytree(REFERENCE, tmp_path / name) for name in ("kept", "run"))
    for table in "metrics", "curves", "comparisons":
        rows = pd.read_csv(run / f"{table}.csv").query("experiment == 'table_fills'")
        repeats = rows.assign(experiment="table_fills/OJ-0")
        pd.concat([rows, repeats]).assign(low=-7).to_csv(run / f"{table}.csv", index=False)
    claims = pd.read_csv(run / "claims.csv").query("id == 'tables-best-fill'")
    claims.assign(note="It needs 2 more data sets of table_fills.").to_csv(run / "claims.csv")
    with pytest.raises(SystemExit, match="cannot be the reference"):
        adopt(run, reference)

    claims.to_csv(run / "claims.csv", index=False)
    (run / "figures" / "vowel").mkdir(parents=True)
    (run / "figures" / "vowel" / "errors.png").touch()  # left by an earlier run
    adopt(run, reference)
    assert (reference / "vowel_errors.png").stat().st_size > 0
    old, new = (pd.read_csv(folder / "metrics.csv") for folder in (REFERENCE, reference))
    assert set(new.experiment[new.low == -7]) == {"table_fills"}
    others = (rows[~rows.experiment.str.startswith("table_fills")] for rows in (old, new))
    assert np.array_equal(*(rows.value for rows in others), equal_nan=True)
    changed = pd.read_csv(reference / "claims.csv").query("low == -7").id
    assert set(changed) == {"tables-best-fill", "tables-draws-keep-correlations"}


def test_a_run_of_some_methods_cannot_be_adopted(tmp_path):
    reference, run = (shutil.copytree(REFERENCE, tmp_path / name) for name in ("kept", "run"))
    pd.read_csv(run / "metrics.csv").query("method != 'mars'").to_csv(run / "metrics.csv")
    with pytest.raises(SystemExit, match="cannot be the reference"):
        adopt(run, reference)
