"""Lists the repository's files, and keeps paths inside it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from growmos.base import git, tracking
from growmos.base.errors import GrowmosError
from growmos.base.store import FOLDER


def home_folder() -> Path:
    return Path(os.path.realpath(os.path.expanduser("~")))


def holds_home_folder(root: Path) -> bool:
    """Whether the repository is the user's home folder, as for dotfiles, or lies around it."""
    return home_folder().is_relative_to(root)


def listed_files(root: Path) -> list[str]:
    """Return every file that git does not ignore. Outside git, every file that is not in a hidden folder.

    In the home folder, whatever is untracked is personal, so only tracked files are listed.
    """
    is_home = holds_home_folder(root)
    options = ["--cached"] if is_home else ["--cached", "--others", "--exclude-standard"]
    found = git.paths(root, "ls-files", "-z", *options, "--", ".", f":!{FOLDER}")
    if found is not None:
        return found
    if git.is_inside_repository(root):  # A walk would take in the files that git ignores.
        raise GrowmosError(f"git cannot list the files of {root}", "install git, or run `git status` there to see why")
    if is_home:
        return []
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += [Path(folder, name).relative_to(root).as_posix() for name in files]
    return found


def is_utf8(path: str) -> bool:
    """Whether a file's name is text. One that is not could not be written into the log."""
    return path.isascii() or path == path.encode(errors="replace").decode()


@tracking.tracked
def repository_files(root: Path) -> list[str]:
    """Return the names of the repository's files, sorted. To read files, use `gate.readable_files`."""
    return sorted(set(filter(is_utf8, listed_files(root))))


def matcher(patterns: list[str], label: str) -> Callable[[str], bool]:
    """Return a test of paths against .gitignore patterns. `label` names them in an error."""
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise GrowmosError(f"{label}: {error}", "write patterns as in .gitignore") from None
    # README.MD is Markdown too.
    return lambda path: spec.match_file(path) or spec.match_file(_lower_suffix(path))


def matching(patterns: list[str], paths: Iterable[str]) -> list[str]:
    """Return the paths that match patterns from the settings."""
    return list(filter(matcher(patterns, f"{FOLDER}/config.json"), paths))


def _lower_suffix(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return stem + suffix.lower()


def inside(root: Path, ref: str) -> Path | None:
    """Return the file's real path, or None if that lies outside the repository or in git's own folder."""
    try:
        path = Path(os.path.realpath(root / ref))
    except (OSError, ValueError):
        return None
    return path if path.is_relative_to(root) and ".git" not in path.relative_to(root).parts else None
