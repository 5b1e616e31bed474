"""Turns names and facts that someone states into events."""
