"""Disagreements that nobody has settled: pairs found opposed, and what two branches each wrote of one thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from blake3 import blake3

from growmos.base.text import arrow, one_line, plain_value, quoted
from growmos.events import kinds
from growmos.graph.periods import are_over, periods_of
from growmos.projections.literals import among

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot


class Side(msgspec.Struct):
    # Of a lesson, an edge or an entity.
    id: str
    text: str
    by: str = ""


class Dispute(msgspec.Struct):
    """Where both sides have one id, they are two edits of it, and the first is the one that is served."""

    kind: str
    first: Side
    second: Side
    field: str = ""

    def __str__(self) -> str:
        first, second = self.first, self.second
        if self.field:
            texts = f"{first.by}'s {first.text[:200]!r} holds over {second.by}'s {second.text[:200]!r}"
            return one_line(f"{first.id} {self.field}: {texts}")
        return one_line(f"{first.id} {quoted(first.text, 200)} against {second.id} {quoted(second.text, 200)}")

    def remedy(self) -> str:
        if self.kind == "description":
            return "`growmos remember NAME --type TYPE --desc TEXT`"
        if self.kind == "facts":
            return "`growmos unlink EDGE`"
        return "`growmos records edit ID`" if self.field else "`growmos records archive ID`"


class Judged(NamedTuple):
    first: str
    second: str
    wording: str
    verdict: str


def _own(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in kinds.own_fields(fields).items() if key != "archive_reason"}


def wording(lessons: Iterable[Mapping[str, Any]]) -> str:
    """A hash of what a pair of lessons say. A verdict lapses when either is reworded."""
    said = sorted(msgspec.json.encode(_own(fields), order="sorted") for fields in lessons)
    return blake3(b"\n".join(said)).hexdigest(8)


def verdicts(graph: Snapshot) -> list[Judged]:
    return graph.remembered("verdicts", lambda: graph.structs(Judged, "FROM verdicts ORDER BY ALL"))


def plain_opposites(graph: Snapshot) -> list[tuple[str, str]]:
    """The pairs of lessons of which one denies the other in its own words, and that nobody has judged as they stand."""

    def find() -> list[tuple[str, str]]:
        from growmos.graph.opposites import opposite_pairs

        rows = graph.rows("SELECT id, fields FROM records WHERE status = 'active'")
        lessons = {key: msgspec.json.decode(fields) for key, fields in rows}
        judged = {(each.first, each.second, each.wording) for each in verdicts(graph)}
        pairs = sorted(set(opposite_pairs(lessons)))
        return [pair for pair in pairs if (*pair, wording(lessons[key] for key in pair)) not in judged]

    return graph.cached("plain-opposites", list[tuple[str, str]], find)


def _opposed_lessons(graph: Snapshot) -> Iterator[Dispute]:
    replacing = set(graph.rows("SELECT unnest(supersedes), id FROM records WHERE status = 'active'"))
    # Two branches may each have replaced the other's lesson.
    mutual = {(old, new) for old, new in replacing if old < new and (new, old) in replacing}
    opposed = {(each.first, each.second, each.wording) for each in verdicts(graph) if each.verdict == "opposed"}
    evident = mutual.union(plain_opposites(graph))
    pairs = evident | {(first, second) for first, second, said in opposed if said}
    if not pairs:
        return
    wanted = {key for pair in pairs for key in pair} - {old for old, new in replacing if (new, old) not in replacing}
    query = f"SELECT id, fields, author FROM records WHERE status = 'active' AND {among('id', wanted)}"
    live = {key: (msgspec.json.decode(fields), author) for key, fields, author in graph.rows(query)}
    for pair in sorted(pair for pair in pairs if live.keys() >= set(pair)):
        if pair in evident or (*pair, wording(live[key][0] for key in pair)) in opposed:
            first, second = (Side(key, "; ".join(kinds.own_words(live[key][0])), live[key][1]) for key in pair)
            yield Dispute("lessons", first, second)


def _opposed_facts(graph: Snapshot) -> Iterator[Dispute]:
    pairs = [(each.first, each.second) for each in verdicts(graph) if each.verdict == "opposed" and not each.wording]
    query = f"""SELECT edge.id, tail.name, predicate, head.name FROM relations AS edge
        JOIN entities AS tail ON tail.id = source JOIN entities AS head ON head.id = target
        WHERE {among("edge.id", (key for pair in pairs for key in pair))}"""
    live = {
        key: Side(key, arrow(*names))
        for key, *names in (graph.rows(query) if pairs else ())
        if not are_over(periods_of(graph, key), graph.day())
    }
    return (Dispute("facts", live[first], live[second]) for first, second in pairs if first in live and second in live)


def _edited_lessons(graph: Snapshot) -> Iterator[Dispute]:
    """Fields that two writers set differently, neither having seen the other's value."""
    query = """SELECT data ->> 'record' AS record, list((id, author, data) ORDER BY clock, id) FROM live_log
        WHERE kind IN ('record', 'revise') AND record IN (SELECT id FROM records WHERE status <> 'archived')
        GROUP BY record HAVING count(*) > 1 ORDER BY record"""
    for record, events in graph.rows(query):
        held: dict[str, dict[str, tuple[str, object]]] = defaultdict(dict)
        for event, author, data in events:
            change = msgspec.json.decode(data, type=kinds.Revise)
            for field, value in change.fields.items():
                held[field] = {key: kept for key, kept in held[field].items() if key not in change.replaces}
                held[field][event] = (author, value)
        for field, values in held.items():
            *lost, last = values.values()
            if field != "evidence" and (rival := next((each for each in lost if each[1] != last[1]), None)):
                first, second = (Side(record, plain_value(value), author) for author, value in (last, rival))
                yield Dispute("edit", first, second, field)


