"""Questions about declarations: the `code` commands."""
