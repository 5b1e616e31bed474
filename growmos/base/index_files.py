"""The index's SQLite files, which are made when they are missing and made again when they are damaged."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import msgspec

from growmos.base.cache_folders import remove
from growmos.base.errors import GrowmosError
from growmos.base.stamps import code_version
from growmos.base.store import Store

T = TypeVar("T")
P = ParamSpec("P")

_TABLES = """
CREATE TABLE sources (n INTEGER PRIMARY KEY, key UNIQUE, stamp, digest, problem);
CREATE TABLE state (state);
"""
# SQLite keeps no checksums, so changed bytes may also show as values that make no sense.
_DAMAGE = (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError, LookupError, TypeError, StopIteration)
_LOCK_SECONDS = 600


class Damaged(GrowmosError):
    pass


def _version(db: sqlite3.Connection) -> int:
    """Goes up with each of our writes."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """One transaction. Every write goes through it, or the file would seem to have been changed from outside."""
    db.execute("BEGIN IMMEDIATE")
    yield
    db.execute(f"PRAGMA user_version = {_version(db) + 1}")
    db.execute("COMMIT")


def _check_seal(db: sqlite3.Connection, file: Path | str) -> None:
    """A file that changed while its version did not was written by something else. Call it inside a transaction."""
    if isinstance(file, Path):
        # The seal is all in a name, which is neither torn nor damaged along with the file.
        status = file.stat()
        written = f"{file.name}.{_version(db)}.{status.st_ino}"
        seal = file.with_name(f"{written}.{status.st_mtime_ns}.seal")
        if not os.path.lexists(seal):
            others = [each for each in file.parent.glob(f"{file.name}.*.seal") if each != seal]
            if any(each.name.startswith(f"{written}.") for each in others):
                raise sqlite3.DatabaseError("the file was changed from outside")
            remove(others)
            with suppress(OSError):
                seal.touch()


def _file(store: Store, name: str) -> Path:
    folder = store.make_cache() / "index"
    file = folder / f"{name}-{code_version()}.sqlite"
    if folder.is_symlink() or file.is_symlink():
        raise GrowmosError(f"{folder} is or holds a link", "remove the link")
    if not file.exists():
        folder.mkdir(exist_ok=True)
        remove(old for old in folder.glob(f"{name}-*") if not old.name.startswith(file.name))
    return file


def discard(store: Store, name: str = "*") -> None:
    folder = store.cache / "index"
    if not store.cache.is_symlink() and not folder.is_symlink():
        remove((*folder.glob(f"{name}-*.sqlite"), *folder.glob(f"{name}-*.seal")))


def refreshed(
    file: Path | str, tables: str, refresh: Callable[[sqlite3.Connection], T]
) -> tuple[sqlite3.Connection, T]:
    db = sqlite3.connect(file, timeout=_LOCK_SECONDS, isolation_level=None)
    try:
        # What a power cut leaves half written is rebuilt, so nothing waits for the disk.
        db.execute("PRAGMA synchronous = OFF")
        if not _version(db):
            db.execute("BEGIN IMMEDIATE")
            if not _version(db):
                for statement in [*(_TABLES + tables).split(";"), "PRAGMA user_version = 1"]:
                    db.execute(statement)
            db.execute("COMMIT")
        db.execute("BEGIN")
        _check_seal(db, file)
        db.execute("COMMIT")
        made = refresh(db)
        db.execute("BEGIN")  # One view for the whole question, whatever another process refreshes.
        _check_seal(db, file)
        return db, made
    except BaseException:
        db.close()
        raise


def _cannot_write(error: Exception) -> bool:
    codes = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_PERM")
    return isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(codes)


@contextmanager
def opened(store: Store, name: str, tables: str, refresh: Callable[[sqlite3.Connection], T]) -> Iterator[T]:
    """What `refresh` makes of the named file. A reader holds up writers, so open several in their names' order."""
    for _ in range(2):
        try:
            db, made = refreshed(_file(store, name), tables, refresh)
            break
        except (OSError, *_DAMAGE) as error:
            if not _cannot_write(error):
                discard(store, name)
    else:  # A read still works where the cache cannot be written, though nothing is kept for the next.
        db, made = refreshed(":memory:", tables, refresh)
    try:
        with closing(db):
            yield made
    except (Damaged, *_DAMAGE) as error:
        discard(store, name)
        if isinstance(error, Damaged):
            raise
        raise Damaged(f"the index was damaged ({error!r}), and is dropped", "run the command again") from error


def mending(read: Callable[P, T]) -> Callable[P, T]:
    """Run a read again where it meets damage halfway."""

    @wraps(read)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return read(*arguments, **options)
        except Damaged:
            return read(*arguments, **options)

    return run
