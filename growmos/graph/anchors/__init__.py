"""Anchors tie knowledge to code, so that a change to the code puts the knowledge in doubt."""
