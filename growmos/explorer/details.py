"""The parts that the cards of entities, edges and lessons share."""

from typing import Any

import msgspec

from growmos.graph import standing
from growmos.graph.anchors.watch import Watch, by_subject
from growmos.graph.disputes import Side, rivals
from growmos.projections.snapshots import Snapshot


def day_of(written: str | None) -> str:
    return (written or "undated")[:10]


def said_against(graph: Snapshot, key: str) -> list[Side]:
    """Return the other sides of an item's disputes."""
    return rivals(graph, key) if key in standing.disputed(graph) else []


def anchors_of(graph: Snapshot, watch: Watch, subject: str) -> list[dict[str, Any]]:
    """Return the places that an entity or lesson is anchored to, each with its marks."""
    drifted = watch.drifted(subject)
    anchors = []
    for anchor in by_subject(graph).get(subject, ()):
        marks = ["drifted"] if anchor.place() in drifted else []
        anchors.append({"place": anchor.place(), "marks": marks})
    return anchors


def details_of(**parts: object) -> dict[str, Any]:
    """Return the parts that are not empty, in the shape that they have when read back from the cache."""
    found: dict[str, Any] = msgspec.to_builtins({name: part for name, part in parts.items() if part})
    return found
