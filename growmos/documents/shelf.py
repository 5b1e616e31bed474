"""Lists and reads documents: the repository's files, and texts kept in the log."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property

from growmos.base import git, inputs, limits, tracking
from growmos.base.cache import cached
from growmos.base.errors import GrowmosError
from growmos.base.files import inside, repository_files
from growmos.base.gate import Gate, refusal
from growmos.base.stamps import exists, note_file
from growmos.base.store import Store
from growmos.documents.choice import wanted_among
from growmos.documents.document import Document


@tracking.tracked
def included(store: Store) -> list[str]:
    """The files that the settings name as documents, and that may be read."""
    config = store.config()
    files = repository_files(store.root)
    given = config.include, config.exclude, files
    wanted = cached(store, "included", list[str], lambda: wanted_among(config, files), given)
    return Gate(store.root).allowed(wanted)


class Shelf:
    """Reads each document once. `kept` has the texts that are stored in the log, by ref."""

    def __init__(self, store: Store, kept: dict[str, str]) -> None:
        self.store = store
        self.kept = kept
        self.gate = Gate(store.root)
        self._blobs: dict[str, bytes | None] = {}
        self._note_file = tracking.once(note_file)
        self._read: dict[str, Document | None] = {}

    def get(self, ref: str) -> Document | None:
        """The document, or None where it is missing or cannot be read."""
        reason = "" if ref in self.kept else self.gate.reason(ref)
        if reason:
            self.store.warn(f"skipped: {refusal(ref, reason).message}")
            return None
        if self.is_file(ref):
            self._note_file(self.store.root, ref)
        if ref not in self._read:
            try:
                text = self.kept[ref] if ref in self.kept else self._file_text(ref)
            except GrowmosError as error:
                self.store.warn(f"skipped: {error.message} ({error.hint})")
                text = None
            self._read[ref] = None if text is None else Document(self.store, ref, text)
        return self._read[ref]

    def is_file(self, ref: str) -> bool:
        """Whether the document is read from the working tree, rather than from the log or a commit."""
        return self.store.at is None and ref not in self.kept

    def fetch(self, refs: Iterable[str]) -> None:
        """Get many of a commit's documents from git at once."""
        wanted = [ref for ref in refs if self.commit and ref.isprintable() and ref not in self._blobs]
        blobs = git.blobs(self.store.root, [f"{self.commit}:./{ref}" for ref in wanted])
        self._blobs.update(zip(wanted, blobs, strict=True))

    def is_gone(self, ref: str) -> bool:
        """Whether the file was deleted. One that a sparse checkout leaves out was not."""
        return ref not in self.kept and not exists(self.store.root, ref) and not self._is_left_out(ref)

    @cached_property
    def _is_left_out(self) -> Callable[[str], bool]:
        return git.left_out(self.store.root)

    @cached_property
    def commit(self) -> str | None:
        """The commit whose files stand in for the working tree's, when reading at a git ref."""
        return git.find_commit(self.store.root, self.store.at) if self.store.at else None

    def _file_text(self, ref: str) -> str | None:
        if self.store.at is not None:
            self.fetch([ref])
            blob = self._blobs.get(ref)
            return None if blob is None else inputs.decode(blob, ref)
        path = inside(self.store.root, ref)
        if path is None:
            raise GrowmosError(f"{ref} leads out of the repository", "copy the file in, or exclude it")
        return inputs.read_text(path, limits.DOCUMENT_BYTES, ref) if os.path.isfile(path) else None
