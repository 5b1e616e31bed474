"""The files that the work in hand touches, and whether a record concerns them."""

from collections.abc import Iterable
from pathlib import Path

from growmos import git
from growmos.store import FOLDER


def changed_files(root: Path, since: str = "HEAD") -> list[str]:
    """The files that differ from a commit, untracked ones included."""
    outside_the_store = ["--", ".", f":!{FOLDER}"]
    known = git.paths(
        root, "diff", "--name-only", "-z", "--relative", "--no-renames", "--end-of-options", since, *outside_the_store
    )
    new = git.paths(root, "ls-files", "-z", "--others", "--exclude-standard", *outside_the_store)
    return sorted({path.encode(errors="replace").decode() for path in (known or []) + (new or [])})


def repository_path(root: Path, given: str) -> str:
    """A file or folder as records spell it, from the root and with forward slashes, whether or not it exists."""
    given = given.strip().replace("\\", "/")
    here = (Path.cwd() / given).resolve()
    if here.is_relative_to(root) and (here.exists() or Path(given).is_absolute()):
        return here.relative_to(root).as_posix()
    return given.removeprefix("./").rstrip("/")


def covers(files: Iterable[str], directories: Iterable[str], path: str) -> bool:
    """Whether the path is one of the files, by its whole or its last parts, or lies in one of the directories."""
    return any(
        f"/{path}".endswith(f"/{file}") or file.endswith(f"/{path}") or file.startswith(f"{path}/") for file in files
    ) or any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in directories)
