"""The Cirq backend."""
