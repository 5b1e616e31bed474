"""Folds the log into DuckDB tables, and keeps those as immutable snapshots."""
