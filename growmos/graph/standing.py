"""How far something can be trusted now. Every mark is decided here, and readers only carry it.

Hooks load this module, so it needs no DuckDB.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from growmos.base.text import listed
from growmos.graph.disputes import disputes, is_of_substance
from growmos.graph.periods import are_over, periods_of

if TYPE_CHECKING:
    from growmos.documents.document import Document
    from growmos.graph.anchors.watch import Watch
    from growmos.graph.rows import Profile, Relation
    from growmos.projections.snapshots import Snapshot


class Citation(Protocol):
    unverified: bool
    stale: bool
    decision: str


class Record(Protocol):
    id: str
    status: str
    stale: bool
    drifted: list[str]
    disputed: bool
    superseded_by: list[str]


T = TypeVar("T")
R = TypeVar("R", bound=Record)

# What a mark leaves of a score.
MARKED_SCORE = 0.7


def has_ended(graph: Snapshot, edge: Relation) -> bool:
    return edge.when is not None and are_over(periods_of(graph, edge.id), graph.day())


def disputed(graph: Snapshot) -> set[str]:
    """The ids of the edges, lessons and entities (for their descriptions) of which something live says otherwise."""
    return graph.remembered(
        "disputed",
        lambda: {side.id for each in disputes(graph) if is_of_substance(each) for side in (each.first, each.second)},
    )


def _holding(**marks: object) -> list[str]:
    return [mark for mark, holds in marks.items() if holds]


def of_citation(citation: Citation) -> list[str]:
    return _holding(unverified=citation.unverified, stale=citation.stale, **{citation.decision: citation.decision})


def _of_evidence(citations: Sequence[Citation]) -> list[str]:
    """One sound source is enough. With none, what is wrong with any of them is told."""
    doubts = [of_citation(citation) for citation in citations]
    return list(dict.fromkeys(mark for marks in doubts for mark in marks)) if all(doubts) else []


def of_edge(graph: Snapshot, watch: Watch, edge: Relation, citations: Sequence[Citation]) -> list[str]:
    return _of_evidence(citations) + _holding(
        ended=has_ended(graph, edge),
        drifted=watch.drifted(edge.source) or watch.drifted(edge.target),
        disputed=edge.id in disputed(graph),
    )


def of_description(graph: Snapshot, watch: Watch, entity: str, sources: Sequence[Citation]) -> list[str]:
    """`sources` are those that gave the very words."""
    return _of_evidence(sources) + _holding(drifted=watch.drifted(entity), disputed=entity in disputed(graph))


def of_profile(watch: Watch, profile: Profile, sources: Sequence[Citation], has_unverified_edge: bool) -> list[str]:
    """It sums up all that is said of its entity, so a fault in any part of that is its own."""
    stale = profile.stale or any(source.stale for source in sources)
    marks = _holding(unverified=has_unverified_edge, stale=stale) + _of_evidence(sources)
    return list(dict.fromkeys(marks + _holding(drifted=watch.drifted(profile.entity))))


def of_passage(document: Document | None) -> list[str]:
    """It is today's text, so only what its document says of itself counts against it."""
    return [document.mark] if document and document.mark else []


def of_code(watch: Watch, subject: str) -> list[str]:
    """What the working tree adds to the marks of anything that is anchored."""
    return _holding(drifted=watch.drifted(subject))


def watched(watch: Watch, records: Iterable[R]) -> list[R]:
    """The records, held against today's code. None is shown without this."""
    found = list(records)
    for record in found:
        record.drifted = watch.drifted(record.id)
    return found


def of_lesson(record: Record) -> list[str]:
    marks = [record.status] * (record.status != "active")
    marks += _holding(stale=record.stale, drifted=record.drifted, disputed=record.disputed)
    return marks + [f"superseded by {listed(record.superseded_by, 2)}"] * bool(record.superseded_by)


def sound_first(items: Iterable[T], marks: Callable[[T], object]) -> list[T]:
    """In their order, but with all that are marked after all that are not."""
    return sorted(items, key=lambda item: bool(marks(item)))


def sunk(ranked: Iterable[T], marks: Callable[[T], object]) -> list[T]:
    """For choosing among answers: a marked one goes back to twice its place, since it may be the only answer."""
    places = sorted(enumerate(ranked, 1), key=lambda pair: 2 * pair[0] + 0.5 if marks(pair[1]) else pair[0])
    return [item for _, item in places]


def noted(marks: Iterable[str]) -> str:
    """The marks as they end a line that has no other notes."""
    return f"  [{told}]" if (told := "; ".join(marks)) else ""
