"""The kinds of thing that set-up puts in a repository. Each can add and remove itself."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from growmos.setup.blocks import HASH, MARKDOWN
from growmos.setup.workspace import BOM, CannotEdit, Workspace, newline_of

SIGNATURE = "Written by `growmos integrate`. Delete this line to keep your own edits."
# How the skill that growmos 0.1 wrote begins.
_OLD_SKILL = re.compile(r"---\s+name: growmos\s+description: Use the repository's living knowledge graph")


def packaged(name: str) -> str:
    """A text that ships in `setup/texts`."""
    return (files(__package__) / "texts" / name).read_text(encoding="utf-8")


@dataclass
class Piece:
    """Something that set-up puts in the file at `path`, and can remove again."""

    path: str

    def put(self, space: Workspace) -> None:
        raise NotImplementedError

    def remove(self, space: Workspace) -> None:
        raise NotImplementedError

    def text_to_paste(self) -> str:
        """What to add by hand where the file cannot be edited."""
        raise NotImplementedError

    def identity(self) -> tuple[type, str]:
        """Two targets that need a piece with the same identity share it."""
        return type(self), self.path


@dataclass
class Instructions(Piece):
    """A marked block in a Markdown file."""

    body: str

    def put(self, space: Workspace) -> None:
        space.write(self.path, MARKDOWN.put(space.read(self.path), self.body))

    def remove(self, space: Workspace) -> None:
        space.write(self.path, MARKDOWN.remove(space.read(self.path)))

    def text_to_paste(self) -> str:
        return MARKDOWN.wrap(self.body)


class ObsoleteBlock(Piece):
    """A block of instructions that an earlier version put in, and that is no longer wanted."""

    def remove(self, space: Workspace) -> None:
        space.write(self.path, MARKDOWN.remove(space.read(self.path)))

    put = remove

    def text_to_paste(self) -> str:
        return ""


@dataclass
class WholeFile(Piece):
    """A file that is ours for as long as it holds the signature."""

    body: str

    def put(self, space: Workspace) -> None:
        text = space.read(self.path)
        if text is not None and SIGNATURE not in text and not _OLD_SKILL.match(text):
            raise CannotEdit("it is not signed as ours (delete it to get ours)")
        space.write(self.path, self.body.replace("\n", newline_of(text or "")))

    def remove(self, space: Workspace) -> None:
        if SIGNATURE in space.read_or_empty(self.path):
            space.write(self.path, None)

    def text_to_paste(self) -> str:
        return self.body


def _with_options(entry: dict[str, Any], *options: str) -> dict[str, Any]:
    """The server's entry, with these options in place of the `--tools NAME` that ends its command."""
    changed = dict(entry)
    for key, value in entry.items():
        if isinstance(value, list):
            changed[key] = [*value[:-2], *options]
    return changed


def differs_in_tool_set(found: object, entry: dict[str, Any]) -> bool:
    """Whether this is the entry that set-up writes, but with its other set of tools."""
    return found != entry and any(found == _with_options(entry, "--tools", name) for name in ("lessons", "core"))


def is_our_server(found: object, entry: dict[str, Any]) -> bool:
    """Whether this is the entry as any version of set-up writes it."""
    return found in (entry, _with_options(entry)) or differs_in_tool_set(found, entry)


@dataclass
class TomlServer(Piece):
    """The MCP server's entry in a TOML file."""

    tools: str

    def put(self, space: Workspace) -> None:
        text = space.read(self.path)
        found = _toml_server(text)
        is_outdated = differs_in_tool_set(found, _toml_server(self.text_to_paste())) and HASH.remove(text) != text
        if found is None or is_outdated:
            changed = HASH.put(text, self.text_to_paste())
            _toml(changed)  # An inline table cannot be extended.
            space.write(self.path, changed)

    def remove(self, space: Workspace) -> None:
        text = space.read(self.path)
        rest = HASH.remove(text)
        if rest != text:
            if not is_our_server(_toml_server(text), _toml_server(self.text_to_paste())):
                raise CannotEdit("its growmos server has settings of yours")
            space.write(self.path, rest)

    def text_to_paste(self) -> str:
        return f'[mcp_servers.growmos]\ncommand = "growmos"\nargs = ["mcp", "--tools", "{self.tools}"]'


def _toml_server(text: str | None) -> Any:
    servers = _toml(text).get("mcp_servers")
    return servers.get("growmos") if isinstance(servers, dict) else None


def _toml(text: str | None) -> dict[str, Any]:
    try:
        return tomllib.loads((text or "").removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        raise CannotEdit(f"it would not be valid TOML ({error})") from None
