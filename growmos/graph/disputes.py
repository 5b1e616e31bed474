"""Finds unsettled disagreements: opposed lessons or facts, and conflicting edits from two branches."""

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
    """One side of a dispute: what it says, and who wrote it."""

    # Of a lesson, an edge or an entity.
    id: str
    text: str
    by: str = ""


class Dispute(msgspec.Struct):
    """Two statements that disagree. If both have one id they are two edits of it, and the first is shown."""

    kind: str
    first: Side
    second: Side
    field: str = ""

    def __str__(self) -> str:
        first = self.first
        second = self.second
        if self.field:
            texts = f"{first.by}'s {first.text[:200]!r} holds over {second.by}'s {second.text[:200]!r}"
            return one_line(f"{first.id} {self.field}: {texts}")
        return one_line(f"{first.id} {quoted(first.text, 200)} against {second.id} {quoted(second.text, 200)}")

    def remedy(self) -> str:
        """Return the command that settles this dispute."""
        if self.kind == "description":
            return "`growmos remember NAME --type TYPE --desc TEXT`"
        if self.kind == "facts":
            return "`growmos unlink EDGE`"
        return "`growmos records edit ID`" if self.field else "`growmos records archive ID`"


class Judged(NamedTuple):
    """A verdict on a pair. `wording` is the hash of two lessons' text, or "" for two edges."""

    first: str
    second: str
    wording: str
    verdict: str


def _text_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in kinds.own_fields(fields).items() if key != "archive_reason"}


def wording(lessons: Iterable[Mapping[str, Any]]) -> str:
    """Return a hash of the lessons' text. A verdict lapses when one of them is reworded."""
    said = sorted(msgspec.json.encode(_text_fields(fields), order="sorted") for fields in lessons)
    return blake3(b"\n".join(said)).hexdigest(8)


def verdicts(graph: Snapshot) -> list[Judged]:
    return graph.remembered("verdicts", lambda: graph.structs(Judged, "FROM verdicts ORDER BY ALL"))


def plain_opposites(graph: Snapshot) -> list[tuple[str, str]]:
    """Return the unjudged pairs of lessons in which one denies the other in the same words."""

    def find() -> list[tuple[str, str]]:
        from growmos.graph.opposites import opposite_pairs

        rows = graph.rows("SELECT id, fields FROM records WHERE status = 'active'")
        lessons = {key: msgspec.json.decode(fields) for key, fields in rows}
        judged = {(each.first, each.second, each.wording) for each in verdicts(graph)}
        pairs = sorted(set(opposite_pairs(lessons)))
        unjudged = []
        for first, second in pairs:
            if (first, second, wording([lessons[first], lessons[second]])) not in judged:
                unjudged.append((first, second))
        return unjudged

    return graph.cached("plain-opposites", list[tuple[str, str]], find, ("record", "revise", "verdict"))


def _opposed_lessons(graph: Snapshot) -> Iterator[Dispute]:
    """Yield the active lessons that were judged opposed, are plain opposites, or supersede each other."""
    replacing = set(graph.rows("SELECT unnest(supersedes), id FROM records WHERE status = 'active'"))
    evident = set(plain_opposites(graph))
    superseded = set()
    for old, new in replacing:
        if (new, old) not in replacing:
            superseded.add(old)
        elif old < new:  # Two branches have each replaced the other's lesson.
            evident.add((old, new))
    opposed = {(each.first, each.second, each.wording) for each in verdicts(graph) if each.verdict == "opposed"}
    pairs = evident | {(first, second) for first, second, text_hash in opposed if text_hash}
    if not pairs:
        return
    wanted = {key for pair in pairs for key in pair} - superseded
    query = f"SELECT id, fields, author FROM records WHERE status = 'active' AND {among('id', wanted)}"
    fields = {}
    sides = {}
    for key, encoded, author in graph.rows(query):
        fields[key] = msgspec.json.decode(encoded)
        sides[key] = Side(key, "; ".join(kinds.own_words(fields[key])), author)
    for first, second in sorted(pairs):
        if first not in sides or second not in sides:
            continue
        if (first, second) in evident or (first, second, wording([fields[first], fields[second]])) in opposed:
            yield Dispute("lessons", sides[first], sides[second])


