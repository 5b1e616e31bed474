"""How a path is spelled, which files have changed, and whether a lesson concerns a path."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from growmos.base import git, globs, tracking
from growmos.base.files import holds_home_folder, repository_files
from growmos.base.store import FOLDER

_AGENT_SET_UP = (
    r"(?:(?:AGENTS|CLAUDE|GEMINI)\.md|\.mcp\.json|opencode\.jsonc?)$"
    r"|\.(?:agents|claude|codex|cursor|devin|gemini|grok|opencode)/"
    r"|\.github/(?:copilot-instructions\.md|\w+/growmos\.)"
)


def changed_files(root: Path, since: str = "HEAD", until: str | None = None) -> list[str]:
    """Return the files that differ between two commits, or between one and the working tree with its new files."""
    if until:
        return _differing(root, since, until)
    return _changed_since(root, since)


@tracking.tracked
def _changed_since(root: Path, since: str) -> list[str]:
    return _differing(root, since, None)


def _differing(root: Path, since: str, until: str | None) -> list[str]:
    outside_the_store = ["--", ".", f":!{FOLDER}"]
    options = ["--name-only", "-z", "--relative", "--no-renames", "--end-of-options"]
    commits = filter(None, [since, until])
    found = git.paths(root, "diff", *options, *commits, *outside_the_store) or []
    if not until and not holds_home_folder(root):
        found += git.paths(root, "ls-files", "-z", "--others", "--exclude-standard", *outside_the_store) or []
    return sorted({path.encode(errors="replace").decode() for path in found})


def files_in_hand(root: Path, since: str = "HEAD") -> list[str]:
    """Return the changed files that a lesson could be about. Those that `init` writes for agents are left out."""
    return [path for path in changed_files(root, since) if not re.match(_AGENT_SET_UP, path)]


def slashed(path: str) -> str:
    """Spell a relative path from any system as the log does."""
    return path.replace("\\", "/").removeprefix("./")


def _from_root(root: Path, path: Path) -> str | None:
    """Return the path from the root, or None outside it. A link keeps its name, unless only its target is inside."""
    path = Path(os.path.abspath(path))
    spellings = Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(path))
    for spelling in spellings:
        if spelling.is_relative_to(root):
            return spelling.relative_to(root).as_posix()
    # On macOS, `realpath` keeps the letter case in which the root itself was typed.
    depth = len(root.parts)
    typed_root = Path(*spellings[0].parts[:depth])
    if _folded(str(typed_root)) == _folded(str(root)) and typed_root.exists() and typed_root.samefile(root):
        return Path(*spellings[0].parts[depth:]).as_posix()
    return None


def _folded(path: str) -> str:
    """Return the form in which paths are equal if they differ only in letter case or Unicode form."""
    if path.isascii():
        return path.lower()
    from unicodedata import normalize

    return normalize("NFC", path).lower()


def _only_match(name: str, names: Collection[str]) -> str | None:
    """Return the name if it is among the names, or else the only one that is another spelling of it."""
    if name in names:
        return name
    folded = _folded(name)
    alike = {each for each in names if _folded(each) == folded}
    return alike.pop() if len(alike) == 1 else None


def _as_on_disk(root: Path, path: str, *, must_exist: bool) -> str:
    """Respell each part of a path as its folder lists it. With `must_exist`, only where the system takes both."""
    parts = path.split("/")
    folder = str(root)
    for index, part in enumerate(parts):
        try:
            found = _only_match(part, os.listdir(folder))
        except (OSError, ValueError):
            break
        if found is None or (must_exist and not os.path.lexists(f"{folder}/{part}")):
            break
        parts[index] = found
        folder += f"/{found}"
    return "/".join(parts)


def _as_git_spells(root: Path, path: str, *, must_exist: bool) -> str:
    """Correct a path's letter case and Unicode form, since a path that is stored otherwise would never match."""
    on_disk = _as_on_disk(root, path, must_exist=must_exist)
    if on_disk == path and (path.isascii() or not os.path.lexists(root / path)):
        return path
    # Git may differ from the disk: on macOS it composes accents, and it misses a rename that only changes case.
    depth = path.count("/") + 1
    known = {"/".join(file.split("/")[:depth]) for file in repository_files(root)}
    return _only_match(on_disk, known) or on_disk


def repository_path(root: Path, given: str) -> str:
    """Spell a file or folder as git and the log do, whether or not it exists."""
    given = slashed(given.strip())
    is_absolute = os.path.isabs(given)
    path = given.rstrip("/")
    if is_absolute or os.path.exists(given):
        path = _from_root(root, Path(given)) or path
    # An absolute path comes from a tool, which may be about to create it as it is spelled.
    return _as_git_spells(root, path, must_exist=is_absolute)


def as_ref(root: Path, given: str) -> str:
    """Spell a source as the log does. Anything but a file of the repository, such as a label, stays as given."""
    for base in (Path.cwd(), root):
        for file in (base / given, base / slashed(given)):
            path = _from_root(root, file) if os.path.isfile(file) else None
            if path:
                return _as_git_spells(root, path, must_exist=True)
    return given


def absent(root: Path, paths: Iterable[str]) -> set[str]:
    """Return the paths that name no file or folder, even by its last parts. A file in git's index counts.

    A glob is never absent, since it also stands for files that are yet to be written.
    """
    missing = {path for path in paths if not globs.is_glob(path) and not os.path.lexists(root / path)}
    if not missing:
        return missing
    for file in repository_files(root):
        parts = file.split("/")
        for cut in range(len(parts)):
            missing.discard("/".join(parts[:cut]))
            missing.discard("/".join(parts[cut:]))
    return missing


def covers(files: Iterable[str], directories: Iterable[str], path: str, root: Path | None = None) -> bool:
    """Whether the path is one of the files (which may be globs) or lies in one of the directories, or holds either.

    With `root`, the path is as someone typed it: where neither spelling is another file's, the last parts will do.
    """

    def is_short_for(short: str, whole: str) -> bool:
        if not root or not whole.endswith(f"/{short}"):
            return False
        return not os.path.lexists(root / short) and not os.path.lexists(root / path)

    for file in files:
        if f"{file}/".startswith(f"{path}/") or (globs.is_glob(file) and globs.matches((file,), path)):
            return True
        if root and (is_short_for(path, file) or is_short_for(file, path)):
            return True
    for directory in directories:
        folder = f"{directory.rstrip('/')}/"
        if f"{path}/".startswith(folder) or folder.startswith(f"{path}/"):
            return True
    return False


def folders_of(path: str) -> list[str]:
    """The folders around a path, outermost first: `a/b/c` gives `a` and `a/b`."""
    return [path[:cut] for cut, mark in enumerate(path) if mark == "/"]


def spelled_place(path: str, symbol: str) -> str:
    """Return PATH::SYMBOL, or the path alone."""
    return f"{path}::{symbol}" if symbol else path
