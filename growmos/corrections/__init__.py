"""Commands that correct the graph: unlink, forget, merge, split, rename, undo and redact."""
