"""What the checks ask about the repository. Each answer is fetched once, and only if it is needed."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from growmos.base import git, tracking
from growmos.base.cache import Table, cached
from growmos.base.errors import GrowmosError
from growmos.base.files import repository_files
from growmos.base.paths import folders_of
from growmos.base.secrets import masked
from growmos.base.store import FOLDER, Store
from growmos.commits.history import History
from growmos.documents.choice import wanted_among
from growmos.documents.library import Library
from growmos.formats.markdown_page import Page, is_instructions, read_page
from growmos.formats.sections import format_of
from growmos.formats.unfilled import WIKI
from growmos.languages.manifests import Manifest, is_manifest, read_manifest
from growmos.languages.roles import is_foreign
from growmos.projections.snapshots import snapshot

MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
_MOST_COMMITS = 2000
_MOST_MANIFEST_COMMITS = 500
_TEMPLATE = re.compile(r"(?:^|[/_.-])template\.\w+$", re.IGNORECASE)


@tracking.tracked
def _ignored(root: Path, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    # A pattern that ends in a slash matches an absent path only if that is spelled with one.
    asked = "".join(f"./{path}\0./{path}/\0" for path in paths)
    answer = git.run(root, "check-ignore", "-z", "--stdin", stdin=os.fsencode(asked))
    return {path.removeprefix("./").rstrip("/") for path in os.fsdecode(answer or b"").split("\0")}


def _with_folders(files: Iterable[str]) -> set[str]:
    paths = set(files)
    return paths.union(*map(folders_of, paths))


def _ends_in(path: str, tail: str) -> bool:
    return f"/{path}".endswith(f"/{tail}")


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for path in paths:
        by_name[posixpath.basename(path)].append(path)
    return by_name


class _Touches(msgspec.Struct):
    """The latest commits. A commit's age is its place among them, and the newest has 0."""

    # For each path and folder, the ages of the commits that touched it, newest first.
    ages: dict[str, list[int]]
    # By age, each commit's first parent, or "".
    parents: list[str]


def _read_touches(history: History) -> _Touches:
    touches = _Touches({}, [])
    for age, commit in enumerate(history.recent(_MOST_COMMITS, files=True)):
        touches.parents.append(commit.parents[0] if commit.parents else "")
        for path in _with_folders(commit.paths()):
            touches.ages.setdefault(path, []).append(age)
    return touches


