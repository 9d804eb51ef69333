"""Hold the kernel and BLAS to one thread."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from threadpoolctl import threadpool_limits

_SETTING = "OMP_NUM_THREADS"  # the kernel reads it at every product

# The limits belong to the whole process, so the first thread in sets them and the last one out lifts them.
_lock = Lock()
_limits = ExitStack()
_holders = 0


@contextmanager
def one_thread() -> Iterator[None]:
    global _holders
    with _lock:
        if not _holders:
            _limits.enter_context(threadpool_limits(1))
            _limits.callback(_set, os.environ.get(_SETTING))
            _set("1")
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limits.close()


def _set(value: str | None) -> None:
    if value is None:
        os.environ.pop(_SETTING, None)
    else:
        os.environ[_SETTING] = value
