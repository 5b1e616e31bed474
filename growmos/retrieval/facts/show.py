"""`show`: one entity or edge, with what is known of it."""

import json

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted, squeezed
from growmos.documents.library import Library
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.disputes import Side, rivals
from growmos.graph.edges import EDGE_ID, find_edge_id
from growmos.graph.names import find_entity
from growmos.lessons import reading
from growmos.lessons.holders import store_with_lesson
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot
from growmos.retrieval.facts.related import Related, related

SHOWN_EDGES = 50


def _against(sides: list[Side]) -> list[str]:
    notes = ("; ".join(filter(None, [each.id, each.by and f"by {each.by}"])) for each in sides)
    return [
        one_line(f"  disputed by {quoted(each.text, 1000)}  [{note}]") for each, note in zip(sides, notes, strict=True)
    ]


class EntityCard(Result):
    entity: rows.Entity
    aliases: list[str]
    refs: list[str]
    profile: rows.Profile | None
    edges: list[Edge]
    left_out: int
    related: Related | None = None
    against: list[Side] = []

    def render(self) -> str:
        entity = self.entity
        lines = [one_line(f"{entity.name}  [{entity.type}; {entity.id}{'; provisional' * entity.provisional}]")]
        if entity.description:
            lines.append(one_line(squeezed(entity.description), 1000))
        lines[-1] += standing.noted(entity.marks)
        lines += _against(self.against)
        if self.aliases:
            lines.append(f"also called: {listed(self.aliases, 20)}")
        lines.append(f"from: {listed(self.refs, 8)}")
        if self.profile:
            marks = f" ({'; '.join(self.profile.marks)})" * bool(self.profile.marks)
            lines += ["", f"Profile{marks}:", self.profile.summary]
            lines += [f"- {one_line(fact)}" for fact in self.profile.key_facts]
        if self.edges:
            lines += ["", *map(str, self.edges)]
        if self.left_out:
            lines.append(f"… {counted(self.left_out, 'more edge')}: raise --limit, or ask with `growmos query`")
        if self.related and (more := self.related.lines()):
            lines += ["", *more]
        return "\n".join(lines)


class RecordCard(Result):
    record: reading.Record
    against: list[Side] = []

    def payload(self) -> object:
        return msgspec.structs.asdict(self.record) | {"against": self.against}

    def render(self) -> str:
        record = self.record
        trust = (
            f"{record.tier}; confidence {record.confidence}; by {record.author}, {(record.recorded or 'undated')[:10]}"
        )
        fields = (f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in record.fields.items())
        outcomes = (f"  outcome: {json.dumps(each, ensure_ascii=False)}" for each in record.outcomes)
        return "\n".join(map(one_line, [record.line(trust, chars=120), *fields, *outcomes, *_against(self.against)]))


class EdgeCard(Result):
    edge: Edge
    against: list[Side] = []

    def render(self) -> str:
        lines = [str(self.edge)]
        for each in self.edge.citations:
            quote = f"  {quoted(each.quote, 300)}" if each.quote else ""
            lines.append(f"  {each}{quote}{standing.noted(standing.of_citation(each))}")
        return "\n".join(lines + _against(self.against))


def show(
    store: Store, name: str, limit: int | None = SHOWN_EDGES, depth: int = 0
) -> EntityCard | EdgeCard | RecordCard:
    library = Library(store, snapshot(store))
    if EDGE_ID.fullmatch(name):
        return _edge_card(library, name)
    if reading.LESSON_ID.match(name) and reading.record_id(snapshot(store_with_lesson(store, name)), name):
        return show_record(store, name)
    card = entity_card(library, name, limit)
    card.related = related(library.graph, store.config(), card.entity.id, depth)
    records = standing.watched(Watch(store, library.graph), card.related.records)
    card.related.records = standing.unmarked_first(records, reading.Record.marks)
    if not depth:
        card.related.documents = []  # The card has named them.
    return card


def show_record(store: Store, cited: str) -> RecordCard:
    store = store_with_lesson(store, cited)
    graph = snapshot(store)
    (record,) = standing.watched(Watch(store, graph), [reading.find_lesson(graph, store.config(), cited)])
    return RecordCard(record, rivals(graph, record.id))


def show_entity(store: Store, name: str) -> EntityCard:
    return entity_card(Library(store, snapshot(store)), name, None)


def entity_card(library: Library, name: str, limit: int | None = SHOWN_EDGES) -> EntityCard:
    graph, marker = library.graph, Marker(library)
    (entity,) = marker.marked([find_entity(graph, name)])
    ids = graph.column(
        """SELECT id FROM relations WHERE source = $1 OR target = $1
        ORDER BY source <> $1, confidence DESC, predicate, source, target""",
        entity.id,
    )
    edges = standing.unmarked_first(cited_edges(library, ids[:limit]), lambda edge: edge.marks)
    its_own = among("entity", [entity.id])
    return EntityCard(
        entity,
        aliases=[row.alias for row in rows.aliases(graph, its_own) if row.alias != entity.name],
        refs=graph.column(f"SELECT DISTINCT ref FROM mentions WHERE {its_own} ORDER BY ref"),
        profile=next(iter(marker.marked(rows.profiles(graph, its_own))), None),
        edges=edges,
        left_out=len(ids) - len(edges),
        against=rivals(graph, entity.id),
    )


def _edge_card(library: Library, cited: str) -> EdgeCard:
    edges = cited_edges(library, [find_edge_id(library.graph, cited)])
    if not edges:
        raise GrowmosError(f"the edge {cited} is no longer in the graph", f"`growmos why {cited}` says what ended it")
    return EdgeCard(edges[0], rivals(library.graph, edges[0].id))
