"""Makes `git diff` and `git log -p` show the log's events as text."""

from growmos.base import git
from growmos.base.store import Store, write_git_files

_SETTING = "diff.growmos.textconv"
# Git gives up the whole diff if this fails, so without growmos, or with an older one, it shows the JSON.
_COMMAND = 'show() { growmos textconv -- "$1" 2>/dev/null || cat -- "$1"; }; show'


def set_up_git_diff(store: Store) -> None:
    """Complete the store's .gitattributes, and name the converter in this clone's settings unless one is named."""
    write_git_files(store)
    if git.run(store.root, "config", "--get", _SETTING) is None:
        git.run(store.root, "config", "--local", _SETTING, _COMMAND)
