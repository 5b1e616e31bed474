"""Reads source files with tree-sitter. Citations need this too, so it stands below `graph`."""
