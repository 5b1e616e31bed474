"""A shard: passages and their words in one SQLite file. Files, commits and each part of the log have their own."""

import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from growmos.base import index_files, terms, tracking
from growmos.base.cache import Check, Proof
from growmos.base.store import Store
from growmos.index import database
from growmos.index.passages import Passage, gist_key


class Rows(NamedTuple):
    """A source's passages as a shard holds them. Making these is most of the work of indexing."""

    passages: list[tuple[Any, ...]]
    words: list[tuple[str, str, str]]
    labels: list[tuple[str, int]]
    # Its kind and role.
    summary: tuple[str, ...]


# A source's passages, or the reason why it has none.
Content = Iterable[Passage] | Rows | str
Sources = tuple[dict[str, str], Callable[[dict[str, str]], Iterator[tuple[str, Content]]]]

# A passage's number holds its source's in the high bits, so that a match needs no join to find its file.
SOURCE_SHIFT = 20
_FIELDS = ", ".join(Passage.__struct_fields__)
_TABLES = f"""
CREATE TABLE passages (n INTEGER PRIMARY KEY, gist, {_FIELDS});
CREATE TABLE labels (label, n, PRIMARY KEY (label, n)) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5(name, place, text, content = '', tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE TABLE summaries (source INTEGER PRIMARY KEY, kind, role, size);
CREATE INDEX passages_gist ON passages (gist)
"""
# What a word counts for in a passage's name, its place and its text.
_WEIGHTS = "4, 1, 1"
_SATURATION = 1.2  # FTS5's k1
# A term in more passages than this weighs too little to be worth scoring each of them.
_COMMON = 8000
# `counts` goes up to so many passages, or up to one in so many if that is more.
_COUNTED = 1000
_COUNTED_ONE_IN = 6
_USUAL_FIT = 0.55
_USUAL_FIT_OF_A_NAME = 0.8


def _words(passage: Passage) -> tuple[str, str, str]:
    place = f"{passage.id.rpartition('.')[0] or passage.id} {passage.title}" if passage.path else ""
    return " ".join(terms.terms(passage.name)), terms.spaced(place), terms.spaced(passage.text)


def rows_of(passages: Iterable[Passage]) -> Rows:
    """Turn a source's passages into the rows that a shard stores."""
    every = list(passages)
    return Rows(
        [(gist_key(gist) if (gist := each.gist()) else None, *msgspec.structs.astuple(each)) for each in every],
        list(map(_words, every)),
        [(label, place) for place, each in enumerate(every) for label in each.labels.split()],
        (every[0].kind, every[0].role) if every else (),
    )


class Source(msgspec.Struct, gc=False):
    """A summary of one indexed source, such as a file."""

    key: str
    kind: str
    role: str
    # In passages.
    size: int


