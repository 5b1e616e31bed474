"""Looks back through the event log: `log`, `why` and `diff`."""
