"""Which commit brought each file of the event log."""

from collections.abc import Sequence
from functools import cached_property

from growmos.base import tracking
from growmos.base.cache import cached
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.commits.recent_changes import RecentChanges, recent_changes
from growmos.events.files import EVENTS_PATH


def first_added(history: History, paths: Sequence[str] = (EVENTS_PATH,)) -> dict[str, Commit]:
    """The commit that first added each file of the log, by its name below `events/`. It covers at least `paths`."""
    found = {}
    for commit in history.select(paths=paths, files=True):
        for change in commit.files:
            if change.status in "AR" and change.path.startswith(f"{EVENTS_PATH}/"):
                found[change.path.removeprefix(f"{EVENTS_PATH}/")] = commit
    return found


class Arrivals:
    """Finds the commit that added a file of the log. It searches the whole history only for a file that is old."""

    def __init__(self, store: Store) -> None:
        self.store, self.root = store, store.root
        self._whole = tracking.once(self._search)

    @cached_property
    def _recent(self) -> RecentChanges:
        return recent_changes(self.store)

    def _search(self, tip: str | None) -> dict[str, str]:
        def compute() -> dict[str, str]:
            return {name: commit.id for name, commit in first_added(History(self.store, tip)).items()}

        return cached(self.store, "arrivals-past" if tip else "arrivals", dict[str, str], compute, tip)

    @tracking.tracked
    def commit_of(self, name: str, tip: str | None) -> str | None:
        """The commit that added this file of the log, in the history of `tip` or of HEAD."""
        if tip is None and name in self._recent.logged:
            return self._recent.commits[self._recent.logged[name]]
        return self._whole(tip).get(name)
