"""Lessons: recording, reading, editing and retiring them."""
