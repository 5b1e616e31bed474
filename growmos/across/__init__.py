"""One question over several repositories."""
