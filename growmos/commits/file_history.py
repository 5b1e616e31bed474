"""What has become of the files that lessons name: where they are now, and whether they have changed since.

Hooks load this module, so it needs no DuckDB.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from growmos.base import git, tracking
from growmos.base.cache import cached
from growmos.base.files import repository_files
from growmos.base.paths import folders_of
from growmos.base.store import Store
from growmos.commits.position import head
from growmos.commits.recent_changes import RecentChanges, recent_changes
from growmos.commits.uncommitted import Uncommitted, uncommitted
from growmos.events.files import CommittedFiles, log_names


class Written(NamedTuple):
    """The event that last set some part of a lesson."""

    file: str
    at: str
    is_imported: bool
    # What HEAD was, if the lesson says.
    commit: str


class Tree:
    """The working tree and its history. It is for one read, and runs git only for what that read asks.

    Its answers are tracked, so a cached result outlasts every commit and edit that leaves them as they were.
    """

    def __init__(self, store: Store) -> None:
        self.store, self.root = store, store.root
        self._present: dict[str, bool] = {}

    def _exists(self, path: str) -> bool:
        if path not in self._present:
            self._present[path] = os.path.lexists(os.path.join(self.root, path))
        return self._present[path]

    @cached_property
    def _history(self) -> RecentChanges:
        return recent_changes(self.store)

    @cached_property
    def _uncommitted(self) -> Uncommitted:
        return uncommitted(self.root)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in repository_files(self.root):
            found[path.rpartition("/")[2]].append(path)
        return found

    @tracking.tracked
    def ending_in(self, path: str) -> list[str]:
        """The files that a path may be short for. One that was a file's whole path is short for none."""
        if self._exists(path) or self.was_deleted(path):
            return []
        return [each for each in self._by_name.get(path.rpartition("/")[2], ()) if f"/{each}".endswith(f"/{path}")]

    @tracking.tracked
    def was_deleted(self, path: str) -> bool:
        return not self._exists(path) and (path in self._history.deleted or path in self._uncommitted.changed)

    @cached_property
    def _new_events(self) -> set[str]:
        """The log's files that HEAD lacks."""

        def compare() -> set[str]:
            tip = head(self.root)
            return set(log_names(self.store.home)).difference(CommittedFiles(self.root, tip).names() if tip else ())

        return cached(self.store, "new-log-files", set[str], compare)

    def _position(self, written: Written) -> int:
        """The position of the last commit that a lesson's writer knew, or -1 if that is older than all.

        The commit that brought the lesson counts as known, since it holds the work that taught it.
        """
        history = self._history
        if not written.is_imported:
            if written.file in history.logged:
                return history.logged[written.file]
            if written.file not in self._new_events:
                return -1
            if written.commit in history.commits:
                return history.commits.index(written.commit)
        return bisect_right(history.days, written.at[:10]) - 1

    @tracking.tracked
    def was_renamed(self, path: str) -> bool:
        return path in self._history.renames or (not self._exists(path) and path in self._uncommitted.renamed)

    @tracking.tracked
    def is_rename(self, old: str, new: str) -> bool:
        return old != new and self.was_renamed(old) and self._exists(new)

    @tracking.tracked
    def _may_have_moved(self, path: str) -> bool:
        return not self._exists(path) or self.was_renamed(path)

    @tracking.tracked
    def _has_renames(self, path: str) -> bool:
        return path in self._history.renames

    def renamed(self, path: str) -> str:
        """Where renames have taken a file."""
        return self._renamed(path, None)

    @tracking.tracked
    def _renamed(self, path: str, written: Written | None) -> str:
        """Follow the renames made after `written`, and earlier ones only from a path that is gone."""
        since = self._position(Written(*written)) if written else len(self._history.commits)
        followed = set()
        while True:
            steps = [step for step in self._history.renames.get(path, ()) if step not in followed]
            later = [step for step in steps if step[0] > since]
            if later:
                since, path = later[0]
            elif steps and not self._exists(path):
                since, path = steps[-1]
            else:
                break
            followed.add((since, path))
        if self._exists(path):
            return path
        return self._uncommitted.renamed.get(path, path)

    def file_now(self, path: str, written: Callable[[], Written] | None = None) -> str:
        """A file's path today. With `written`, renames also lead away from a name that a new file has since taken."""
        if not self._may_have_moved(path):
            return path
        now = self._renamed(path, written() if written and self._has_renames(path) else None)
        if now != path:
            return now
        fitting = self.ending_in(path)
        return fitting[0] if len(fitting) == 1 else path

    @cached_property
    def _moved_from(self) -> dict[str, list[str]]:
        """For each folder, the old paths of the files in it that were renamed."""
        found = defaultdict(list)
        for old in (*self._history.renames, *self._uncommitted.renamed):
            for folder in folders_of(old):
                found[folder].append(old)
        return found

    @tracking.tracked
    def folder_now(self, path: str) -> str:
        """A folder's path today. One that is gone is where its files went, if they went to one place."""
        if self._exists(path):
            return path
        homes = set()
        for old in self._moved_from.get(path, ()):
            new, tail = self.renamed(old), old[len(path) :]
            if new.endswith(tail) and self._exists(new):
                homes.add(new.removesuffix(tail))
        return homes.pop() if len(homes) == 1 else path

    @cached_property
    def _edited(self) -> dict[str, int]:
        """The position of the commit that last edited each file or folder."""
        found = dict(self._history.edited)
        for path, position in self._history.edited.items():
            for folder in folders_of(path):
                found[folder] = max(found.get(folder, -1), position)
        return found

    @cached_property
    def _saved_at(self) -> dict[str, float]:
        """When each file or folder with uncommitted edits was saved."""
        found: dict[str, float] = {}
        for path in self._uncommitted.changed - self._uncommitted.renamed.keys():
            saved = os.lstat(self.root / path).st_mtime if self._exists(path) else float("inf")
            for each in (path, *folders_of(path)):
                found[each] = max(found.get(each, 0), saved)
        return found

    @cached_property
    def _is_left_out(self) -> Callable[[str], bool]:
        return git.left_out(self.root)

    @tracking.tracked
    def has_changed(self, path: str, written: Written) -> bool:
        """Whether a file or folder, by its path today, was edited or has gone since then."""
        written = Written(*written)  # A check of the cache passes it as a list.
        if not self._exists(path):
            return not self._is_left_out(path)
        if self._edited.get(path, -1) > self._position(written):
            return True
        if path not in self._saved_at:
            return False
        is_new = not written.is_imported and written.file in self._new_events
        return not is_new or self._saved_at[path] > os.lstat(self.store.events / written.file).st_mtime
