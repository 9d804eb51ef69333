"""Choices that trade one resource for another, and change no block's meaning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    angle_bits: int = 40  # of an angle read from a table, as a fraction of 4 pi
    hot_bits: int = 0  # a lookup may spend up to 2**hot_bits qubits to save Toffolis
    workspace: int | None = None  # scratch qubits that comparisons and rotations should keep to
    most_rows: int = 2**22  # a longer table that has to be computed is left as a shape
