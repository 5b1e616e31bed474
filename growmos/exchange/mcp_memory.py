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
    importer = Importer(store, "mcp-memory", dry_run=dry_run)
    label = inputs.label_of(path)
    items: list[tuple[int, Entity | Relation]] = list(importer.json_lines(path, Entity | Relation))
    entities = [(number, item) for number, item in items if isinstance(item, Entity)]
    relations = [(number, item) for number, item in items if isinstance(item, Relation)]
    types = {entity.name: re.sub(r"\W+", " ", entity.entity_type).strip()[:64] for _, entity in entities}
    namer = Namer(importer.graph, {*types, *(name for _, each in relations for name in (each.source, each.to))})
    for number, entity in entities:
        with importer.item(label, number):
            # The fullest description wins, so a later import with more observations takes over.
            mention = namer.portable_mention(entity.name, types[entity.name], "\n".join(entity.observations))
            importer.add(kinds.Remember(SOURCE, [mention]))
    for number, relation in relations:
        with importer.item(label, number):
            tail, head = (namer.portable_mention(name, types.get(name)) for name in (relation.source, relation.to))
            importer.add(link_event(SOURCE, tail, claim(tail, relation.relation_type.replace("_", " "), head), head))
    for companion in namer.companions():
        importer.add(companion)
    return importer.finish()
