"""Works out, from a tool's arguments, which files it reads and what it is about to write."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from growmos.agents import patches
from growmos.agents.calls import Call, text_at
from growmos.base.diffs import Edit, text_of
from growmos.base.paths import repository_path

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "target_file", "path")
_WHOLE_KEYS = ("content", "contents", "file_text")
_OLD_KEYS = ("old_string", "oldString", "old_str")
_NEW_KEYS = ("new_string", "newString", "new_str", "insert_text", "code")
_EVERY_KEYS = ("replace_all", "replaceAll", "allow_multiple")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_WORD = r"""'[^'\n]*'|"[^"\n]*"|[^\s'"|&;<>()]+"""
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?[ \t]*\\?['"]?(\w+)['"]?""")
_PATCHING = re.compile(r"(?:^|[;&|(])\s*(?:apply_?patch|git apply|patch)\b")
_WRITING = re.compile(rf"\bcat\b[^|;&>]*(>>?)\s*({_WORD})|\btee\s+(-a\s+)?({_WORD})")
_CHANGE_OF_FOLDER = re.compile(rf"(?:^|[;&(])\s*cd\s+({_WORD})")
_COMMAND_CHARS = 4000
_MOST_FILES_READ = 50


def _inside(root: Path, folder: str, name: str) -> str:
    """The path from the root, or "" for a file outside the repository."""
    if not name:
        return ""
    path = repository_path(root, os.path.normpath(os.path.join(folder, name)))
    return "" if os.path.isabs(path) or path.startswith("../") else path


def _unquoted(word: str) -> str:
    return word.strip("'\"")


def paths_read(root: Path, call: Call) -> list[str]:
    """The files that a tool was given: by name, or as words of a shell command."""
    folder = call.tool_folder
    named = text_at(call.arguments, *_PATH_KEYS)
    if named:
        names = [named]
    else:
        words = map(_unquoted, re.findall(_WORD, call.command[:_COMMAND_CHARS]))
        names = [word for word in words if os.path.isfile(os.path.join(folder, word))]
    paths = dict.fromkeys(_inside(root, folder, name) for name in names)
    return [path for path in paths if path][:_MOST_FILES_READ]


class _Draft:
    """The files as they would be after each step of one tool call. Nothing is written."""

    def __init__(self, root: Path, folder: str) -> None:
        self.root = root
        self.folder = folder
        self.edits: dict[str, Edit] = {}

    def open(self, name: str) -> Edit:
        """Return the file's edit so far. Its path is empty outside the repository."""
        path = _inside(self.root, self.folder, name)
        if not path:
            return Edit("", "", "")
        if path not in self.edits:
            text = text_of(self.root, path).replace("\r\n", "\n")
            self.edits[path] = Edit(path, text, text)
        return self.edits[path]

    def put(self, edit: Edit) -> None:
        if edit.path:
            self.edits[edit.path] = edit

    def write(self, name: str, text: str, *, append: bool = False) -> None:
        edit = self.open(name)
        if append:
            text = edit.after + text
        self.put(edit._replace(after=text))

    def replace(self, name: str, step: dict[str, Any]) -> None:
        """Apply a step that replaces one text with another."""
        path, before, after = self.open(name)
        old = text_at(step, *_OLD_KEYS).replace("\r\n", "\n")
        new = text_at(step, *_NEW_KEYS).replace("\r\n", "\n")
        if old and old in after:
            everywhere = any(step.get(key) for key in _EVERY_KEYS)
            self.put(Edit(path, before, after.replace(old, new, -1 if everywhere else 1)))
        elif old or new:
            # Clients also match loosely, and insert. The lines are still known, though not their place.
            self.put(Edit(path, _appended(before, old), _appended(after, new)))

    def replace_cell(self, name: str, step: dict[str, Any]) -> None:
        """A notebook's code is quoted in JSON, so the cell's own text stands for the file."""
        path, notebook, _ = self.open(name)
        old = "" if step.get("edit_mode") == "insert" else _cell(notebook, text_at(step, "cell_id"))
        new = "" if step.get("edit_mode") == "delete" else text_at(step, "new_source", "newCode")
        self.put(Edit(path, old, new))

    def patch(self, text: str) -> None:
        """Apply a patch, which may change several files."""
        for file in patches.parse(text):
            source = self.open(file.source)
            before, after = patches.apply(source.after, file.changes)
            if source.before != source.after:  # An earlier step changed it too.
                before = source.before
            if not file.source:
                self.write(file.target, after)
                continue
            self.put(source._replace(after=""))
            # A file that is moved takes its old lines along, and they are not new.
            self.put(Edit(self.open(file.target).path, before, after))


def _appended(text: str, more: str) -> str:
    if text and more and not text.endswith("\n"):
        return f"{text}\n{more}"
    return text + more


def _cell(notebook: str, cell_id: str) -> str:
    """Return the source of a notebook's cell, or ""."""
    try:
        for number, cell in enumerate(json.loads(notebook)["cells"]):
            if cell_id in (cell.get("id"), f"cell-{number}"):
                return "".join(cell["source"])
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    return ""


def edits_of_tool(root: Path, call: Call) -> list[Edit]:
    """What an editing tool would change. A file whose new text cannot be told comes as unchanged."""
    draft = _Draft(root, call.tool_folder)
    steps = call.arguments.get("edits") or call.arguments.get("replacements")
    if not isinstance(steps, list):
        steps = [call.arguments]
    for step in steps:
        if not isinstance(step, dict):
            continue
        name = text_at(step, *_PATH_KEYS) or text_at(call.arguments, *_PATH_KEYS)
        if not name:
            draft.patch(text_at(step, *_PATCH_KEYS))
        elif "new_source" in step or "newCode" in step:
            draft.replace_cell(name, step)
        elif any(isinstance(step.get(key), str) for key in _WHOLE_KEYS):
            draft.write(name, text_at(step, *_WHOLE_KEYS))
        else:
            draft.replace(name, step)
    return list(draft.edits.values())


def _shell_lines(command: str) -> Iterator[tuple[str, str]]:
    """Each line of a command, with the here-document that it opens, if any."""
    lines = iter(command.replace("\r\n", "\n").split("\n"))
    for line in lines:
        body = []
        opening = _HERE_DOCUMENT.search(line)
        if opening:
            for inner in lines:
                if inner.strip() == opening[1]:
                    break
                body.append(f"{inner}\n")
        elif _PATCHING.search(line) and "*** Begin Patch" in line:  # The patch is a quoted argument.
            body = [f"{inner}\n" for inner in lines]
        yield line, "".join(body)


def edits_of_command(root: Path, call: Call) -> list[Edit]:
    """What a shell command would change by a patch or a here-document that it spells out."""
    draft = _Draft(root, call.tool_folder)
    for line, body in _shell_lines(call.command):
        line = line[:_COMMAND_CHARS]
        for folder in _CHANGE_OF_FOLDER.findall(line):
            draft.folder = _expanded(draft.folder, folder)
        if not body:
            continue
        writing = _WRITING.search(line)
        if _PATCHING.search(line):
            draft.patch(body)
        elif writing:
            target = _expanded("", writing[2] or writing[4])
            draft.write(target, body, append=writing[1] == ">>" or bool(writing[3]))
    return list(draft.edits.values())


def _expanded(folder: str, word: str) -> str:
    """The path that a shell's word names. One with a variable is not known, so it counts as outside the repository."""
    if "$" in word or "`" in word:
        return os.path.abspath(os.sep)
    return os.path.join(folder, os.path.expanduser(_unquoted(word)))
