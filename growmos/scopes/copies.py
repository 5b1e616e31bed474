"""The user's copies of linked repositories: one bare clone of each, and a checkout of each pinned commit."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from growmos.base import cache_folders, git
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.scopes.folders import data_folder, hashed, make_data_folder

_HEAD = "refs/growmos/head"
# A teammate's checkout may have the pinned commit only on a remote's branch.
_REFS = (f"+HEAD:{_HEAD}", "+refs/heads/*:refs/heads/*", "+refs/remotes/*:refs/remotes/*")


def is_commit_id(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text) is not None


@contextmanager
def _put_in_place(folder: Path) -> Iterator[Path]:
    """Yield a draft, which becomes `folder` whole or not at all. Another process may get there first."""
    make_data_folder()
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f"tmp-{os.urandom(8).hex()}")
    try:
        yield draft
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _refuse_unreadable(checkout: Path) -> None:
    """Part of a handbook must not pass for all of it."""
    from growmos.events.files import Reader, WorkingFiles

    Store(checkout).config()
    files = WorkingFiles(checkout)
    reader = Reader(files)
    for _ in reader.events(files.names()):
        pass
    if any(problem.needs_upgrade for problem in reader.problems):
        raise GrowmosError("its store is of a newer format", "upgrade growmos")


class Copy:
    """What has been fetched from one source: a URL, or the absolute path of a clone."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.folder = data_folder() / "linked" / hashed(source)
        self.bare = self.folder / "git"

    def _transfer(self, folder: Path, *arguments: str) -> None:
        failure = git.transfer(folder, *arguments)
        if failure:
            hint = "check the address, and that `git ls-remote` can reach it"
            raise GrowmosError(f"cannot fetch {self.source}: {failure}", hint)

    def fetch(self) -> str:
        """Bring the copy up to date, and return the commit at the source's HEAD."""
        if not self.bare.is_dir():
            with _put_in_place(self.bare) as draft:
                # Checkouts borrow its objects, so it must never collect any.
                settings = "--config", "gc.auto=0", "--config", "maintenance.auto=false"
                self._transfer(
                    self.folder, "clone", "--quiet", "--bare", "--template=", *settings, "--", self.source, str(draft)
                )
        options = "--quiet", "--prune", "--update-shallow", "--no-recurse-submodules"
        self._transfer(self.bare, "--git-dir=.", "fetch", *options, "--", self.source, *_REFS)
        return git.line(self.bare, "--git-dir=.", "rev-parse", "--verify", f"{_HEAD}^{{commit}}")

    def _has(self, commit: str) -> bool:
        return self.bare.is_dir() and git.run(self.bare, "--git-dir=.", "cat-file", "-e", commit) is not None

    def checkout(self, commit: str) -> Path | None:
        """The folder with this commit's files, if there is one."""
        folder = self.folder / commit
        with suppress(OSError):
            os.utime(folder)  # Those that lie unused are cleared away.
        return folder if folder.is_dir() else None

    def make_checkout(self, commit: str) -> Path:
        """The folder with this commit's files, which are fetched if need be."""
        folder = self.checkout(commit)
        if folder:
            return folder
        if not self._has(commit):
            self.fetch()
        if not self._has(commit):
            hint = "push that commit, or move the pin with `growmos repos update`"
            raise GrowmosError(f"no branch of {self.source} has the commit {commit[:12]}", hint)
        cache_folders.remove(cache_folders.unused(each for each in self.folder.iterdir() if each != self.bare))
        with _put_in_place(self.folder / commit) as draft:
            # A symbolic link could lead to any of the user's files, so it becomes a plain file.
            options = "--shared", "--no-checkout", "--template=", "--config", "core.symlinks=false"
            self._transfer(self.folder, "clone", "--quiet", *options, "--", str(self.bare), str(draft))
            self._transfer(draft, "checkout", "--quiet", "--detach", commit, "--")
            _refuse_unreadable(draft)
        return self.folder / commit
