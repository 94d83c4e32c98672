"""Running a module as ``python -m`` would, in a fork of a process that has done the slow imports.

Importing Snakemake and scikit-learn takes longer than most of the tests' workflows. multicond is
not imported in advance, so a test may run an edited copy of it.
"""

import atexit
import multiprocessing
import os
import runpy
import sys
from tempfile import NamedTemporaryFile

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    ["numba", "pandas", "requests", "sklearn.ensemble", "snakemake.cli", "snakemake.workflow"]
)


def run_module(module, arguments, folder, env, timeout):
    """Return the exit status, and all that was printed."""
    with NamedTemporaryFile("r") as output:
        process = CONTEXT.Process(target=_main, args=(module, arguments, folder, env, output.name))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
        return process.exitcode, output.read()


def _main(module, arguments, folder, env, output):
    for stream in 1, 2:
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # A fork ends without them.
