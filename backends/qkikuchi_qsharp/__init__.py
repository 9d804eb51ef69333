"""The Q# backend."""
