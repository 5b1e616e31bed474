"""The log's shards of the index. While the log stays the same, opening one needs no DuckDB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from blake3 import blake3

from growmos.base import dates
from growmos.base.store import Store
from growmos.events.files import WorkingFiles
from growmos.graph.lesson_files import Tree
from growmos.graph.lesson_passages import lesson_of, lesson_sources
from growmos.index.passages import Passage
from growmos.index.shards import Content, Shard, Sources, open_shard
from growmos.projections.literals import among

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# Passages are compared and replaced in buckets, so that one write costs a small part of a large log.
_BUCKETS = 512
NAMED_RELATIONS = "relations JOIN entities AS tail ON tail.id = source JOIN entities AS head ON head.id = target"
FACT = "concat_ws(' ', tail.name, predicate, head.name)"
# Each gives kind, id, name, text, labels and details.
_ROWS = {
    "entities": "FROM texts WHERE kind <> 'note'",
    "facts": f"SELECT 'fact', relations.id, '', {FACT}, '', '' FROM {NAMED_RELATIONS}",
    "predicates": "SELECT DISTINCT 'predicate', predicate, '', predicate, '', '' FROM relations",
    "notes": "FROM texts WHERE kind = 'note'",
}


class Card(msgspec.Struct, array_like=True):
    """What is shown of an entity, a profile or a note."""

    name: str
    type: str
    text: str


def card_of(passage: Passage) -> Card:
    return msgspec.json.decode(passage.details, type=Card)


def marks_of(store: Store, passages: Sequence[Passage]) -> list[list[str]]:
    """The marks of each lesson, entity, profile or note. Only what may have one costs a DuckDB import."""
    entities, profiles = ([each.id for each in passages if each.kind == kind] for kind in ("entity", "profile"))
    found = {}
    entities = sorted(Knowledge(store).open_to_doubt().intersection(entities)) if entities else []
    if entities or profiles:
        from growmos.graph.marking import Marker

        marker = Marker.of(store)
        found = {"entity": marker.descriptions(entities), "profile": marker.profiles(profiles)}
    return [
        lesson_of(each).marks_now(store) if each.kind == "lesson" else found.get(each.kind, {}).get(each.id, [])
        for each in passages
    ]


class Knowledge:
    """Opens the shards of a store's log, or of the given snapshot of it."""

    def __init__(self, store: Store, graph: Snapshot | None = None) -> None:
        self.store = store
        self._graph = graph

    @property
    def graph(self) -> Snapshot:
        from growmos.projections.snapshots import snapshot

        self._graph = self._graph or snapshot(self.store)
        return self._graph

    @cached_property
    def _names(self) -> list[str]:
        return WorkingFiles(self.store.root).names()

    def _state(self, name: str) -> str:
        # Mending a damaged file of the log keeps its name, so the state would not show it.
        if self._graph and self._graph.manifest.problems:
            return ""
        marks_rest_on = [self.store.config(), dates.today(), Tree(self.store).stamp()] if name == "lessons" else []
        log = [self.graph.key] if self.store.at is not None else self._graph.names if self._graph else self._names
        return blake3("\n".join(log).encode(errors="replace") + msgspec.json.encode(marks_rest_on)).hexdigest(16)

    def open_to_doubt(self) -> set[str]:
        """The entities whose description could have a mark."""
        kept = self.store.recall("open-to-doubt.json", tuple[str, set[str]])
        if kept is None or kept[0] != self._state("") or not kept[0]:
            from growmos.graph.marking import open_to_doubt

            found = open_to_doubt(self.graph)
            self.store.keep("open-to-doubt.json", kept := (self._state(""), found))
        return kept[1]

    def shard(self, name: str) -> AbstractContextManager[Shard]:
        def survey() -> Sources:
            return lesson_sources(self.store, self.graph) if name == "lessons" else self._rows(_ROWS[name])

        file = name if self.store.at is None else f"{name}_past"
        return open_shard(self.store, file, survey, lambda: self._state(name))

    def _rows(self, select: str) -> Sources:
        rows = f"""SELECT kind || ' ' || hash(id) % {_BUCKETS} AS bucket, *
            FROM ({select}) AS given(kind, id, name, text, labels, details)"""
        digest = "bit_xor(hash(id, name, text, labels, details))::VARCHAR"
        stamps = dict(self.graph.rows(f"SELECT bucket, {digest} FROM ({rows}) GROUP BY ALL ORDER BY 1"))

        def read(buckets: Collection[str]) -> Iterator[tuple[str, Content]]:
            found = defaultdict(list)
            query = f"FROM ({rows}) WHERE {among('bucket', buckets)} ORDER BY id"
            for bucket, kind, key, name, text, labels, details in self.graph.rows(query) if buckets else ():
                found[bucket].append(Passage(kind, key, text, name=name, labels=labels, details=details.encode()))
            return ((stamps[bucket], found.pop(bucket)) for bucket in buckets)

        return stamps, read
