"""Choices that trade one resource for another, and change no block's meaning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    angle_bits: int = 40  # of an angle read from a table, as a fraction of 4 pi
    workspace: int | None = None  # scratch qubits that comparisons and rotations should keep to
