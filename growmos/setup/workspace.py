"""Edits held in memory until all are known, so that a dry run and a real one agree."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

BOM = "\ufeff"
_NOT_TEXT = "it is not UTF-8 text (save it as UTF-8 to have it edited)"


class CannotEdit(Exception):
    """A file must be left as it is. The message says why."""


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


class Workspace:
    """Staged edits to the files inside `bounds`. Nothing reaches the disk before `commit`."""

    def __init__(self, root: Path, bounds: list[Path], kept: set[str]) -> None:
        self.root = root.resolve()
        self.bounds = [each.resolve() for each in bounds]
        # Empty folders and JSON containers that were the user's, which removal must not tidy away.
        self.kept = kept
        self.staged: dict[Path, str | None] = {}
        self.executable: set[Path] = set()
        self.moves: dict[Path, Path] = {}

    def label(self, path: Path) -> str:
        """The path as messages show it: from the root, where it lies below that."""
        if path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        return path.as_posix()

    def locate(self, name: str | Path) -> Path:
        """The file's real path, with links followed."""
        path = Path(os.path.realpath(self.root / name))
        if not any(path.is_relative_to(bound) for bound in self.bounds):
            raise CannotEdit("it leads out of the repository")
        return path

    def read(self, name: str | Path) -> str | None:
        """The file's text with the staged edits, or None if there is no such file."""
        path = self.locate(name)
        return self.staged[path] if path in self.staged else _read_from_disk(path)

    def read_or_empty(self, name: str | Path) -> str:
        """The text, or an empty one if the file is missing or cannot be read."""
        try:
            return self.read(name) or ""
        except CannotEdit:
            return ""

    def write(self, name: str | Path, text: str | None) -> None:
        """Stage the file's new text. None removes the file."""
        if text != self.read(name):
            path = self.locate(name)
            self.staged[path] = text
            folder = next(each for each in path.parents if each.exists())
            if text is not None and not any(folder.iterdir()):
                self.kept.add(f"{self.label(folder)}/")

    def changes(self) -> dict[Path, str]:
        """For each file that `commit` would change: "create", "update" or "remove"."""
        found = {}
        for path, text in self.staged.items():
            if path in self.moves:
                continue
            before = _read_from_disk(path)
            if text == before:
                continue
            if text is None:
                found[path] = "remove"
            elif before is None:
                found[path] = "create"
            else:
                found[path] = "update"
        for source, destination in self.moves.items():
            found[source] = "update" if source in self.executable else "remove"
            found[destination] = "update" if destination.exists() else "create"
        return found

    def commit(self) -> None:
        """Write the staged edits to the disk."""
        for source, destination in self.moves.items():
            os.replace(source, destination)
        for path, text in self.staged.items():
            if text is None:
                path.unlink(missing_ok=True)
            elif text != _read_from_disk(path):
                self._save(path, text)
        for path, text in self.staged.items():
            if text is None:
                self._remove_empty_parents(path)

    def _remove_empty_parents(self, path: Path) -> None:
        with suppress(OSError):  # The first folder that is not empty stops this.
            for folder in path.parents:
                if f"{self.label(folder)}/" in self.kept:
                    break
                folder.rmdir()

    def _save(self, path: Path, text: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".growmos-{os.urandom(8).hex()}")
        try:
            draft.write_bytes(text.encode())
            if path.exists():
                shutil.copymode(path, draft)
            elif path in self.executable:
                draft.chmod(0o755)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _read_from_disk(path: Path) -> str | None:
    try:
        text = path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeError:
        raise CannotEdit(_NOT_TEXT) from None
    except OSError as error:
        raise CannotEdit(f"it cannot be read ({error.strerror})") from None
    if "\0" in text:
        raise CannotEdit(_NOT_TEXT)
    return text
