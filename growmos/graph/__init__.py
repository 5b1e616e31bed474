"""Writing facts, correcting them, and asking the graph."""
