"""The row types of `export`, `show` and `diff`, and functions that read them. Each `where` is an SQL condition."""

from typing import Any, Protocol

import msgspec


class Tables(Protocol):
    def rows(self, sql: str, *parameters: object) -> list[Any]: ...


class Marked(msgspec.Struct, kw_only=True):
    # Marks depend on the working tree too, so `Marker` fills them in. An entity's are those of its description.
    marks: list[str] = []


class Entity(Marked):
    """An entity. `degree` counts its edges, and `provisional` means that its name awaits resolution."""

    id: str
    name: str
    type: str
    description: str
    sources: list[str]
    mentions: int
    provisional: bool
    created: str | None
    updated: str | None
    schema_version: int
    degree: int


class Relation(Marked):
    """An edge between two entity ids. `when` has the start and end of its period, if any was given."""

    id: str
    source: str
    predicate: str
    target: str
    sources: list[str]
    confidence: int
    when: dict[str, str | None] | None
    created: str | None
    updated: str | None
    schema_version: int


RELATION = """id, source, predicate, target, sources, confidence,
    if(coalesce(valid_from, valid_to) IS NULL, NULL, {start: valid_from, "end": valid_to}),
    created, updated, schema_version"""


class Alias(msgspec.Struct):
    alias: str
    type: str
    entity: str


class Source(msgspec.Struct):
    id: str
    ref: str
    kind: str
    status: str
    title: str


class Profile(Marked):
    entity: str
    summary: str
    key_facts: list[str]
    time_range: dict[str, str | None]
    stale: bool
    by: str
    ts: str | None


class JournalEntry(msgspec.Struct):
    id: str
    at: str | None
    author: str
    text: str
    kind: str
    files: list[str]


class StoredRecord(Marked):
    """A lesson as it is exported."""

    id: str
    domain: str
    type: str
    status: str
    about: list[str]
    by: str
    fields: dict[str, Any]
    outcomes: list[dict[str, Any]]


def records(graph: Tables, where: str = "true") -> list[StoredRecord]:
    query = f"""SELECT json_object('id', id, 'domain', domain, 'type', type, 'status', status, 'about', about,
        'by', author, 'fields', fields, 'outcomes', outcomes) FROM records WHERE {where} ORDER BY id"""
    return [msgspec.json.decode(row, type=StoredRecord) for (row,) in graph.rows(query)]


def entities(graph: Tables, where: str = "true", order: str = "id") -> list[Entity]:
    columns = ", ".join(field for field in Entity.__struct_fields__ if field != "marks")
    return [Entity(*row) for row in graph.rows(f"SELECT {columns} FROM entities WHERE {where} ORDER BY {order}")]


def relations(graph: Tables, where: str = "true") -> list[Relation]:
    return [Relation(*row) for row in graph.rows(f"SELECT {RELATION} FROM relations WHERE {where} ORDER BY id")]


def aliases(graph: Tables, where: str = "true") -> list[Alias]:
    return [Alias(*row) for row in graph.rows(f"SELECT alias, type, entity FROM aliases WHERE {where} ORDER BY 3, 1")]


def sources(graph: Tables, where: str = "true") -> list[Source]:
    query = f"SELECT id, ref, kind, status, title FROM sources WHERE {where} ORDER BY ref"
    return [Source(*row) for row in graph.rows(query)]


def profiles(graph: Tables, where: str = "true") -> list[Profile]:
    query = f"""SELECT entity, summary, key_facts, {{start: valid_from, "end": valid_to}}, stale, author, written_at
        FROM profiles WHERE {where} ORDER BY entity"""
    return [Profile(*row) for row in graph.rows(query)]


def journal(graph: Tables, where: str = "true", last: int | None = None) -> list[JournalEntry]:
    """Return the entries, or only the `last` few, oldest first."""
    query = f"""SELECT id, written_at, author, text, kind, files FROM journal WHERE {where}
        ORDER BY clock DESC, id DESC LIMIT ?"""
    return [JournalEntry(*row) for row in reversed(graph.rows(query, last))]
