"""The commands that run the pipeline, on an imitation of Windows."""

import subprocess
import sys

# Other libraries choose their imports by the real system, so they are loaded before the change.
# Ours are then loaded again, without the modules and names that Windows lacks.
SCRIPT = """
import os, signal, socket, sys
from contextlib import suppress

import multicond.cli.commands.compare

for name in [name for name in sys.modules if name.partition(".")[0] == "multicond"]:
    del sys.modules[name]
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios"]))
del os.fork, os.getuid, os.killpg, signal.SIGCHLD, signal.SIGKILL, socket.AF_UNIX, socket.send_fds
sys.platform = "win32"

from multicond.cli import main

for words in ["compare", "table.csv", "--label", "y"], ["reproduce", "no_target"]:
    print("status", main(words))
    with suppress(SystemExit):
        main([words[0], "--help"])
"""


def test_they_ask_for_wsl_in_one_line_write_nothing_and_still_give_help(tmp_path):
    (table := tmp_path / "table.csv").write_text("x,y\n1,a\n2,b\n")
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert ["in WSL" in line for line in done.stderr.splitlines()] == [True, True], done.stderr
    for command in "compare", "reproduce":
        assert f"status 2\nusage: multicond {command}" in done.stdout
    assert list(tmp_path.iterdir()) == [table]
