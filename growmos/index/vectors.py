"""Stores vectors for the user by model and text, so that no branch or worktree embeds a text twice."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

from growmos.base.background import start_detached
from growmos.base.cache_folders import make_private, remove, user_cache
from growmos.base.errors import GrowmosError
from growmos.base.index_files import is_unavailable
from growmos.base.store import print_warning, untracked
from growmos.index.model import Model, embedder
from growmos.index.passages import gist_key
from growmos.index.shards import Shard

# About 400 MB. Past it the oldest go, and are made again if they are still wanted.
_MAX_STORED = 500_000
_BATCH = 64
# A text's vector never changes, so a server reads each once.
_in_memory: defaultdict[Path, dict[int, bytes]] = defaultdict(dict)
_MAX_IN_MEMORY = 60_000
_SELECT = """SELECT wanted.value, vector, checksum
    FROM json_each(?) AS wanted JOIN vectors ON vectors.key = wanted.value"""


def _checksum(key: int, vector: bytes) -> int:
    """It covers the key too, since a damaged file can lead from one key to another's vector."""
    return crc32(vector, key & 0xFFFFFFFF)


def _verified(db: sqlite3.Connection, keys: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """Yield the stored vectors for these keys. SQLite keeps no checksums, so each row has its own."""
    for key, vector, checksum in db.execute(_SELECT, [json.dumps(sorted(set(keys)))]):
        if not isinstance(vector, bytes) or checksum != _checksum(key, vector):
            raise sqlite3.DatabaseError("a vector differs from its checksum")
        yield key, vector


class Vectors:
    """One model's stored vectors. One that cannot be read or stored is only missing."""

    def __init__(self, model: Model, warn: Callable[[str], None] = print_warning) -> None:
        self.model = model
        self.warn = warn
        # The 2 is the table's layout. Release 0.2.0 may still use the file without it.
        self.file = user_cache() / "vectors" / f"{model.key()}-2.sqlite"

    def _transaction(self, work: Callable[[sqlite3.Connection], object]) -> bool:
        """Run `work` on the file and commit. A damaged file is replaced. Returns False if the file cannot be used."""
        for _ in range(2):
            try:
                make_private(self.file.parent)
                with closing(sqlite3.connect(self.file, timeout=2)) as db:
                    db.execute("PRAGMA synchronous = OFF")
                    db.execute("CREATE TABLE IF NOT EXISTS vectors (key UNIQUE, vector, checksum)")
                    work(db)
                    db.commit()
                return True
            # An error that quotes a damaged schema may not be UTF-8, and a damaged length may be huge.
            except (OSError, sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
                if is_unavailable(error, self.file):
                    break
                remove([self.file])
                self.warn("the stored vectors were damaged, and are made again")
        return False

    def get(self, keys: Iterable[int]) -> dict[int, bytes]:
        """Return the vector for each of these keys that has one."""
        wanted = set(keys)
        if len(_in_memory[self.file]) > _MAX_IN_MEMORY:
            _in_memory[self.file] = {}
        known = _in_memory[self.file]
        self._transaction(lambda db: known.update(_verified(db, wanted.difference(known))))
        return {key: known[key] for key in wanted.intersection(known)}

    def stored_keys(self, keys: Iterable[int]) -> set[int]:
        """Return those of the keys whose vectors are in the file."""
        wanted = set(keys)
        stored: set[int] = set()

        def read(db: sqlite3.Connection) -> None:
            stored.update([key for key, _ in _verified(db, wanted)])

        self._transaction(read)
        return stored

    def make(self, texts: Sequence[str], threads: int = 1) -> dict[int, bytes]:
        """Embed the texts, store their vectors if that is possible, and return them by key."""
        made = self._embed(texts, threads)
        self._store(made)
        return made

    def _embed(self, texts: Sequence[str], threads: int) -> dict[int, bytes]:
        made = {}
        with ThreadPoolExecutor(threads) as pool:
            for text, vector in zip(texts, pool.map(embedder(self.model).embed, texts), strict=True):
                made[gist_key(text)] = vector.astype("<f2").tobytes()
        return made

    def _store(self, vectors: dict[int, bytes]) -> bool:
        def write(db: sqlite3.Connection) -> None:
            rows = [(key, vector, _checksum(key, vector)) for key, vector in vectors.items()]
            db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            db.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [_MAX_STORED])
            if dict(_verified(db, vectors)) != vectors:
                raise sqlite3.DatabaseError("the file loses what is written to it")

        return self._transaction(write)

    def require_writable(self) -> None:
        """Raise if vectors cannot be stored, so that no long work is started for nothing."""
        if not self._store({}) and not all(os.access(path, os.W_OK) for path in (self.file, self.file.parent)):
            raise self._cannot_store()

    def _cannot_store(self) -> GrowmosError:
        return GrowmosError(f"cannot keep vectors in {self.file}", "check its permissions and the disk's space")

    def lacking(self, shard: Shard) -> list[int]:
        """Return the numbers of the shard's passages that have no vector yet."""
        gists = shard.gists()
        stored = self.stored_keys(gists.values())
        return [number for number, key in gists.items() if key not in stored]

    def backlog(self, shard: Shard) -> list[str]:
        """Return the shard's texts that are still to be embedded, prose before code."""
        waiting = sorted(shard.passages(self.lacking(shard)).values(), key=lambda each: each.kind == "code")
        return list(dict.fromkeys(each.gist() for each in waiting))

    def fill(
        self, texts: Sequence[str], threads: int = 1, track: Callable[[Iterable[Any], str], Iterable[Any]] = untracked
    ) -> None:
        """Embed and store the texts in batches. Raises at the first batch that cannot be stored."""
        for place in track(range(len(texts)), "embedding"):
            if place % _BATCH:
                continue
            batch = texts[place : place + _BATCH]
            stored = self.stored_keys(map(gist_key, batch))  # Another process may be at the same work.
            missing = [text for text in batch if gist_key(text) not in stored]
            if not self._store(self._embed(missing, threads)):
                raise self._cannot_store()

    @contextmanager
    def background_lock(self) -> Iterator[bool]:
        """Try to take the lock on filling in the background, and say if that worked. It ends with its process."""
        with ExitStack() as stack:
            try:
                lock = sqlite3.connect(self.file.with_suffix(".lock"), timeout=0, isolation_level=None)
                stack.callback(lock.close)
                lock.execute("BEGIN IMMEDIATE")
                is_taken = True
            except sqlite3.Error as error:
                is_taken = False
                if not is_unavailable(error, self.file):  # Damaged. The file holds nothing, so the next try works.
                    stack.close()
                    remove([self.file.with_suffix(".lock")])
            yield is_taken

    def fill_in_background(self, shards: Iterable[Shard]) -> None:
        """Start a process that embeds the shards' backlog, unless one is running. Raises if it could keep nothing."""
        self.require_writable()
        with self.background_lock() as is_free:
            files = [shard.file for shard in shards if shard.file]
        if files and is_free:
            start_detached("growmos.index.vectors", str(self.model.folder), self.model.name, *files)


def _main(folder: str, name: str, *files: str) -> None:
    """The background process. It writes nothing but vectors, so the repository may go away under it."""
    if sys.platform != "win32":
        os.nice(19)
    vectors = Vectors(Model(Path(folder), name))
    with vectors.background_lock() as is_mine:
        if not is_mine:
            return
        for file in files:
            with closing(sqlite3.connect(f"{Path(file).as_uri()}?mode=ro", uri=True, timeout=60)) as db:
                texts = vectors.backlog(Shard(db))
            vectors.fill(texts)


if __name__ == "__main__":
    _main(*sys.argv[1:])
