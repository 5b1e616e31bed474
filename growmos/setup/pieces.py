"""The kinds of thing that set-up puts in a repository. Each can put itself in and take itself out."""

import json
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from growmos.setup.blocks import HASH, MARKDOWN
from growmos.setup.json_text import JsonText, Place
from growmos.setup.workspace import BOM, Untouchable, Workspace, newline_of

SIGNATURE = "Written by `growmos integrate`. Delete this line to keep your own edits."
# How the skill that growmos 0.1 wrote begins.
_OLD_SKILL = re.compile(r"---\s+name: growmos\s+description: Use the repository's living knowledge graph")
_RULES = ("permissions", "allow")


def packaged(name: str) -> str:
    return (files(__package__) / "texts" / name).read_text(encoding="utf-8")


@dataclass
class Piece:
    path: str

    def put(self, space: Workspace) -> None:
        raise NotImplementedError

    def take(self, space: Workspace) -> None:
        raise NotImplementedError

    def paste(self) -> str:
        """What to add by hand where the file cannot be edited."""
        raise NotImplementedError

    def identity(self) -> tuple[type, str]:
        return type(self), self.path


@dataclass
class Instructions(Piece):
    body: str

    def put(self, space: Workspace) -> None:
        space.write(self.path, MARKDOWN.put(space.read(self.path), self.body))

    def take(self, space: Workspace) -> None:
        space.write(self.path, MARKDOWN.take(space.read(self.path)))

    def paste(self) -> str:
        return MARKDOWN.wrap(self.body)


class Retired(Piece):
    """A block of instructions that an earlier version put in, and that is no longer wanted."""

    def take(self, space: Workspace) -> None:
        space.write(self.path, MARKDOWN.take(space.read(self.path)))

    put = take

    def paste(self) -> str:
        return ""


@dataclass
class WholeFile(Piece):
    """A file that is ours for as long as it holds the signature."""

    body: str

    def put(self, space: Workspace) -> None:
        text = space.read(self.path)
        if text is not None and SIGNATURE not in text and not _OLD_SKILL.match(text):
            raise Untouchable("it is not signed as ours (delete it to get ours)")
        space.write(self.path, self.body.replace("\n", newline_of(text or "")))

    def take(self, space: Workspace) -> None:
        if SIGNATURE in space.peek(self.path):
            space.write(self.path, None)

    def paste(self) -> str:
        return self.body


def _with_options(entry: dict[str, Any], *options: str) -> dict[str, Any]:
    """The server's entry, with these options in place of the `--tools NAME` that ends its command."""
    return {key: [*value[:-2], *options] if isinstance(value, list) else value for key, value in entry.items()}


def _differs_in_tool_set(found: object, entry: dict[str, Any]) -> bool:
    """Whether this is the entry that set-up writes, but with its other set of tools."""
    return found != entry and any(found == _with_options(entry, "--tools", name) for name in ("lessons", "core"))


def _is_our_server(found: object, entry: dict[str, Any]) -> bool:
    """Whether this is the entry as any version of set-up writes it."""
    return found in (entry, _with_options(entry)) or _differs_in_tool_set(found, entry)


@dataclass
class TomlServer(Piece):
    tools: str

    def put(self, space: Workspace) -> None:
        text = space.read(self.path)
        found = _toml_server(text)
        is_outdated = _differs_in_tool_set(found, _toml_server(self.paste())) and HASH.take(text) != text
        if found is None or is_outdated:
            changed = HASH.put(text, self.paste())
            _toml(changed)  # An inline table cannot be extended.
            space.write(self.path, changed)

    def take(self, space: Workspace) -> None:
        text = space.read(self.path)
        rest = HASH.take(text)
        if rest != text:
            if not _is_our_server(_toml_server(text), _toml_server(self.paste())):
                raise Untouchable("its growmos server has settings of yours")
            space.write(self.path, rest)

    def paste(self) -> str:
        return f'[mcp_servers.growmos]\ncommand = "growmos"\nargs = ["mcp", "--tools", "{self.tools}"]'


def _toml_server(text: str | None) -> Any:
    servers = _toml(text).get("mcp_servers")
    return servers.get("growmos") if isinstance(servers, dict) else None


