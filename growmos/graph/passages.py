"""The log's shards of the index. While the log stays the same, opening one needs no DuckDB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from blake3 import blake3

from growmos.base import dates
from growmos.base.store import Store
from growmos.commits.file_history import Tree
from growmos.events.files import WorkingFiles
from growmos.graph.anchors.watch import by_subject
from growmos.graph.standing import disputed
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


def _open_to_doubt(graph: Snapshot) -> set[str]:
    """The entities whose description has any of the evidence that `standing` weighs."""
    read = "SELECT DISTINCT entity FROM mentions WHERE kind IN ('extraction', 'harvest') AND description <> ''"
    return {*graph.column(read), *by_subject(graph), *disputed(graph)}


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
            found = _open_to_doubt(self.graph)
            self.store.keep("open-to-doubt.json", kept := (self._state(""), found))
        return kept[1]

    def shard(
        self, name: str, sources: Callable[[Store, Snapshot], Sources] | None = None
    ) -> AbstractContextManager[Shard]:
        """Open one of the graph's own shards, or one whose content `sources` gives."""

        def survey() -> Sources:
            return sources(self.store, self.graph) if sources else self._rows(_ROWS[name])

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