def _edited_descriptions(graph: Snapshot) -> Iterator[Dispute]:
    query = """SELECT
            entity, list((event, mentions.author, description, data ->> '$.replaces') ORDER BY log.clock, event)
        FROM mentions JOIN log ON log.id = event
        WHERE preferred AND description <> '' AND log.kind = 'remember' AND written IN (
            SELECT written FROM stated_mentions WHERE preferred GROUP BY written HAVING count(*) > 1
        )
        GROUP BY entity, written HAVING count(DISTINCT description) > 1 ORDER BY entity, written"""
    for entity, statements in graph.rows(query) if graph.value("SELECT 1 FROM stated_mentions WHERE preferred") else ():
        held: dict[str, Side] = {}
        for event, author, description, replaces in statements:
            # An event that does not say what it saw is taken to have seen all before it.
            seen = set(msgspec.json.decode(replaces) if replaces else held)
            held = {key: side for key, side in held.items() if key not in seen} | {
                event: Side(entity, description, author)
            }
        *lost, last = held.values()
        rivals = [side for side in lost if side.text != last.text]
        if rivals and graph.value("SELECT description FROM entities WHERE id = ?", entity) == last.text:
            yield from (Dispute("description", last, rival, "description") for rival in rivals)


def describers(graph: Snapshot, entity: str) -> list[str]:
    """The events whose descriptions a new one has seen, and replaces."""
    return graph.column(
        f"SELECT DISTINCT event FROM mentions WHERE preferred AND {among('entity', [entity])} ORDER BY 1"
    )


def disputes(graph: Snapshot) -> list[Dispute]:
    finders = _opposed_lessons, _opposed_facts, _edited_lessons, _edited_descriptions
    return graph.cached("disputes", list[Dispute], lambda: [dispute for find in finders for dispute in find(graph)])


def rivals(graph: Snapshot, key: str) -> list[Side]:
    """What is said against a lesson, an edge or an entity's description."""
    found = (each for each in disputes(graph) if key in (each.first.id, each.second.id) and is_of_substance(each))
    return [each.second if each.first.id == key else each.first for each in found]


def is_of_substance(dispute: Dispute) -> bool:
    """Two branches' tags or tiers leave what a lesson says in no doubt."""
    return not dispute.field or kinds.is_wording(dispute.field)
