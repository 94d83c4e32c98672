"""Crashes, divergence, mistakes in the configuration, and the order of jobs."""

import os
import re
import signal
import subprocess
import time

import pandas as pd
import pytest

from tests.support.running import (
    MIXTURE,
    REPRODUCE,
    ROOT,
    TINY,
    command,
    environment,
    jobs,
    run,
    write_study,
)

ENVIRONMENT = environment(ROOT)


def method(name, **params):
    return MIXTURE | {
        "estimator": f"tests.support.faulty_estimators.{name}",
        "params": MIXTURE["params"] | params,
    }


def wait_until_stalled(process, folder):
    while not (folder / "stalled").exists():
        assert process.poll() is None
        time.sleep(0.1)


def test_a_killed_run_resumes_and_equals_an_unbroken_one_with_other_cores_and_blocks(tmp_path):
    write_study(
        tmp_path,
        {"restarts": 3},
        methods={"first": method("Stalling"), "second": method("Watched")},
    )
    reproduce = [*REPRODUCE, "--configfile", "study.yaml"]
    (tmp_path / "stall").touch()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        reproduce, cwd=tmp_path, env=ENVIRONMENT, process_group=0, **quiet
    ) as live:
        try:
            wait_until_stalled(live, tmp_path)
            refusal = run([*reproduce, "--verbose"], tmp_path, ENVIRONMENT, status=2)
            assert "Another run is writing" in refusal
            assert not jobs(refusal)
            assert not list(tmp_path.glob("results/work/tiny/first/fits/*"))
        finally:
            os.killpg(live.pid, signal.SIGKILL)
    (tmp_path / "stall").unlink()
    resumed = jobs(run([*reproduce, "--verbose"], tmp_path, ENVIRONMENT))
    assert "fit tiny/first/0-2" in resumed
    assert "split tiny" not in resumed
    assert (tmp_path / "watched").read_text() == "1"

    run(command("--cores", 1, "--config", "results=unbroken", "block=2"), tmp_path, ENVIRONMENT)
    for name in "metrics.csv", "restarts.csv", "claims.csv":
        assert (tmp_path / "results" / name).read_bytes() == (
            tmp_path / "unbroken" / name
        ).read_bytes()


def test_an_interrupted_run_says_that_it_can_be_resumed(tmp_path):
    write_study(tmp_path, methods={"first": method("Stalling")})
    (tmp_path / "stall").touch()
    with subprocess.Popen(
        [*REPRODUCE, "--printshellcmds", "--configfile", "study.yaml"],
        cwd=tmp_path,
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        # A shell has its background commands ignore this signal, and the tests may be one.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as live:
        wait_until_stalled(live, tmp_path)
        os.killpg(live.pid, signal.SIGINT)
        *commands, last = live.communicate()[1].splitlines()
    assert re.findall(r"scripts/(\w+)\.py", "".join(commands)) == ["split", "fit"]
    assert last == "Stopped. The same command will resume the run."


def test_restarts_that_diverge_are_recorded_and_passed_over(tmp_path):
    methods = {"first": method("Diverging", n_components=1), "second": method("Diverging")}
    figures = [{"id": kind, "kind": kind, "caption": ""} for kind in ("restarts", "intervals")]
    write_study(tmp_path, {"restarts": 3}, methods=methods, figures=figures)
    run(command(), tmp_path, ENVIRONMENT)
    restarts = pd.read_csv(tmp_path / "results" / "restarts.csv").query("method == 'second'")
    by_seed = restarts.pivot_table("value", "seed", "metric")
    assert (by_seed.diverged.tolist(), by_seed.selected.tolist()) == ([1, 0, 1], [0, 1, 0])
    assert set(pd.read_csv(tmp_path / "results" / "metrics.csv").method) == {"second"}
    assert pd.read_csv(tmp_path / "results" / "claims.csv").verdict.tolist() == ["not run"]
    assert "(2 diverged)" in (tmp_path / "results" / "report.html").read_text()


@pytest.mark.parametrize(
    ("config", "changes", "options", "message"),
    [
        ({"restrats": 3}, {}, [], "study.yaml: unknown key 'restrats'. Did you mean 'restarts'?"),
        ({}, {}, ["--config", "data={download: maybe}"], "--config: data.download: 'maybe' is not"),
        (
            {},
            {"methods": TINY["methods"] | {"b": MIXTURE | {"params": {"n_component": 2}}}},
            [],
            "tiny.yaml: methods.b.params: unknown parameter",
        ),
    ],
)
def test_a_mistake_stops_the_run_before_any_job(tmp_path, config, changes, options, message):
    write_study(tmp_path, config, **changes)
    assert message in run(command(*options), tmp_path, status=2)
    assert not (tmp_path / "results").exists()
