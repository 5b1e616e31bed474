"""The marks of the passages that the index holds for the log."""

from collections.abc import Sequence

from growmos.base.store import Store
from growmos.graph.passages import Knowledge
from growmos.index.passages import Passage
from growmos.lessons.passages import lesson_of


def marks_of(store: Store, passages: Sequence[Passage]) -> list[list[str]]:
    """The marks of each lesson, entity, profile or note. Only what may have one costs a DuckDB import."""
    entities, profiles = ([each.id for each in passages if each.kind == kind] for kind in ("entity", "profile"))
    found = {}
    entities = sorted(Knowledge(store).open_to_doubt().intersection(entities)) if entities else []
    if entities or profiles:
        from growmos.marks.marker import Marker

        marker = Marker.of(store)
        found = {"entity": marker.descriptions(entities), "profile": marker.profiles(profiles)}
    return [
        lesson_of(each).marks_now(store) if each.kind == "lesson" else found.get(each.kind, {}).get(each.id, [])
        for each in passages
    ]
