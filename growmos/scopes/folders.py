"""The user's data folder, and the part of it that belongs to one repository. Unlike a cache, it cannot be rebuilt."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from blake3 import blake3

from growmos.base import git, stamps, tracking
from growmos.base.cache import cached
from growmos.base.store import Store
from growmos.scopes import addresses


def data_folder() -> Path:
    """The folder that holds a user's personal memory, and their copies of linked repositories."""
    chosen = os.environ.get("GROWMOS_DATA_DIR")
    if chosen:
        return Path(chosen).absolute()
    # Every hook asks, and importing `platformdirs` would slow the quickest.
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "growmos")
    if os.path.isabs(os.environ.get("XDG_DATA_HOME", "")):
        return Path(os.environ["XDG_DATA_HOME"], "growmos")
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return Path(os.path.expanduser("~"), usual, "growmos")


def make_data_folder() -> Path:
    """Return the data folder, which is made for its owner's eyes only if it is missing."""
    folder = data_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def hashed(text: str) -> str:
    """A file name that stands for any text."""
    return blake3(os.fsencode(text)).hexdigest(8)


def _first_commit(root: Path) -> str:
    """The commit that history starts from. A shallow clone does not know it."""
    if git.line(root, "rev-parse", "--is-shallow-repository") != "false":
        return ""
    tip = git.default_branch(root) or "HEAD"
    return git.line(root, "rev-list", "--max-parents=0", "--first-parent", "--end-of-options", tip, "--")


def _place(root: Path) -> str:
    """Where the repository came from, or else where its git folder is. Worktrees share both."""
    origin = addresses.origin(root)
    if origin:
        return addresses.canonical(origin, root)
    return addresses.canonical(git.line(root, "rev-parse", "--git-common-dir") or ".", root)


def _keys(root: Path) -> list[str]:
    """Names for a repository. Two clones that share either are the same repository."""
    # One repository can hold several stores, each in a folder of its own.
    prefix = git.line(root, "rev-parse", "--show-prefix")
    return [hashed(f"{name}\n{prefix}") for name in (_first_commit(root), _place(root)) if name]


def _kept_keys(store: Store) -> list[str]:
    """Finding the first commit walks all of history, so it is done again only when git's settings change."""

    def compute() -> list[str]:
        stamps.note_file(store.root, os.path.join(git.line(store.root, "rev-parse", "--git-common-dir"), "config"))
        if not git.find_commit(store.root, "HEAD"):
            tracking.distrust()
        with tracking.ignored():
            return _keys(store.root)

    return cached(store, "repository-keys", list[str], compute, hashed(str(store.root)))


def _named_by(keys: list[str]) -> list[Path]:
    folder = data_folder()
    names = []
    for key in keys:
        with suppress(FileNotFoundError):
            names.append((folder / "keys" / key).read_text("ascii").strip())
    return [folder / "repositories" / name for name in dict.fromkeys(names) if name]


def repository_folders(store: Store) -> list[Path]:
    """The user's folders for this repository. There are two if its clones wrote before anything showed them alike."""
    if not (data_folder() / "keys").is_dir():
        return []
    return _named_by(_kept_keys(store))


def make_repository_folder(store: Store) -> Path:
    """Return the user's folder for this repository, and let every clone find it."""
    keys = _keys(store.root)
    data = make_data_folder()
    known = _named_by(keys) or repository_folders(store)
    folder = known[0] if known else data / "repositories" / keys[0]
    folder.mkdir(parents=True, exist_ok=True)
    for key in keys:
        if not (data / "keys" / key).exists():
            store.replace(personal=data).save(data / "keys" / key, f"{folder.name}\n".encode())
    return folder
