"""Computes the marks, such as `stale` or `disputed`, of entities, profiles, edges and lessons."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from growmos.base.store import Store
from growmos.documents.library import Library
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.citations import Citation, cited_edges, placed
from growmos.lessons import reading
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot

Row = TypeVar("Row", rows.Entity, rows.Relation, rows.Profile, rows.StoredRecord)


class Marker:
    """Gathers the evidence that `standing` needs.

    `descriptions`, `profiles`, `edges` and `records` each take ids, and return the marks by id.
    """

    def __init__(self, library: Library) -> None:
        self.library = library
        self.graph = library.graph
        self.watch = Watch(library.store, library.graph)

    @classmethod
    def of(cls, store: Store) -> "Marker":
        return cls(Library(store, snapshot(store)))

    def _mentions(self, entities: Sequence[str], where: str = "true") -> dict[str, list[Citation]]:
        """Return the citations of each entity's mentions, checked against the documents as they are now."""
        query = f"""SELECT entity, ref, event, kind IN ('extraction', 'harvest')
            FROM (FROM mentions WHERE {among("entity", entities)}) AS mention JOIN entities ON entities.id = entity
            WHERE {where} ORDER BY clock, event"""
        found: dict[str, list[Citation]] = defaultdict(list)
        if not entities:
            return found
        checked = {}
        for entity, ref, event, extracted in self.graph.rows(query):
            if event not in checked:
                checked[event] = placed(self.library, Citation(ref, None, None, event, extracted), of_claim=False)
            found[entity].append(checked[event])
        return found

    def descriptions(self, entities: Sequence[str]) -> dict[str, list[str]]:
        """Return the marks of each entity's description."""
        sources = self._mentions(entities, "mention.description = entities.description AND mention.description <> ''")
        return {each: standing.of_description(self.graph, self.watch, each, sources[each]) for each in entities}

    def profiles(self, entities: Sequence[str]) -> dict[str, list[str]]:
        """Return the marks of the profile of each entity that has one."""
        if not entities:
            return {}
        written = rows.profiles(self.graph, among("entity", entities))
        sources = self._mentions([profile.entity for profile in written])
        unverified: set[str] = set()
        for claim in self.library.unverified:
            unverified.update((claim.source, claim.target))
        marks = {}
        for profile in written:
            entity = profile.entity
            marks[entity] = standing.of_profile(self.watch, profile, sources[entity], entity in unverified)
        return marks

    def edges(self, ids: Sequence[str]) -> dict[str, list[str]]:
        return {edge.id: edge.marks for edge in cited_edges(self.library, ids)}

    def records(self, ids: Sequence[str]) -> dict[str, list[str]]:
        found = reading.lessons_by_id(self.graph, self.library.store.config(), ids).values()
        return {lesson.id: lesson.marks() for lesson in standing.watched(self.watch, found)}

    def marked(self, table_rows: list[Row]) -> list[Row]:
        """Set `marks` on each row and return the rows, which must all be of one table."""
        if not table_rows:
            return table_rows
        marks_by_id = {
            rows.Entity: self.descriptions,
            rows.Relation: self.edges,
            rows.Profile: self.profiles,
            rows.StoredRecord: self.records,
        }[type(table_rows[0])]
        keys = [row.entity if isinstance(row, rows.Profile) else row.id for row in table_rows]
        marks = marks_by_id(keys)
        for key, row in zip(keys, table_rows, strict=True):
            row.marks = marks[key]
        return table_rows
