"""Make Ctrl-C end a command promptly and quietly, wherever it is.

Python hears a signal only between its own instructions, and one call into an SDK or the JSON parser can
last minutes and hold the GIL. So a small process listens too, and ends this one if it does not end itself.
"""

import os
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic

_STATUS = 128 + signal.SIGINT
_GRACE_SECONDS = 1.2
_SHOW_CURSOR = b"\x1b[?25h\n"  # a progress bar hides it


@contextmanager
def interruptible() -> Iterator[None]:
    """For the whole life of a process that has no threads yet."""
    heard = False

    def hear(*_: object) -> None:
        nonlocal heard
        heard = True
        sys.unraisablehook = lambda _: None  # in a callback from C, the interrupt would only be printed
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        with suppress(AttributeError, OSError):  # Windows cannot fork
            _start_watchdog()
        signal.signal(signal.SIGINT, hear)
    try:
        yield
    except BaseException:
        if not heard:
            raise
        sys.exit(_STATUS)  # a library may have turned the interrupt into an error of its own


def _start_watchdog() -> None:
    command, (reader, writer) = os.getpid(), os.pipe()
    if os.fork() == 0:
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            os.close(writer)
            _watch(reader, command)
        finally:
            os._exit(0)
    os.close(reader)
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)


def _watch(signals: int, command: int) -> None:
    """The pipe carries the number of each signal as it arrives, and closes when the command ends."""
    while signal.SIGINT not in (received := os.read(signals, 64)):
        if not received:
            return
    deadline = monotonic() + _GRACE_SECONDS
    while select.select([signals], [], [], max(deadline - monotonic(), 0))[0]:
        if not os.read(signals, 64):
            return
    if os.getppid() == command:
        os.kill(command, signal.SIGTERM)
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)
