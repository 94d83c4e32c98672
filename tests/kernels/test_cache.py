"""The cache never gives a process code that was compiled from other sources, or for another CPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import multicond
from multicond.kernels.cache import _Entries
from multicond.kernels.jit import NOTICE_SWITCH

PACKAGE = Path(multicond.__file__).parent
INNER = """
from multicond.kernels.jit import scalar

@scalar
def inner(x):
    return x + {}
"""
OUTER = """
from multicond.inner import inner
from multicond.kernels.jit import kernel

@kernel
def outer(x):
    return 10 * inner(x)
"""
CALL = "from multicond.outer import outer; print(outer(0))"


def test_an_upgrade_or_another_cpu_compiles_again_and_nothing_else_does(tmp_path):
    package = tmp_path / "multicond"
    for folder in "kernels", "utils":
        shutil.copytree(PACKAGE / folder, package / folder, ignore=shutil.ignore_patterns("*.nb?"))
    sources = {"__init__": "_HOMES = {}", "inner": INNER.format(1), "outer": OUTER}
    sources["utils/threads"] = "def stop_if_cancelled(): ..."  # The real one imports scikit-learn.
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)

    def answer_and_is_compiled(**variables):
        env = os.environ | variables | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        del env[NOTICE_SWITCH]
        words = [sys.executable, "-B", "-c", CALL]
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, check=True)
        return int(done.stdout), b"compiling" in done.stderr

    assert answer_and_is_compiled() == (10, True)
    assert answer_and_is_compiled(NUMBA_CPU_NAME="generic") == (10, True)
    (package / "unrelated.py").write_text("")
    assert answer_and_is_compiled() == (10, False)
    (package / "inner.py").write_text(INNER.format(2))
    assert answer_and_is_compiled() == (20, True)


def test_entries_need_no_index_that_two_writers_could_garble(tmp_path):
    entries = _Entries(tmp_path / "kernel", "sources")
    entries.save("one CPU", "its code")
    (first,) = tmp_path.iterdir()
    entries.save("another", "other code")
    assert [entries.load(key) for key in ("one CPU", "another")] == ["its code", "other code"]
    first.write_bytes(first.read_bytes()[:-3])
    assert [entries.load(key) for key in ("one CPU", "another")] == [None, "other code"]
