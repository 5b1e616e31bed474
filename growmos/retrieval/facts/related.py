"""`show --depth`: everything within some steps of an entity."""

import msgspec

from growmos.base import limits
from growmos.base.config import Config
from growmos.base.text import listed
from growmos.graph.anchors.watch import by_subject
from growmos.lessons import reading
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

_MOST_SHOWN = 20


class Related(msgspec.Struct):
    """The lessons, documents, files and entities near an entity."""

    records: list[reading.Record]
    documents: list[str]
    files: list[str]
    entities: list[str]
    # The names of the nearest of those entities.
    names: list[str]

    def lines(self) -> list[str]:
        lines = []
        if self.records:
            lines.append("Lessons:")
        for lesson in self.records[:_MOST_SHOWN]:
            lines.append(f"  {lesson.line(chars=200)}")
        if len(self.records) > _MOST_SHOWN:
            lines.append(f"  … and {len(self.records) - _MOST_SHOWN:,} more")
        entities = self.names + self.entities[_MOST_SHOWN:]
        for title, items in (("Documents", self.documents), ("Files", self.files), ("Entities", entities)):
            if items:
                lines.append(f"{title}: {listed(items, _MOST_SHOWN)}")
        return lines


def lessons_about(graph: Snapshot, config: Config, entities: list[str]) -> list[reading.Record]:
    """Return the lessons in force that are about any of the entities."""
    about = (
        f"id IN (SELECT id FROM (SELECT id, unnest(about) AS entity FROM records) WHERE {among('entity', entities)})"
    )
    return reading.records(graph, config, f"{reading.IN_FORCE} AND {about}")


def _within(graph: Snapshot, entity: str, depth: int) -> list[str]:
    """Return the entity and those within `depth` edges of it in either direction, nearest first."""
    reached = {entity: None}
    frontier = [entity]
    for _ in range(depth):
        query = f"""SELECT target FROM relations WHERE {among("source", frontier)}
            UNION SELECT source FROM relations WHERE {among("target", frontier)} ORDER BY 1"""
        frontier = [found for found in graph.column(query) if found not in reached]
        reached.update(dict.fromkeys(frontier))
    return list(reached)


def related(graph: Snapshot, config: Config, entity: str, depth: int) -> Related:
    """Return the entities within `depth` edges, and the lessons, documents and files of them all."""
    limits.enforce("--depth", depth, limits.HOPS, "hops", "ask for fewer")
    reached = _within(graph, entity, depth)
    lessons = lessons_about(graph, config, reached)
    documents = graph.column(
        f"""SELECT ref FROM mentions WHERE kind = 'extraction' AND {among("entity", reached)}
        GROUP BY ref ORDER BY count(*) DESC, ref"""
    )
    files: list[str] = []
    for lesson in lessons:
        files += lesson.files + lesson.directories
    anchors = by_subject(graph)
    for each in reached:
        files += [anchor.place() for anchor in anchors.get(each, ())]
    others = reached[1:]
    nearest = others[:_MOST_SHOWN]
    names = {}
    if nearest:
        names = dict(graph.rows(f"SELECT id, name FROM entities WHERE {among('id', nearest)}"))
    return Related(lessons, documents, list(dict.fromkeys(files)), others, [names[key] for key in nearest])
