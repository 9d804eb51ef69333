"""The PennyLane backend."""
