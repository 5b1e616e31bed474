"""Where a clone stands: its HEAD and its shallow boundary. Hooks ask often, so this seldom starts git."""

import os
import re
from pathlib import Path

from growmos.base import git, tracking

_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except (OSError, ValueError):
        return ""


def _git_folders(root: Path) -> tuple[Path, Path] | None:
    """Git's folder for this worktree, and the one that all worktrees share. None where only git can tell."""
    if "GIT_DIR" in os.environ or "GIT_COMMON_DIR" in os.environ:
        return None
    for folder in (root, *root.parents):
        own = folder / ".git"
        if own.is_file():
            own = folder / _text(own).removeprefix("gitdir: ")
        if own.is_dir():
            return own, own / _text(own / "commondir")
    return None


def is_top(root: Path) -> bool:
    return (root / ".git").exists()


@tracking.tracked
def head(root: Path) -> str | None:
    """The commit that is checked out, if there is one."""
    if folders := _git_folders(root):
        found = _text(folders[0] / "HEAD")
        if found.startswith("ref: refs/heads/"):
            found = _text(folders[1] / found.removeprefix("ref: "))
        if _ID.fullmatch(found):
            return found
    return git.find_commit(root, "HEAD")  # The branch is packed, unborn or in a reftable.


@tracking.tracked
def shallow_boundary(root: Path) -> list[str]:
    """The commits whose parents a shallow clone lacks."""
    folders = _git_folders(root)
    file = folders[1] / "shallow" if folders else root / git.line(root, "rev-parse", "--git-path", "shallow")
    return sorted(_text(file).split())
