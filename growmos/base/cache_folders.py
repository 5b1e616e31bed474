"""Where caches lie, and clearing them away."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from blake3 import blake3

UNUSED_SECONDS = 30 * 86_400
# In a cache outside its repository, the file that holds the repository's path.
ORIGIN = "origin"


def user_cache() -> Path:
    """Return the cache folder that all of a user's repositories share."""
    from platformdirs import user_cache_path

    return user_cache_path("growmos", appauthor=False)


def make_private(folder: Path) -> None:
    """Make a folder if it is missing, and shut other users out of it. On Windows it keeps its parent's rights."""
    if sys.platform == "win32":
        folder.mkdir(parents=True, exist_ok=True)
        return
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077:
        with suppress(OSError):  # It is another user's, or the file system has no modes.
            folder.chmod(mode & 0o700)


def unused(paths: Iterable[Path], seconds: float = UNUSED_SECONDS) -> Iterator[Path]:
    """Yield the paths that have not been modified for so many seconds."""
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - seconds and not path.parent.is_symlink():
                yield path


def remove(paths: Iterable[Path]) -> int:
    """Delete files and folders, skipping any that cannot be. Returns the bytes freed."""
    import shutil

    freed = 0
    for path in list(paths):
        with suppress(OSError):  # gone already, or open on Windows
            if path.is_dir():
                size = sum(each.lstat().st_size for each in path.rglob("*"))
                shutil.rmtree(path)
            else:
                size = path.stat().st_size
                path.unlink()
            freed += size
    return freed


def cache_outside(*folders: Path) -> Path:
    """Return the user's cache for these folders. If it is a new one, first delete those that lie unused."""
    folder = user_cache() / "repositories" / blake3(b"\0".join(map(os.fsencode, folders))).hexdigest(8)
    try:
        os.utime(folder)
    except OSError:
        remove(unused(folder.parent.glob("*")))
    return folder


def abandoned() -> list[Path]:
    """Return the user's caches whose repositories are gone, and what else lies unused."""
    folders = list(user_cache().glob("repositories/*"))
    found = {*unused(folders), *unused(user_cache().glob("models/**/tmp-*"), 3600)}
    for folder in folders:
        with suppress(OSError):
            if not os.path.exists((folder / ORIGIN).read_bytes()):
                found.add(folder)
    return sorted(found)
