"""The knowledge that the code changes between two states put in doubt."""

from collections.abc import Iterator
from itertools import chain

from growmos.audit.changes import Row
from growmos.base import git
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.graph.anchors.watch import Anchor, by_subject
from growmos.projections.snapshots import Snapshot


def doubts(store: Store, graph: Snapshot, before: str, after: str | None) -> Iterator[Row]:
    """Anchors whose code differs between the two, and that nobody has accepted since."""
    anchors = list(chain.from_iterable(by_subject(graph).values()))
    if not anchors:
        return
    old_commit = git.find_commit(store.root, before)
    new_commit = git.find_commit(store.root, after) if after else None
    if not old_commit or (after and not new_commit):  # A date or an event has no code.
        return
    from growmos.graph.anchors.rebinding import Tracker
    from growmos.languages.places import Code

    old_code = Code(store.root, old_commit)
    tracker = Tracker(store, new_commit)
    changed = changed_files(store.root, old_commit, tracker.now.commit)
    # The files and every folder around one.
    touched = {path[:cut] for path in changed for cut, mark in enumerate(f"{path}/") if mark == "/"}

    def body_in(code: Code, anchor: Anchor) -> str | None:
        place = code.place(anchor.path, anchor.symbol)
        return place.body_like(anchor.body) if place else None

    for anchor in anchors:
        if anchor.path not in touched:
            continue
        now = body_in(tracker.now, anchor)
        if now in (body_in(old_code, anchor), anchor.body):
            continue
        state, found = tracker.follow(anchor)
        row = {"id": anchor.id, "subject": anchor.subject, "place": anchor.place()}
        if state == "moved":
            yield row | {"change": "moved" if found[0].says(anchor.body) else "changed", "to": str(found[0])}
        elif state != "fresh":
            yield row | {"change": "changed" if now else "gone"}
