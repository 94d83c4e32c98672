"""Jobs that are forked from one process behave as jobs that start afresh."""

import json
import os
import select
import subprocess
import sys

import pytest

from multicond.study.planning import fork_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the server")
DESCRIBE = """
import json, os, sys
import numpy as np
seen = [sys.argv[1:], os.getcwd(), os.environ["MARK"], "sklearn" in sys.modules, np.random.rand()]
print(json.dumps(seen))
"""


@pytest.fixture(scope="module", autouse=True)
def server(tmp_path_factory):
    with fork_server.serving(tmp_path_factory.mktemp("server") / "log"):
        yield


def start(folder, code, threads="1"):
    (folder / "job.py").write_text(code)
    return subprocess.Popen(
        [sys.executable, "-P", fork_server.__file__, "job.py", "two words", "é"],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": threads, "MARK": "here"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_a_job_has_its_own_surroundings_and_is_forked_only_for_one_thread(tmp_path):
    outputs = [start(tmp_path, DESCRIBE, threads).communicate()[0] for threads in "112"]
    seen = [json.loads(output.splitlines()[-1]) for output in outputs]
    assert [each[:3] for each in seen] == [[["two words", "é"], str(tmp_path), "here"]] * 3
    assert [each[3] for each in seen] == [True, True, False]
    assert seen[0][4] != seen[1][4]


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("raise SystemExit", 0, ""),
        ("raise SystemExit('error: on cue')", 1, "error: on cue"),
        ("import absent", 1, "No module named 'absent'"),
        ("import os; os.kill(os.getpid(), 9)", 1, "failed: the job's process died"),
    ],
)
def test_how_a_job_ends_is_passed_on(tmp_path, code, status, message):
    job = start(tmp_path, code)
    assert message in job.communicate()[0]
    assert job.returncode == status


def test_killing_a_job_kills_its_fork(tmp_path):
    with start(tmp_path, "import time; print('begun', flush=True); time.sleep(60)") as job:
        assert "begun\n" in job.stdout
        job.kill()
        # The pipe closes only when the fork, which holds it too, is gone.
        assert select.select([job.stdout], [], [], 30)[0]
        assert job.stdout.read() == ""


def test_a_job_ends_when_its_server_is_closed(tmp_path, monkeypatch):
    monkeypatch.setenv(fork_server.ADDRESS_VARIABLE, "")  # Restores the other tests' server.
    with fork_server.serving(tmp_path / "log"):
        job = start(tmp_path, "import time; print('begun', flush=True); time.sleep(60)")
        assert "begun\n" in job.stdout
    assert job.wait(30) == 1
