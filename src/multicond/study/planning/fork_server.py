"""Start a job without importing scikit-learn again: ``python fork_server.py SCRIPT ARGUMENT...``.

Imports take longer than most jobs. So a local run starts one server that does the imports, and
each job is a fork of it. With no server, as on a cluster, this is just
``python SCRIPT ARGUMENT...``.
"""

import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

ADDRESS_VARIABLE = "MULTICOND_PRELOADED"
PRELOADED_MODULES = (
    "sklearn.model_selection",
    "multicond.study.planning.jobs",
    "multicond.study.protocol.trial",
)
THREAD_POOLS = ("OMP", "OPENBLAS", "GOTO", "MKL", "NUMEXPR", "NUMBA")


@contextmanager
def serving(log: os.PathLike[str]) -> Iterator[None]:
    """Run the server. It ends when its input closes, and so cannot outlive this process."""
    from subprocess import PIPE, STDOUT, Popen  # Imported here so that jobs start faster.
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder, ExitStack() as stack:  # Only this user can open it.
        address = f"{folder}/socket"
        # Forking is safe only on Linux, and a socket's path is limited to about 100 bytes.
        if sys.platform == "linux" and len(address.encode()) < 100:
            env = os.environ | {f"{pool}_NUM_THREADS": "1" for pool in THREAD_POOLS}
            with socket.socket(socket.AF_UNIX) as listener, open(log, "wb") as output:  # noqa: PTH123
                listener.bind(address)
                listener.listen()
                words = [sys.executable, "-P", __file__, "--serve", str(fd := listener.fileno())]
                server = Popen(
                    words, stdin=PIPE, stdout=output, stderr=STDOUT, pass_fds=[fd], env=env
                )
            stack.enter_context(server)
            os.environ[ADDRESS_VARIABLE] = address
            stack.callback(os.environ.pop, ADDRESS_VARIABLE)
        yield


def _serve(listener: socket.socket) -> None:
    gc.disable()
    for module in PRELOADED_MODULES:
        import_module(module)
    import_module("numba").njit(lambda: 0)()  # Numba sets itself up at its first call.
    gc.freeze()
    gc.enable()
    print(f"launch {time.process_time():.3f} s", flush=True)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps finished jobs.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                listener.close()
                _become_job(connection)
    import_module("shutil").rmtree(listener.getsockname().rpartition("/")[0])
    os._exit(0)


def _become_job(connection: socket.socket) -> None:
    """Take on a client's output, folder, environment and arguments, and run its script."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for target, descriptor in enumerate(socket.recv_fds(connection, 1, 2)[1], 1):
        os.dup2(descriptor, target)
    folder, variables, sys.argv = json.loads(connection.makefile().readline())
    os.chdir(folder)
    os.environ.update(variables)
    import_module("numpy").random.seed()  # Otherwise every job would draw the same numbers.
    threading.Thread(target=_exit_when_closed, args=[connection, sys.stdin], daemon=True).start()
    status = 1
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as stop:
        print(stop.code or "")
        status = 1 if stop.code else 0
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    sys.stdout.flush()
    connection.sendall(bytes([status]))
    os._exit(status)


def _exit_when_closed(*streams: Any) -> None:
    """Exit if the client or Snakemake dies. Neither sends more, so a readable stream is closed."""
    select.select(streams, [], [])
    os._exit(1)


def _submit(arguments: list[str]) -> None:
    connection = socket.socket(socket.AF_UNIX)
    # Run the script directly if there is no server, or if the job has several threads: the
    # server's libraries have already sized their thread pools for one.
    if os.environ.get("OMP_NUM_THREADS") != "1" or connection.connect_ex(
        os.environ.get(ADDRESS_VARIABLE, "")
    ):
        os.execv(sys.executable, [sys.executable, "-P", *arguments])
    print(f"launch {time.process_time():.3f} s", flush=True)
    socket.send_fds(connection, [b"."], [1, 2])
    connection.sendall(f"{json.dumps([os.getcwd(), dict(os.environ), arguments])}\n".encode())  # noqa: PTH109
    status = connection.recv(1)
    sys.exit(status[0] if status else "failed: the job's process died, perhaps for lack of memory.")


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        _serve(socket.socket(fileno=int(sys.argv[2])))
    _submit(sys.argv[1:])
