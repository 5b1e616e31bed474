"""Lessons as the index holds them, so that hooks can read them without DuckDB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

import msgspec
from blake3 import blake3

from growmos.base.config import Config
from growmos.base.paths import covers
from growmos.base.store import Store
from growmos.base.text import one_line, quoted_verbatim, squeezed, whole_sentences
from growmos.events.kinds import TRIGGER_FIELDS
from growmos.graph import standing
from growmos.graph.anchors.watch import Anchor, Watch, by_subject
from growmos.graph.passages import Knowledge
from growmos.index.passages import Passage
from growmos.index.shards import Shard, Sources
from growmos.lessons import lesson_types, reading
from growmos.triggers.patterns import Triggers

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# Lessons are compared and replaced in buckets, so that one write costs a small part of a large store.
_BUCKETS = 512
_LONGEST_SHOWN = 2000
_NOT_WORDS = ("name", "title", "tags", "tier", "status", "origin", "evidence", "confidence", "relates_to", "supersedes")


class Lesson(msgspec.Struct, array_like=True, gc=False):
    """A lesson as the index holds it: just what is needed to match and show it."""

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
    triggers: Triggers
    # The lesson in full: its summary, and how a pitfall is avoided.
    text: str

    def covers(self, path: str, root: Path | None = None) -> bool:
        """Whether it is about this file: by name, folder or glob, or by a scope that narrows no pattern.

        With `root`, the path is as someone typed it, and its last parts may do.
        """
        if self.triggers.scope and not self.triggers.has_patterns() and self.triggers.covers(path):
            return True
        return covers(self.files, self.directories, path, root)

    def marks_now(self, store: Store) -> list[str]:
        return self.marks + standing.of_code(Watch(store, {self.id: self.anchors}), self.id)

    def line(self, store: Store, chars: int = _LONGEST_SHOWN) -> str:
        """The lesson as an agent is shown it. One that is longer than `chars` ends with a whole sentence."""
        notes = [self.id, self.domain, *self.marks_now(store)]
        text = self.text
        if len(text) > chars:
            text = whole_sentences(text, chars) or one_line(text, chars)
            notes.append("`growmos show ID` has the rest")
        return one_line(f"{self.type} {quoted_verbatim(text)}  [{'; '.join(notes)}]")


_lesson = msgspec.json.Decoder(Lesson).decode


def lesson_of(passage: Passage) -> Lesson:
    return _lesson(passage.details)


def _best_first(lessons: Iterable[Lesson]) -> list[Lesson]:
    return sorted(lessons, key=lambda each: (each.precedence, each.id), reverse=True)


def lessons_in_force(shard: Shard) -> list[Lesson]:
    """Those that are active and not superseded, highest rank first."""
    return _best_first(map(_lesson, shard.details(role="")))


def _as_lesson(lesson: reading.Record, config: Config, anchors: list[Anchor]) -> Lesson:
    """The lesson as hooks read it, with triggers that are yet to be prepared."""
    resolution = squeezed(str(lesson.fields.get("resolution", "")))
    return Lesson(
        id=lesson.id,
        domain=lesson.domain,
        type=lesson.type,
        summary=lesson.summary,
        marks=lesson.marks(),
        precedence=(round(lesson.rank - 10 * lesson.confidence), lesson.recorded or ""),
        warns=not {"pitfall", "failure"}.isdisjoint(lesson_types.lineage(config, lesson.type)),
        files=lesson.files,
        directories=lesson.directories,
        about=lesson.about,
        anchors=anchors,
        triggers=Triggers.of(lesson.triggers()),
        text=lesson.summary if resolution in lesson.summary else f"{lesson.summary} → {resolution}",
    )


def lessons_in_graph(store: Store, graph: Snapshot) -> list[Lesson]:
    """The same as `lessons_in_force`, for a caller that has a snapshot open and needs no index."""
    config = store.config()
    anchors = by_subject(graph)
    lessons = [lesson for lesson in reading.records(graph, config, reading.IN_FORCE) if not lesson.superseded_by]
    return _best_first(_as_lesson(lesson, config, anchors.get(lesson.id, [])) for lesson in lessons)


def _passage(record: reading.Record, lesson: Lesson) -> Passage:
    lines = [record.summary]
    for key, value in record.fields.items():
        if (
            key not in _NOT_WORDS
            and not (key in TRIGGER_FIELDS and isinstance(value, list))
            and str(value) not in record.summary
        ):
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


def _prepared(passage: Passage) -> Passage:
    """Preparing patterns is slow, so it is done only for the buckets that have changed."""
    lesson = lesson_of(passage)
    lesson.triggers.prepare()
    return msgspec.structs.replace(passage, details=msgspec.json.encode(lesson))


def _sources(store: Store, graph: Snapshot) -> Sources:
    """The content of the index's shard of lessons: a passage for each one that is not archived."""
    config = store.config()
    anchors = by_subject(graph)
    buckets = defaultdict(list)
    for lesson in sorted(reading.records(graph, config, "status <> 'archived'"), key=lambda each: each.id):
        passage = _passage(lesson, _as_lesson(lesson, config, anchors.get(lesson.id, [])))
        buckets[f"{crc32(lesson.id.encode()) % _BUCKETS} {passage.role}"].append(passage)
    stamps = {bucket: blake3(msgspec.json.encode(buckets[bucket])).hexdigest(8) for bucket in sorted(buckets)}
    return stamps, lambda wanted: ((stamps[bucket], map(_prepared, buckets[bucket])) for bucket in wanted)


def lesson_shard(knowledge: Knowledge) -> AbstractContextManager[Shard]:
    """Open the index's shard of lessons, brought up to date."""
    return knowledge.shard("lessons", _sources)
