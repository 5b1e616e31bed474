"""Questions that the graph's entities and edges answer: `query`, `check` and `show`."""
