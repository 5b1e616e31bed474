"""`anchor`: ties an entity or a lesson to code, as that code is now."""

import re

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import listed, one_line
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.graph.anchors.anchoring import anchoring, find_place, split_target
from growmos.graph.anchors.watch import Anchor, by_subject
from growmos.graph.names import find_name
from growmos.languages.places import Code
from growmos.lessons import reading
from growmos.projections.snapshots import Snapshot, snapshot

_NAME_OR_LINE = re.compile(r"[\w$#][\w.$#~]*|.+:\d+")


class Anchored(Result):
    """The anchor that was set or removed."""

    event: str
    subject: str
    place: str
    removed: bool

    def render(self) -> str:
        verb = "is no longer anchored to" if self.removed else "is anchored to"
        return one_line(f"✓ {self.subject} {verb} {self.place}  (event {short(self.event)})")


def find_subject(graph: Snapshot, name: str) -> str:
    """The id of the lesson or entity that a name means."""
    lesson = reading.record_id(graph, name) if reading.LESSON_ID.match(name) else None
    return lesson or find_name(graph, name).entity


def _looked_up(store: Store, target: str) -> tuple[str, str]:
    """The path and symbol for a bare name or FILE:LINE, which the `code` commands take too."""
    from growmos.index.lookup import find
    from growmos.index.symbols import open_index

    with open_index(store) as index:
        first, *others = find(index, target)
    if others:
        raise GrowmosError(
            f"{target!r} fits several symbols: {listed(each.id for each in (first, *others))}", "name one"
        )
    return first.path, first.qualified


def _remove(store: Store, subject: str, anchors: list[Anchor], target: str) -> Anchored:
    path, symbol = split_target(store, target)
    found = [each for each in anchors if each.path == path and f".{each.symbol}".endswith(f".{symbol}")]
    if len(found) != 1:
        places = listed(each.place() for each in anchors)
        raise GrowmosError(f"{target} names no one anchor of {subject}", f"it has: {places or 'none'}")
    (event,) = writer.append(store, [kinds.Anchor(subject, replaces=found[0].events)])
    return Anchored(event, subject, found[0].place(), removed=True)


def anchor(store: Store, name: str, target: str, *, remove: bool = False) -> Anchored:
    """Tie an entity or a lesson to a folder, file or symbol, or with `remove` take that anchor off."""
    graph = snapshot(store)
    subject = find_subject(graph, name)
    anchors = by_subject(graph).get(subject, [])
    if remove:
        return _remove(store, subject, anchors, target)
    code = Code(store.root)
    path, symbol = split_target(store, target)
    if not symbol and not code.place(path) and _NAME_OR_LINE.fullmatch(path):
        path, symbol = _looked_up(store, target)
    place = find_place(code, path, symbol)
    earlier = next((each for each in anchors if each.place() == str(place)), None)
    if earlier and place.says(earlier.body):
        return Anchored(earlier.id, subject, str(place), removed=False)
    (event,) = writer.append(store, [anchoring(subject, place, git.find_commit(store.root, "HEAD"), earlier)])
    return Anchored(event, subject, str(place), removed=False)
