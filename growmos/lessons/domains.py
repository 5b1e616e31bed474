"""How many lessons each domain holds, and how fresh they are."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from growmos.base.config import Config
from growmos.base.text import one_line
from growmos.projections.literals import among

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot


class Domain(msgspec.Struct):
    """A summary of one domain. It is `crowded` if it has more lessons than `max_domain_records`."""

    name: str
    records: int = 0
    stale: int = 0
    types: dict[str, int] = {}
    newest: str | None = None
    crowded: bool = False

    def __str__(self) -> str:
        kinds = ", ".join(f"{count} {name}" for name, count in self.types.items())
        notes = [kinds or "empty"]
        if self.stale:
            notes.append(f"{self.stale} stale")
        if self.crowded:
            notes.append("over max_domain_records")
        if self.newest:
            notes.append(f"newest {self.newest[:10]}")
        return one_line(f"{self.name}: {'; '.join(notes)}")


def domain_summaries(graph: Snapshot, config: Config, *, count_stale: bool = True) -> list[Domain]:
    """Summarize each domain, in order of name. Counting the stale lessons is the slow part."""
    # A cached `status` needs only `Domain`, and must not pay for this import.
    from growmos.lessons.reading import LessonCode, as_written, is_past_shelf_life

    found = {name: Domain(name) for name in config.domains}
    query = """SELECT domain, type, tier, recorded[:10], count(*), list(id) FROM records
        WHERE status <> 'archived' GROUP BY ALL ORDER BY 1, 2, 3, 4"""
    old: list[str] = []
    today = graph.day() if count_stale else ""
    for name, type_, tier, recorded, count, ids in graph.rows(query):
        domain = found.setdefault(name, Domain(name))
        domain.records += count
        domain.types[type_] = domain.types.get(type_, 0) + count
        if count_stale and is_past_shelf_life(config, type_, tier, recorded, today):
            old += ids
        domain.newest = max(domain.newest or "", recorded or "") or None
        domain.crowded = domain.records > config.max_domain_records
    if old:
        lessons = as_written(graph, config, among("id", old))
        code = LessonCode(graph, lessons)
        for lesson in lessons:
            code.place(lesson)
            if code.is_stale(config, lesson, today):
                found[lesson.domain].stale += 1
    return [found[name] for name in sorted(found)]
