"""Kernels say when they are being compiled, and check their indices on request."""

import os
import subprocess
import sys

from multicond.kernels.jit import NOTICE_SWITCH

SCRIPT = """
from tqdm import tqdm
from multicond.kernels.jit import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def halve(x):
    return x / 2

with tqdm(total=1, bar_format="bar {n}") as bar:
    assert halve(double(3)) == 3
    bar.update()
"""


def test_compiling_is_announced_once_and_above_any_bar(tmp_path):
    (script := tmp_path / "tiny.py").write_text(SCRIPT)

    def screen(cache, **variables):
        """Return the lines that a terminal would be left with."""
        env = {name: value for name, value in os.environ.items() if name != NOTICE_SWITCH}
        env |= variables | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        done = subprocess.run([sys.executable, script], env=env, capture_output=True, check=True)
        assert not done.stdout
        return [line.rpartition("\r")[2] for line in done.stderr.decode().split(os.linesep)[:-1]]

    notice, bar = screen("first")
    assert notice.startswith("multicond: compiling")
    assert "once" in notice
    assert bar == "bar 1"
    assert screen("first") == ["bar 1"]
    assert screen("second", **{NOTICE_SWITCH: "0"}) == ["bar 1"]


OVERRUN = """
import numpy as np
from multicond.kernels.dense import row_dot

for length in 16, 15:
    print(row_dot(np.ones(16)[None, :length], 0, np.ones(16)))
"""


def test_bounds_checks_reach_short_vectors_and_ignore_unchecked_cache_entries(tmp_path):
    def outcome(is_checked):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_BOUNDSCHECK": is_checked}
        done = subprocess.run([sys.executable, "-c", OVERRUN], env=env, capture_output=True)
        return done.stdout.split(), b"IndexError" in done.stderr

    assert outcome("0") == ([b"16.0", b"16.0"], False)  # The overrun stays within the buffer.
    assert outcome("1") == ([b"16.0"], True)
