"""The PennyLane backend."""

from qkikuchi_pennylane.backend import Backend

__all__ = ["Backend"]
