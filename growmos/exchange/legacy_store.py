"""Reads the files of a growmos 0.1 store."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from growmos.base import inputs, limits
from growmos.exchange.importing import Importer, files_in, from_windows

T = TypeVar("T")

_ENTRY_HEADING = re.compile(r"^### (\d{4}-\d\d-\d\d\S*) · (.*)$", re.MULTILINE)
_PREAMBLE = re.compile(r"\s*(?:# .*)?\s*(?:Shared memo between humans and agents.*)?")


class Entity(msgspec.Struct):
    id: str
    name: str
    type: str
    description: str | None = None
    sources: list[str] = []
    provisional: bool = False
    created: str | None = None
    schema_version: int = 1


class Alias(msgspec.Struct):
    alias: str
    type: str
    entity: str


class Relation(msgspec.Struct):
    id: str
    source: str
    predicate: str
    target: str
    sources: list[str] = []
    when: dict[str, str | None] | None = None
    created: str | None = None


class Source(msgspec.Struct):
    id: str
    ref: str
    kind: str = "note"
    status: str = ""
    title: str | None = None
    sha256: str | None = None
    added: str | None = None
    extracted_at: str | None = None

    def __post_init__(self) -> None:
        self.kind = self.kind.strip().lower()
        self.status = self.status.strip().lower()
        if self.kind == "file":
            self.ref = from_windows(self.ref)


class Mention(msgspec.Struct):
    source: str
    name: str
    type: str
    description: str | None = None
    ts: str | None = None


class Profile(msgspec.Struct):
    entity: str
    summary: str
    key_facts: list[str] = []
    time_range: dict[str, str | None] | None = None
    ts: str | None = None


class SchemaChange(msgspec.Struct):
    version: int = 1
    note: str = ""
    ts: str | None = None


class Schema(msgspec.Struct):
    entity_types: list[str]
    predicate_hints: list[str] = []
    history: list[SchemaChange] = []
    version: int = 1


class State(msgspec.Struct):
    last_sample: str | None = None
    last_sample_entity: str | None = None
    pending_resummarize: list[str] = []


class LegacyStore:
    """The rows of a 0.1 store. A row that cannot be read is added to the importer's problems."""

    def __init__(self, folder: Path, importer: Importer) -> None:
        self.folder = folder

        def rows(name: str, shape: type[T]) -> list[T]:
            if not (folder / name).exists():
                return []
            return [row for _, row in importer.json_lines(folder / name, shape)]

        def optional(name: str, shape: type[T]) -> T:
            if not (folder / name).exists():
                return shape()
            return inputs.read_json(folder / name, shape)

        self.schema = inputs.read_json(folder / "schema.json", Schema)
        self.state = optional("state.json", State)
        self.config = optional("config.json", dict[str, Any])
        self.entities = {entity.id: entity for entity in rows("entities.jsonl", Entity)}
        self.sources = {source.id: source for source in rows("sources.jsonl", Source)}
        self.aliases = rows("aliases.jsonl", Alias)
        self.relations = rows("relations.jsonl", Relation)
        self.mentions = rows("mentions.jsonl", Mention)
        self.profiles = []
        for path in files_in(folder, "profiles/*", ".json"):
            with importer.item(path):
                self.profiles.append(inputs.read_json(path, Profile))

    def journal(self) -> list[tuple[str, str, str]]:
        """The time, author and text of each entry. What was typed above the first becomes one without a date."""
        path = self.folder / "journal.md"
        if not path.exists():
            return []
        top, *parts = _ENTRY_HEADING.split(inputs.read_text(path, limits.IMPORT_BYTES))
        entries = []
        for start in range(0, len(parts), 3):
            time, author, text = parts[start : start + 3]
            entries.append((time, author.strip(), text.strip()))
        undated = _PREAMBLE.sub("", top, count=1).strip()
        if undated:
            entries.append(("", "", undated))
        return entries
