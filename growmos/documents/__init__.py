"""The documents on disk, and how far the log's extractions still cover them. Worked out when reading."""
