"""`records compact`: an agent merges similar lessons, and their evidence is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from growmos.base import terms
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.events import kinds
from growmos.lessons import lesson_types, reading
from growmos.lessons.editing import revision, status_fields
from growmos.lessons.reading import Record, merged_triggers
from growmos.lessons.recording import new_id, overlap
from growmos.pipeline.answers import CompactionAnswer, MergedRecord
from growmos.pipeline.packets import Packet, Target, Task, several
from growmos.pipeline.plan import Plan
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot

_MIN_OVERLAP = 0.3
_MAX_LESSONS_PER_WORD = 50
_GROUP_SIZE = 6
_GROUPS_PER_PACKET = 8


def _similar_groups(lessons: Sequence[Record]) -> Iterator[list[Record]]:
    """Yield groups of similar lessons of one domain and type. Only lessons that share a rare word are compared."""
    words = [set(terms.content_terms(lesson.summary)) for lesson in lessons]
    by_word = defaultdict(list)
    for index, lesson in enumerate(lessons):
        for word in words[index]:
            by_word[lesson.domain, lesson.type, word].append(index)
    grouped: set[int] = set()
    for index, lesson in enumerate(lessons):
        if index in grouped:
            continue
        shared_words: Counter[int] = Counter()
        for word in sorted(words[index]):
            others = by_word[lesson.domain, lesson.type, word]
            if len(others) <= _MAX_LESSONS_PER_WORD:
                shared_words.update(other for other in others if other not in grouped)
        group = []
        for other, _ in shared_words.most_common(_GROUP_SIZE):
            if overlap(words[index], words[other]) >= _MIN_OVERLAP:
                group.append(other)
        if len(group) > 1:
            grouped.update(group)
            yield [lessons[other] for other in sorted(group)]


def compact_lessons(store: Store, domain: str | None = None) -> Packet:
    """Return a packet that asks an agent to merge groups of similar lessons."""
    config = store.config()
    where = reading.IN_FORCE
    if domain:
        where += f" AND {among('domain', [domain.lower()])}"
    groups = list(_similar_groups(reading.records(snapshot(store), config, where)))[:_GROUPS_PER_PACKET]
    lines = []
    for group in groups:
        kind = lesson_types.definition(config, group[0].type)
        lines += [one_line(f"{group[0].domain}, with the fields {', '.join(kind.required if kind else [])}:")]
        lines += [f"- {lesson.line(chars=1200)}" for lesson in group]
    tasks = []
    if groups:
        meta = {"groups": [[lesson.id for lesson in group] for group in groups]}
        tasks.append(Task("compaction", counted(len(groups), "group"), Target(), "\n".join(lines), meta=meta))
    return several(store, tasks, "✓ no lessons are similar enough to merge")


def _merged_fields(merged: MergedRecord, originals: Sequence[Record]) -> dict[str, Any]:
    """Combine the originals' fields with the agent's new text. Lists, evidence and triggers are all kept."""
    fields: dict[str, Any] = {}
    for lesson in originals:
        fields |= lesson.fields
    fields |= merged_triggers(originals)
    for key in kinds.LIST_FIELDS:
        items = []
        for lesson in originals:
            items += lesson.fields.get(key, ())
        fields[key] = list(dict.fromkeys(items))
    fields["supersedes"] += [lesson.id for lesson in originals]
    evidence = defaultdict(list)
    for lesson in originals:
        for key, value in lesson.fields.get("evidence", {}).items():
            evidence[key].append(str(value))
    fields["evidence"] = {key: ", ".join(dict.fromkeys(values)) for key, values in evidence.items()}
    tiers = {lesson.tier for lesson in originals}
    fields["tier"] = next((tier for tier in lesson_types.TIERS if tier in tiers), "tactical")
    protected = (*kinds.COMMON_FIELDS, *merged_triggers(originals))
    fields |= {field.name: field.value for field in merged.fields if field.name not in protected}
    return {key: value for key, value in fields.items() if value not in ([], {})}


def plan_compactions(plan: Plan, answered: Sequence[tuple[Target, CompactionAnswer]]) -> None:
    """Plan each merge: record the new lesson, copy the outcomes to it, and archive the originals."""
    used: set[str] = set()
    merges = []
    for _, answer in answered:
        merges += answer.merged
    for merged in merges:
        originals = [reading.find_lesson(plan.graph, plan.config, cited) for cited in merged.records]
        ids = {lesson.id for lesson in originals if lesson.status == "active"} - used
        if len(ids) < max(len(originals), 2) or len({(lesson.domain, lesson.type) for lesson in originals}) > 1:
            raise GrowmosError(
                f"cannot merge {', '.join(merged.records)}", "name two or more active lessons of one group, each once"
            )
        used |= ids
        kind = lesson_types.known_type(plan.config, originals[0].type)
        given = {field.name for field in merged.fields if field.value.strip()}
        missing = set(kind.required) - given
        if missing:
            raise GrowmosError(
                f"the merge of {', '.join(merged.records)} lacks {', '.join(sorted(missing))}", "give every field"
            )
        fields = _merged_fields(merged, originals)
        key = new_id(fields, " ".join(sorted(ids)))
        plan.events.append(kinds.Record(key, fields))
        for lesson in originals:
            plan.events += [msgspec.convert(outcome | {"record": key}, kinds.Outcome) for outcome in lesson.outcomes]
            plan.events.append(
                revision(plan.graph, lesson.id, status_fields("archived", "compacted"), f"merged into {key}")
            )
        plan.report.append(f"✓ {', '.join(sorted(ids))} → {key}")
