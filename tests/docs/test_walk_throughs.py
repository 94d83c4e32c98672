"""The tutorial and the walk-through, on the public table of loans and on a made-up one."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from multicond.cli import main
from tests.support.running import ROOT, blocks

TUTORIAL, WALK_THROUGH = ROOT / "docs" / "tutorial.md", ROOT / "docs" / "own-data.md"
LOANS = Path(os.environ.get("MULTICOND_DATA", ROOT / "downloads"), "tables", "credit_data.csv")
NUMBER = r"[+-]?\d+\.?\d*"


def made_up_loans(random, n_rows=400):
    names = "Seniority Home Time Age Marital Records Job Expenses Income Assets Debt Amount Price"
    loans = pd.DataFrame(random.integers(18, 70, (n_rows, 13)), columns=names.split())
    for name, levels in {
        "Home": ["rent", "owner", "parents"],
        "Marital": ["single", "married"],
        "Records": ["no", "yes"],
        "Job": ["fixed", "freelance", "partime"],
    }.items():
        loans[name] = random.choice(levels, n_rows)
    loans.insert(0, "Status", np.where(random.normal(loans["Income"], 10) > 35, "good", "bad"))
    return loans.assign(Income=loans["Income"].mask(random.random(n_rows) < 0.1))


@pytest.fixture
def is_real(tmp_path, monkeypatch, random):
    """Work beside the loans. Without the public table, the pages must still run on a stand-in."""
    monkeypatch.chdir(tmp_path)
    if LOANS.exists():
        shutil.copy(LOANS, tmp_path)
    else:
        made_up_loans(random).to_csv(LOANS.name, index_label="rownames")
    return LOANS.exists()


def assert_alike(printed, shown, **tolerances):
    """Another processor may fit a slightly different model, so the numbers have a tolerance."""
    assert re.sub(NUMBER, "#", printed) == re.sub(NUMBER, "#", shown)
    got, expected = (list(map(float, re.findall(NUMBER, text))) for text in (printed, shown))
    assert got == pytest.approx(expected, **tolerances)


def test_the_tutorial_prints_what_it_shows(is_real, capsys, recwarn):
    exec(compile("\n".join(blocks(TUTORIAL, "python")), TUTORIAL, "exec"), {})
    assert [str(warning.message) for warning in recwarn] == []
    if is_real:
        shown = "".join(blocks(TUTORIAL, "text"))
        assert_alike(capsys.readouterr().out, shown, abs=0.03, rel=0.05)


def test_the_walk_through_prints_what_it_shows(is_real, capsys):
    for step in "".join(blocks(WALK_THROUGH, "console")).split("$ ")[1:]:
        command, _, shown = step.partition("\n")
        printed = ""
        if command.startswith("multicond"):
            ours, _, command = command.partition("|")
            assert main(ours.split()[1:]) == 0
            printed = capsys.readouterr().out
        printed = subprocess.check_output(command or "cat", input=printed, shell=True, text=True)
        if is_real:
            assert_alike(printed, shown, abs=0.02, rel=0.07)


def test_the_readme_shows_commands_of_the_walk_through():
    shown = "".join(blocks(ROOT / "README.md", "bash")).splitlines()
    commands = [line.partition("#")[0].strip() for line in shown if line.startswith("multicond")]
    assert len(commands) > 4
    assert [each for each in commands if f"$ {each}" not in WALK_THROUGH.read_text()] == []
