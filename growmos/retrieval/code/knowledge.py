"""What is known about some places in the code."""

from collections.abc import Sequence

from growmos.base.store import Store
from growmos.base.text import one_line, quoted
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import PAGE, Anchor
from growmos.lessons import reading
from growmos.marks.marker import Marker
from growmos.projections.literals import among


def _covers(anchor: Anchor, path: str, symbol: str) -> bool:
    """Whether the anchor and the place overlap. A class holds its methods, and a folder its files."""
    if anchor.path != path:
        return path.startswith(f"{anchor.path}/")
    if not symbol or not anchor.symbol:
        return True
    return f"{symbol}.".startswith(f"{anchor.symbol}.") or anchor.symbol.startswith(f"{symbol}.")


def knowledge_at(store: Store, places: Sequence[tuple[str, str]]) -> list[str]:
    """Return a line for each entity, page and lesson that is tied to one of the (path, symbol) pairs."""
    marker = Marker.of(store)
    graph = marker.graph
    watch = marker.watch
    # For each subject, the note that says where it is anchored.
    anchored = {}
    for subject, anchors in watch.anchors.items():
        for anchor in anchors:
            if any(_covers(anchor, path, symbol) for path, symbol in places):
                anchored[subject] = f"anchored to {anchor.place()}"

    lines = []
    if anchored:
        for entity in marker.marked(rows.entities(graph, among("id", anchored))):
            notes = "; ".join([anchored[entity.id], *entity.marks])
            lines.append(one_line(f"{entity.name} ({entity.type}) {quoted(entity.description, 200)}  [{notes}]"))
    for subject in anchored:
        if subject.startswith(PAGE):
            notes = "; ".join([anchored[subject], *standing.of_code(watch, subject)])
            lines.append(one_line(f"page {subject.removeprefix(PAGE)}  [{notes}]"))
    paths = [path for path, _ in places]
    where = f"{reading.IN_FORCE} AND ({among('id', anchored)} OR {reading.naming(graph, paths)})"
    lessons = standing.watched(watch, reading.records(graph, store.config(), where))
    for lesson in standing.unmarked_first(lessons, reading.Record.marks):
        if not lesson.superseded_by:
            lines.append(lesson.line(anchored.get(lesson.id, lesson.domain), chars=240))
    return lines
