"""One moment's entities, edges, lessons and notes, each as `show` has it."""

from collections.abc import Iterator
from typing import Any

from growmos.base.store import Store
from growmos.documents.library import Library
from growmos.explorer.basis import basis_of, unchanged
from growmos.explorer.content import Evidence, Link, Node, Note, Row, State
from growmos.explorer.details import anchors_of, day_of, details_of, said_against
from growmos.explorer.lessons import lesson_rows
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import by_subject
from growmos.graph.citations import cited_edges
from growmos.graph.shape import health
from growmos.lessons import reading
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

# The lists on an entity's card, and the query for each.
_ENTITY_LISTS = {
    "aliases": "SELECT entity, alias FROM aliases JOIN entities ON id = entity WHERE alias <> name",
    "sources": "SELECT DISTINCT entity, ref FROM mentions",
    # By these the page follows an entity through a rename, a merge or a split.
    "ids": "SELECT entity, written FROM identity WHERE written <> entity AND entity IN (SELECT id FROM entities)",
}


def state_of(
    store: Store, graph: Snapshot, other: State | None = None, lessons_read: list[reading.Record] | None = None
) -> State:
    """Return the graph's state. Rows that have not changed are taken from `other`, which may be of any moment."""
    library = Library(store, graph)
    marker = Marker(library)
    basis = basis_of(library)
    known: dict[str, Row] = {}
    if other:
        known = {key: other.rows[key] for key in unchanged(library, basis, other.basis)}
    entities = graph.column("SELECT id FROM entities ORDER BY id")
    edges = graph.column("SELECT id FROM relations ORDER BY id")
    new_entities = [key for key in entities if key not in known]
    new_edges = [key for key in edges if key not in known]
    if store.at is not None:  # Git gives many documents at once far sooner than one by one.
        wanted = f"""SELECT ref FROM claims WHERE {among("edge", new_edges)} UNION SELECT ref FROM mentions
            WHERE {among("entity", new_entities)} OR entity IN (SELECT entity FROM profiles)"""
        library.shelf.fetch(graph.column(wanted))
    marks = {key: known[key].marks for key in entities if key in known}
    marks |= marker.descriptions(new_entities)
    for link in _links(library, new_edges):
        known[link.id] = link

    found: list[Row] = list(_nodes(marker, marks))
    found += [known[key] for key in edges]
    found += lesson_rows(graph, lessons_read or reading.records(graph, store.config()))
    found += _notes(graph)
    return State(health(graph), {row.id: row for row in found}, basis)


def _nodes(marker: Marker, marks: dict[str, list[str]]) -> Iterator[Node]:
    graph = marker.graph
    details: dict[str, dict[str, Any]] = {key: {} for key in marks}
    for name, query in _ENTITY_LISTS.items():
        for key, value in graph.rows(f"{query} ORDER BY ALL"):
            details[key].setdefault(name, []).append(value)
    for each in marker.marked(rows.profiles(graph)):
        if each.entity in details:
            details[each.entity]["profile"] = {"summary": each.summary, "facts": each.key_facts, "marks": each.marks}
    for key in details.keys() & {*by_subject(graph), *standing.disputed(graph)}:
        details[key] |= details_of(anchors=anchors_of(graph, marker.watch, key), against=said_against(graph, key))
    for key, name, type_, description in graph.rows("SELECT id, name, type, description FROM entities ORDER BY id"):
        yield Node(key, marks[key], name, type_, description, details[key])


def _links(library: Library, ids: list[str]) -> Iterator[Link]:
    graph = library.graph
    query = f"SELECT DISTINCT event, author, written_at FROM claims WHERE {among('edge', ids)}"
    written = {event: (author, day_of(at)) for event, author, at in graph.rows(query)}
    for edge in cited_edges(library, ids):
        evidence = []
        for citation in edge.citations:
            author, day = written[citation.event]
            evidence.append(Evidence(str(citation), citation.quote, author, day, standing.of_citation(citation)))
        against = said_against(graph, edge.id)
        yield Link(edge.id, edge.marks, edge.source, edge.predicate, edge.target, edge.caveats(), evidence, against)


def _notes(graph: Snapshot) -> Iterator[Note]:
    for entry in reversed(rows.journal(graph)):
        yield Note(entry.id, [], entry.kind, entry.text, entry.author, day_of(entry.at), entry.files)
