"""A closed pipe, a full disk, `kill` or a protected output loses nothing and leaves no litter."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd
import pytest

import multicond
from multicond.cli import main

COMMAND = [sys.executable, "-c", "import sys, multicond.cli; sys.exit(multicond.cli.main())"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)).round(2), columns=["a", "b"])
    table.to_csv(folder / "a.csv", index=False)
    assert main(["fit", f"{folder}/a.csv", "--out", f"{folder}/model.npz", "--cores", "1"]) == 0
    return folder / "model.npz"


@pytest.fixture
def here(model, tmp_path, monkeypatch):
    """An empty folder, which is also the one for temporary files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


def test_a_fit_whose_reader_has_gone_is_saved(here, model):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "fit", model.with_name("a.csv"), "--cores", "1"]
    assert subprocess.run(command, stdout=writing, stderr=writing).returncode == 0
    os.close(writing)
    assert isinstance(multicond.load("model.npz"), multicond.TableModel)


@pytest.mark.parametrize("name", ["old.xlsx", "old.parquet"])
def test_a_full_disk_is_one_line_and_keeps_the_old_file(here, model, name):
    assert main(["sample", str(model), "--rows", "2", "--out", name]) == 0
    before = (here / name).read_bytes()
    done = subprocess.run(
        [*COMMAND, "sample", model, "--rows", "9000", "--out", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert {path.name: path.read_bytes() for path in here.iterdir()} == {name: before}


def test_a_full_disk_is_an_error_in_unbuffered_output_too(here, model):
    with (here / "rows.csv").open("wb") as file:
        done = subprocess.run(
            [*COMMAND, "impute", model, model.with_name("a.csv")],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)),
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            stdout=file,
            stderr=subprocess.DEVNULL,
        )
    assert done.returncode == 2


def test_kill_leaves_no_file(here, model):
    with subprocess.Popen([*COMMAND, "sample", model, "--rows=999999", "--out=a.xlsx"]) as process:
        while process.poll() is None and len(list(here.iterdir())) < 2:  # ours, and openpyxl's
            time.sleep(0.02)
        time.sleep(0.1)
        process.terminate()
    assert (process.returncode, list(here.iterdir())) == (128 + signal.SIGTERM, [])


@pytest.mark.parametrize(
    "command",
    ["fit {data}", "impute {model} {data}", "sample {model} --rows 2", "describe {model} {data}"],
)
def test_a_protected_output_is_refused_before_any_work(here, model, monkeypatch, capsys, command):
    words = [*command.format(model=model, data=model.with_name("a.csv")).split(), "--out", "kept"]
    (here / "kept").touch(0o444)
    assert main(words) == 2
    assert capsys.readouterr() == ("", "multicond: error: kept: It is read-only\n")

    def refuse(**_):  # The tests may run as root, to whom every folder is open.
        raise PermissionError(13, "Permission denied", "a temporary name")

    (here / "kept").unlink()
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    assert main(words) == 2
    message = "multicond: error: kept: Its folder cannot be written to (Permission denied)\n"
    assert capsys.readouterr() == ("", message)


def test_a_saved_model_is_not_replaced_by_a_table_whatever_its_name(here, model, capsys):
    (here / "kept").write_bytes(model.read_bytes())
    assert main(["sample", str(model), "--rows", "2", "--out", "kept"]) == 2
    assert "which is a saved model" in capsys.readouterr().err
    assert (here / "kept").read_bytes() == model.read_bytes()


def test_a_log_has_no_progress_bar_and_a_tiny_label_no_traceback(here, capsys, random):
    x = random.normal(size=60)
    pd.DataFrame({"x": x, "y": 1e-200 * x}).to_csv("a.csv", index=False)
    assert main(["fit", "a.csv", "--label", "y", "--cores", "1"]) in (0, 2)
    assert "%|" not in capsys.readouterr().err
