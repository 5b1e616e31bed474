"""Vectors, kept for the user by model and text, so that no branch or worktree embeds a text twice."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from growmos.base.background import start_detached
from growmos.base.cache_folders import user_cache
from growmos.base.store import untracked
from growmos.index.model import Model, embedder
from growmos.index.passages import gist_key
from growmos.index.shards import Shard

# About 400 MB. Past it the oldest go, and are made again if they are still wanted.
_MOST_KEPT = 500_000
_BATCH = 64
# A text's vector never changes, so a server reads each once.
_in_memory: defaultdict[Path, dict[int, bytes]] = defaultdict(dict)
_MOST_IN_MEMORY = 60_000


class Vectors:
    """Nothing here fails: a vector that cannot be read or kept is only missing."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.file = user_cache() / "vectors" / f"{model.key()}.sqlite"

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection | None]:
        db = None
        try:
            with suppress(OSError, sqlite3.OperationalError):
                self.file.parent.mkdir(parents=True, exist_ok=True)
                db = sqlite3.connect(self.file, timeout=2)
            yield db
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # damaged
                with suppress(OSError):
                    self.file.unlink()
        finally:
            if db:
                db.close()

    def _read(self, columns: str, keys: Iterable[int]) -> list[Any]:
        query = f"SELECT {columns} FROM json_each(?) AS wanted JOIN vectors ON vectors.key = wanted.value"
        with self._connection() as db:
            if db:
                return db.execute(query, [json.dumps(sorted(set(keys)))]).fetchall()
        return []

    def get(self, keys: Iterable[int]) -> dict[int, bytes]:
        wanted, known = set(keys), _in_memory[self.file]
        if len(known) > _MOST_IN_MEMORY:
            known = _in_memory[self.file] = {}
        known.update(self._read("vectors.key, vector", wanted.difference(known)))
        return {key: known[key] for key in wanted.intersection(known)}

    def held(self, keys: Iterable[int]) -> set[int]:
        return {key for (key,) in self._read("vectors.key", keys)}

    def make(self, texts: Sequence[str], threads: int = 1) -> dict[int, bytes]:
        embed = embedder(self.model).embed
        with ThreadPoolExecutor(threads) as pool:
            made = {
                gist_key(text): vector.astype("<f2").tobytes()
                for text, vector in zip(texts, pool.map(embed, texts), strict=True)
            }
        with self._connection() as db:
            if db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("CREATE TABLE IF NOT EXISTS vectors (key UNIQUE, vector)")
                db.executemany("REPLACE INTO vectors VALUES (?, ?)", made.items())
                db.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [_MOST_KEPT])
                db.commit()
        return made

    def lacking(self, shard: Shard) -> list[int]:
        """The shard's passages that wait for a vector."""
        gists = shard.gists()
        held = self.held(gists.values())
        return [n for n, key in gists.items() if key not in held]

    def backlog(self, shard: Shard) -> list[str]:
        """The texts to embed, prose before code."""
        waiting = sorted(shard.passages(self.lacking(shard)).values(), key=lambda each: each.kind == "code")
        return list(dict.fromkeys(each.gist() for each in waiting))

    def fill(
        self, texts: Sequence[str], threads: int = 1, track: Callable[[Iterable[Any], str], Iterable[Any]] = untracked
    ) -> None:
        for place in track(range(len(texts)), "embedding"):
            if place % _BATCH == 0:
                batch = texts[place : place + _BATCH]
                held = self.held(map(gist_key, batch))  # Another process may be at the same work.
                self.make([text for text in batch if gist_key(text) not in held], threads)

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Whether no other process fills in the background. The lock goes with the process that holds it."""
        try:
            lock = sqlite3.connect(self.file.with_suffix(".lock"), timeout=0, isolation_level=None)
        except sqlite3.Error:
            yield False
            return
        with closing(lock):
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.Error:
                yield False
            else:
                yield True

    def fill_in_background(self, shards: Iterable[Shard]) -> None:
        with self.turn() as is_free:
            files = [shard.file for shard in shards if shard.file and is_free]
        if files:
            start_detached("growmos.index.vectors", str(self.model.folder), self.model.name, *files)


def _main(folder: str, name: str, *files: str) -> None:
    """The background process. It writes nothing but vectors, so the repository may go away under it."""
    if sys.platform != "win32":
        os.nice(19)
    vectors = Vectors(Model(Path(folder), name))
    with vectors.turn() as is_mine:
        for file in files if is_mine else ():
            with closing(sqlite3.connect(f"{Path(file).as_uri()}?mode=ro", uri=True, timeout=60)) as db:
                texts = vectors.backlog(Shard(db))
            vectors.fill(texts)


if __name__ == "__main__":
    _main(*sys.argv[1:])
