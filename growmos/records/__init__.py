"""Typed lessons: writing them, getting them to the agent, and keeping them fresh."""
