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
    records: list[reading.Record]
    documents: list[str]
    files: list[str]
    entities: list[str]
    # The names of the nearest of those.
    names: list[str]

    def lines(self) -> list[str]:
        most = _MOST_SHOWN
        lines = ["Records:", *(f"  {record.line(chars=200)}" for record in self.records[:most])] if self.records else []
        lines += [f"  … and {len(self.records) - most:,} more"] * (len(self.records) > most)
        groups = {"Documents": self.documents, "Files": self.files, "Entities": self.names + self.entities[most:]}
        return lines + [f"{title}: {listed(items, most)}" for title, items in groups.items() if items]


def records_about(graph: Snapshot, config: Config, entities: list[str]) -> list[reading.Record]:
    about = (
        f"id IN (SELECT id FROM (SELECT id, unnest(about) AS entity FROM records) WHERE {among('entity', entities)})"
    )
    return reading.records(graph, config, f"{reading.IN_FORCE} AND {about}")


def related(graph: Snapshot, config: Config, entity: str, depth: int) -> Related:
    """Edges are followed both ways, and nearer entities come first."""
    limits.enforce("--depth", depth, limits.HOPS, "hops", "ask for fewer")
    reached, frontier = {entity: None}, [entity]
    for _ in range(depth):
        query = f"""SELECT target FROM relations WHERE {among("source", frontier)}
            UNION SELECT source FROM relations WHERE {among("target", frontier)} ORDER BY 1"""
        frontier = [found for found in graph.column(query) if found not in reached]
        reached.update(dict.fromkeys(frontier))
    records = records_about(graph, config, list(reached))
    query = f"""SELECT ref FROM mentions WHERE kind = 'extraction' AND {among("entity", reached)}
        GROUP BY ref ORDER BY count(*) DESC, ref"""
    files = [path for record in records for path in record.files + record.directories]
    files += [anchor.place() for each in reached for anchor in by_subject(graph).get(each, ())]
    entities = list(reached)[1:]
    nearest = entities[:_MOST_SHOWN]
    names = dict(graph.rows(f"SELECT id, name FROM entities WHERE {among('id', nearest)}")) if nearest else {}
    return Related(records, graph.column(query), list(dict.fromkeys(files)), entities, [names[key] for key in nearest])
