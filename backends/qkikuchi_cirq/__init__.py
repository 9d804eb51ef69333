"""The Cirq backend."""

from qkikuchi_cirq.backend import Backend
from qkikuchi_cirq.lowering import lower, lower_flat, to_json

__all__ = ["Backend", "lower", "lower_flat", "to_json"]
