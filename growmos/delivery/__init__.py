"""Decides what an agent is told, and at which moment of its work."""
