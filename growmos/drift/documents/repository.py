"""What the checks ask about the repository. Each answer is fetched once, and only if it is needed."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from growmos.base import git, tracking
from growmos.base.cache import Table, cached
from growmos.base.errors import GrowmosError
from growmos.base.files import repository_files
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
_TEMPLATE = re.compile(r"(?:^|[/_.-])template\.\w+$", re.IGNORECASE)


@tracking.tracked
def _ignored(root: Path, paths: list[str]) -> set[str]:
    asked = b"".join(os.fsencode(f"./{path}{end}\0") for path in paths for end in ("", "/"))
    answer = git.run(root, "check-ignore", "-z", "--stdin", stdin=asked) if asked else None
    return {path.removeprefix("./").rstrip("/") for path in os.fsdecode(answer or b"").split("\0")}


class Repository:
    def __init__(self, store: Store, concerns: Callable[[str, str], bool] | None = None) -> None:
        """As it is, or as it was at the store's git ref. `concerns` picks pages by their path and text."""
        self.store = store
        self.library = Library(store, snapshot(store))
        self.commit = self.library.shelf.commit
        self.files, refs = self._committed(self.commit) if self.commit else self._working()
        self.folders = {path[: slash.start()] for path in self.files for slash in re.finditer("/", path)}
        self._pages: dict[str, Page | None] = {}
        self._parsed: Table[Page | None] = Table(store, "pages", Page, self.library.check)
        wanted = {path for path in (*refs, *self.wiki) if format_of(path)}
        wanted.update(path for path in self.files if is_instructions(path) and not is_foreign(path))
        wanted = {path for path in wanted if not _TEMPLATE.search(path)}
        # CLAUDE.md is often a link to AGENTS.md, which is checked once.
        real = [path for path in sorted(wanted & self.files) if not os.path.islink(f"{store.root}/{path}")]
        self.library.shelf.fetch(real)
        chosen = (path for path in real if not concerns or concerns(path, self.text(path) or ""))
        with self._parsed:
            self.pages = [page for path in chosen if (page := self.page(path))]

    def _working(self) -> tuple[set[str], list[str]]:
        return {
            path for path in repository_files(self.store.root) if not self.library.shelf.is_gone(path)
        }, self.library.refs

    def _committed(self, commit: str) -> tuple[set[str], list[str]]:
        files = git.paths(self.store.root, "ls-tree", "-rz", "--name-only", commit) or []
        files = [path for path in files if not path.startswith(f"{FOLDER}/")]
        return set(files), [*self.library.refs, *wanted_among(self.store.config(), files)]

    @cached_property
    def wiki(self) -> list[str]:
        return sorted(path for path in self.files if path.startswith(f"{WIKI}/") and path.endswith(".md"))

    def text(self, path: str) -> str | None:
        document = self.library.shelf.get(path)
        return document.text if document else None

    def page(self, path: str) -> Page | None:
        def read() -> Page | None:
            return None if (text := self.text(path)) is None else read_page(path, text)

        if path not in self._pages:
            try:
                self._pages[path] = self._parsed.get(path, read) if self.library.shelf.is_file(path) else read()
            except GrowmosError as error:
                self.store.warn(f"not checked: {error.message} ({error.hint})")
                self._pages[path] = None
        return self._pages[path]

    def has(self, path: str) -> bool:
        """Or may have: nobody can tell what a submodule holds that is not checked out."""
        if path in self.files or path in self.folders:
            return True
        if self.commit:  # There, a submodule is listed as a file.
            return path == "." or any(path[: slash.start()] in self.files for slash in re.finditer("/", path))
        return not self.library.shelf.is_gone(path)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in (*self.files, *self.folders):
            by_name[posixpath.basename(path)].append(path)
        return by_name

    def ending_in(self, tail: str) -> list[str]:
        return [path for path in self._by_name.get(posixpath.basename(tail), []) if f"/{path}".endswith(f"/{tail}")]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores, such as a build's output, which a checkout may lack."""
        return _ignored(self.store.root, sorted(paths))

    @cached_property
    def history(self) -> dict[str, list[int]]:
        """For each path and folder, the commits that touched it. The newest is 0."""

        def read() -> dict[str, list[int]]:
            touched = defaultdict(list)
            for age, commit in enumerate(History(self.store, self.commit).recent(_MOST_COMMITS, files=True)):
                files = {name for each in commit.files for name in (each.path, each.renamed_from) if name}
                for path in files | {file[: slash.start()] for file in files for slash in re.finditer("/", file)}:
                    touched[path].append(age)
            return dict(touched)

        name = "touched-past" if self.commit else "touched"
        return cached(self.store, name, dict[str, list[int]], read, self.commit)

    @cached_property
    def manifests(self) -> list[Manifest]:
        read = []
        for path in sorted(filter(is_manifest, self.files)):
            try:
                if (text := self.text(path)) is not None:
                    read.append(read_manifest(path, text))
            except GrowmosError as error:
                self.store.warn(f"not checked against: {error.message} ({error.hint})")
        return read

    def can_judge(self, *kinds: str) -> bool:
        """Whether the project has a manifest of these kinds, and all of them could be read."""
        own = {path for path in self.files if posixpath.basename(path) in kinds and not is_foreign(path)}
        return bool(own) and own <= {manifest.path for manifest in self.manifests}
