"""The marks of the passages that the index holds for the log."""

from collections.abc import Sequence

from growmos.base.store import Store
from growmos.graph.passages import Knowledge
from growmos.index.passages import Passage
from growmos.lessons.passages import lesson_of


def marks_of(store: Store, passages: Sequence[Passage]) -> list[list[str]]:
    """Return the marks of each lesson, entity, profile or note. DuckDB is imported only if one may need it."""
    entities = [each.id for each in passages if each.kind == "entity"]
    profiles = [each.id for each in passages if each.kind == "profile"]
    if entities:
        entities = sorted(Knowledge(store).possibly_marked().intersection(entities))
    by_kind = {}
    if entities or profiles:
        from growmos.marks.marker import Marker

        marker = Marker.of(store)
        by_kind = {"entity": marker.descriptions(entities), "profile": marker.profiles(profiles)}
    marks = []
    for passage in passages:
        if passage.kind == "lesson":
            marks.append(lesson_of(passage).marks_now(store))
        else:
            marks.append(by_kind.get(passage.kind, {}).get(passage.id, []))
    return marks
