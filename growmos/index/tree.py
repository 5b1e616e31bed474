"""The files of the working tree or of a commit, as the index sees them."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from growmos.base import git, limits
from growmos.base.files import holds_home_folder, inside, is_utf8, listed_files, repository_files
from growmos.base.gate import UNTRACKED_AT_HOME, Gate
from growmos.base.stamps import stamp
from growmos.base.store import FOLDER

# As much as git looks at to tell that a file is binary.
_HEAD_BYTES = 8000
_BLOBS_AT_ONCE = 200
NESTED_CLONE = "a clone of its own, which `--repo all` searches"


def _statuses(root: Path, wanted: Callable[[str], object], prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    for name in repository_files(root / prefix):
        path = prefix + name
        try:
            status = os.stat(f"{root}/{path}")
        except OSError:  # deleted, and git does not know yet
            continue
        if stat.S_ISREG(status.st_mode):
            if wanted(path):
                yield path, status
        # Git lists a submodule as a file, and an untracked repository with a closing slash.
        elif not name.endswith("/") and not (root / path).is_symlink() and (root / path / ".git").exists():
            yield from _statuses(root, wanted, f"{path}/")
        elif not prefix and name.endswith("/") and wanted(path) and (root / path / ".git").is_dir():
            yield path, status


def _judged(source: bytes, size: int, largest: int) -> tuple[bytes, str]:
    if b"\0" in source[:_HEAD_BYTES]:
        return b"", "binary, or not UTF-8 text"
    if size > largest:
        return b"", f"larger than {largest:,} bytes"
    return source, ""


class WorkingTree:
    """Lists and reads the files on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def stamps(self, wanted: Callable[[str], object] = bool) -> dict[str, str]:
        """Return a stamp for each file that may be read, in checked-out submodules too. It changes with the content.

        A nested clone is listed with a closing slash, so that it can be named as left out.
        """
        gate = Gate(self.root)
        stamps = {}
        for path, status in _statuses(self.root, wanted):
            if not gate.reason(path):
                stamps[path] = NESTED_CLONE if path.endswith("/") else stamp(status)
        return stamps

    def left_out(self) -> dict[str, str]:
        """Return the reason for each file that `stamps` does not list."""
        gate = Gate(self.root)
        reasons = {path: gate.reason(path) for path, _ in _statuses(self.root, bool)}
        for path in listed_files(self.root):
            if not is_utf8(path):
                reasons[os.fsencode(path).decode(errors="backslashreplace")] = "its name is not UTF-8"
        if holds_home_folder(self.root):  # To name them would be to walk through all of it.
            reasons["*"] = UNTRACKED_AT_HOME
        return {path: reason for path, reason in reasons.items() if reason}

    def ahead(self, paths: list[str]) -> Iterator[str]:
        return iter(paths)

    def read(self, path: str, largest: int) -> tuple[bytes, str]:
        """A file's bytes, or why it is left out."""
        if path.endswith("/"):
            return b"", NESTED_CLONE
        real = inside(self.root, path)
        if real is None:
            return b"", "it leads out of the repository"
        try:
            with open(real, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                return _judged(file.read(size if size <= largest else _HEAD_BYTES), size, largest)
        except OSError as error:
            return b"", str(error.strerror)


class CommittedTree:
    """The files at a git ref. A date or an event has none."""

    def __init__(self, root: Path, ref: str) -> None:
        self.root = root
        commit = git.find_commit(root, ref)
        listing = git.paths(root, "ls-tree", "-rlz", commit) if commit else None
        entries = (entry.partition("\t") for entry in listing or ())
        self.blobs = {
            path: (details.split()[2], int(details.split()[3]))
            for details, _, path in entries
            if details.startswith("100") and not path.startswith(f"{FOLDER}/") and path.isprintable()
        }
        self._fetched: dict[str, bytes | None] = {}

    def stamps(self) -> dict[str, str]:
        return {path: self.blobs[path][0] for path in Gate(self.root).allowed(self.blobs)}

    def ahead(self, paths: list[str]) -> Iterator[str]:
        """The paths, with their content fetched many at a time."""
        for start in range(0, len(paths), _BLOBS_AT_ONCE):
            some = paths[start : start + _BLOBS_AT_ONCE]
            small = [path for path in some if self.blobs[path][1] <= limits.DOCUMENT_BYTES]
            self._fetched = dict(zip(small, git.blobs(self.root, [self.blobs[path][0] for path in small]), strict=True))
            yield from some

    def read(self, path: str, largest: int) -> tuple[bytes, str]:
        blob, size = self.blobs[path]
        source = None if size > largest else self._fetched.get(path) or git.blobs(self.root, [blob])[0]
        return _judged(source or b"", size, largest)


def text_of(source: bytes) -> str:
    """Decode a file, so that its lines are numbered as editors and git number them."""
    return source.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
