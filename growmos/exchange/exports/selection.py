"""The nodes and edges that an export holds: all of them, or one entity's neighbourhood."""

import msgspec

from growmos.base import limits
from growmos.base.store import Store
from growmos.graph import rows
from growmos.graph.names import find_name
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.retrieval.facts.related import related

HOPS = 1


class Edge(msgspec.Struct):
    """An edge with both of its entities and its marks."""

    id: str
    source: rows.Entity
    predicate: str
    target: rows.Entity
    sources: list[str]
    confidence: int
    valid_from: str | None
    valid_to: str | None
    marks: list[str]

    @property
    def ended(self) -> bool:
        return "ended" in self.marks

    def caption(self) -> str:
        """Return the label for a diagram: the predicate, and any marks in brackets."""
        if not self.marks:
            return self.predicate
        marks = []
        for mark in self.marks:
            if mark == "ended" and self.valid_to:
                mark = f"ended {self.valid_to}"
            marks.append(mark)
        return f"{self.predicate} ({'; '.join(marks)})"


class Selection(msgspec.Struct):
    """What an export holds. `focus` is the id of the entity at its centre, if it has one."""

    entities: list[rows.Entity]
    edges: list[Edge]
    aliases: list[rows.Alias]
    # By entity.
    profiles: dict[str, rows.Profile]
    focus: str | None


def select(store: Store, focus: str | None = None, hops: int = HOPS) -> Selection:
    """Select the whole graph, or the entities within `hops` of `focus` and all edges among them."""
    marker = Marker.of(store)
    graph = marker.graph
    centre = None
    reached = None
    if focus is not None:
        limits.enforce("--hops", hops, limits.HOPS, "hops", "ask for fewer")
        centre = find_name(graph, focus).entity
        reached = [centre, *related(graph, store.config(), centre, hops).entities]

    def inside(column: str) -> str:
        return "true" if reached is None else among(column, reached)

    entities = {entity.id: entity for entity in marker.marked(rows.entities(graph, inside("id")))}
    query = f"""SELECT id, source, predicate, target, sources, confidence, valid_from, valid_to FROM relations
        WHERE {inside("source")} AND {inside("target")} ORDER BY source, predicate, target"""
    found = graph.rows(query)
    marks = marker.edges([row[0] for row in found])
    edges = [
        Edge(edge, entities[a], predicate, entities[b], sources, confidence, start, end, marks[edge])
        for edge, a, predicate, b, sources, confidence, start, end in found
    ]
    profiles = {profile.entity: profile for profile in marker.marked(rows.profiles(graph, inside("entity")))}
    return Selection(list(entities.values()), edges, rows.aliases(graph, inside("entity")), profiles, centre)
