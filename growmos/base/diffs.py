"""The lines that a change removes and adds: in an edit, in the working tree, or in a commit.

Files that the gate leaves out have no lines here. Lines are not masked, since patterns must see them as they are: show
one through `secrets.masked_line`.
"""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from growmos.base import git, limits
from growmos.base.files import holds_home_folder
from growmos.base.gate import Gate
from growmos.base.store import FOLDER

# These give one format, whatever the user's git settings are.
_PATCH = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--no-renames", "--no-color", "--no-ext-diff"),
    *("--no-textconv", "--ignore-submodules", "--src-prefix=a/", "--dst-prefix=b/", "--relative"),
)
_OUTSIDE_THE_STORE = ("--", ".", f":!{FOLDER}")
_HUNK_HEADER = re.compile(rb"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Formatters add and drop these, and change one kind of quote into another.
_FORMATTING = str.maketrans("'", '"', " \t\r\f\v,;")


class Edit(NamedTuple):
    """A file's text before and after a tool changes it. The path starts at the repository's root."""

    path: str
    before: str
    after: str


class Hunk(NamedTuple):
    """Neighbouring lines of one file that were replaced by others."""

    path: str
    # The number of the first added line.
    start: int
    removed: list[str]
    added: list[str]

    def span(self) -> tuple[int, int]:
        """Its first and last line in the new file. Where it only removes lines, the line before them."""
        first = max(self.start, 1)
        return first, first + max(len(self.added) - 1, 0)


def lines_of(text: str) -> list[str]:
    """Split a text as git does: only LF ends a line."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def without_formatting(line: str) -> str:
    """Return the line without what a formatter may change, for comparing it with another."""
    return line.translate(_FORMATTING)


def of_edit(edit: Edit) -> Hunk:
    """The edit as one hunk, from its first changed line to its last."""
    before = lines_of(edit.before)
    after = lines_of(edit.after)
    shortest = min(len(before), len(after))
    head = tail = 0
    while head < shortest and before[head] == after[head]:
        head += 1
    while head + tail < shortest and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    return Hunk(edit.path, head + 1, before[head : len(before) - tail], after[head : len(after) - tail])


def _path_in(header: bytes) -> str:
    """The path of a `---` or `+++` line, or "" for /dev/null. Git quotes an unusual one as C does."""
    name = header[4:].removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return "" if name == b"/dev/null" else name[2:].decode(errors="replace")


def _take(lines: Iterator[bytes], count: int) -> list[str]:
    """Read so many lines of a hunk, without their marks."""
    taken: list[str] = []
    while len(taken) < count:
        line = next(lines, b"")
        if not line.startswith(b"\\"):  # "\ No newline at end of file"
            taken.append(line[1:].removesuffix(b"\r").decode("utf-8-sig", errors="replace"))
    return taken


def parse(patch: bytes) -> list[Hunk]:
    """The hunks of a patch with no lines of context."""
    hunks = []
    path = ""
    lines = iter(patch.split(b"\n"))
    for line in lines:
        if line.startswith((b"--- ", b"+++ ")):
            path = _path_in(line) or path
            continue
        header = _HUNK_HEADER.match(line)
        if header:
            removed = _take(lines, int(header[1] or 1))
            added = _take(lines, int(header[3] or 1))
            hunks.append(Hunk(path, int(header[2]), removed, added))
    return hunks


def _readable_hunks(gate: Gate, patch: bytes) -> list[Hunk]:
    return [hunk for hunk in parse(patch) if not gate.reason(hunk.path)]


def text_of(root: Path, path: str, gate: Gate | None = None) -> str:
    """Return a file's text. It is empty for a link, and for a file that is left out, missing, binary or too large.

    To read many files quickly, pass the same `gate` for all.
    """
    if (gate or Gate(root)).reason(path):
        return ""
    file = root / path
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > limits.DOCUMENT_BYTES:
            return ""
        content = file.read_bytes()
    except (OSError, ValueError):
        return ""
    return "" if b"\0" in content else content.decode(errors="replace")


def new_files(root: Path, commit: str | None) -> list[str]:
    """The files that `git diff` does not see: the untracked ones, or all where there is no commit yet."""
    listing = []
    if not holds_home_folder(root):
        listing += ["--others", "--exclude-standard"]
    if commit is None:
        listing.append("--cached")
    if not listing:
        return []
    return git.paths(root, "ls-files", "-z", *listing, *_OUTSIDE_THE_STORE) or []


def since(root: Path, commit: str | None, untracked: Sequence[str] | None = None) -> list[Hunk]:
    """Return the working tree's changes since a commit, with all its untracked files or only the given ones."""
    patch = git.run(root, "diff", *_PATCH, commit, *_OUTSIDE_THE_STORE) if commit else b""
    gate = Gate(root)
    hunks = _readable_hunks(gate, patch or b"")
    if untracked is None:
        untracked = new_files(root, commit)
    for path in untracked:
        added = lines_of(text_of(root, path, gate))
        if added:
            hunks.append(Hunk(os.fsencode(path).decode(errors="replace"), 1, [], added))
    return hunks


def of_commits(root: Path, commits: Iterable[str], paths: Sequence[str] = ()) -> dict[str, list[Hunk]]:
    """Return each commit's hunks, in `paths` if given. A merge, and a commit with no parent, are left out."""
    wanted = "".join(f"{commit}\n" for commit in commits).encode()
    pathspec = ["--", *(f":(literal){path}" for path in paths)] if paths else _OUTSIDE_THE_STORE
    output = git.run(root, "diff-tree", "--stdin", "-r", *_PATCH, *pathspec, stdin=wanted) or b""
    # Every line of a patch starts with a mark or a keyword, so a bare hash starts the next commit.
    _, *parts = re.split(rb"(?m)^([0-9a-f]{40,64})\n", output)
    gate = Gate(root)
    hunks = {}
    for commit, patch in zip(parts[::2], parts[1::2], strict=True):
        hunks[commit.decode()] = _readable_hunks(gate, patch)
    return hunks
