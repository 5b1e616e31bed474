"""What was wrong already at the merge base. A commit never changes, so this is worked out once."""

import msgspec

from growmos.base.cache import cached
from growmos.documents.library import Library
from growmos.drift.documents import document_findings
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.graph.anchors.rebinding import Tracker
from growmos.graph.anchors.watch import PAGE, by_subject, watched_subjects
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.disputes import disputes
from growmos.review.change import Change


class Stood(msgspec.Struct, array_like=True):
    """Where an anchor's code was, and whether it still said what it said."""

    subject: str
    path: str
    symbol: str
    is_settled: bool


class Baseline(msgspec.Struct):
    anchors: dict[str, Stood]
    documents: list[Finding]
    disputes: list[str]
    unverified: list[str]
    damage: list[str]

    def count(self) -> int:
        adrift = sum(not each.is_settled for each in self.anchors.values())
        return adrift + len(self.documents) + len(self.disputes) + len(self.unverified) + len(self.damage)


def unverified_edges(library: Library) -> list[Edge]:
    found = cited_edges(library, sorted({claim.edge for claim in library.unverified}))
    return [edge for edge in found if "unverified" in edge.marks]


def _survey(change: Change) -> Baseline:
    repository, tracker, stood = Repository(change.then), Tracker(change.store, change.base), {}
    graph = repository.library.graph
    known = by_subject(graph)
    pages = [subject for subject in known if subject.startswith(PAGE) and subject[len(PAGE) :] in repository.files]
    for anchor in (anchor for subject in (*watched_subjects(graph), *pages) for anchor in known[subject]):
        state, places = tracker.follow(anchor)
        place = places[0] if places and state != "ambiguous" else None
        is_settled = state == "fresh" or bool(place and place.says(anchor.body))
        stood[anchor.id] = Stood(anchor.subject, (place or anchor).path, (place or anchor).symbol, is_settled)
    return Baseline(
        stood,
        document_findings(repository, age_too=False),
        list(map(str, disputes(graph))),
        [edge.id for edge in unverified_edges(repository.library)],
        [str(problem) for problem in graph.manifest.problems if not problem.needs_upgrade],
    )


def baseline(change: Change) -> Baseline:
    return cached(change.store, f"reviews/{change.base}", Baseline, lambda: _survey(change))
