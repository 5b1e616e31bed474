"""Setting a repository up for coding agents, git and CI, in edits that can be taken back."""
