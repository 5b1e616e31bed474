"""The log: events, their ids, and the files that hold them. Knows nothing of DuckDB."""
