"""General-purpose blocks: logic, lookups, state preparation, phase estimation, amplification."""
