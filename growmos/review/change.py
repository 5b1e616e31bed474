"""The change under review: the working tree against a merge base."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from growmos.base import cache_folders, diffs, git
from growmos.base.errors import GrowmosError
from growmos.base.paths import changed_files
from growmos.base.store import Store, find_root, open_store, refuse_hidden_store
from growmos.base.text import listed
from growmos.documents.library import Library
from growmos.events.files import CommittedFiles
from growmos.projections.snapshots import snapshot


def _base_in_github_actions(root: Path) -> str | None:
    """What a pull request or a merge queue's group is merged into, where Actions has checked that merge out."""
    event = os.environ.get("GITHUB_EVENT_NAME")
    if event not in ("pull_request", "merge_group"):
        return None
    if git.find_commit(root, "HEAD") != os.environ.get("GITHUB_SHA"):
        return None
    if event == "pull_request":
        # The first parent is the target branch's tip. The event's own `base.sha` can be older.
        return "HEAD^1"
    # A queue's branch is called gh-readonly-queue/TARGET/pr-NUMBER-BASE.
    return git.find_commit(root, os.environ.get("GITHUB_REF", "").rpartition("-")[2])


def _no_base(root: Path, asked: str | None) -> GrowmosError:
    """The error for a base that git does not have, with the commands that bring it."""
    message = f"git knows no commit {asked!r}" if asked else "there is no default branch to compare with"
    if not git.find_commit(root, "HEAD") or git.fetch_hint(root):
        return GrowmosError(message, git.history_hint(root))
    name_one = "name a branch or commit, as in `growmos review HEAD`"
    remote = git.main_remote(root)
    if remote is None:
        return GrowmosError(message, name_one)
    if asked:
        return GrowmosError(message, f"fetch it with `git fetch {remote}`, or {name_one}")
    return GrowmosError(message, f"run `git fetch {remote}`, then `git remote set-head {remote} --auto`; or {name_one}")


def find_base(root: Path, asked: str | None) -> tuple[str, str]:
    """The ref to compare with, and its merge base with the working tree."""
    ref = asked or _base_in_github_actions(root) or git.default_branch(root)
    if ref is None:
        raise _no_base(root, None)
    if not git.find_commit(root, ref):
        # Like `git switch`, take a branch that only the remote has.
        on_the_remote = f"{git.main_remote(root)}/{ref}"
        if not git.find_commit(root, f"refs/remotes/{on_the_remote}"):
            raise _no_base(root, ref)
        ref = on_the_remote
    return ref, git.working_tree_base(root, ref)


def open_reviewed_store(start: Path, base: str | None) -> Store:
    """The store in or above `start`. If the change deletes it, an empty one in its place, with its cache elsewhere."""
    start = start.resolve()
    if find_root(start) is None:
        refuse_hidden_store(start)
        with suppress(GrowmosError):  # With no base, the missing store is the thing to report.
            _, commit = find_base(start, base)
            for folder in (start, *start.parents):
                if CommittedFiles(folder, commit).names():
                    return Store(folder, outside=cache_folders.cache_outside(folder))
                if (folder / ".git").exists():
                    break
    return open_store(start)


class Change:
    """The files and lines that differ from the merge base, and the store as it was `then` and is `now`."""

    def __init__(self, store: Store, base: str | None) -> None:
        self.store = store
        self.against, self.base = find_base(store.root, base)
        self.files = changed_files(store.root, self.base)
        # The files and every folder around one.
        self.touched = {path[:cut] for path in self.files for cut, mark in enumerate(f"{path}/") if mark == "/"}
        self.now = Library(store.quiet(), snapshot(store.quiet()))
        self.then = store.quiet(at=self.base)

    @cached_property
    def hunks(self) -> list[diffs.Hunk]:
        left_out = [path for path in self.files if self.now.shelf.gate.reason(path)]
        if left_out:
            self.store.warn(f"not checked against lessons, since growmos may not read them: {listed(left_out)}")
        return diffs.since(self.store.root, self.base)

    @cached_property
    def new_log_files(self) -> list[str]:
        return sorted(set(self.now.graph.names).difference(CommittedFiles(self.store.root, self.base).names()))

    @cached_property
    def removed(self) -> list[str]:
        return [path for path in self.files if not os.path.lexists(self.store.root / path)]

    @cached_property
    def renamed(self) -> dict[str, str]:
        """By its new path, each file that git takes for renamed."""
        if not self.removed:
            return {}
        options = "-z", "--name-status", "--diff-filter=R", "--find-renames", "--relative"
        fields = git.paths(self.store.root, "diff", *options, self.base, "--") or []
        return dict(zip(fields[2::3], fields[1::3], strict=True))
