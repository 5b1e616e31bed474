"""Git's history: commits, the paths that they changed, renames, reverts and fixes."""
