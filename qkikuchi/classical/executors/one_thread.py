"""Hold the kernel and BLAS to one thread."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from threadpoolctl import threadpool_limits

_SETTING = "OMP_NUM_THREADS"  # the kernel reads it at every product


class _SharedLimit:
    """A limit belongs to the whole process, so the first thread in sets it and the last one out lifts it."""

    def __init__(self, impose: Callable[[ExitStack], object]) -> None:
        self._impose, self._lock, self._undo, self._holders = impose, Lock(), ExitStack(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._impose(self._undo)
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._undo.close()


def _limit_everything(undo: ExitStack) -> None:
    undo.enter_context(one_blas_thread())
    undo.callback(_set, os.environ.get(_SETTING))
    _set("1")


# Between small products BLAS's idle threads spin, on the cores that the work in between needs.
one_blas_thread = _SharedLimit(lambda undo: undo.enter_context(threadpool_limits(1, "blas")))
one_thread = _SharedLimit(_limit_everything)


def _set(value: str | None) -> None:
    if value is None:
        os.environ.pop(_SETTING, None)
    else:
        os.environ[_SETTING] = value
