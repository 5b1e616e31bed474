"""GraphML, for networkx, Gephi and the like."""

import json
from xml.etree import ElementTree

from growmos.base.text import printable
from growmos.exchange.exports.selection import Selection

_KEYS = {
    "node": {
        "name": "string",
        "type": "string",
        "description": "string",
        "sources": "string",
        "degree": "int",
        "marks": "string",
    },
    "edge": {
        "predicate": "string",
        "sources": "string",
        "confidence": "int",
        "valid_from": "string",
        "valid_to": "string",
        "ended": "boolean",
        "marks": "string",
    },
}


def _text(value: object) -> str:
    """XML has no way to hold most control characters, or the two noncharacters, so they are spelled out."""
    if isinstance(value, str):
        return printable(value).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
    return json.dumps(value)


def _add(graph: ElementTree.Element, kind: str, row: object, **ids: str) -> None:
    element = ElementTree.SubElement(graph, kind, {name: _text(value) for name, value in ids.items()})
    for key in _KEYS[kind]:
        value = getattr(row, key)
        if value is not None:
            ElementTree.SubElement(element, "data", key=f"{kind}_{key}").text = _text(value)


def graphml(selection: Selection) -> str:
    """Return a GraphML document, with typed attributes on nodes and edges."""
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for kind, keys in _KEYS.items():
        for key, type_ in keys.items():
            ElementTree.SubElement(
                root, "key", {"id": f"{kind}_{key}", "for": kind, "attr.name": key, "attr.type": type_}
            )
    graph = ElementTree.SubElement(root, "graph", id="growmos", edgedefault="directed")
    for entity in selection.entities:
        _add(graph, "node", entity, id=entity.id)
    for edge in selection.edges:
        _add(graph, "edge", edge, id=edge.id, source=edge.source.id, target=edge.target.id)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
