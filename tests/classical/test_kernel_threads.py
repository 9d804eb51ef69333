import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kernel_cases import assert_close, real_tensor
from oracles import brute_force_kikuchi

from qkikuchi.classical.kernel import cpu
from qkikuchi.classical.kernel.method import Method
from qkikuchi.classical.kernel.threads import cores, run_together
from qkikuchi.classical.operator import KikuchiOperator


@pytest.fixture
def threaded(monkeypatch):
    """An operator that three threads share in many short calls, with a vector for it."""
    monkeypatch.setattr(Method, "threads", lambda method, cores: 3)
    monkeypatch.setattr(cpu, "_WORK_PER_CALL", 1000)
    operator = KikuchiOperator(real_tensor(12, 4, 0.3), 5, np.float32)
    return operator, np.random.default_rng(0).normal(size=operator.shape[0])


def test_threads_give_equation_12(threaded):
    operator, x = threaded
    assert_close(operator @ x, brute_force_kikuchi(operator.tensor, 5) @ x, np.float32)


def test_concurrent_callers_get_the_same_bits(threaded):
    operator, x = threaded
    with ThreadPoolExecutor(4) as callers:
        assert len({product.tobytes() for product in callers.map(operator.matvec, [x] * 40)}) == 1


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_multiply(threaded):
    operator, x = threaded
    expected = operator @ x
    with multiprocessing.get_context("fork").Pool(1) as child:
        np.testing.assert_array_equal(child.apply_async(operator.matvec, [x]).get(timeout=30), expected)


def test_an_interrupt_stops_the_other_threads():
    started, stopped, finished = threading.Event(), threading.Event(), threading.Event()

    def job(index):
        if index == 0:
            started.wait(10)
            raise KeyboardInterrupt
        try:
            started.set()
            for _ in range(5000):
                yield time.sleep(0.001)
            finished.set()
        finally:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        run_together(job, 2)
    assert stopped.wait(30)
    assert not finished.is_set()


def test_a_failure_in_another_thread_reaches_the_caller():
    started = threading.Event()

    def job(index):
        yield started.set() if index else started.wait(10)
        yield 1 / (1 - index)

    with pytest.raises(ZeroDivisionError):
        run_together(job, 2)


def test_the_caller_does_the_jobs_that_a_busy_pool_has_not_started(monkeypatch):
    done, released = [], threading.Event()

    def job(index):
        yield done.append((index, threading.current_thread()))

    with ThreadPoolExecutor(1) as busy:
        busy.submit(released.wait, 5)
        monkeypatch.setattr("qkikuchi.classical.kernel.threads._pool", lambda process: busy)
        run_together(job, 3)
        released.set()
    assert done == [(index, threading.current_thread()) for index in range(3)]


@pytest.mark.parametrize(("numba", "omp", "expected"), [(1, "", 1), (8, "1", 1), (8, "", 8), (2, "16", 2)])
def test_the_stricter_thread_setting_wins(numba, omp, expected, monkeypatch):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", numba)
    monkeypatch.setenv("OMP_NUM_THREADS", omp)
    assert cores() == expected
