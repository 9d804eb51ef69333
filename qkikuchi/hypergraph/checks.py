"""Checks on the numbers that callers pass."""

import secrets
from numbers import Integral

from qkikuchi.errors import InputError


def require_whole_number(name: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        allowed = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} cannot be {value}. Try a whole number {allowed}.")


def seed_or_fresh(seed: int | None) -> int:
    """A fresh seed is short, so that a user can type it to repeat the run."""
    return secrets.randbelow(2**32) if seed is None else seed
