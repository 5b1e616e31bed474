"""Finds the memory that lies outside a repository: its user's own, and that of linked repositories."""
