"""Brings a file of the index up to date with the sources that it mirrors."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from typing import Protocol, TypeVar

from growmos.base.index_files import mending as mending
from growmos.base.index_files import writing
from growmos.base.store import Store

T = TypeVar("T")
Taken = TypeVar("Taken", contravariant=True)


class Rows(Protocol[Taken]):
    """What one file of the index makes of a source's content."""

    def add(self, n: int, key: str, content: Taken) -> str:
        """Returns what is wrong with the source, if anything."""

    def drop(self, n: int, key: str) -> None: ...


def follow(
    store: Store,
    db: sqlite3.Connection,
    stamps: Mapping[str, str],
    read: Callable[[dict[str, str]], Iterator[tuple[str, T]]],
    rows: Rows[T],
    state: str = "",
) -> int:
    """Make the database hold these sources and no others, in one transaction. Returns how many were added.

    `read` gives a digest and the content for each key whose stamp is new, or empty and so not to be trusted. It is
    told the digests that are held, whose content is not needed again.
    """
    if all(stamps.values()) and stamps == dict(db.execute("SELECT key, stamp FROM sources")) and state == state_of(db):
        return 0
    with writing(db):
        known = {key: rest for key, *rest in db.execute("SELECT key, n, stamp, digest FROM sources")}
        for key in known.keys() - stamps.keys():
            rows.drop(known[key][0], key)
            db.execute("DELETE FROM sources WHERE key = ?", [key])
        doubted = {
            key: known[key][2] if key in known else ""
            for key, stamp in stamps.items()
            if not stamp or key not in known or stamp != known[key][1]
        }
        added = 0
        for key, (digest, content) in zip(store.track(doubted, "indexing"), read(doubted), strict=True):
            if key in known:
                n, _, old_digest = known[key]
            else:
                n = db.execute("INSERT INTO sources (key) VALUES (?)", [key]).lastrowid
                old_digest = None
            assert n is not None
            if digest != old_digest:
                if key in known:
                    rows.drop(n, key)
                db.execute("UPDATE sources SET problem = ? WHERE n = ?", [rows.add(n, key, content), n])
                added += 1
            db.execute("UPDATE sources SET stamp = ?, digest = ? WHERE n = ?", [stamps[key], digest, n])
        db.execute("REPLACE INTO state (rowid, state) VALUES (1, ?)", [state])
    return added


def state_of(db: sqlite3.Connection) -> str:
    """What the last `follow` was told: what its sources were derived from, which saves listing them again."""
    return str(next(db.execute("SELECT state FROM state"), [""])[0])
