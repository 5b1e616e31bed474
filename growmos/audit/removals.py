"""The events that the log held at an earlier commit, and no longer holds as they were."""

import re
from collections.abc import Iterator

from growmos.base import git
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.events import envelope
from growmos.events.files import EVENTS_PATH, CommittedFiles, Problem, split_lines
from growmos.events.ids import short
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot


def _reverted_files(store: Store, base: str) -> dict[str, str]:
    """The files that were added by a commit which has been reverted since the base, with that commit."""
    root = store.root
    tip = git.find_commit(root, store.at or "HEAD")
    reverted = [git.find_commit(root, "REVERT_HEAD") or ""]
    for commit in History(store, tip).select(f"^{base}") if tip else ():
        reverted += re.findall(r"\bThis reverts commit ([0-9a-f]{7,64})", commit.body)
        # A squash keeps only the title of a forge's revert.
        title = re.fullmatch(r'Revert "(.+)"(?: \(#\d+\))?', commit.subject)
        if title:
            titled = History(store, base).select("-F", f"--grep={title[1]}", paths=[EVENTS_PATH])
            reverted += [each.id for each in titled]
    options = "--name-only", "-z", "--relative", "--no-renames", "--diff-filter=A"
    files = {}
    for commit_id in dict.fromkeys(filter(None, reverted)):
        for path in git.paths(root, "diff", *options, f"{commit_id}^", commit_id, "--", EVENTS_PATH) or ():
            files[path] = commit_id[:10]
    return files


def removals(store: Store, base: str, graph: Snapshot) -> Iterator[tuple[Problem, bool]]:
    """A problem for each event of `base` that is gone or changed, and whether a `git revert` took it out."""
    committed = CommittedFiles(store.root, base)
    damaged = {each.file.removeprefix(f"{EVENTS_PATH}/") for each in graph.manifest.problems if not each.needs_upgrade}
    present = set(graph.names)
    suspects = [name for name in committed.names() if name not in present or name in damaged]
    if not suspects:
        return
    places = {}
    for name, content in zip(suspects, committed.read(suspects), strict=True):
        for number, line in split_lines(content):
            event = envelope.stated_id(line)
            if event:
                places[event] = (name, number)
    kept = {*graph.column(f"SELECT id FROM log WHERE {among('id', places)}"), *graph.manifest.redacted}
    reverted = _reverted_files(store, base)
    for event, (name, number) in places.items():
        path = f"{EVENTS_PATH}/{name}"
        if event in kept:
            continue
        if path in reverted and name not in present:
            yield Problem(path, number, f"event {short(event)} went with the revert of {reverted[path]}"), True
        else:
            message = f"event {short(event)} of {base[:10]} has gone or changed; use `undo` to take one back"
            yield Problem(path, number, message), False
