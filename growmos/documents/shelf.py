"""Lists and reads documents: the repository's files, and texts kept in the log."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import msgspec
from blake3 import blake3

from growmos import git, inputs, limits
from growmos.documents.document import Document
from growmos.errors import GrowmosError
from growmos.store import FOLDER, Store


class _Matches(msgspec.Struct):
    key: str
    paths: list[str]


def repository_files(root: Path) -> list[str]:
    """Every file that git does not ignore. Outside git, every file that is not in a hidden folder."""
    found = git.paths(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ".", f":!{FOLDER}")
    if found is None:
        found = []
        for folder, folders, files in os.walk(root):
            folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
            found += [Path(folder, name).relative_to(root).as_posix() for name in files]
    # A name that is not UTF-8 could not be written into the log.
    return sorted({path for path in found if path.isascii() or path == path.encode(errors="replace").decode()})


def matching(patterns: list[str], paths: Iterable[str]) -> list[str]:
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise GrowmosError(f"{FOLDER}/config.json: {error}", "write patterns as in .gitignore") from None
    # README.MD is Markdown too.
    return [path for path in paths if spec.match_file(path) or spec.match_file(_lower_suffix(path))]


def _lower_suffix(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return stem + suffix.lower()


def included(store: Store) -> list[str]:
    """The files that the settings name as documents."""
    config = store.config()
    files = repository_files(store.root)
    key = blake3(msgspec.json.encode([config.include, config.exclude, files])).hexdigest(16)
    known = store.recall("included.json", _Matches)
    if known is None or known.key != key:
        wanted = matching(config.include, files)
        known = _Matches(key, sorted(set(wanted).difference(matching(config.exclude, wanted))))
        store.keep("included.json", known)
    return known.paths


def inside(root: Path, ref: str) -> Path | None:
    """The file's real path, unless that lies outside the repository or in git's own folder."""
    try:
        path = Path(os.path.realpath(root / ref))
    except (OSError, ValueError):
        return None
    return path if path.is_relative_to(root) and ".git" not in path.relative_to(root).parts else None


def as_ref(root: Path, given: str) -> str:
    """A path from the command line as the log spells it. Anything but a file of the repository stays as given."""
    for base in (Path.cwd(), root):
        for spelling in (given, given.replace("\\", "/")):
            path = Path(os.path.abspath(base / spelling))
            if os.path.isfile(path):
                path = Path(os.path.realpath(path.parent), path.name)
                if path.is_relative_to(root):
                    return path.relative_to(root).as_posix()
    return given


class Shelf:
    def __init__(self, store: Store, kept: dict[str, str]) -> None:
        self.store = store
        self.kept = kept
        self._read: dict[str, Document | None] = {}

    def get(self, ref: str) -> Document | None:
        """The document, or None where it is missing or cannot be read."""
        if ref not in self._read:
            try:
                text = self.kept[ref] if ref in self.kept else self._file_text(ref)
            except GrowmosError as error:
                self.store.warn(f"skipped: {error.message} ({error.hint})")
                text = None
            self._read[ref] = None if text is None else Document(self.store, ref, text)
        return self._read[ref]

    def is_gone(self, ref: str) -> bool:
        return ref not in self.kept and not os.path.lexists(self.store.root / ref) and ref not in self._sparse

    @cached_property
    def _sparse(self) -> set[str]:
        return git.sparse_files(self.store.root)

    @cached_property
    def commit(self) -> str | None:
        """The commit whose files stand in for the working tree's, when reading at a git ref."""
        return git.find_commit(self.store.root, self.store.at) if self.store.at else None

    def _file_text(self, ref: str) -> str | None:
        if self.store.at is not None:
            blob = git.run(self.store.root, "cat-file", "blob", f"{self.commit}:./{ref}") if self.commit else None
            return None if blob is None else inputs.decode(blob, ref)
        path = inside(self.store.root, ref)
        if path is None:
            raise GrowmosError(f"{ref} leads out of the repository", "copy the file in, or exclude it")
        return inputs.read_text(path, limits.DOCUMENT_BYTES, ref) if os.path.isfile(path) else None
