"""Lessons as the index holds them, so that hooks can read them without DuckDB."""

from __future__ import annotations

from collections import defaultdict
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING
from zlib import crc32

import msgspec
from blake3 import blake3

from growmos.base.config import Config
from growmos.base.store import Store
from growmos.graph import standing
from growmos.graph.anchors.watch import Anchor, Watch, by_subject
from growmos.graph.passages import Knowledge
from growmos.index.passages import Passage
from growmos.index.shards import Shard, Sources
from growmos.lessons import lesson_types, reading

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# Lessons are compared and replaced in buckets, so that one write costs a small part of a large store.
_BUCKETS = 512
_NOT_WORDS = ("name", "title", "tags", "tier", "status", "origin", "evidence", "confidence", "relates_to", "supersedes")


class Lesson(msgspec.Struct, array_like=True, gc=False):
    """As much of a record as showing it takes."""

    id: str
    domain: str
    type: str
    summary: str
    marks: list[str]
    # The record's rank, less the part that fades by the day, and its date.
    precedence: tuple[float, str]
    warns: bool
    files: list[str]
    directories: list[str]
    about: list[str]
    anchors: list[Anchor]

    def marks_now(self, store: Store) -> list[str]:
        return self.marks + standing.of_code(Watch(store, {self.id: self.anchors}), self.id)

    def line(self, store: Store) -> str:
        return reading.lesson_line(self.type, self.summary, [self.id, self.domain, *self.marks_now(store)], 400)


_lesson = msgspec.json.Decoder(Lesson).decode


def lesson_of(passage: Passage) -> Lesson:
    return _lesson(passage.details)


def lessons_in_force(shard: Shard) -> list[Lesson]:
    """Those that are active and not superseded, highest rank first."""
    return sorted(map(_lesson, shard.details(role="")), key=lambda each: (each.precedence, each.id), reverse=True)


def _passage(record: reading.Record, config: Config, anchors: list[Anchor]) -> Passage:
    lesson = Lesson(
        id=record.id,
        domain=record.domain,
        type=record.type,
        summary=record.summary,
        marks=record.marks(),
        precedence=(round(record.rank - 10 * record.confidence), record.recorded or ""),
        warns=not {"pitfall", "failure"}.isdisjoint(lesson_types.lineage(config, record.type)),
        files=record.files,
        directories=record.directories,
        about=record.about,
        anchors=anchors,
    )
    lines = [record.summary]
    for key, value in record.fields.items():
        if key not in _NOT_WORDS and str(value) not in record.summary:
            lines.append(" ".join(map(str, value)) if isinstance(value, list) else str(value))
    names = [str(record.fields.get(key, "")) for key in ("name", "title")]
    in_force = record.status == "active" and not record.superseded_by
    return Passage(
        "lesson",
        record.id,
        "\n".join(lines),
        name=" ".join([*names, *record.tags]).strip(),
        role="" if in_force else "set aside",
        details=msgspec.json.encode(lesson),
    )


def _sources(store: Store, graph: Snapshot) -> Sources:
    """The content of the index's shard of lessons: a passage for each one that is not archived."""
    config, anchors, buckets = store.config(), by_subject(graph), defaultdict(list)
    for record in sorted(reading.records(graph, config, "status <> 'archived'"), key=lambda each: each.id):
        passage = _passage(record, config, anchors.get(record.id, []))
        buckets[f"{crc32(record.id.encode()) % _BUCKETS} {passage.role}"].append(passage)
    stamps = {bucket: blake3(msgspec.json.encode(buckets[bucket])).hexdigest(8) for bucket in sorted(buckets)}
    return stamps, lambda wanted: ((stamps[bucket], buckets[bucket]) for bucket in wanted)


def lesson_shard(knowledge: Knowledge) -> AbstractContextManager[Shard]:
    """Open the index's shard of lessons, brought up to date."""
    return knowledge.shard("lessons", _sources)
