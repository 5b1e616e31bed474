"""Bringing knowledge in from other tools, and taking it out again."""