def _toml(text: str | None) -> dict[str, Any]:
    try:
        return tomllib.loads((text or "").removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        raise Untouchable(f"it would not be valid TOML ({error})") from None


@dataclass
class _Json(Piece):
    comments: bool

    def _open(self, space: Workspace) -> JsonText:
        text = space.read(self.path)
        return JsonText("{}\n" if text is None else text, comments=self.comments)

    def _mark(self, place: Place) -> str:
        return f"{self.path}#{'/'.join(map(str, place))}"

    def _add(self, space: Workspace, document: JsonText, place: Place, key: str | None, value: object) -> None:
        """Add to the container at `place`, making those that are missing."""
        while place and document.get(place) is None:
            place, key, value = place[:-1], str(place[-1]), [value] if key is None else {key: value}
        container = document.get(place)
        if not isinstance(container, list if key is None else dict):
            raise Untouchable(f"{'.'.join(map(str, place)) or 'it'} has an unexpected shape")
        if not container and (place or space.read(self.path) is not None):
            space.kept.add(self._mark(place) + ("" if document.is_closed_up(place) else " open"))
        document.add(place, key, value)

    def _drop(self, space: Workspace, document: JsonText, place: Place) -> bool:
        """Drop an entry and the containers that were made for it. Says whether the file is one of them."""
        while place:
            marks = {self._mark(place[:-1]), opened := self._mark(place[:-1]) + " open"}
            document.drop(place, collapse=opened not in space.kept)
            place = place[:-1]
            if document.get(place):
                return False
            if marks & space.kept or not document.is_closed_up(place):
                space.kept -= marks
                return False
        return document.text.strip() == "{}"


@dataclass
class JsonServer(_Json):
    section: str
    entry: dict[str, Any]

    def put(self, space: Workspace) -> None:
        document = self._open(space)
        place = (self.section, "growmos")
        found = document.get(place)
        if found is None:
            self._add(space, document, (self.section,), "growmos", self.entry)
        elif _differs_in_tool_set(found, self.entry):
            key = "args" if "args" in self.entry else "command"
            words = self.entry[key]
            document.add((*place, key), None, words[-1])
            document.drop((*place, key, len(words) - 1))
        else:
            return  # One that the user has adjusted stays.
        space.write(self.path, document.text)

    def take(self, space: Workspace) -> None:
        if "growmos" in space.peek(self.path):
            document = self._open(space)
            if _is_our_server(document.get((self.section, "growmos")), self.entry):
                gone = self._drop(space, document, (self.section, "growmos"))
                space.write(self.path, None if gone else document.text)

    def paste(self) -> str:
        return json.dumps({self.section: {"growmos": self.entry}}, indent=2)


@dataclass
class JsonHooks(_Json):
    section: tuple[str, ...]
    entries: dict[str, list[dict[str, Any]]]
    versioned: bool = False
    # Claude Code's permission rules, which stand in the same file.
    allowed: tuple[str, ...] = ()

    def _drop_ours(self, space: Workspace, document: JsonText, but: Collection[str] = ()) -> bool:
        """From every event, also those that only an earlier version used. Says whether the file is left empty."""
        events, gone = document.get(self.section), False
        for event in reversed([each for each in events if each not in but] if isinstance(events, dict) else []):
            for place in self._ours(document, event):
                gone = self._drop(space, document, place)
        return gone

    def _rules(self, document: JsonText) -> list[object]:
        rules = document.get(_RULES) if self.allowed else None
        return rules if isinstance(rules, list) else []

    def _ours(self, document: JsonText, event: str) -> list[Place]:
        """Our entries for the event, last first. In a group that is shared, only our own commands."""
        place = (*self.section, event)
        listed = document.get(place)
        found: list[Place] = []
        for index, entry in enumerate(listed if isinstance(listed, list) else []):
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
            space.kept.add(self._mark(("version",)) + (" new" if space.read(self.path) is None else " added"))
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

    def take(self, space: Workspace) -> None:
        if "growmos hook " not in space.peek(self.path):
            return
        document = self._open(space)
        for rule in reversed(self.allowed):
            if (mark := self._mark((rule,)) + " added") in space.kept and rule in self._rules(document):
                self._drop(space, document, (*_RULES, self._rules(document).index(rule)))
            space.kept.discard(mark)
        gone = self._drop_ours(space, document)
        added, new = (self._mark(("version",)) + how for how in (" added", " new"))
        # In a file that we made, hooks that the user has added since then need the version.
        if document.get(("version",)) and (
            added in space.kept or (new in space.kept and not document.get(self.section))
        ):
            gone = self._drop(space, document, ("version",))
        space.kept -= {added, new}
        space.write(self.path, None if gone else document.text)

    def paste(self) -> str:
        whole: dict[str, Any] = {self.section[0]: self.entries} if self.section else dict(self.entries)
        whole |= {_RULES[0]: {_RULES[1]: self.allowed}} if self.allowed else {}
        return json.dumps({"version": 1, **whole} if self.versioned else whole, indent=2)


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).startswith("growmos hook ")
