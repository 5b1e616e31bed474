"""One moment's entities, edges, lessons and notes, each as `show` has it."""

from collections.abc import Iterator
from typing import Any

import msgspec

from growmos.base.store import Store
from growmos.documents.library import Library
from growmos.explorer.basis import basis_of, unchanged
from growmos.explorer.content import Evidence, Lesson, Link, Node, Note, State
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import by_subject
from growmos.graph.citations import cited_edges
from growmos.graph.disputes import Side, rivals
from growmos.graph.shape import health
from growmos.lessons import reading
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

# A lesson's card has a place of its own for each of these.
_PLACED_FIELDS = {"domain", "type", "tier", "status", "files", "directories", "about"}


def state_of(store: Store, graph: Snapshot, other: State | None = None) -> State:
    """`other` only saves work, and may be of any moment."""
    marker = Marker(library := Library(store, graph))
    basis = basis_of(library)
    known = {key: other.rows[key] for key in unchanged(library, basis, other.basis)} if other else {}
    entities, edges = (graph.column(f"SELECT id FROM {table} ORDER BY id") for table in ("entities", "relations"))
    new_entities, new_edges = ([key for key in keys if key not in known] for keys in (entities, edges))
    if store.at is not None:
        wanted = f"""SELECT ref FROM claims WHERE {among("edge", new_edges)} UNION SELECT ref FROM mentions
            WHERE {among("entity", new_entities)} OR entity IN (SELECT entity FROM profiles)"""
        library.shelf.fetch(graph.column(wanted))
    marks = {key: known[key].marks for key in entities if key in known} | marker.descriptions(new_entities)
    known |= {link.id: link for link in _links(library, new_edges)}
    found = [*_nodes(marker, marks), *(known[key] for key in edges), *_lessons(marker), *_notes(graph)]
    return State(health(graph), {row.id: row for row in found}, basis)


def _day(written: str | None) -> str:
    return (written or "undated")[:10]


def _against(graph: Snapshot, key: str) -> list[Side]:
    return rivals(graph, key) if key in standing.disputed(graph) else []


def _anchors(marker: Marker, subject: str) -> list[dict[str, Any]]:
    places = [anchor.place() for anchor in by_subject(marker.graph).get(subject, ())]
    drifted = marker.watch.drifted(subject) if places else []
    return [{"place": place, "marks": ["drifted"] * (place in drifted)} for place in places]


def _details(**parts: object) -> dict[str, Any]:
    """Those that hold something, in the shape that they have when read back from the cache."""
    found: dict[str, Any] = msgspec.to_builtins({name: part for name, part in parts.items() if part})
    return found


def _nodes(marker: Marker, marks: dict[str, list[str]]) -> Iterator[Node]:
    graph = marker.graph
    entities = graph.rows("SELECT id, name, type, description FROM entities ORDER BY id")
    details: dict[str, dict[str, Any]] = {key: {} for key in marks}
    for part, query in (
        ("aliases", "SELECT entity, alias FROM aliases JOIN entities ON id = entity WHERE alias <> name"),
        ("sources", "SELECT DISTINCT entity, ref FROM mentions"),
        # By these the page follows an entity through a rename, a merge or a split.
        ("ids", "SELECT entity, written FROM identity WHERE written <> entity AND entity IN (SELECT id FROM entities)"),
    ):
        for key, value in graph.rows(f"{query} ORDER BY ALL"):
            details[key].setdefault(part, []).append(value)
    for each in marker.marked(rows.profiles(graph)):
        if each.entity in details:
            details[each.entity]["profile"] = {"summary": each.summary, "facts": each.key_facts, "marks": each.marks}
    for key in details.keys() & {*by_subject(graph), *standing.disputed(graph)}:
        details[key] |= _details(anchors=_anchors(marker, key), against=_against(graph, key))
    return (Node(key, marks[key], name, type_, text, details[key]) for key, name, type_, text in entities)


def _links(library: Library, ids: list[str]) -> Iterator[Link]:
    graph = library.graph
    query = f"SELECT DISTINCT event, author, written_at FROM claims WHERE {among('edge', ids)}"
    written = {event: (author, _day(at)) for event, author, at in graph.rows(query)}
    for edge in cited_edges(library, ids):
        evidence = [
            Evidence(str(each), each.quote, *written[each.event], standing.of_citation(each)) for each in edge.citations
        ]
        ends = edge.source, edge.predicate, edge.target
        yield Link(edge.id, edge.marks, *ends, edge.caveats(), evidence, _against(graph, edge.id))


def _lessons(marker: Marker) -> Iterator[Lesson]:
    graph = marker.graph
    for each in standing.watched(marker.watch, reading.records(graph, marker.library.store.config())):
        details = _details(
            fields={name: value for name, value in each.fields.items() if name not in _PLACED_FIELDS},
            outcomes=each.outcomes,
            anchors=_anchors(marker, each.id),
            against=_against(graph, each.id),
        )
        paths = each.files + [f"{folder.rstrip('/')}/" for folder in each.directories]
        said = each.type, each.summary, each.author, _day(each.recorded), paths
        yield Lesson(each.id, each.marks(), *said, each.domain, each.tier, each.about, details)


def _notes(graph: Snapshot) -> Iterator[Note]:
    for each in reversed(rows.journal(graph)):
        yield Note(each.id, [], each.kind, each.text, each.author, _day(each.at), each.files)
