"""The team's journal together with the user's personal notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import msgspec

from growmos.base import tracking
from growmos.base.store import Store
from growmos.events.files import log_names
from growmos.graph import rows
from growmos.graph.passages import Knowledge, card_of
from growmos.index.passages import Passage
from growmos.index.shards import Content, Shard, Sources

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot


class PersonalEntry(rows.JournalEntry):
    personal: bool = True


def personal_entries(stores: Sequence[Store], where: str = "true", last: int | None = None) -> list[rows.JournalEntry]:
    """The entries of these personal stores, oldest first."""
    from growmos.projections.snapshots import snapshot

    entries: list[rows.JournalEntry] = []
    for store in stores:
        entries += [
            PersonalEntry(*msgspec.structs.astuple(each)) for each in rows.journal(snapshot(store), where, last)
        ]
    entries.sort(key=lambda entry: entry.at or "")
    return entries[-last:] if last else entries


def entries_of_all_scopes(graph: Snapshot, personal: Sequence[Store], last: int) -> list[rows.JournalEntry]:
    """The last entries of the team's journal and of the personal stores, oldest first."""
    entries = rows.journal(graph, last=last)
    if not personal:
        return entries
    with tracking.ignored():  # A result that is kept is `given` the personal stores' state instead.
        entries += personal_entries(personal, last=last)
    return sorted(entries, key=lambda entry: entry.at or "")[-last:]


def _as_personal(passage: Passage) -> Passage:
    card = card_of(passage)
    card.personal = True
    return msgspec.structs.replace(passage, details=msgspec.json.encode(card))


def notes_shard(knowledge: Knowledge, personal: Sequence[Store]) -> AbstractContextManager[Shard]:
    """Open one shard with the team's notes and those of the personal stores."""
    if not personal:
        return knowledge.shard("notes")

    def sources(store: Store, graph: Snapshot) -> Sources:
        stamps, read_team = knowledge.sources("notes")
        own: dict[str, list[Passage]] = {}
        with tracking.ignored():
            for number, each in enumerate(personal):
                its_stamps, read = Knowledge(each).sources("notes")
                for bucket, (_, passages) in zip(its_stamps, read(its_stamps), strict=True):
                    assert isinstance(passages, list)
                    key = f"personal {number} {bucket}"
                    stamps[key] = its_stamps[bucket]
                    own[key] = list(map(_as_personal, passages))

        def read_all(wanted: dict[str, str]) -> Iterator[tuple[str, Content]]:
            team = read_team({key: digest for key, digest in wanted.items() if key not in own})
            for key in wanted:
                yield (stamps[key], own[key]) if key in own else next(team)

        return stamps, read_all

    return knowledge.shard("notes_all", sources, tracking.fingerprint([log_names(each.home) for each in personal]))
