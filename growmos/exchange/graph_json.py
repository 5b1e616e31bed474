"""The whole graph as rows, with the keys of growmos 0.1."""

import msgspec

from growmos.base.store import Store
from growmos.events.ids import source_id
from growmos.graph import rows
from growmos.graph.anchors.watch import Anchor, anchors
from growmos.graph.schema import Schema, schema_of
from growmos.marks.marker import Marker


class Export(msgspec.Struct):
    """Every public row of the graph, with its marks."""

    entities: list[rows.Entity]
    relations: list[rows.Relation]
    aliases: list[rows.Alias]
    sources: list[rows.Source]
    profiles: list[rows.Profile]
    journal: list[rows.JournalEntry]
    records: list[rows.StoredRecord]
    anchors: list[Anchor]
    schema: Schema


def export(store: Store) -> Export:
    """Return the whole graph. Documents that wait for extraction are listed as pending sources."""
    marker = Marker.of(store)
    graph = marker.graph
    sources = {source.ref: source for source in rows.sources(graph)}
    for coverage in marker.library.pending():
        ref = coverage.document.ref
        if ref not in sources:
            sources[ref] = rows.Source(source_id(ref), ref, "file", "", ref.rpartition("/")[2])
        sources[ref].status = "pending"
    return Export(
        entities=marker.marked(rows.entities(graph)),
        relations=marker.marked(rows.relations(graph)),
        aliases=rows.aliases(graph),
        sources=[sources[ref] for ref in sorted(sources)],
        profiles=marker.marked(rows.profiles(graph)),
        journal=rows.journal(graph),
        records=marker.marked(rows.records(graph)),
        anchors=anchors(graph),
        schema=schema_of(graph),
    )
