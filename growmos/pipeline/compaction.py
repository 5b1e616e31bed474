"""`records compact`: the agent merges records that say much the same, and their evidence is kept."""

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

_SIMILAR = 0.3
_MOST_SHARING = 50
_GROUP_SIZE = 6
_GROUPS_PER_PACKET = 8


def _groups(records: Sequence[Record]) -> Iterator[list[Record]]:
    """Similar records of one domain and type. Only those that share a rare word are compared."""
    words = [set(terms.content_terms(record.summary)) for record in records]
    holders = defaultdict(list)
    for index, record in enumerate(records):
        for word in words[index]:
            holders[record.domain, record.type, word].append(index)
    taken: set[int] = set()
    for index, record in enumerate(records):
        lists = (holders[record.domain, record.type, word] for word in sorted(words[index]) if index not in taken)
        sharing = Counter(other for each in lists if len(each) <= _MOST_SHARING for other in each if other not in taken)
        group = [
            other for other, _ in sharing.most_common(_GROUP_SIZE) if overlap(words[index], words[other]) >= _SIMILAR
        ]
        if len(group) > 1:
            taken.update(group)
            yield [records[other] for other in sorted(group)]


def compact_records(store: Store, domain: str | None = None) -> Packet:
    config = store.config()
    where = f"{reading.IN_FORCE} AND {among('domain', [domain.lower()]) if domain else 'true'}"
    groups = list(_groups(reading.records(snapshot(store), config, where)))[:_GROUPS_PER_PACKET]
    lines = []
    for group in groups:
        kind = lesson_types.definition(config, group[0].type)
        lines += [one_line(f"{group[0].domain}, with the fields {', '.join(kind.required if kind else [])}:")]
        lines += [f"- {record.line(chars=1200)}" for record in group]
    meta = {"groups": [[record.id for record in group] for group in groups]}
    tasks = [Task("compaction", counted(len(groups), "group"), Target(), "\n".join(lines), meta=meta)] if groups else []
    return several(store, tasks, "✓ no records are alike enough to merge")


def _merged_fields(merged: MergedRecord, originals: Sequence[Record]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for record in originals:
        fields |= record.fields
    fields |= merged_triggers(originals)
    for key in kinds.LIST_FIELDS:
        fields[key] = list(dict.fromkeys(item for record in originals for item in record.fields.get(key, ())))
    fields["supersedes"] += [record.id for record in originals]
    cited = [pair for record in originals for pair in record.fields.get("evidence", {}).items()]
    fields["evidence"] = {
        key: ", ".join(dict.fromkeys(str(value) for its, value in cited if its == key)) for key, _ in cited
    }
    fields["tier"] = next(
        (tier for tier in lesson_types.TIERS if any(each.tier == tier for each in originals)), "tactical"
    )
    protected = (*kinds.COMMON_FIELDS, *merged_triggers(originals))
    fields |= {field.name: field.value for field in merged.fields if field.name not in protected}
    return {key: value for key, value in fields.items() if value not in ([], {})}


def plan_compactions(plan: Plan, answered: Sequence[tuple[Target, CompactionAnswer]]) -> None:
    used: set[str] = set()
    for merged in (merged for _, answer in answered for merged in answer.merged):
        originals = [reading.find_record(plan.graph, plan.config, cited) for cited in merged.records]
        ids = {record.id for record in originals if record.status == "active"} - used
        if len(ids) < max(len(originals), 2) or len({(record.domain, record.type) for record in originals}) > 1:
            raise GrowmosError(
                f"cannot merge {', '.join(merged.records)}", "name two or more active records of one group, each once"
            )
        used |= ids
        kind = lesson_types.known_type(plan.config, originals[0].type)
        if missing := set(kind.required) - {field.name for field in merged.fields if field.value.strip()}:
            raise GrowmosError(
                f"the merge of {', '.join(merged.records)} lacks {', '.join(sorted(missing))}", "give every field"
            )
        fields = _merged_fields(merged, originals)
        key = new_id(fields, " ".join(sorted(ids)))
        plan.events.append(kinds.Record(key, fields))
        for record in originals:
            plan.events += [msgspec.convert(outcome | {"record": key}, kinds.Outcome) for outcome in record.outcomes]
            plan.events.append(
                revision(plan.graph, record.id, status_fields("archived", "compacted"), f"merged into {key}")
            )
        plan.report.append(f"✓ {', '.join(sorted(ids))} → {key}")
