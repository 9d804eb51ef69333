"""The functions that users call. Orchestration only."""