class Shard:
    """Stores passages, and finds them by number, word or label."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._counts: dict[str, int] = {}

    def add(self, n: int, key: str, content: Content) -> str:
        """Store the passages of source `n`. Return the reason why it has none, or ""."""
        if isinstance(content, str):
            return content
        rows = content if isinstance(content, Rows) else rows_of(content)
        first = n << SOURCE_SHIFT
        self.db.executemany(
            f"INSERT INTO passages VALUES (?, ?{', ?' * len(Passage.__struct_fields__)})",
            [(number, *each) for number, each in enumerate(rows.passages, first)],
        )
        self.db.executemany(
            "INSERT INTO words (rowid, name, place, text) VALUES (?, ?, ?, ?)",
            [(number, *each) for number, each in enumerate(rows.words, first)],
        )
        labels = [(label, first + place) for label, place in rows.labels]
        self.db.executemany("INSERT OR IGNORE INTO labels VALUES (?, ?)", labels)
        if rows.passages:
            self.db.execute("INSERT INTO summaries VALUES (?, ?, ?, ?)", [n, *rows.summary, len(rows.passages)])
        return ""

    def drop(self, n: int, key: str) -> None:
        """Delete the passages of source `n`."""
        span = n << SOURCE_SHIFT, (n + 1 << SOURCE_SHIFT) - 1
        old = self.passages_of(n).items()
        # A table that keeps no content has to be told what it is to forget.
        self.db.executemany(
            "INSERT INTO words (words, rowid, name, place, text) VALUES ('delete', ?, ?, ?, ?)",
            [(number, *_words(each)) for number, each in old],
        )
        self.db.executemany(
            "DELETE FROM labels WHERE label = ? AND n = ?",
            [(label, number) for number, each in old for label in each.labels.split()],
        )
        self.db.execute("DELETE FROM passages WHERE n BETWEEN ? AND ?", span)
        self.db.execute("DELETE FROM summaries WHERE source = ?", [n])

    def _select(self, where: str, *values: object) -> dict[int, Passage]:
        rows = self.db.execute(f"SELECT n, {_FIELDS} FROM passages WHERE {where}", values)
        return {n: Passage(*fields) for n, *fields in rows}

    def passages(self, numbers: Iterable[int]) -> dict[int, Passage]:
        return self._select("n IN (SELECT value FROM json_each(?))", json.dumps(list(numbers)))

    def passages_of(self, source: int) -> dict[int, Passage]:
        """A source's passages, in their order."""
        return self._select("n BETWEEN ? AND ?", source << SOURCE_SHIFT, (source + 1 << SOURCE_SHIFT) - 1)

    def ids(self) -> dict[int, str]:
        """The id of each passage, by its number."""
        return dict(self.db.execute("SELECT n, id FROM passages"))

    def details(self, role: str) -> list[bytes]:
        """Return the JSON details of the passages with this role."""
        return [details for (details,) in self.db.execute("SELECT details FROM passages WHERE role = ?", [role])]

    @cached_property
    def size(self) -> int:
        return int(self.db.execute("SELECT total(size) FROM summaries").fetchone()[0])

    @cached_property
    def sources(self) -> dict[int, Source]:
        """Those that have passages, by number."""
        rows = self.db.execute("SELECT n, key, kind, role, size FROM sources JOIN summaries ON source = n")
        return {n: Source(*row) for n, *row in rows}

    def problems(self) -> dict[str, str]:
        """Return the reason for each source that was not indexed."""
        return dict(self.db.execute("SELECT key, problem FROM sources WHERE problem <> '' ORDER BY key"))

    def holding(self, phrase: str) -> dict[int, float]:
        """The passages with this term, or these terms in a row, and how much each is about it: BM25's 0 to 1."""
        # One character of unspaced text lies inside the indexed pairs.
        forms = self._terms("instr(term, ?)", phrase) if len(phrase) == 1 and terms.is_unspaced(phrase) else [phrase]
        found: dict[int, float] = {}
        for form in forms:
            if self.size > _COMMON and len(numbers := self.with_phrase(form)) > _COMMON:
                named = self._matching(f'name: "{form}"')
                found |= dict.fromkeys(numbers, _USUAL_FIT) | dict.fromkeys(named, _USUAL_FIT_OF_A_NAME)
                continue
            query = f"SELECT rowid, bm25(words, {_WEIGHTS}) FROM words WHERE words MATCH ?"
            if rows := self.db.execute(query, [f'"{form}"']).fetchall():
                # FTS5's own weight for the term comes out again, since rarity is taken over several shards.
                rarity = math.log((self.size - len(rows) + 0.5) / (len(rows) + 0.5))
                scale = -1 / ((1 + _SATURATION) * (rarity if rarity > 0 else 1e-6))
                found.update({n: score * scale for n, score in rows})
        return found

    def holders(self, term: str) -> int:
        """How many passages hold this term."""
        return int(self.db.execute("SELECT total(doc) FROM vocabulary WHERE term = ?", [term]).fetchone()[0])

    def naming(self, term: str) -> list[str]:
        """The ids of the passages with this term in their name."""
        query = "SELECT id FROM words JOIN passages ON n = words.rowid WHERE words MATCH ?"
        return [key for (key,) in self.db.execute(query, [f'name: "{term}"'])]

    def _matching(self, query: str) -> list[int]:
        (numbers,) = self.db.execute(
            "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", [query]
        ).fetchone()
        return msgspec.json.decode(numbers, type=list[int])

    def with_phrase(self, phrase: str) -> list[int]:
        """Return the numbers of the passages that contain the phrase."""
        return self._matching(f'"{phrase}"')

    def _terms(self, where: str, *values: str) -> list[str]:
        return [term for (term,) in self.db.execute(f"SELECT term FROM vocabulary WHERE {where}", values)]

    def counts(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many passages hold each of these terms, for those that any does.

        Counting stops where a term is too common to tell passages apart. Such a term is said to be in them all.
        """
        most = max(_COUNTED, self.size // _COUNTED_ONE_IN)
        query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        found = {}
        for term in wanted:
            if term not in self._counts:
                (count,) = self.db.execute(query, [f'"{term}"', most]).fetchone()
                self._counts[term] = count if count < most else self.size
            if self._counts[term]:
                found[term] = self._counts[term]
        return found

    def terms_from(self, start: str) -> list[str]:
        """Return the indexed terms with this prefix."""
        return self._terms("term >= ? AND term < ?", start, start + "\U0010ffff")

    def labelled(self, labels: Iterable[str]) -> list[tuple[str, int]]:
        """Return (label, passage number) for each passage with one of these labels."""
        query = "SELECT label, n FROM labels WHERE label IN (SELECT value FROM json_each(?))"
        return self.db.execute(query, [json.dumps(list(labels))]).fetchall()

    def labels_starting(self, words: Iterable[str], letters: Iterable[str]) -> set[str]:
        """The labels whose first word is one of `words`, or which start with one of `letters`."""
        query = "SELECT label FROM json_each(?) CROSS JOIN labels ON label >= value AND label < value || ?"
        # A hyphen joins a label's words, and a full stop is the next character after it.
        ranges = (words, "."), (letters, "\U0010ffff")
        return {row[0] for starts, end in ranges for row in self.db.execute(query, [json.dumps(list(starts)), end])}

    def labelled_from(self, start: str) -> list[int]:
        """Return the numbers of the passages that have a label with this prefix."""
        query = "SELECT n FROM labels WHERE label >= ? AND label < ?"
        return [n for (n,) in self.db.execute(query, [start, start + "\U0010ffff"])]

    def gists(self, numbers: Iterable[int] | None = None) -> dict[int, int]:
        """The key of each passage's vector."""
        if numbers is None:
            return dict(self.db.execute("SELECT n, gist FROM passages WHERE gist NOT NULL"))
        query = "SELECT n, gist FROM passages WHERE n IN (SELECT value FROM json_each(?)) AND +gist NOT NULL"
        return dict(self.db.execute(query, [json.dumps(list(numbers))]))

    @property
    def file(self) -> str:
        """Empty for a shard that is only in memory."""
        return str(self.db.execute("PRAGMA database_list").fetchone()[2])


# Gives the passages that a shard lacks, or None if it is too far behind.
TopUp = Callable[[Shard], list[Passage] | None]


def _add_until_the_next_survey(store: Store, db: sqlite3.Connection, passages: list[Passage]) -> None:
    """No survey lists these sources, so the next one drops them."""
    if not passages:
        return
    added = {f"added {passage.id}": [passage] for passage in passages}
    stamps = dict(db.execute("SELECT key, stamp FROM sources")) | dict.fromkeys(added, "added")
    database.follow(store, db, stamps, lambda wanted: (("added", added.get(key, [])) for key in wanted), Shard(db))


def open_shard(
    store: Store,
    name: str,
    survey: Callable[[], Sources],
    check: Check | None = None,
    given: str = "",
    top_up: TopUp | None = None,
) -> AbstractContextManager[Shard]:
    """Open a shard, brought up to date. `survey` gives each source's stamp and the means to read them.

    With a `check`, the survey is spared while `given` and the inputs that it read are unchanged. With `top_up`,
    the survey is left to the next reader if that gives the few passages which are missing.
    """

    def is_current(state: str) -> bool:
        if not (check and state):
            return False
        made_for, proof = msgspec.json.decode(state, type=tuple[str, Proof])
        return made_for == given and check.holds(proof)

    def refresh(db: sqlite3.Connection) -> Shard:
        if top_up and (missing := top_up(Shard(db))) is not None:
            tracking.distrust()
            _add_until_the_next_survey(store, db, missing)
        elif check is None:
            tracking.distrust()
            database.follow(store, db, *survey(), Shard(db))
        elif not is_current(database.state_of(db)):
            with tracking.recording() as reads:
                stamps, read = survey()
            proof = check.proof(reads)
            state = "" if proof is None else msgspec.json.encode([given, proof]).decode()
            database.follow(store, db, stamps, read, Shard(db), state)
        return Shard(db)

    return index_files.opened(store, name, _TABLES, refresh)


@contextmanager
def shard_of(passages: Iterable[Passage]) -> Iterator[Shard]:
    """A shard in memory, for a few passages that are in hand."""

    def refresh(db: sqlite3.Connection) -> Shard:
        db.execute("INSERT INTO sources (n, key) VALUES (1, '')")
        Shard(db).add(1, "", passages)
        return Shard(db)

    db, shard = index_files.refreshed(":memory:", _TABLES, refresh)
    with closing(db):
        yield shard
