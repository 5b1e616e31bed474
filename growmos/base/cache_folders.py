"""Where caches lie, and clearing them away."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from blake3 import blake3

UNUSED_SECONDS = 30 * 86_400


def user_cache() -> Path:
    """The folder that all of a user's repositories share."""
    from platformdirs import user_cache_path

    return user_cache_path("growmos", appauthor=False)


def unused(paths: Iterable[Path], seconds: float = UNUSED_SECONDS) -> Iterator[Path]:
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - seconds and not path.parent.is_symlink():
                yield path


def remove(paths: Iterable[Path]) -> int:
    """Returns the bytes freed."""
    import shutil

    freed = 0
    for path in list(paths):
        with suppress(OSError):  # gone already, or open on Windows
            size = path.stat().st_size
            shutil.rmtree(path) if path.is_dir() else path.unlink()
            freed += size
    return freed


def cache_outside(*folders: Path) -> Path:
    """The user's cache of what is read from these folders. Asking for a new one clears away those that lie unused."""
    folder = user_cache() / "repositories" / blake3(b"\0".join(map(os.fsencode, folders))).hexdigest(8)
    try:
        os.utime(folder)
    except OSError:
        remove(unused(folder.parent.glob("*")))
    return folder
