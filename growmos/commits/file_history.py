"""What has become of the files that lessons name: where they are now, and whether they have changed since.

Hooks load this module, so it needs no DuckDB.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec

from growmos.base import git, tracking
from growmos.base.cache import cached
from growmos.base.files import repository_files
from growmos.base.store import FOLDER, Store
from growmos.commits.history import History
from growmos.commits.position import head
from growmos.events.files import EVENTS_PATH, CommittedFiles, log_names

_MOST_COMMITS = 2000
_LARGEST_MATCHED = 5_000_000


class Written(NamedTuple):
    """The event that last set some part of a lesson."""

    file: str
    at: str
    is_imported: bool
    # What HEAD was, if the lesson says.
    commit: str


class RecentChanges(msgspec.Struct):
    """The latest commits, parents first. A position is an index into them."""

    commits: list[str] = []
    # These never fall, whatever the committers' clocks said.
    days: list[str] = []
    # The position at which each file was last edited or deleted, and each file of the log was added.
    edited: dict[str, int] = {}
    logged: dict[str, int] = {}
    deleted: set[str] = set()
    renames: dict[str, list[tuple[int, str]]] = {}


def recent_changes(store: Store) -> RecentChanges:
    """What the latest commits did to each file."""
    return cached(store, "recent-changes", RecentChanges, lambda: _summarise(History(store)))


def _summarise(source: History) -> RecentChanges:
    commits = source.recent(_MOST_COMMITS, files=True)[::-1]
    history = RecentChanges([each.id for each in commits], list(accumulate((each.date for each in commits), max)))
    for position, commit in enumerate(commits):
        for change in commit.files:
            status, path, old = change.status, change.path, change.renamed_from
            if not f"{path}{old}".isprintable():
                continue
            if path.startswith(EVENTS_PATH):
                history.logged.setdefault(path[len(EVENTS_PATH) + 1 :], position)
            elif old:
                history.renames.setdefault(old, []).append((position, path))
                history.edited[path] = history.edited.pop(old, -1)
            elif status != "A":
                history.edited[path] = position
                if status == "D":
                    history.deleted.add(path)
    return history


def _folders(path: str) -> list[str]:
    return [path[:cut] for cut, mark in enumerate(path) if mark == "/"]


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
    def _uncommitted(self) -> tuple[dict[str, str], dict[str, str]]:
        """Git's letter for each file that differs from HEAD, and the new path of each that was renamed."""
        options = "-z", "--name-status", "--find-renames", "--relative", "HEAD", "--", ".", f":!{FOLDER}"
        fields, letters, renamed = iter(git.paths(self.root, "diff", *options) or ()), {}, {}
        for status in fields:
            path = next(fields)
            if status.startswith("R"):
                renamed[path] = path = next(fields)
            if status not in ("R100", "A"):
                letters[path] = status[0]
        return letters, self._moved_by_hand([path for path in letters if letters[path] == "D"]) | renamed

    def _moved_by_hand(self, deleted: list[str]) -> dict[str, str]:
        """Git sees no rename to a file that it does not track yet. One copy of the same bytes is taken for it."""
        deleted = [path for path in deleted if path.isprintable()]
        untracked = git.paths(self.root, "ls-files", "-z", "--others", "--exclude-standard") if deleted else None
        by_size = defaultdict(list)
        for path in untracked or ():
            if os.access(self.root / path, os.R_OK) and path.isprintable() and not path.startswith(FOLDER):
                by_size[os.path.getsize(self.root / path)].append(path)
        if not by_size:
            return {}
        moved = {}
        for path, content in zip(deleted, git.blobs(self.root, [f"HEAD:./{each}" for each in deleted]), strict=True):
            alike = by_size[len(content)] if content and len(content) <= _LARGEST_MATCHED else []
            copies = [
                each for each in alike if (self.root / each).is_file() and (self.root / each).read_bytes() == content
            ]
            if len(copies) == 1:
                moved[path] = copies[0]
        return moved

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
        return not self._exists(path) and (path in self._history.deleted or path in self._uncommitted[0])

    @cached_property
    def _new_events(self) -> set[str]:
        """The log's files that HEAD lacks."""

        def compare() -> set[str]:
            tip = head(self.root)
            return set(log_names(self.root)).difference(CommittedFiles(self.root, tip).names() if tip else ())

        return cached(self.store, "new-log-files", set[str], compare)

    def _position(self, written: Written) -> int:
        """The last commit that the writer knew. The one that brought the lesson holds the work that taught it."""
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
        return path in self._history.renames or (not self._exists(path) and path in self._uncommitted[1])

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
        renames, taken = self._history.renames, set()
        since = self._position(Written(*written)) if written else len(self._history.commits)
        while steps := [step for step in renames.get(path, ()) if step not in taken]:
            later = [step for step in steps if step[0] > since]
            if not later and self._exists(path):
                break
            since, path = step = later[0] if later else steps[-1]
            taken.add(step)
        return path if self._exists(path) else self._uncommitted[1].get(path, path)

    def file_now(self, path: str, written: Callable[[], Written] | None = None) -> str:
        """A file's path today. With `written`, renames also lead away from a name that a new file has since taken."""
        if not self._may_have_moved(path):
            return path
        now = self._renamed(path, written() if written and self._has_renames(path) else None)
        fitting = self.ending_in(now) if now == path else []
        return fitting[0] if len(fitting) == 1 else now

    @cached_property
    def _moved_from(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for old in (*self._history.renames, *self._uncommitted[1]):
            for folder in _folders(old):
                found[folder].append(old)
        return found

    @tracking.tracked
    def folder_now(self, path: str) -> str:
        """A folder that is gone is where its files went, if they went to one place."""
        if self._exists(path):
            return path
        moves = ((old[len(path) :], self.renamed(old)) for old in self._moved_from.get(path, ()))
        homes = {new.removesuffix(tail) for tail, new in moves if new.endswith(tail) and self._exists(new)}
        return homes.pop() if len(homes) == 1 else path

    @cached_property
    def _edited(self) -> dict[str, int]:
        """The history's, and the same for folders."""
        found = dict(self._history.edited)
        for path, position in self._history.edited.items():
            for folder in _folders(path):
                found[folder] = max(found.get(folder, -1), position)
        return found

    @cached_property
    def _touched(self) -> dict[str, float]:
        """When each file or folder with uncommitted edits was saved."""
        found: dict[str, float] = {}
        for path in self._uncommitted[0].keys() - self._uncommitted[1].keys():
            saved = os.lstat(self.root / path).st_mtime if self._exists(path) else float("inf")
            for each in (path, *_folders(path)):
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
        if path not in self._touched:
            return False
        is_new = not written.is_imported and written.file in self._new_events
        return not is_new or self._touched[path] > os.lstat(self.store.events / written.file).st_mtime
