"""What is known about some places in the code."""

from collections.abc import Sequence

from growmos.base.store import Store
from growmos.base.text import one_line, quoted
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import PAGE, Anchor
from growmos.lessons import reading
from growmos.marks.marker import Marker
from growmos.projections.literals import among


def _touches(anchor: Anchor, path: str, symbol: str) -> bool:
    """A class holds its methods, and a folder its files."""
    nested = f"{symbol}.".startswith(f"{anchor.symbol}.") or anchor.symbol.startswith(f"{symbol}.")
    return path.startswith(f"{anchor.path}/") or (anchor.path == path and (nested or not symbol or not anchor.symbol))


def knowledge_at(store: Store, places: Sequence[tuple[str, str]]) -> list[str]:
    """A line for each entity, page and record that is tied to one of the (path, symbol) pairs."""
    marker = Marker.of(store)
    graph, config, watch = marker.graph, store.config(), marker.watch
    tied = {
        subject: anchor.place()
        for subject, anchors in watch.anchors.items()
        for anchor in anchors
        if any(_touches(anchor, *place) for place in places)
    }

    def notes(subject: str, marks: Sequence[str] = ()) -> str:
        return "; ".join([f"anchored to {tied[subject]}", *marks])

    lines = [
        one_line(f"{entity.name} ({entity.type}) {quoted(entity.description, 200)}  [{notes(entity.id, entity.marks)}]")
        for entity in marker.marked(rows.entities(graph, among("id", tied)) if tied else [])
    ]
    lines += [
        one_line(f"page {subject.removeprefix(PAGE)}  [{notes(subject, standing.of_code(watch, subject))}]")
        for subject in tied
        if subject.startswith(PAGE)
    ]
    concerned = f"({among('id', tied)} OR {reading.naming(graph, [path for path, _ in places])})"
    records = standing.watched(watch, reading.records(graph, config, f"{reading.IN_FORCE} AND {concerned}"))
    for record in standing.unmarked_first(records, reading.Record.marks):
        if not record.superseded_by:
            lines.append(record.line(notes(record.id) if record.id in tied else record.domain, chars=240))
    return lines
