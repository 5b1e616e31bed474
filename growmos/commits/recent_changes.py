"""A summary of what the latest commits did to each file, small enough for a hook to load."""

from itertools import accumulate

import msgspec

from growmos.base.cache import cached
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.events.files import EVENTS_PATH

_MOST_COMMITS = 2000


class RecentChanges(msgspec.Struct):
    """The latest commits, parents first. A position is an index into them."""

    commits: list[str] = []
    # Each commit's day. These never fall, whatever the committers' clocks said.
    days: list[str] = []
    # The position at which each file was last edited or deleted.
    edited: dict[str, int] = {}
    # The position at which each file of the event log was added.
    logged: dict[str, int] = {}
    deleted: set[str] = set()
    # By old path, the position and new path of each rename.
    renames: dict[str, list[tuple[int, str]]] = {}


def recent_changes(store: Store) -> RecentChanges:
    """What the latest commits did to each file."""
    return cached(store, "recent-changes", RecentChanges, lambda: _summarise(History(store)))


def _summarise(history: History) -> RecentChanges:
    commits = history.recent(_MOST_COMMITS, files=True)[::-1]
    days = accumulate((each.date for each in commits), max)
    recent = RecentChanges([each.id for each in commits], list(days))
    for position, commit in enumerate(commits):
        for change in commit.files:
            path, old = change.path, change.renamed_from
            if not f"{path}{old}".isprintable():
                continue
            if path.startswith(EVENTS_PATH):
                recent.logged.setdefault(path[len(EVENTS_PATH) + 1 :], position)
            elif old:
                recent.renames.setdefault(old, []).append((position, path))
                recent.edited[path] = recent.edited.pop(old, -1)
            elif change.status != "A":
                recent.edited[path] = position
                if change.status == "D":
                    recent.deleted.add(path)
    return recent
