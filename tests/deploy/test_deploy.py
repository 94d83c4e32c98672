"""The workflow under conda, on SLURM and from an installed package. Run by `make test-deploy`."""

import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_iris

from tests.support.running import MIXTURE, ROOT, command, copy_checkout, environment, write_study
from tests.support.running import run_afresh as run

pytestmark = pytest.mark.deploy
QUICK = ROOT / "config" / "quick.yaml"
SLURM = Path(__file__).with_name("slurm.sh")
TOLERANCE = {"atol": 0.02, "rtol": 0.02}
"""Between environments. Another BLAS rounds differently, and a long ascent amplifies that."""


def read_metrics(folder):
    return pd.read_csv(folder / "metrics.csv", index_col=["experiment", "method", "metric"])


def test_conda_environments_give_the_same_metrics(tmp_path):
    load_iris(as_frame=True).frame.to_csv(tmp_path / "iris.csv", sep=";", decimal=",")
    export = {"file": "model.npz", "methods": ["first"]}
    write_study(
        tmp_path, data={"file": "iris.csv", "label": "target", "decimal": ","}, export=export
    )
    # The conditional objective has no finite optimum, so in a long fit its density is set by
    # rounding. Stopped early, it can be compared like the rest.
    settings = (
        "experiments=[synthetic, bundled, tiny.yaml]",
        "overrides={synthetic: {methods: {conditional: {params: {max_iter: 30}}}}}",
    )
    run(command("--config", "results=venv", *settings, configfile=QUICK), tmp_path)
    options = "--sdm", "conda", "--config", "results=conda", *settings
    output = run(command(*options, configfile=QUICK), tmp_path, timeout=1500)
    assert output.count("Creating conda environment") == len(list(ROOT.glob("envs/*.yaml")))
    pinned = re.search(r"python==(\S+)", (ROOT / "envs" / "train.yaml").read_text())[1]
    assert f"python {pinned}," in (tmp_path / "conda" / "report.html").read_text()
    pd.testing.assert_frame_equal(
        *(read_metrics(tmp_path / name) for name in ("conda", "venv")), **TOLERANCE
    )


@pytest.fixture
def cluster():
    with tempfile.TemporaryDirectory(
        ignore_cleanup_errors=True
    ) as state:  # short enough for a socket
        try:
            run([SLURM, "start", state], state)
            yield Path(state)
        finally:
            run([SLURM, "stop", state], state)


def test_the_cluster_script_leaves_an_existing_configuration_alone(tmp_path):
    (config := tmp_path / "slurm.conf").write_text("ClusterName=real\n")
    env = environment() | {"SLURM_CONF": str(config)}
    assert "Refusing" in run([SLURM, "start", tmp_path], tmp_path, env, status=1)
    run([SLURM, "stop", tmp_path], tmp_path, env)
    assert config.read_text() == "ClusterName=real\n"


def test_slurm_groups_short_jobs_spreads_long_ones_and_retries_with_more_memory(cluster, tmp_path):
    bayes = {"estimator": "sklearn.naive_bayes.GaussianNB"}
    methods = {
        "first": MIXTURE | {"estimator": "tests.support.faulty_estimators.Watched"},
        "short": bayes | {"resources": {"runtime": 1, "mem_mb": 700}},
        "short_too": bayes | {"resources": {"runtime": 1, "mem_mb": 700}},
        "spread": bayes | {"resources": {"parts": 2, "threads": 2, "mem_mb": 900}},
    }
    write_study(tmp_path, data={"name": "iris", "repeats": 2}, methods=methods)
    run(command("--config", "results=local"), tmp_path, environment(ROOT))
    (tmp_path / "fail_once").touch()
    # The test cluster keeps no accounts, and polling them would hang, even through SIGTERM.
    polling = "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2"
    options = [
        "--profile",
        ROOT / "profiles" / "slurm",
        *polling.split(),
        "--seconds-between-status-checks",
        2,
    ]
    run(["timeout", "-s", "KILL", 600, *command(*options)], tmp_path, environment(ROOT))

    assert (tmp_path / "watched").read_text() == "1"
    pd.testing.assert_frame_equal(
        read_metrics(tmp_path / "results"), read_metrics(tmp_path / "local")
    )
    listing = run(["scontrol", "--oneliner", "show", "job"], tmp_path)
    submitted = re.findall(r"JobState=(\w+).* CPUs/Task=(\d+).* MinMemoryNode=(\w+)", listing)
    assert Counter(submitted) == {
        ("COMPLETED", "1", "2000M"): 1,  # the split
        ("FAILED", "1", "2000M"): 1,  # all the stages of `first`, and their second attempt
        ("COMPLETED", "1", "4000M"): 1,
        ("COMPLETED", "1", "700M"): 1,  # the six jobs of the two short methods
        ("COMPLETED", "2", "900M"): 3,  # two fits, and then selection with evaluation
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_reproduces_in_an_empty_folder(tmp_path, source):
    checkout = copy_checkout(tmp_path / "checkout")
    if source == "wheel":
        run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist"], checkout)
        address = next(tmp_path.glob("dist/*.whl")).as_uri()
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in ["init"], ["add", "."], ["commit", "--message", "Snapshot"]:
            run([*git, *step], checkout)
        address = f"git+file://localhost{checkout}"
    venv, empty = tmp_path / "venv", tmp_path / "empty"
    run([sys.executable, "-m", "venv", venv], tmp_path)
    pinned = "--constraint", ROOT / "envs" / "requirements.txt"
    run(
        [
            venv / "bin" / "pip",
            "install",
            "--no-compile",
            *pinned,
            f"multicond[workflow] @ {address}",
        ],
        tmp_path,
    )
    checkout.rename(tmp_path / "out of reach")

    empty.mkdir()
    env = environment() | {"PATH": os.defpath, "PYTHONDONTWRITEBYTECODE": ""}
    options = (
        "--cores",
        2,
        "--configfile",
        "config/quick.yaml",
        "--config",
        "restarts=2",
        "results=out",
    )
    output = run([venv / "bin" / "multicond", "reproduce", "synthetic", *options], empty, env)
    assert f"Report: {empty}/out/report.html" in output
    assert set(pd.read_csv(empty / "out" / "restarts.csv").seed) == {0, 1}
