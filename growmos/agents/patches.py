"""Reads the patches that agents write, in `apply_patch`'s format or as a unified diff.

Both are placed by their context, since a model's line numbers and counts are often wrong.
"""

import re
from typing import NamedTuple

from growmos.base.diffs import lines_of

_FILE_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)")
_NO_FILE = "/dev/null"


class Change(NamedTuple):
    """Lines to replace, with their context, somewhere below the line `heading` if that is given."""

    heading: str
    old: list[str]
    new: list[str]


class FilePatch(NamedTuple):
    """The changes to one file. A file that is added has no `source`, and one that is deleted no `target`."""

    source: str
    target: str
    changes: list[Change]


def _diff_path(header: str, prefix: str) -> str:
    name = header[4:].partition("\t")[0].strip().strip('"')
    return "" if name == _NO_FILE else name.removeprefix(prefix)


def _add_line(file: FilePatch, line: str) -> None:
    if line.startswith("@@"):
        heading = "" if line.startswith("@@ -") else line[2:].strip()
        file.changes.append(Change(heading, [], []))
        return
    if not file.changes:
        file.changes.append(Change("", [], []))
    mark, text = line[:1], line[1:]
    if mark in ("-", " ", ""):
        file.changes[-1].old.append(text)
    if mark in ("+", " ", ""):
        file.changes[-1].new.append(text)


def _start_file(files: list[FilePatch], action: str, name: str) -> None:
    """Take in a header of `apply_patch`'s format."""
    if action == "Move to" and files:
        files[-1] = files[-1]._replace(target=name)
    elif action == "Add File":
        files.append(FilePatch("", name, []))
    elif action == "Delete File":
        files.append(FilePatch(name, "", []))
    else:
        files.append(FilePatch(name, name, []))


def parse(patch: str) -> list[FilePatch]:
    """The files that a patch changes, in its order."""
    files: list[FilePatch] = []
    lines = lines_of(patch)
    is_unified = not any(map(_FILE_HEADER.match, lines))
    at = 0
    while at < len(lines) and not lines[at].startswith("*** End Patch"):
        line = lines[at]
        following = "".join(lines[at + 1 : at + 2])
        header = _FILE_HEADER.match(line)
        if header:
            _start_file(files, header[1], header[2].strip())
        elif is_unified and line.startswith("--- ") and following.startswith("+++ "):
            files.append(FilePatch(_diff_path(line, "a/"), _diff_path(following, "b/"), []))
            at += 1
        elif files:
            _add_line(files[-1], line)
        at += 1
    return files


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    """Return the index at which the wanted lines next stand. As in the clients, space around a line is ignored."""
    text = "\n".join(["", *map(str.strip, lines[start:]), ""])
    at = text.find("\n".join(["", *map(str.strip, wanted), ""]))
    if at < 0:
        return None
    return start + text.count("\n", 0, at)


def apply(before: str, changes: list[Change]) -> tuple[str, str]:
    """The text before and after the changes. One whose place is not found is put at the end of both."""
    lines = lines_of(before)
    start = 0
    unplaced_old: list[str] = []
    unplaced_new: list[str] = []
    for heading, old, new in changes:
        if heading:
            start = _find(lines, [heading], start) or start
        at = _find(lines, old, start) if old else None
        if at is None:
            unplaced_old += old
            unplaced_new += new
        else:
            # A line of context stays as the file has it.
            as_in_file = dict(zip(old, lines[at : at + len(old)], strict=True))
            lines[at : at + len(old)] = [as_in_file.get(line, line) for line in new]
            start = at + len(new)
    return _joined(lines_of(before) + unplaced_old), _joined(lines + unplaced_new)


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
