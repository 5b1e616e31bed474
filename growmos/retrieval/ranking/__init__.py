"""Ranks passages of the index against a question."""
