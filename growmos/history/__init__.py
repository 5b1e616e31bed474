"""The graph over time: what changed, why a fact is there, and whether the log is whole."""
