"""Keep a test, and any qkikuchi process that it starts, on this computer."""

import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path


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


def start(line):
    """A new qkikuchi process, with no terminal. `line` is what follows the word qkikuchi."""
    code = "from hardware.offline import *; forbid_network(); from qkikuchi.cli.main import main; main()"
    return subprocess.Popen(
        [sys.executable, "-c", code, *shlex.split(line)],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
