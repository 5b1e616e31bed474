"""Lessons as the index holds them, so that hooks can read them without DuckDB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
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
from growmos.projections.literals import among
from growmos.triggers.patterns import Triggers

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# Lessons are compared and replaced in buckets, so that one write costs a small part of a large store.
_BUCKETS = 512
_LEAST_SIZE_TO_LAG = 1000
_MOST_LAGGING = 50
_LONGEST_SHOWN = 2000
# How many lessons an agent is given for the files that it reads or edits.
MOST_FOR_A_FILE = 6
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
    personal: bool = False
    repo: str | None = None
    # As `Record.labels` gives them.
    labels: list[str] = []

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
        notes = [self.id, self.domain, *self.labels, *self.marks_now(store)]
        text = self.text
        if len(text) > chars:
            text = whole_sentences(text, chars) or one_line(text, chars)
            notes.append("`growmos show ID` has the rest")
        return one_line(f"{self.type} {quoted_verbatim(text)}  [{'; '.join(notes)}]")


_lesson = msgspec.json.Decoder(Lesson).decode


def lesson_of(passage: Passage) -> Lesson:
    return _lesson(passage.details)


def best_first(lessons: Iterable[Lesson]) -> list[Lesson]:
    return sorted(lessons, key=lambda each: (each.precedence, each.id), reverse=True)


def ranked_for_files(lessons: Iterable[Lesson], paths: Iterable[str]) -> list[Lesson]:
    """Order lessons that cover these paths: the unmarked first, then those that name one exactly, then warnings."""
    wanted = set(paths)
    ranked = sorted(lessons, key=lambda each: (wanted.isdisjoint(each.files), not each.warns))
    return standing.unmarked_first(ranked, lambda each: each.marks)


def lessons_in_force(shard: Shard) -> list[Lesson]:
    """Those that are active and not superseded, highest rank first."""
    return best_first(map(_lesson, shard.details(role="")))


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
        personal=lesson.personal,
        repo=lesson.repo,
        labels=lesson.labels(),
    )


def as_lessons(sourced: Iterable[tuple[reading.Record, Snapshot]]) -> list[Lesson]:
    """Each record as hooks read it, given the graph that it is from."""
    context = cache(lambda graph: (graph.store.config(), by_subject(graph)))
    lessons = []
    for record, graph in sourced:
        config, anchors = context(graph)
        lessons.append(_as_lesson(record, config, anchors.get(record.id, [])))
    return lessons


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
    return Passage(
        "lesson",
        record.id,
        "\n".join(lines),
        name=" ".join([*names, *record.tags]).strip(),
        role="" if record.is_in_force() else "set aside",
        details=msgspec.json.encode(lesson),
    )


def _prepared(passage: Passage) -> Passage:
    """Preparing patterns is slow, so it is done only for the buckets that have changed."""
    lesson = lesson_of(passage)
    lesson.triggers.prepare()
    return msgspec.structs.replace(passage, details=msgspec.json.encode(lesson))


def indexed(store: Store, graph: Snapshot) -> list[reading.Record]:
    """The lessons that the index holds: all that are not archived."""
    return reading.records(graph, store.config(), "status <> 'archived'")


def sources_of(sourced: Iterable[tuple[reading.Record, Snapshot]]) -> Sources:
    """The content of a shard of lessons: a passage for each record, given the graph that it is from."""
    ordered = sorted(sourced, key=lambda pair: pair[0].id)
    buckets = defaultdict(list)
    for (record, _), lesson in zip(ordered, as_lessons(ordered), strict=True):
        passage = _passage(record, lesson)
        buckets[f"{crc32(lesson.id.encode()) % _BUCKETS} {passage.role}"].append(passage)
    stamps = {bucket: blake3(msgspec.json.encode(buckets[bucket])).hexdigest(8) for bucket in sorted(buckets)}
    return stamps, lambda wanted: ((stamps[bucket], map(_prepared, buckets[bucket])) for bucket in wanted)


def lesson_shard(knowledge: Knowledge, *, may_lag: bool = False) -> AbstractContextManager[Shard]:
    """Open the shard of one store's own lessons, brought up to date. `scoped` has that of all scopes.

    With `may_lag`, a large shard only gains the lessons that it lacks, and its others may be out of date.
    """

    def sources(store: Store, graph: Snapshot) -> Sources:
        return sources_of((record, graph) for record in indexed(store, graph))

    def lacking(shard: Shard) -> list[Passage] | None:
        if shard.size < _LEAST_SIZE_TO_LAG:
            return None
        graph = knowledge.graph
        ids = set(graph.column(f"SELECT id FROM records WHERE {reading.IN_FORCE}")).difference(shard.ids().values())
        if len(ids) > _MOST_LAGGING:
            return None
        records = reading.as_written(graph, knowledge.store.config(), among("id", ids)) if ids else []
        return list(map(_passage, records, as_lessons([(record, graph) for record in records])))

    return knowledge.shard("lessons", sources, top_up=lacking if may_lag else None)
