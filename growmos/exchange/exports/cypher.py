"""Cypher statements, one a line, with the labels, relationship types and properties of growmos 0.1."""

import json
import re

from growmos.base.text import inert_json
from growmos.exchange.exports.selection import Selection
from growmos.graph.rows import Entity


def _name(text: str) -> str:
    """A label or relationship type. Only word characters are kept, so none can close the backticks."""
    name = re.sub(r"\W", "_", text.upper()).strip("_") or "RELATED"
    return name if re.fullmatch(r"[A-Z]\w*", name, re.ASCII) else f"`{name}`"


def _value(value: object) -> str:
    """Return a Cypher literal. Strings, numbers, booleans and lists are written as in JSON."""
    return inert_json(json.dumps(value, ensure_ascii=False))


def _map(**properties: object) -> str:
    return "{" + ", ".join(f"{key}: {_value(value)}" for key, value in properties.items()) + "}"


def _node(variable: str, entity: Entity) -> str:
    return f"({variable}:{_name(entity.type)} {_map(id=entity.id)})"


def cypher(selection: Selection) -> str:
    """Return a script of `MERGE` statements, which is safe to run again."""
    lines = []
    for entity in selection.entities:
        properties = _map(name=entity.name, description=entity.description, sources=entity.sources, marks=entity.marks)
        lines.append(f"MERGE {_node('n', entity)} SET n += {properties};\n")
    for edge in selection.edges:
        properties = _map(
            predicate=edge.predicate,
            sources=edge.sources,
            confidence=edge.confidence,
            valid_from=edge.valid_from,
            valid_to=edge.valid_to,
            ended=edge.ended,
            marks=edge.marks,
        )
        lines.append(
            f"MATCH {_node('a', edge.source)}, {_node('b', edge.target)} "
            f"MERGE (a)-[e:{_name(edge.predicate)} {_map(id=edge.id)}]->(b) SET e += {properties};\n"
        )
    return "".join(lines)
