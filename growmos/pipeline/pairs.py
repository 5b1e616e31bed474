"""Pair packets: two lessons or two facts that may repeat or oppose each other, for the agent to judge."""

from collections.abc import Iterator, Sequence
from typing import Literal

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import listed, one_line, quoted
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.events import kinds
from growmos.graph import disputes
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.edges import EDGE_ID
from growmos.graph.writing.endings import unlink_events
from growmos.graph.writing.similar_facts import fact_pairs
from growmos.lessons import reading
from growmos.lessons.editing import revision
from growmos.lessons.reading import Record
from growmos.lessons.similar import lesson_pairs
from growmos.pipeline.answers import PairAnswer
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.projections.snapshots import Snapshot

_READ_AT_ONCE = 200
_VERDICTS: tuple[Literal["same", "compatible", "opposed"], ...] = ("same", "compatible", "opposed")
_INACTIVE_MARKS = {"ended", "superseded", "rejected"}


def _in_force(library: Library, ids: Sequence[str]) -> dict[str, Record | Edge]:
    """Return those of the lessons and edges with these ids that are still active."""
    edges = cited_edges(library, [key for key in ids if EDGE_ID.fullmatch(key)])
    lessons = reading.lessons_by_id(library.graph, library.store.config(), ids).values()
    found: dict[str, Record | Edge] = {edge.id: edge for edge in edges if _INACTIVE_MARKS.isdisjoint(edge.marks)}
    return found | {each.id: each for each in lessons if each.status == "active" and not each.superseded_by}


def _wording_hash(pair: Sequence[Record | Edge]) -> str:
    """Return a hash of the lessons' text, or "" for edges. A verdict holds only for the text it judged."""
    wording = [each.fields for each in pair if isinstance(each, Record)]
    return disputes.wording(wording) if wording else ""


def _describe(item: Record | Edge) -> str:
    if isinstance(item, Edge):
        quotes = [f"  {each}: {quoted(each.quote, 400)}" for each in item.citations if each.quote]
        return "\n".join([str(item), *quotes[:3]])
    places = listed(item.scope or item.files + item.directories) or "any file"
    return item.line(f"by {item.author}, {(item.recorded or 'undated')[:10]}", f"for {places}", chars=2000)


def _lesson_pairs(store: Store, graph: Snapshot) -> list[tuple[str, str]]:
    """Plain opposites come first, since they are disputed until someone answers."""
    return list(dict.fromkeys([*disputes.plain_opposites(graph), *lesson_pairs(store, graph)]))


def open_pairs(library: Library) -> Iterator[tuple[Record | Edge, Record | Edge]]:
    """Yield the pairs that have no verdict yet."""
    judged = {(each.first, each.second, each.wording) for each in disputes.verdicts(library.graph)}
    for find in (_lesson_pairs, fact_pairs):
        pairs = [pair for pair in find(library.store, library.graph) if (*pair, "") not in judged]
        for start in range(0, len(pairs), _READ_AT_ONCE):
            some = pairs[start : start + _READ_AT_ONCE]
            live = _in_force(library, list({key for pair in some for key in pair}))
            for first, second in some:
                if first in live and second in live:
                    pair = live[first], live[second]
                    if (first, second, _wording_hash(pair)) not in judged:
                        yield pair


def pair_tasks(library: Library) -> Iterator[Task]:
    """Yield a task for each open pair. No two tasks share a member, since a verdict may supersede it."""
    taken: set[str] = set()
    for pair in open_pairs(library):
        ids = [each.id for each in pair]
        if taken.isdisjoint(ids):
            taken.update(ids)
            target = Target(entity=",".join(ids), blocks=_wording_hash(pair) or None)
            yield Task("pair", " and ".join(ids), target, enclosed("\n".join(map(_describe, pair))), meta={"pair": ids})


def _supersede_events(
    plan: Plan, kept: Record | Edge, other: Record | Edge, verdict: kinds.Verdict
) -> Sequence[kinds.Data]:
    """Return the events by which `kept` replaces `other`. A duplicate passes on its files and triggers."""
    if not (isinstance(kept, Record) and isinstance(other, Record)):
        return unlink_events(plan.graph, other.id, verdict.reason or f"{kept.id} stands")
    fields = {"supersedes": [*kept.fields.get("supersedes", ()), other.id]}
    if verdict.verdict == "same" and (kept.files or kept.directories):  # It must still reach the other's files.
        for key in ("files", "directories"):
            own = getattr(kept, key)
            if set(getattr(other, key)) - set(own):
                fields[key] = list(dict.fromkeys(own + getattr(other, key)))
    if verdict.verdict == "same" and other.triggers():
        fields |= reading.merged_triggers([kept, other])
    return [revision(plan.graph, kept.id, fields, verdict.reason)]


def plan_pairs(plan: Plan, answered: Sequence[tuple[Target, PairAnswer]]) -> None:
    """Plan each verdict. Where one of the pair stands, the other is superseded or unlinked."""
    for target, answer in answered:
        ids = sorted({key.strip() for key in (target.entity or "").split(",")})
        if len(ids) != 2 or len({bool(EDGE_ID.fullmatch(key)) for key in ids}) > 1:
            raise GrowmosError("the answer does not name two lessons or two edges", "add --entity ID,ID")
        live = _in_force(plan.library, ids)
        wording = _wording_hash(list(live.values()))
        if len(live) < 2 or target.blocks not in (None, wording):
            raise GrowmosError(
                f"{' or '.join(ids)} is not in force, or was reworded since this packet was made",
                "run `growmos next` for a new one",
            )
        word = next((each for each in _VERDICTS if each == answer.verdict.strip().lower()), None)
        if word is None:
            raise GrowmosError(f"{answer.verdict!r} is no verdict", f"choose from {', '.join(_VERDICTS)}")
        stands = answer.stands.strip()
        if stands and (stands not in ids or word == "compatible"):
            raise GrowmosError(
                f"`stands` cannot be {stands!r}", f"give {' or '.join(ids)}, or nothing where they are compatible"
            )
        if word == "same" and wording and not stands:
            stands = max(ids, key=lambda key: getattr(live[key], "rank", 0))
        verdict = kinds.Verdict(ids[0], ids[1], word, stands, wording, answer.reason.strip())
        plan.events.append(verdict)
        if stands:
            plan.events += _supersede_events(plan, live.pop(stands), live.popitem()[1], verdict)
        report = f"✓ {verdict.story()}"
        if word == "opposed" and not stands:
            report += "; both are shown as disputed"
        plan.report.append(one_line(report))
