"""Folds events into a database. A rebuild and a catch-up run the same SQL, over different keys."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection

from growmos.events import kinds
from growmos.events.envelope import Event, decoder
from growmos.projections.definitions import definitions, sql
from growmos.projections.fold import Folded
from growmos.projections.literals import among, literal

# Up to this many keys go into the SQL as constants, which DuckDB pushes down into its scans.
_FEW_KEYS = 200
_BATCH_EVENTS = 10_000
_EVENT_COLUMNS = dict.fromkeys(("id", "at", "by", "kind", "file"), "VARCHAR") | {
    "clock": "BIGINT",
    "data": "JSON",
    "line": "INTEGER",
}


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """DuckDB takes the GIL between its tasks, and by default would wait 5 ms for it each time."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class Builder:
    """Loads events and derives the tables from them, in one transaction."""

    def __init__(self, db: DuckDBPyConnection, scratch: Path | None) -> None:
        self.db = db.execute("BEGIN")
        self.scratch = scratch
        # None once an event changes the meaning of others, or there are too many keys to list.
        self.touched: set[str] | None = set()
        self.has_control = False
        self.fed: set[str] = set()

    def create(self) -> None:
        """Create the empty tables and the views."""
        self.db.execute(sql("staging"))
        self.db.execute("CREATE OR REPLACE TEMP MACRO in_scope(key) AS false")
        for name, query, stale, _ in definitions():
            if stale:
                self.db.execute(f"CREATE TABLE {name} AS {query} LIMIT 0")
            else:
                self.db.execute(f"CREATE VIEW {name} AS {query}")

    def stage(self, events: Iterable[Event]) -> None:
        """Load validated events. DuckDB takes one batch while Python reads the next."""
        encoder = msgspec.json.Encoder()
        fresh = self._noting(events)
        ((held,),) = self.db.execute("SELECT count(*) FROM log").fetchall()
        with _quick_thread_switches(), ThreadPoolExecutor(1) as loader:
            loading: Future[None] | None = None
            while batch := encoder.encode_lines(islice(fresh, _BATCH_EVENTS)):
                if loading:
                    loading.result()
                loading = loader.submit(self._load, batch, held)
            if loading:
                loading.result()

    def _load(self, batch: bytes, held: int) -> None:
        self.db.execute(sql("batch").replace("$events", self._table([batch], _EVENT_COLUMNS)), {"held": held})
        self.db.execute(sql("stage") + "DROP TABLE batch")

    def _noting(self, events: Iterable[Event]) -> Iterator[Event]:
        """Each event once, with a note of what it touches."""
        seen: set[str] = set()
        for event in events:
            if event.id in seen:
                continue
            seen.add(event.id)
            data = event.data
            if isinstance(data, kinds.Control) or (isinstance(data, kinds.Extraction) and data.supersedes):
                self.has_control = True
                self.touched = None
            elif self.touched is not None and data.FEEDS:
                self.fed.update(data.FEEDS)
                self.touched.update(data.keys(event.id))
                if len(self.touched) > _FEW_KEYS:
                    self.touched = None
            yield event

    def holds_any(self, events: Iterable[str]) -> bool:
        """Whether the database holds any of these events, not counting redactions."""
        query = "SELECT 1 FROM log WHERE id IN (SELECT unnest(?::VARCHAR[])) AND kind <> 'redact'"
        return bool(self.db.execute(query, [list(events)]).fetchall())

    def derive(self) -> None:
        """Bring every table up to date with what was staged, and commit."""
        if self.has_control:
            self._fold_control_events()
        if self.touched == set():
            self.db.execute("COMMIT")
            return
        self._set_scope(self.touched)
        logged = {kind for (kind,) in self.db.execute("SELECT DISTINCT kind FROM log").fetchall()}
        for table, query, stale, needs in definitions():
            if stale and (self.touched is None or table in self.fed) and needs in (None, *logged):
                self.db.execute(f"DELETE FROM {table} WHERE {stale}; INSERT INTO {table} {query}")
        if self.touched is None:
            self.db.execute("DELETE FROM components")
        if self.touched is None or "relations" in self.fed:
            self._join_components()
        self.db.execute("COMMIT")

    def _set_scope(self, written: set[str] | None) -> None:
        test = "true"
        if written is not None:
            merged = f"SELECT entity FROM identity WHERE written IN ({', '.join(map(literal, written))})"
            keys = written.union(entity for (entity,) in self.db.execute(merged).fetchall())
            test = f"key IN ({', '.join(map(literal, keys))})"
        self.db.execute(f"CREATE OR REPLACE TEMP MACRO in_scope(key) AS {test}")

    def _fold_control_events(self) -> None:
        # `data` is our own encoding, in which an empty list is left out.
        rows = self.db.execute(
            f"""SELECT id, kind, data FROM log
            WHERE {among("kind", kinds.names_of(kinds.Control))}
                OR ({among("kind", kinds.names_of(kinds.Extraction))} AND contains(data, '"supersedes":['))
            ORDER BY clock, id"""
        ).fetchall()
        folded = Folded([(event_id, decoder(kind).decode(data)) for event_id, kind, data in rows])
        self.db.execute("DELETE FROM identity; DELETE FROM fates; DELETE FROM endings")
        self._insert("identity", 3, folded.identity.rows())
        self._insert("fates", 4, ((key, *msgspec.structs.astuple(fate)) for key, fate in folded.fates.items()))
        self._insert("endings", 4, ((*key, ended_by) for key, ended_by in folded.endings.items()))

    def _join_components(self) -> None:
        """Give new entities a component of their own, then unite those that an edge in scope joins."""
        self.db.execute(
            """INSERT INTO components SELECT id, id FROM entities
            WHERE in_scope(id) AND id NOT IN (SELECT entity FROM components WHERE in_scope(entity));
            SELECT tail.component, head.component FROM relations
            JOIN components AS tail ON tail.entity = source JOIN components AS head ON head.entity = target
            WHERE in_scope(source) AND in_scope(target) AND tail.component <> head.component"""
        )
        parent: dict[str, str] = {}

        def root(label: str) -> str:
            while (above := parent.get(label)) is not None:
                parent[label] = label = parent.get(above, above)
            return label

        for tail, head in self._fetched():
            tail, head = root(tail), root(head)
            if tail < head:
                parent[head] = tail
            elif head < tail:
                parent[tail] = head
        if relabelled := self._spooled(2, [(label, root(label)) for label in list(parent)]):
            # Far quicker than an UPDATE of a text column.
            self.db.execute(
                f"""CREATE TEMP TABLE moved AS SELECT entity, c1 FROM components JOIN ({relabelled}) ON component = c0;
                DELETE FROM components WHERE entity IN (SELECT entity FROM moved);
                INSERT INTO components FROM moved; DROP TABLE moved"""
            )

    def _fetched(self) -> Iterator[Any]:
        while rows := self.db.fetchmany(10_000):
            yield from rows

    def _insert(self, table: str, width: int, rows: Iterable[Sequence[object]]) -> None:
        if select := self._spooled(width, rows):
            self.db.execute(f"INSERT INTO {table} {select}")

    def _spooled(self, width: int, rows: Iterable[Sequence[object]]) -> str | None:
        """A SELECT of the rows, as text columns c0, c1…, or None where there are none."""
        encoder = msgspec.json.Encoder()
        remaining = iter(rows)
        batches = iter(lambda: encoder.encode_lines({"row": row} for row in islice(remaining, 5000)), b"")
        first = next(batches, None)
        if not first:
            return None
        columns = ", ".join(f"row[{index + 1}] AS c{index}" for index in range(width))
        return f"SELECT {columns} FROM {self._table(chain([first], batches), {'row': 'VARCHAR[]'})}"

    def _table(self, lines: Iterable[bytes], columns: dict[str, str]) -> str:
        """Lines of JSON as a table, good until the next call. A file is the quicker way, where one can be written."""
        shape = msgspec.json.encode(columns).decode()
        if self.scratch is None:
            self.db.execute("SET VARIABLE lines = ?", [b"".join(lines).decode().rstrip("\n")])
            each = "SELECT unnest(string_split(getvariable('lines'), chr(10))) AS text"
            return f"(SELECT unnest(from_json(text, {literal(shape)})) FROM ({each}))"
        with open(self.scratch, "wb") as file:
            file.writelines(lines)
        types = ", ".join(f'"{name}": {literal(type_)}' for name, type_ in columns.items())
        options = f"format = 'newline_delimited', columns = {{{types}}}, maximum_object_size = 33554432"
        return f"read_json({literal(str(self.scratch))}, {options})"
