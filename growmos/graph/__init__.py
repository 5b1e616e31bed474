"""Reads and writes entities, facts and anchors, with their citations and marks."""
