"""The pieces that are entries in a client's JSON settings."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from growmos.setup.json_text import JsonText, Place
from growmos.setup.pieces import Piece, differs_in_tool_set, is_our_server
from growmos.setup.workspace import CannotEdit, Workspace

_RULES = ("permissions", "allow")


@dataclass
class _Json(Piece):
    """Entries in a JSON file.

    `space.kept` holds marks, `FILE#PLACE`, for what removal cannot tell from the file: a container that the user had
    left empty (with " open" if it held white space), and a key that we added (" added", or " new" in a file of ours).
    """

    comments: bool

    def _open(self, space: Workspace) -> JsonText:
        text = space.read(self.path)
        return JsonText("{}\n" if text is None else text, comments=self.comments)

    def _mark(self, place: Place) -> str:
        return f"{self.path}#{'/'.join(map(str, place))}"

    def _add(self, space: Workspace, document: JsonText, place: Place, key: str | None, value: object) -> None:
        """Add to the container at `place`, making those that are missing."""
        while place and document.get(place) is None:
            value = [value] if key is None else {key: value}
            key = str(place[-1])
            place = place[:-1]
        container = document.get(place)
        if not isinstance(container, list if key is None else dict):
            raise CannotEdit(f"{'.'.join(map(str, place)) or 'it'} has an unexpected shape")
        if not container and (place or space.read(self.path) is not None):
            mark = self._mark(place)
            if not document.is_empty_without_space(place):
                mark += " open"
            space.kept.add(mark)
        document.add(place, key, value)

    def _drop(self, space: Workspace, document: JsonText, place: Place) -> bool:
        """Drop an entry and the containers that were made for it. Says whether the file is one of them."""
        while place:
            mark = self._mark(place[:-1])
            opened = mark + " open"
            marks = {mark, opened}
            document.drop(place, collapse=opened not in space.kept)
            place = place[:-1]
            if document.get(place):
                return False
            if marks & space.kept or not document.is_empty_without_space(place):
                space.kept -= marks
                return False
        return document.text.strip() == "{}"


@dataclass
class JsonServer(_Json):
    """The MCP server's entry in a JSON file."""

    section: str
    entry: dict[str, Any]

    def put(self, space: Workspace) -> None:
        document = self._open(space)
        place = (self.section, "growmos")
        found = document.get(place)
        if found is None:
            self._add(space, document, (self.section,), "growmos", self.entry)
        elif differs_in_tool_set(found, self.entry):
            key = "args" if "args" in self.entry else "command"
            words = self.entry[key]
            document.add((*place, key), None, words[-1])
            document.drop((*place, key, len(words) - 1))
        else:
            return  # One that the user has adjusted stays.
        space.write(self.path, document.text)

    def remove(self, space: Workspace) -> None:
        if "growmos" in space.read_or_empty(self.path):
            document = self._open(space)
            if is_our_server(document.get((self.section, "growmos")), self.entry):
                gone = self._drop(space, document, (self.section, "growmos"))
                space.write(self.path, None if gone else document.text)

    def text_to_paste(self) -> str:
        return json.dumps({self.section: {"growmos": self.entry}}, indent=2)


@dataclass
class JsonHooks(_Json):
    """A client's hooks in a JSON file, by event."""

    section: tuple[str, ...]
    entries: dict[str, list[dict[str, Any]]]
    versioned: bool = False
    # Claude Code's permission rules, which stand in the same file.
    allowed: tuple[str, ...] = ()

    def _drop_ours(self, space: Workspace, document: JsonText, but: Collection[str] = ()) -> bool:
        """Drop our hooks from every event, also one that only an earlier version used. True if the file is empty."""
        events = document.get(self.section)
        if not isinstance(events, dict):
            return False
        gone = False
        for event in reversed(events):
            if event not in but:
                for place in self._ours(document, event):
                    gone = self._drop(space, document, place)
        return gone

    def _rules(self, document: JsonText) -> list[object]:
        if not self.allowed:
            return []
        rules = document.get(_RULES)
        return rules if isinstance(rules, list) else []

    def _ours(self, document: JsonText, event: str) -> list[Place]:
        """Our entries for the event, last first. In a group that is shared, only our own commands."""
        place = (*self.section, event)
        listed = document.get(place)
        if not isinstance(listed, list):
            return []
        found: list[Place] = []
        for index, entry in enumerate(listed):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            if _is_ours(entry) or (isinstance(group, list) and group and all(map(_is_ours, group))):
                found.append((*place, index))
            elif isinstance(group, list):
                found += [(*place, index, "hooks", at) for at, each in enumerate(group) if _is_ours(each)]
        return found[::-1]

    def put(self, space: Workspace) -> None:
        document = self._open(space)
        if self.versioned and document.get(("version",)) is None:
            self._add(space, document, (), "version", 1)
            how = " new" if space.read(self.path) is None else " added"
            space.kept.add(self._mark(("version",)) + how)
        for event, entries in self.entries.items():
            ours = self._ours(document, event)
            if [document.get(place) for place in reversed(ours)] != entries:
                for entry in entries:
                    self._add(space, document, (*self.section, event), None, entry)
                for place in ours:
                    document.drop(place)
        self._drop_ours(space, document, but=self.entries)
        for rule in self.allowed:
            if rule not in self._rules(document):
                self._add(space, document, _RULES, None, rule)
                space.kept.add(self._mark((rule,)) + " added")
        space.write(self.path, document.text)

    def remove(self, space: Workspace) -> None:
        if "growmos hook " not in space.read_or_empty(self.path):
            return
        document = self._open(space)
        for rule in reversed(self.allowed):
            mark = self._mark((rule,)) + " added"
            if mark in space.kept and rule in self._rules(document):
                self._drop(space, document, (*_RULES, self._rules(document).index(rule)))
            space.kept.discard(mark)
        gone = self._drop_ours(space, document)
        added = self._mark(("version",)) + " added"
        new = self._mark(("version",)) + " new"
        # In a file that we made, hooks that the user has added since then need the version.
        is_unneeded = new in space.kept and not document.get(self.section)
        if document.get(("version",)) and (added in space.kept or is_unneeded):
            gone = self._drop(space, document, ("version",))
        space.kept -= {added, new}
        space.write(self.path, None if gone else document.text)

    def text_to_paste(self) -> str:
        whole: dict[str, Any] = {}
        if self.versioned:
            whole["version"] = 1
        if self.section:
            whole[self.section[0]] = self.entries
        else:
            whole.update(self.entries)
        if self.allowed:
            whole[_RULES[0]] = {_RULES[1]: self.allowed}
        return json.dumps(whole, indent=2)


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).startswith("growmos hook ")
