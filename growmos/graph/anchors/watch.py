"""Reads anchors, and checks whether their code has changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from growmos.base.cache import Table
from growmos.base.paths import spelled_place
from growmos.base.store import Store
from growmos.commits.file_history import Tree
from growmos.projections.literals import among

if TYPE_CHECKING:
    from growmos.languages.places import Code, Place
    from growmos.projections.snapshots import Snapshot

PAGE = "page:"
PAST_IS_UNCHECKED = "a past state is not checked against the code, so `stale` and `drifted` marks may be missing"


class Anchor(msgspec.Struct):
    """A tie from some knowledge to code. `body` and `fingerprint` identify the code as it was when anchored."""

    id: str
    # An entity's id, a record's id, or "page:" and a path.
    subject: str
    path: str
    symbol: str
    body: str = ""
    fingerprint: str = ""
    commit: str = ""
    by: str = ""
    file: str = ""
    # Every live event for this subject and place: two branches may each have written one.
    events: list[str] = []

    def place(self) -> str:
        return spelled_place(self.path, self.symbol)


def anchors(graph: Snapshot, where: str = "true") -> list[Anchor]:
    query = f"""SELECT id, subject, path, symbol, body, fingerprint, commit_id, author, file, events
        FROM anchors WHERE {where} ORDER BY subject, path, symbol"""
    return graph.structs(Anchor, query)


def by_subject(graph: Snapshot) -> dict[str, list[Anchor]]:
    """Return the live anchors, grouped by the entity, lesson or page that they belong to."""

    def grouped() -> dict[str, list[Anchor]]:
        if not graph.value("SELECT 1 FROM log WHERE kind = 'anchor' LIMIT 1"):
            return {}
        found = defaultdict(list)
        for anchor in anchors(graph):
            found[anchor.subject].append(anchor)
        return dict(found)

    return graph.remembered("anchors", grouped)


def watched_subjects(graph: Snapshot) -> list[str]:
    """Return the anchored entities and lessons that still exist and are not archived."""
    known = by_subject(graph)
    query = f"""SELECT id FROM entities WHERE {among("id", known)}
        UNION SELECT id FROM records WHERE status <> 'archived' AND {among("id", known)} ORDER BY 1"""
    return graph.column(query) if known else []


class Watch:
    """Tells which knowledge has drifted, reading only the files that it is asked about."""

    def __init__(self, store: Store, known: Snapshot | dict[str, list[Anchor]]) -> None:
        self.store = store
        self.anchors: dict[str, list[Anchor]] = {}
        self._unchecked: dict[str, list[Anchor]] = {}
        anchored = known if isinstance(known, dict) else by_subject(known)
        if store.at is None:
            self.anchors = anchored
        else:  # A past state has no working tree to drift from.
            self._unchecked = anchored

    @cached_property
    def _code(self) -> Code:
        from growmos.languages.places import Code

        return Code(self.store.root)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.store)

    def _place(self, anchor: Anchor) -> Place | None:
        """Return the anchor's code, following a rename of its file."""
        place = self._code.place(anchor.path, anchor.symbol)
        return place or self._code.place(self._tree.renamed(anchor.path), anchor.symbol)

    @cached_property
    def _verdicts(self) -> Table[bool]:
        return Table(self.store, "anchors-holding", bool)

    def _holds(self, anchor: Anchor) -> bool:
        def look() -> bool:
            place = self._place(anchor)
            return place.says(anchor.body) if place else self._code.is_left_out(anchor.path)

        return self._verdicts.get(anchor.id, look)

    def drifted(self, subject: str) -> list[str]:
        """Return the subject's anchored places whose code has changed or is gone."""
        if subject in self._unchecked:
            self.store.warn(PAST_IS_UNCHECKED)
        return [anchor.place() for anchor in self.anchors.get(subject, ()) if not self._holds(anchor)]

    def gone(self, subject: str) -> list[str]:
        """Return those of the subject's drifted places that are no longer there."""
        drifted = [anchor for anchor in self.anchors.get(subject, ()) if not self._holds(anchor)]
        return [anchor.place() for anchor in drifted if not self._place(anchor)]

    def drifted_among(self, subjects: Sequence[str]) -> list[str]:
        """Like `drifted` for many subjects. The results are saved, so unchanged files are not parsed again."""
        with self._verdicts:
            return [place for subject in subjects for place in self.drifted(subject)]
