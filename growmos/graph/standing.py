"""Decides the marks, such as `stale` or `disputed`, that say how far something can be trusted now.

Every mark is decided here, and readers only pass it on. Hooks load this module, so it needs no DuckDB.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from growmos.base.text import listed
from growmos.graph.disputes import disputes, is_about_content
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

# The score of a marked result is multiplied by this.
MARKED_SCORE = 0.7


def has_ended(graph: Snapshot, edge: Relation) -> bool:
    return edge.when is not None and are_over(periods_of(graph, edge.id), graph.day())


def disputed(graph: Snapshot) -> set[str]:
    """Return the ids of the disputed edges and lessons, and of the entities with a disputed description."""

    def find() -> set[str]:
        ids: set[str] = set()
        for dispute in disputes(graph):
            if is_about_content(dispute):
                ids.update((dispute.first.id, dispute.second.id))
        return ids

    return graph.remembered("disputed", find)


def _marks_if(**marks: object) -> list[str]:
    """Return the names of the arguments that are true."""
    return [mark for mark, holds in marks.items() if holds]


def of_citation(citation: Citation) -> list[str]:
    """Return the marks of one source."""
    marks = _marks_if(unverified=citation.unverified, stale=citation.stale)
    if citation.decision:
        marks.append(citation.decision)
    return marks


def _of_evidence(citations: Sequence[Citation]) -> list[str]:
    """Return the marks of all the sources, or none if any one source is unmarked."""
    found = []
    for citation in citations:
        marks = of_citation(citation)
        if not marks:
            return []
        found += marks
    return list(dict.fromkeys(found))


def of_edge(graph: Snapshot, watch: Watch, edge: Relation, citations: Sequence[Citation]) -> list[str]:
    """Return an edge's marks, from its sources, its dates, its ends' anchors and any dispute."""
    return _of_evidence(citations) + _marks_if(
        ended=has_ended(graph, edge),
        drifted=watch.drifted(edge.source) or watch.drifted(edge.target),
        disputed=edge.id in disputed(graph),
    )


def of_description(graph: Snapshot, watch: Watch, entity: str, sources: Sequence[Citation]) -> list[str]:
    """Return the marks of an entity's description. `sources` are those that gave its exact words."""
    return _of_evidence(sources) + _marks_if(drifted=watch.drifted(entity), disputed=entity in disputed(graph))


def of_profile(watch: Watch, profile: Profile, sources: Sequence[Citation], has_unverified_edge: bool) -> list[str]:
    """Return a profile's marks. It sums up all that is said of its entity, so any doubtful part marks it."""
    stale = profile.stale or any(source.stale for source in sources)
    marks = _marks_if(unverified=has_unverified_edge, stale=stale) + _of_evidence(sources)
    return list(dict.fromkeys(marks + _marks_if(drifted=watch.drifted(profile.entity))))


def of_passage(document: Document | None) -> list[str]:
    """Return a passage's marks. It is the current text, so only its document's own status can mark it."""
    return [document.mark] if document and document.mark else []


def of_code(watch: Watch, subject: str) -> list[str]:
    """Return `drifted` if the code that the subject is anchored to has changed."""
    return _marks_if(drifted=watch.drifted(subject))


def watched(watch: Watch, lessons: Iterable[R]) -> list[R]:
    """Set `drifted` on each lesson from the current code, and return them. Call it before showing any."""
    found = list(lessons)
    for lesson in found:
        lesson.drifted = watch.drifted(lesson.id)
    return found


def of_lesson(lesson: Record) -> list[str]:
    """Return a lesson's marks."""
    marks = []
    if lesson.status != "active":
        marks.append(lesson.status)
    marks += _marks_if(stale=lesson.stale, drifted=lesson.drifted, disputed=lesson.disputed)
    if lesson.superseded_by:
        marks.append(f"superseded by {listed(lesson.superseded_by, 2)}")
    return marks


def unmarked_first(items: Iterable[T], marks: Callable[[T], object]) -> list[T]:
    """Move the marked items after the unmarked ones, keeping the order within each group."""
    return sorted(items, key=lambda item: bool(marks(item)))


def demote_marked(ranked: Iterable[T], marks: Callable[[T], object]) -> list[T]:
    """Move each marked item down to twice its rank. It is not dropped, since it may be the only answer."""

    def new_rank(pair: tuple[int, T]) -> float:
        rank, item = pair
        return 2 * rank + 0.5 if marks(item) else rank

    return [item for _, item in sorted(enumerate(ranked, 1), key=new_rank)]


def noted(marks: Iterable[str]) -> str:
    """Return the marks in brackets, to end a line with, or "" if there are none."""
    text = "; ".join(marks)
    return f"  [{text}]" if text else ""
