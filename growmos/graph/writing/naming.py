"""Turns the names in one write into mentions, with the events that must go beside them."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.text import listed, squeezed
from growmos.events import kinds
from growmos.events.ids import entity_id, predicate_key, slug
from growmos.graph.names import Directory, Known, checked, near_names
from growmos.graph.schema import schema_of, type_name
from growmos.projections.snapshots import Snapshot

PLACEHOLDER_TYPE = "CONCEPT"
_MOST_NAMES_COMPARED = 200


class Namer:
    """Resolves the names of one write to entities, and keeps track of the entities and types that are new."""

    def __init__(self, graph: Snapshot, names: Iterable[str]) -> None:
        self.graph = graph
        self.directory = Directory(graph, names)
        self.schema = schema_of(graph)
        self.new_types: list[str] = []
        self.merges: list[kinds.Merge] = []
        self.created: list[Known] = []

    @property
    def schema_version(self) -> int:
        return self.schema.version + 1 if self.new_types else self.schema.version

    def mention(self, name: str, type_: str | None = None, description: str = "") -> kinds.Mention:
        """Return a mention of the named entity. An unknown name with no type becomes a placeholder."""
        name = checked(name)
        limits.enforce("the description", len(description), limits.TEXT_CHARS, "characters")
        if type_ and name not in self.directory.by_id:
            return kinds.Mention(self._typed(name, type_name(type_)), name, description.strip())
        known = self.directory.only(name, "give its type or its id") or self._create(name, PLACEHOLDER_TYPE, True)
        return kinds.Mention(known.written, known.alias, description.strip(), placeholder=known.placeholder)

    def portable_mention(self, name: str, type_: str | None, description: str = "") -> kinds.Mention:
        """A mention that is the same whatever the graph holds, as an import needs.

        A name with no type is a placeholder, and a merge beside it joins the entity that has that name.
        """
        name = checked(name)
        if type_:
            return self.mention(name, type_, description)
        written = entity_id(PLACEHOLDER_TYPE, name)
        if written not in self.directory.by_id:
            known = self.directory.only(name, "give its type")
            if known:
                self.merges.append(kinds.Merge(written, known.written, known.alias, "an import gave the name no type"))
                self.directory.note(msgspec.structs.replace(known, written=written))
            else:
                self._create(name, PLACEHOLDER_TYPE, True)
        return kinds.Mention(written, name, description.strip(), placeholder=True)

    def known(self, mention: kinds.Mention) -> Known:
        return self.directory.by_id[mention.id]

    def _typed(self, name: str, type_: str) -> str:
        """Return the id for a name of this type. A placeholder with that name is merged into it."""
        if type_ not in self.schema.entity_types and type_ not in self.new_types:
            self.new_types.append(type_)
        known = self.directory.by_id.get(entity_id(type_, name)) or self._create(name, type_, False)
        known.placeholder = False
        waiting = self.directory.by_id.get(entity_id(PLACEHOLDER_TYPE, name))
        if waiting and waiting.placeholder and waiting.entity != known.entity:
            self.merges.append(kinds.Merge(waiting.written, known.written, known.alias, "the name was given a type"))
            waiting.placeholder = False
            waiting.entity = known.entity
            waiting.name = known.name
        return known.written

    def _create(self, name: str, type_: str, placeholder: bool) -> Known:
        written = entity_id(type_, name)
        known = Known(slug(name), written, name, written, name, type_, placeholder)
        self.directory.note(known)
        self.created.append(known)
        return known

    def companions(self) -> list[kinds.Data]:
        """Return the events to write with the mentions: a schema change, and merges of placeholders."""
        note = f"added {', '.join(self.new_types)}"
        change = [kinds.Schema(self.schema_version, self.new_types, note=note)] if self.new_types else []
        return [*change, *self.merges]

    def name_warnings(self, newer_names: Sequence[str] = ()) -> Iterator[str]:
        """Yield warnings of what the writer may not have meant: a new type, a typo, or a name used twice."""
        for type_ in self.new_types:
            yield f"{type_} is a new type: the schema is now v{self.schema_version}"
        compared = self.created[:_MOST_NAMES_COMPARED]
        for name, close in near_names(self.graph, [known.name for known in compared], newer_names).items():
            yield f"{name}: did you mean {listed(close)}?"
        for known in compared:
            others = [each.entity for each in self.directory.matches(known.name) if each.entity != known.entity]
            if others:
                yield f"{known.name} is also the name of {listed(others)}; `growmos merge` joins two entities"


def claim(source: kinds.Mention, predicate: str, target: kinds.Mention, start: str = "", end: str = "") -> kinds.Claim:
    """Return a claim between two mentions, after checking its predicate and dates."""
    predicate = squeezed(checked(predicate, "the predicate"))
    key = predicate_key(checked(predicate.replace("_", " "), "the predicate"))
    if start and end and end < start[: len(end)]:
        raise GrowmosError(f"the end, {end}, is before the start, {start}", "swap them")
    return kinds.Claim(source.id, predicate, target.id, "" if key == predicate else key, start=start, end=end)


def link_event(
    source: str, tail: kinds.Mention, stated: kinds.Claim, head: kinds.Mention, schema: int = 1
) -> kinds.Link:
    """Return the event for one claim from `tail` to `head`. `source` says where it is known from."""
    return kinds.Link(source, [tail] if tail.id == head.id else [tail, head], [stated], schema)
