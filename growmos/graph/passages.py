"""The index shards that hold the log's entities, facts and notes. Opening a current one needs no DuckDB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import msgspec

from growmos.base import tracking
from growmos.base.cache import Check, cached
from growmos.base.store import Store
from growmos.graph.anchors.watch import by_subject
from growmos.graph.standing import disputed
from growmos.index.passages import Passage
from growmos.index.shards import Content, Shard, Sources, TopUp, open_shard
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
    personal: bool = False


def card_of(passage: Passage) -> Card:
    return msgspec.json.decode(passage.details, type=Card)


def _possibly_marked(graph: Snapshot) -> set[str]:
    """Return the entities whose description could have a mark: extracted, anchored or disputed ones."""
    read = "SELECT DISTINCT entity FROM mentions WHERE kind IN ('extraction', 'harvest') AND description <> ''"
    return {*graph.column(read), *by_subject(graph), *disputed(graph)}


class Knowledge:
    """Opens the shards of a store's log, or of the given snapshot of it."""

    def __init__(self, store: Store, graph: Snapshot | None = None) -> None:
        self.store = store
        self._graph = graph
        self._check = Check(store, graph.reads if graph else None)

    @property
    def graph(self) -> Snapshot:
        from growmos.projections.snapshots import snapshot

        self._graph = self._graph or snapshot(self.store)
        tracking.add(self._graph.reads)
        if self._graph.manifest.problems:
            tracking.distrust()  # Mending a file of the log keeps its name.
        return self._graph

    def _past(self) -> str:
        """Return the key of the past state that is being read, or "" for the present."""
        return "" if self.store.at is None else self.graph.key

    def possibly_marked(self) -> set[str]:
        """The entities whose description could have a mark."""
        return cached(
            self.store, "open-to-doubt", set[str], lambda: _possibly_marked(self.graph), self._past(), self._check
        )

    def shard(
        self,
        name: str,
        sources: Callable[[Store, Snapshot], Sources] | None = None,
        given: str = "",
        top_up: TopUp | None = None,
    ) -> AbstractContextManager[Shard]:
        """Open one of the graph's own shards, or one whose content `sources` gives.

        `given` stands for whatever `sources` reads from other stores.
        """

        def survey() -> Sources:
            return sources(self.store, self.graph) if sources else self.sources(name)

        file = name if self.store.at is None else f"{name}_past"
        return open_shard(self.store, file, survey, self._check, self._past() + given, top_up)

    def sources(self, name: str) -> Sources:
        """The content of one of the graph's own shards."""
        return self._rows(_ROWS[name])

    def _rows(self, select: str) -> Sources:
        """Return a stamp for each bucket of the query's rows, and a function that reads buckets as passages."""
        rows = f"""SELECT kind || ' ' || hash(id) % {_BUCKETS} AS bucket, *
            FROM ({select}) AS given(kind, id, name, text, labels, details)"""
        digest = "bit_xor(hash(id, name, text, labels, details))::VARCHAR"
        stamps = dict(self.graph.rows(f"SELECT bucket, {digest} FROM ({rows}) GROUP BY ALL ORDER BY 1"))

        def read(buckets: Collection[str]) -> Iterator[tuple[str, Content]]:
            if not buckets:
                return iter(())
            found = defaultdict(list)
            query = f"FROM ({rows}) WHERE {among('bucket', buckets)} ORDER BY id"
            for bucket, kind, key, name, text, labels, details in self.graph.rows(query):
                found[bucket].append(Passage(kind, key, text, name=name, labels=labels, details=details.encode()))
            return ((stamps[bucket], found.pop(bucket)) for bucket in buckets)

        return stamps, read
