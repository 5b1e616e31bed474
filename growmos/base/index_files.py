"""The index's SQLite files, which are made when they are missing and made again when they are damaged."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import msgspec

from growmos.base.cache_folders import remove
from growmos.base.errors import GrowmosError
from growmos.base.stamps import code_version
from growmos.base.store import Store, print_warning

T = TypeVar("T")
P = ParamSpec("P")

_TABLES = """
CREATE TABLE sources (n INTEGER PRIMARY KEY, key UNIQUE, stamp, digest, problem);
CREATE TABLE state (state);
"""
# SQLite keeps no checksums, so changed bytes may also show as values that make no sense.
_DAMAGE = (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError, LookupError, TypeError, StopIteration)
# How long a statement waits for another process before it says so, and how long in all.
_QUIET_SECONDS = 2.0
_LOCK_SECONDS = 120


class Damaged(GrowmosError):
    """A read met damage halfway. The file is gone, so the read can be run again."""


def _error_name(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


class _Connection(sqlite3.Connection):
    """A connection that says when it waits for another process."""

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        deadline = None
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if not _error_name(error).startswith("SQLITE_BUSY"):
                    raise
                if deadline is None:
                    deadline = time.monotonic() + _LOCK_SECONDS
                    # Not `Store.warn`, whose callers may hold warnings back until the end, or cache them.
                    print_warning(f"waiting up to {_LOCK_SECONDS} s for another growmos process that has the index")
                if time.monotonic() > deadline:
                    raise


def _version(db: sqlite3.Connection) -> int:
    """Return the file's version number, which goes up with each of our writes."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """One transaction. Every write goes through it, or the file would seem to have been changed from outside."""
    # Exclusive, so that all waiting is done here. SQLite would wait unseen whenever it spilled its cache.
    db.execute("BEGIN EXCLUSIVE")
    yield
    db.execute(f"PRAGMA user_version = {_version(db) + 1}")
    db.execute("COMMIT")


def _check_seal(db: sqlite3.Connection, file: Path | str) -> None:
    """Raise if the file changed while its version did not, as by another program. Call it inside a transaction."""
    if not isinstance(file, Path):
        return
    # The seal is all in a name, which is neither torn nor damaged along with the file.
    status = file.stat()
    written = f"{file.name}.{_version(db)}.{status.st_ino}"
    seal = file.with_name(f"{written}.{status.st_mtime_ns}.seal")
    if os.path.lexists(seal):
        return
    others = [each for each in file.parent.glob(f"{file.name}.*.seal") if each != seal]
    if any(each.name.startswith(f"{written}.") for each in others):
        raise sqlite3.DatabaseError("the file was changed from outside")
    remove(others)
    with suppress(OSError):
        seal.touch()


def _file(store: Store, name: str) -> Path:
    """Return the path of the named index, and remove those that other versions of growmos wrote."""
    folder = store.make_cache() / "index"
    file = folder / f"{name}-{code_version()}.sqlite"
    if folder.is_symlink() or file.is_symlink():
        raise GrowmosError(f"{folder} is or holds a link", "remove the link")
    if not file.exists():
        folder.mkdir(exist_ok=True)
        remove(old for old in folder.glob(f"{name}-*") if not old.name.startswith(file.name))
    return file


def discard(store: Store, name: str = "*") -> None:
    """Delete the named index, or all of them."""
    folder = store.cache / "index"
    if not store.cache.is_symlink() and not folder.is_symlink():
        remove((*folder.glob(f"{name}-*.sqlite"), *folder.glob(f"{name}-*.seal")))


def refreshed(
    file: Path | str, tables: str, refresh: Callable[[sqlite3.Connection], T]
) -> tuple[sqlite3.Connection, T]:
    """Open or create a file, and run `refresh` on it. Returns the connection, inside a read, and the result."""
    db = sqlite3.connect(file, timeout=_QUIET_SECONDS, isolation_level=None, factory=_Connection)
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


def is_unavailable(error: Exception, file: Path) -> bool:
    """Whether the error comes from permissions, the disk or a lock, rather than from damage to the file."""
    if _error_name(error) == "SQLITE_READONLY":  # A damaged header can say so too.
        return not os.access(file, os.W_OK)
    codes = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_PERM")
    return isinstance(error, OSError) or _error_name(error).startswith(codes)


def _open_somehow(
    store: Store, name: str, tables: str, refresh: Callable[[sqlite3.Connection], T]
) -> tuple[sqlite3.Connection, T]:
    """Open the file, or a new one if it is damaged. Where it cannot be written, build the index in memory."""
    for _ in range(2):
        try:
            file = _file(store, name)
        except OSError:
            break
        try:
            return refreshed(file, tables, refresh)
        except FileNotFoundError:  # Another process has just discarded it.
            continue
        except (OSError, *_DAMAGE) as error:
            if _error_name(error) == "SQLITE_READONLY_DBMOVED":  # The same.
                continue
            if is_unavailable(error, file):
                break
            discard(store, name)
    return refreshed(":memory:", tables, refresh)


@contextmanager
def opened(store: Store, name: str, tables: str, refresh: Callable[[sqlite3.Connection], T]) -> Iterator[T]:
    """Yield what `refresh` makes of the named file. A reader holds up writers, so open several in name order."""
    db, made = _open_somehow(store, name, tables, refresh)
    try:
        with closing(db):
            yield made
    except (Damaged, *_DAMAGE) as error:
        discard(store, name)
        if isinstance(error, Damaged):
            raise
        raise Damaged(f"the index was damaged ({error!r}), and is dropped", "run the command again") from error


def mending(read: Callable[P, T]) -> Callable[P, T]:
    """Decorate a read, so that it is run once more if it meets a damaged index halfway."""

    @wraps(read)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return read(*arguments, **options)
        except Damaged:
            return read(*arguments, **options)

    return run