class Repository:
    """The repository as it is, or as it was at the store's git ref, with the pages that are to be checked."""

    def __init__(self, store: Store, concerns: Callable[[str, str], bool] | None = None) -> None:
        """`concerns` picks pages by their path and text."""
        self.store = store
        self.library = Library(store, snapshot(store))
        self.commit = self.library.shelf.commit
        if self.commit:
            self.files = set(self._files_at(self.commit))
            documents = [*self.library.refs, *wanted_among(store.config(), sorted(self.files))]
        else:
            self.files = {path for path in repository_files(store.root) if not self.library.shelf.is_gone(path)}
            documents = self.library.refs
        self.folders = {folder for path in self.files for folder in folders_of(path)}
        self._pages: dict[str, Page | None] = {}
        self._parsed: Table[Page | None] = Table(store, "pages", Page, self.library.check)
        self._past_texts: dict[tuple[str, str], str] = {}
        self._removals: dict[tuple[str, ...], list[tuple[str, str]]] = {}

        paths = self._page_paths(documents)
        self.library.shelf.fetch(paths)
        if concerns:
            paths = [path for path in paths if concerns(path, self.text(path) or "")]
        with self._parsed:
            self.pages = list(filter(None, map(self.page, paths)))

    def _page_paths(self, documents: Iterable[str]) -> list[str]:
        """The store's documents, the wiki and the instructions files, less templates."""
        wanted = {path for path in (*documents, *self.wiki) if format_of(path)}
        wanted.update(path for path in self.files if is_instructions(path) and not is_foreign(path))
        paths = []
        for path in self.library.shelf.gate.allowed(sorted(wanted & self.files)):
            # CLAUDE.md is often a link to AGENTS.md, which is checked once.
            if not _TEMPLATE.search(path) and not os.path.islink(f"{self.store.root}/{path}"):
                paths.append(path)
        return paths

    def _files_at(self, commit: str) -> list[str]:
        files = git.paths(self.store.root, "ls-tree", "-rz", "--name-only", commit) or []
        return [path for path in files if not path.startswith(f"{FOLDER}/")]

    @cached_property
    def wiki(self) -> list[str]:
        return sorted(path for path in self.files if path.startswith(f"{WIKI}/") and path.endswith(".md"))

    def text(self, path: str) -> str | None:
        document = self.library.shelf.get(path)
        return document.text if document else None

    def page(self, path: str) -> Page | None:
        """A file parsed as a page. None where it is missing or cannot be read."""

        def read() -> Page | None:
            text = self.text(path)
            return None if text is None else read_page(path, masked(text))

        if path not in self._pages:
            try:
                self._pages[path] = self._parsed.get(path, read) if self.library.shelf.is_file(path) else read()
            except GrowmosError as error:
                self.store.warn(f"not checked: {error.message} ({error.hint})")
                self._pages[path] = None
        return self._pages[path]

    def has(self, path: str) -> bool:
        """Whether a path exists, or may: nobody can tell what a submodule holds that is not checked out."""
        if path in self.files or path in self.folders:
            return True
        if self.commit:  # There, a submodule is listed as a file.
            return path == "." or not self.files.isdisjoint(folders_of(path))
        return not self.library.shelf.is_gone(path)

    @cached_property
    def _present_by_name(self) -> dict[str, list[str]]:
        return _by_name([*self.files, *self.folders])

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders whose last parts are these."""
        return [path for path in self._present_by_name.get(posixpath.basename(tail), []) if _ends_in(path, tail)]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores, such as a build's output, which a checkout may lack."""
        return _ignored(self.store.root, sorted(paths))

    @cached_property
    def _history(self) -> History:
        return History(self.store, self.commit)

    @cached_property
    def _touches(self) -> _Touches:
        name = "touched-past" if self.commit else "touched"
        return cached(self.store, name, _Touches, lambda: _read_touches(History(self.store, self.commit)), self.commit)

    def commits_since(self, page: str, path: str) -> set[int]:
        """The ages of the commits that touched a path after the page last changed."""
        written = self._touches.ages.get(page, [_MOST_COMMITS])[0]
        return {age for age in self._touches.ages.get(path, ()) if age < written}

    @cached_property
    def _deletion_ages(self) -> dict[str, int]:
        """Each path that was here and is gone, with the age of its deletion. An uncommitted one has -1."""
        ages = {path: touched[0] for path, touched in self._touches.ages.items()}
        if self._history.tip and not self.commit:
            ages.update(dict.fromkeys(_with_folders(self._files_at(self._history.tip)), -1))
        return {path: age for path, age in ages.items() if path not in self.files and path not in self.folders}

    def last_seen(self, path: str) -> str:
        """The last commit that had a path which is now gone, or ""."""
        age = self._deletion_ages.get(path)
        if age is None:
            return ""
        return self._touches.parents[age] if age >= 0 else self._history.tip or ""

    def is_no_older_than_deletion(self, path: str, deleted: str) -> bool:
        """Whether a path first shows in the history when another is deleted, or later. It may be the same file."""
        ages = self._touches.ages.get(path)
        if ages is None:
            return path not in self._files_at(self._history.tip or "HEAD")
        return ages[-1] <= self._deletion_ages[deleted]

    @cached_property
    def _deleted_by_name(self) -> dict[str, list[str]]:
        return _by_name(sorted(self._deletion_ages, key=self._deletion_ages.__getitem__))

    def last_deleted_ending_in(self, tail: str) -> str:
        """The most lately deleted path whose last parts are these, or ""."""
        for path in self._deleted_by_name.get(posixpath.basename(tail), []):
            if _ends_in(path, tail) and not self.has(path):
                return path
        return ""

    def text_at(self, commit: str, path: str) -> str:
        if (commit, path) not in self._past_texts:
            self._past_texts[commit, path] = self._history.text(commit, path)
        return self._past_texts[commit, path]

    def removals(self, files: Sequence[str]) -> list[tuple[str, str]]:
        """For the latest commits to these files, newest first: the commit before it, and the text that it removed."""
        key = tuple(files)
        if key not in self._removals:
            commits = self._history.select(f"-{_MOST_MANIFEST_COMMITS}", paths=files)
            parents = {commit.id: commit.parents for commit in commits}
            self._removals[key] = []
            for commit, hunks in self._history.hunks(list(parents), files).items():
                removed = "\n".join(line for hunk in hunks for line in hunk.removed)
                self._removals[key].append((parents[commit][0], removed))
        return self._removals[key]

    def last_defined(self, pattern: str, files: Sequence[str]) -> str:
        """The last commit at which one of these files had a line that matches, or ""."""
        tip = self._history.tip
        if tip and any(re.search(pattern, self.text_at(tip, path), re.M) for path in files):
            return tip
        for commit, removed in self.removals(files):
            if re.search(pattern, removed, re.M):
                return commit
        return ""

    @cached_property
    def manifests(self) -> list[Manifest]:
        manifests = []
        for path in sorted(filter(is_manifest, self.files)):
            try:
                text = self.text(path)
                if text is not None:
                    manifests.append(read_manifest(path, text))
            except GrowmosError as error:
                self.store.warn(f"not checked against: {error.message} ({error.hint})")
        return manifests

    def can_judge(self, *kinds: str) -> bool:
        """Whether the project has a manifest of these kinds, and all of them could be read."""
        own = {path for path in self.files if posixpath.basename(path) in kinds and not is_foreign(path)}
        return bool(own) and own <= {manifest.path for manifest in self.manifests}
