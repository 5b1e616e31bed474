"""`import mcp-memory`: the JSONL file of the reference MCP memory server."""

import re
from pathlib import Path

import msgspec

from growmos.base import inputs
from growmos.base.store import Store
from growmos.events import kinds
from growmos.exchange.importing import Imported, Importer
from growmos.graph.writing.naming import Namer, claim, link_event

SOURCE = "import:mcp-memory"


class Entity(msgspec.Struct, tag="entity", rename="camel"):
    name: str
    entity_type: str = ""
    observations: list[str] = []


class Relation(msgspec.Struct, tag="relation", rename="camel"):
    source: str = msgspec.field(name="from")
    to: str
    relation_type: str


def import_mcp_memory(store: Store, path: str | Path, *, dry_run: bool = False) -> Imported:
    """Import the server's entities, with their observations as descriptions, and its relations."""
    importer = Importer(store, "mcp-memory", dry_run=dry_run)
    label = inputs.label_of(path)
    entities: list[tuple[int, Entity]] = []
    relations: list[tuple[int, Relation]] = []
    types = {}
    names = set()
    for number, item in importer.json_lines(path, Entity | Relation):
        if isinstance(item, Entity):
            entities.append((number, item))
            types[item.name] = re.sub(r"\W+", " ", item.entity_type).strip()[:64]
            names.add(item.name)
        else:
            relations.append((number, item))
            names.update([item.source, item.to])
    namer = Namer(importer.graph, names)
    for number, entity in entities:
        with importer.item(label, number):
            # The fullest description wins, so a later import with more observations takes over.
            mention = namer.portable_mention(entity.name, types[entity.name], "\n".join(entity.observations))
            importer.add(kinds.Remember(SOURCE, [mention]))
    for number, relation in relations:
        with importer.item(label, number):
            tail = namer.portable_mention(relation.source, types.get(relation.source))
            head = namer.portable_mention(relation.to, types.get(relation.to))
            predicate = relation.relation_type.replace("_", " ")
            importer.add(link_event(SOURCE, tail, claim(tail, predicate, head), head))
    for companion in namer.companions():
        importer.add(companion)
    return importer.finish()
