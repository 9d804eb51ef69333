"""Grids of simulated instances: their scenario, measurements, storage, statistics and figures."""
