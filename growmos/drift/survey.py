"""Follows every anchor to where its code is now."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.text import listed
from growmos.documents.library import Library
from growmos.drift import page_anchors
from growmos.drift.anchoring import find_subject
from growmos.drift.findings import Finding
from growmos.events import kinds
from growmos.events.ids import short
from growmos.graph.anchors.anchoring import anchoring
from growmos.graph.anchors.rebinding import State, Tracker
from growmos.graph.anchors.watch import PAGE, Anchor, by_subject, watched_subjects
from growmos.languages.places import Place
from growmos.lessons import reading
from growmos.lessons.reading import Record

_SHORTEST_ID = 6
_CODES: dict[str, tuple[str, Literal["error", "warning"]]] = {
    "changed": ("ANCHOR_CHANGED", "warning"),
    "moved": ("ANCHOR_MOVED", "warning"),
    "ambiguous": ("ANCHOR_AMBIGUOUS", "warning"),
    "gone": ("ANCHOR_GONE", "error"),
}


class Tie(NamedTuple):
    """An anchor, with what has become of its code and where that may now be."""

    anchor: Anchor
    state: State
    places: list[Place]
    # The target as a page spells it, where the anchor is a page's.
    written: str = ""

    def finding(self) -> Finding:
        code, severity = _CODES[self.state]
        where = listed(map(str, self.places), 3)
        happened = {
            "changed": "has changed",
            "moved": f"is now {where}",
            "ambiguous": f"may now be {where}",
            "gone": "is gone",
        }
        subject = self.anchor.subject.removeprefix(PAGE)
        message = f"{subject} is anchored to {self.anchor.place()}, which {happened[self.state]}"
        return Finding(code, severity, message, self.anchor.path, id=short(self.anchor.id))


class Survey:
    """Every anchor, followed to where its code is now."""

    def __init__(self, library: Library) -> None:
        self.library, self.store = library, library.store
        self.tracker = Tracker(library.store)
        self.problems: list[Finding] = []
        # What pages declare and the log has not seen yet.
        self.unrecorded: list[tuple[str, Place]] = []
        known = by_subject(library.graph)
        anchors = [anchor for subject in watched_subjects(library.graph) for anchor in known[subject]]
        spellings = [""] * len(anchors)
        for ref, target, anchor in page_anchors.every(library, self.problems):
            if anchor:
                anchors.append(anchor)
                spellings.append(target)
            else:
                self._look_up_unrecorded(ref, target)
        self.ties = []
        for anchor, spelling, (state, places) in zip(anchors, spellings, self.tracker.follow_all(anchors), strict=True):
            self.ties.append(Tie(anchor, state, places, spelling))

    def _look_up_unrecorded(self, ref: str, target: str) -> None:
        """Add a page's new anchor to `unrecorded`, or to `problems` where it names no one place."""
        path, name = page_anchors.path_and_name(target)
        places = self.tracker.now.named(path, name)
        if len(places) == 1:
            self.unrecorded.append((PAGE + ref, places[0]))
            return
        if self.tracker.now.is_left_out(path):
            return
        if places:
            code, severity = _CODES["ambiguous"]
            message = f"{target} fits {listed(map(str, places), 3)}"
        else:
            code, severity = _CODES["gone"]
            message = f"{target} is not in the repository"
        self.problems.append(Finding(code, severity, message, ref, self.library.find(ref).line_of(target) or 0))

    @cached_property
    def renames(self) -> list[tuple[Record, dict[str, str]]]:
        """Each lesson that names a file which has been renamed, with the new paths."""
        graph = self.library.graph
        condition = f"status <> 'archived' AND {reading.names_renamed_file(graph)}"
        lessons = reading.records(graph, self.store.config(), condition)
        return [(lesson, lesson.renamed) for lesson in lessons if lesson.renamed]

    def baselines(self) -> list[kinds.Anchor]:
        """The events that record the pages' new anchors."""
        if not self.unrecorded:
            return []
        head = git.find_commit(self.store.root, "HEAD")
        return [anchoring(subject, place, head) for subject, place in self.unrecorded]

    def accepted(self, tie: Tie, place: Place) -> kinds.Anchor:
        """The event that ties an anchor to this code as it is now."""
        return anchoring(tie.anchor.subject, place, git.find_commit(self.store.root, "HEAD"), tie.anchor)

    def page_edits(self, moves: Sequence[tuple[Tie, Place]]) -> dict[str, str]:
        """The new text of each page whose anchors move."""
        texts: dict[str, str] = {}
        for tie, place in moves:
            ref = tie.anchor.subject.removeprefix(PAGE)
            if tie.written and str(place) != tie.anchor.place() and ref not in self.library.shelf.kept:
                text = texts.get(ref) or (self.store.root / ref).read_bytes().decode()
                texts[ref] = page_anchors.retargeted(text, tie.written, str(place))
        return texts

    def named(self, cited: str) -> list[Tie]:
        """The drifted anchors with this id, or of this entity, lesson or page."""
        drifted = [tie for tie in self.ties if tie.state != "fresh"]
        found = []
        for tie in drifted:
            has_id = len(cited) >= _SHORTEST_ID and tie.anchor.id.startswith(cited)
            if has_id or tie.anchor.subject == PAGE + cited:
                found.append(tie)
        if drifted and not found:
            with suppress(GrowmosError):
                subject = find_subject(self.library.graph, cited)
                found = [tie for tie in drifted if tie.anchor.subject == subject]
        if not found:
            raise GrowmosError(
                f"{cited!r} names no anchor that has drifted", "`growmos drift` lists them with their ids"
            )
        return found
