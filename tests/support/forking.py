"""Running a Python command in a fork of a process that has done the slow imports.

Importing Snakemake and scikit-learn takes longer than most of the tests' workflows. multicond is
not imported in advance, so a test may run an edited copy of it.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import sys
from tempfile import NamedTemporaryFile

PRELOADED = (
    "docutils.core filelock jinja2 numba pandas pydantic.main regex requests sklearn.datasets "
    "sklearn.ensemble sklearn.impute smart_open snakemake.cli snakemake.workflow tqdm.auto yte"
)
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(PRELOADED.split())


def run_forked(words, folder, env, timeout):
    """Run ``python -m`` or ``python -c``. Return the exit status, and all that was printed."""
    with NamedTemporaryFile("r") as output:
        process = CONTEXT.Process(target=_main, args=(words, folder, env, output.name))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
        return process.exitcode, output.read()


def _main(words, folder, env, output):
    gc.freeze()  # A collection would copy every page of the parent.
    for stream in 1, 2:
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    os.execv = lambda _, words: _interpret(words)  # `multicond reproduce` ends with this.
    try:
        _interpret(words)
    finally:
        atexit._run_exitfuncs()  # A fork ends without them.


def _interpret(words):
    _, option, program, *sys.argv[1:] = words
    if option == "-c":
        exec(program, {})
    else:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
