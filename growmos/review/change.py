"""The change under review: the working tree against a merge base."""

import os
from functools import cached_property

from growmos.base import diffs, git
from growmos.base.errors import GrowmosError
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.documents.library import Library
from growmos.projections.snapshots import snapshot


def _merge_base(store: Store, base: str | None) -> str:
    is_shallow = git.line(store.root, "rev-parse", "--is-shallow-repository") == "true"
    if base is None or not git.find_commit(store.root, base):
        lacks = f"git knows no commit {base!r}" if base else "there is no default branch to compare with"
        hint = "fetch it with `git fetch origin`, or name another, as in `growmos review origin/develop`"
        has_history = not is_shallow and git.find_commit(store.root, "HEAD")
        raise GrowmosError(lacks, hint if has_history else git.history_hint(store.root))
    return git.merge_base(store.root, base, "HEAD")


class Change:
    def __init__(self, store: Store, base: str | None) -> None:
        self.store = store
        self.against = base or git.default_branch(store.root)
        self.base = _merge_base(store, self.against)
        self.files = changed_files(store.root, self.base)
        # The files and every folder around one.
        self.touched = {path[:cut] for path in self.files for cut, mark in enumerate(f"{path}/") if mark == "/"}
        self.now = Library(store.quiet(), snapshot(store.quiet()))
        self.then = store.quiet(at=self.base)

    @cached_property
    def hunks(self) -> list[diffs.Hunk]:
        return diffs.since(self.store.root, self.base)

    @cached_property
    def removed(self) -> list[str]:
        return [path for path in self.files if not os.path.lexists(self.store.root / path)]

    @cached_property
    def renamed(self) -> dict[str, str]:
        """By its new path, each file that git takes for renamed."""
        options = "-z", "--name-status", "--diff-filter=R", "--find-renames", "--relative"
        fields = git.paths(self.store.root, "diff", *options, self.base, "--") or [] if self.removed else []
        return dict(zip(fields[2::3], fields[1::3], strict=True))