def _opposed_facts(graph: Snapshot) -> Iterator[Dispute]:
    """Yield the pairs of edges that were judged opposed, and that both still hold."""
    pairs = [(each.first, each.second) for each in verdicts(graph) if each.verdict == "opposed" and not each.wording]
    query = f"""SELECT edge.id, tail.name, predicate, head.name FROM relations AS edge
        JOIN entities AS tail ON tail.id = source JOIN entities AS head ON head.id = target
        WHERE {among("edge.id", (key for pair in pairs for key in pair))}"""
    if not pairs:
        return
    live = {}
    for key, *names in graph.rows(query):
        if not are_over(periods_of(graph, key), graph.day()):
            live[key] = Side(key, arrow(*names))
    for first, second in pairs:
        if first in live and second in live:
            yield Dispute("facts", live[first], live[second])


def _edited_lessons(graph: Snapshot) -> Iterator[Dispute]:
    """Yield the fields that two writers set differently, neither having seen the other's value."""
    query = """SELECT data ->> 'record' AS record, list((id, author, data) ORDER BY clock, id) FROM live_log
        WHERE kind IN ('record', 'revise') AND record IN (SELECT id FROM records WHERE status <> 'archived')
        GROUP BY record HAVING count(*) > 1 ORDER BY record"""
    for lesson, events in graph.rows(query):
        held: dict[str, dict[str, tuple[str, object]]] = defaultdict(dict)
        for event, author, data in events:
            change = msgspec.json.decode(data, type=kinds.Revise)
            for field, value in change.fields.items():
                held[field] = {key: kept for key, kept in held[field].items() if key not in change.replaces}
                held[field][event] = (author, value)
        for field, values in held.items():
            if field == "evidence":
                continue
            *earlier, (last_author, last_value) = values.values()
            for author, other_value in earlier:
                if other_value != last_value:
                    first = Side(lesson, plain_value(last_value), last_author)
                    yield Dispute("edit", first, Side(lesson, plain_value(other_value), author), field)
                    break


def _edited_descriptions(graph: Snapshot) -> Iterator[Dispute]:
    """Yield the descriptions that two writers set differently, neither having seen the other's."""
    query = """SELECT
            entity, list((event, mentions.author, description, data ->> '$.replaces') ORDER BY log.clock, event)
        FROM mentions JOIN log ON log.id = event
        WHERE preferred AND description <> '' AND log.kind = 'remember' AND written IN (
            SELECT written FROM stated_mentions WHERE preferred GROUP BY written HAVING count(*) > 1
        )
        GROUP BY entity, written HAVING count(DISTINCT description) > 1 ORDER BY entity, written"""
    if not graph.value("SELECT 1 FROM stated_mentions WHERE preferred"):
        return
    for entity, statements in graph.rows(query):
        held: dict[str, Side] = {}
        for event, author, description, replaces in statements:
            # An event that does not say what it saw is taken to have seen all before it.
            seen = set(msgspec.json.decode(replaces) if replaces else held)
            held = {key: side for key, side in held.items() if key not in seen}
            held[event] = Side(entity, description, author)
        *lost, last = held.values()
        rivals = [side for side in lost if side.text != last.text]
        if rivals and graph.value("SELECT description FROM entities WHERE id = ?", entity) == last.text:
            yield from (Dispute("description", last, rival, "description") for rival in rivals)


def description_events(graph: Snapshot, entity: str) -> list[str]:
    """Return the events that set the entity's description, which a new description replaces."""
    return graph.column(
        f"SELECT DISTINCT event FROM mentions WHERE preferred AND {among('entity', [entity])} ORDER BY 1"
    )


def disputes(graph: Snapshot) -> list[Dispute]:
    """Return every unsettled dispute."""

    def find() -> list[Dispute]:
        return [*_opposed_lessons(graph), *_opposed_facts(graph), *_edited_lessons(graph), *_edited_descriptions(graph)]

    return graph.cached("disputes", list[Dispute], find)


def rivals(graph: Snapshot, key: str) -> list[Side]:
    """Return what is said against a lesson, an edge or an entity's description."""
    found = []
    for dispute in filter(is_about_content, disputes(graph)):
        if dispute.first.id == key:
            found.append(dispute.second)
        elif dispute.second.id == key:
            found.append(dispute.first)
    return found


def is_about_content(dispute: Dispute) -> bool:
    """Whether the dispute is about what is said, and not only about a field such as tags or the tier."""
    return not dispute.field or kinds.is_wording(dispute.field)
