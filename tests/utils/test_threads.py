"""BLAS's limits under overlapping fits, results on any number of threads, and Ctrl-C."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_equal
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from multicond import MixtureClassifier
from multicond.kernels.jit import kernel
from multicond.utils import threads
from tests.support.estimators import ESTIMATORS, fitted, learnt, outputs, table, table_for

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BLAS = ThreadpoolController().select(user_api="blas")
PATIENCE = 60


def limits():
    return {library.num_threads for library in BLAS.lib_controllers}


class LimitedByThread(threading.local):
    """A BLAS like MKL, in which a new thread starts with the default limit."""

    num_threads = 8

    def set_num_threads(self, limit):
        self.num_threads = limit


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_fit_keeps_blas_to_one_thread_and_n_jobs_changes_nothing(estimator, random, monkeypatch):
    """BLAS ignores its threads on small data, so the limit is watched while the fit runs."""
    (X, y), results, seen = table_for(estimator, random), [], set()
    monkeypatch.setattr(tqdm, "update", lambda *_: seen.add((threading.get_ident(), *limits())))
    for n_jobs in 1, 3:
        model = estimator(max_iter=3, random_state=0)
        wanted = {"n_jobs": n_jobs, "n_chains": 3, "n_init": 3}
        model.set_params(**{name: wanted[name] for name in wanted.keys() & model.get_params()})
        with BLAS.limit(limits=n_jobs):
            results.append((outputs(fitted(model, X, y), X), learnt(model)))
            assert limits() == {n_jobs}
    assert_equal(*results)
    assert {tuple(during) for _, *during in seen} == {(1,)}
    assert (len(seen) > 1) == hasattr(model, "n_jobs")


def test_overlapping_fits_leave_the_limits_as_they_found_them(random, monkeypatch):
    """The fit that began first ends first, and the other goes on after it."""
    data, seen = table(random, n_columns=4), set()
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def at_each_step(*_):
        is_first = threading.current_thread() is threading.main_thread()
        (first_began if is_first else second_began).set()
        assert (second_began if is_first else first_ended).wait(PATIENCE)
        seen.update(limits())

    monkeypatch.setattr(tqdm, "update", at_each_step)
    with BLAS.limit(limits=3), ThreadPoolExecutor(1) as pool:
        second = pool.submit(lambda: first_began.wait(PATIENCE) and MixtureClassifier().fit(*data))
        MixtureClassifier().fit(*data)
        first_ended.set()
        assert second.result()
        assert (seen, limits()) == ({1}, {3})


def test_a_limit_by_thread_holds_in_our_workers(monkeypatch):
    library = LimitedByThread()
    monkeypatch.setattr(threads, "_blas_libraries", lambda: ([], [library]))
    with threads.one_blas_thread():
        assert threads.map_in_threads(lambda _: library.num_threads, range(4), 2) == [1] * 4
        assert library.num_threads == 1
    assert library.num_threads == 8


@kernel
def spin(n_steps):
    values = np.ones(2)
    for _ in range(n_steps):
        values[0] = np.sqrt(values[0] + values[1])
    return values, values


@pytest.fixture
def ctrl_c():
    """A timer that presses Ctrl-C soon after it is started."""
    spin(1)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield threading.Timer(0.02, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_loop_of_kernels(ctrl_c, n_jobs):
    finished = []

    def work(item):
        if item == 0:
            ctrl_c.start()
        for _ in range(10_000):
            spin(200_000)
        finished.append(item)

    with pytest.raises(KeyboardInterrupt):
        threads.map_in_threads(work, range(4), n_jobs)
    assert not finished
