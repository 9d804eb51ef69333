"""Keep a test, and any qkikuchi process that it starts, on this computer."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from time import perf_counter, sleep
from typing import NamedTuple

# Python ends by the signal itself if it came during an exec, and a shell shows 130 for that too.
STOPPED = (130, -signal.SIGINT, -signal.SIGTERM)

_OFFLINE = """
import signal
from hardware.offline import forbid_network
forbid_network()
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
"""


class LeftThisComputer(BaseException):
    """Not an Exception, so that no SDK and no error handler can swallow it."""


def forbid_network(patch=setattr):
    def require_loopback(host):
        if host not in ("127.0.0.1", "::1", "localhost"):
            raise LeftThisComputer(host)

    def guarded(connect):
        def checked(self, address):
            if self.family in (socket.AF_INET, socket.AF_INET6):
                require_loopback(address[0])
            return connect(self, address)

        return checked

    def look_up(host, *arguments, real=socket.getaddrinfo, **keywords):
        require_loopback(host)
        return real(host, *arguments, **keywords)

    patch(socket, "getaddrinfo", look_up)
    for name in ("connect", "connect_ex"):
        patch(socket.socket, name, guarded(getattr(socket.socket, name)))


def never_called(*arguments, **keywords):
    raise LeftThisComputer("An SDK was about to look for its default credentials.")


def start(line, setup=""):
    """A new qkikuchi process, with no terminal. `line` is what follows the word qkikuchi."""
    code = f"{_OFFLINE}\n{setup}\nfrom qkikuchi.cli.main import main; main()"
    return subprocess.Popen(
        [sys.executable, "-c", code, *shlex.split(line)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


class Stopped(NamedTuple):
    status: int
    said: str
    seconds: float


def stopped(process, reached):
    """`reached` says whether the moment for Ctrl-C has come."""
    with process:
        try:
            deadline = perf_counter() + 120
            while not reached():
                assert process.poll() is None, process.communicate()
                assert perf_counter() < deadline
                sleep(0.01)
            sleep(0.1)  # for it to settle into its wait
            process.send_signal(signal.SIGINT)
            began, said = perf_counter(), "".join(process.communicate(timeout=30))
            return Stopped(process.returncode, said, perf_counter() - began)
        finally:
            process.kill()
