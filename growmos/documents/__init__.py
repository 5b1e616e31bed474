"""The documents on disk, and how much of them the log's extractions still cover. Computed on each read."""
