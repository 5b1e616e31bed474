"""The knowledge that the code changes between two states put in doubt."""

from collections.abc import Iterator

from growmos.audit.changes import Row
from growmos.base import git
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.graph.anchors.watch import by_subject
from growmos.projections.snapshots import Snapshot


def doubts(store: Store, graph: Snapshot, before: str, after: str | None) -> Iterator[Row]:
    """Anchors whose code differs between the two, and that nobody has accepted since."""
    anchors = [anchor for each in by_subject(graph).values() for anchor in each]
    commits = [git.find_commit(store.root, ref) for ref in (before, after) if ref] if anchors else []
    if not commits or not all(commits):  # A date or an event has no code.
        return
    from growmos.graph.anchors.rebinding import Tracker
    from growmos.languages.places import Code

    old, tracker = Code(store.root, commits[0]), Tracker(store, commits[1] if after else None)
    changed = changed_files(store.root, str(commits[0]), tracker.now.commit)
    touched = {path[:cut] for path in changed for cut, mark in enumerate(f"{path}/") if mark == "/"}
    for anchor in (anchor for anchor in anchors if anchor.path in touched):
        places = (code.place(anchor.path, anchor.symbol) for code in (old, tracker.now))
        was, now = (place and place.body_like(anchor.body) for place in places)
        if now not in (was, anchor.body):
            state, found = tracker.follow(anchor)
            row = {"id": anchor.id, "subject": anchor.subject, "place": anchor.place()}
            if state == "moved":
                yield row | {"change": "moved" if found[0].says(anchor.body) else "changed", "to": str(found[0])}
            elif state != "fresh":
                yield row | {"change": "changed" if now else "gone"}
