"""`drift`: where knowledge and code have come apart."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.documents.library import Library
from growmos.drift import page_anchors
from growmos.drift.anchoring import find_subject
from growmos.drift.documents import document_findings
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.graph.anchors.anchoring import anchoring
from growmos.graph.anchors.rebinding import State, Tracker
from growmos.graph.anchors.watch import PAGE, Anchor, by_subject, watched_subjects
from growmos.languages.places import Place
from growmos.lessons import reading
from growmos.lessons.editing import revision
from growmos.lessons.reading import Record
from growmos.projections.snapshots import snapshot

_PENALTIES = {"error": 10, "warning": 3, "info": 1}
_CODES: dict[str, tuple[str, Literal["error", "warning"]]] = {
    "changed": ("ANCHOR_CHANGED", "warning"),
    "moved": ("ANCHOR_MOVED", "warning"),
    "ambiguous": ("ANCHOR_AMBIGUOUS", "warning"),
    "gone": ("ANCHOR_GONE", "error"),
}


class Drift(Result):
    score: int
    findings: list[Finding]
    anchors: int
    fixed: list[str]
    event: str | None

    def failed(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    def render(self) -> str:
        marks = {"error": "✗", "warning": "!", "info": "·"}
        lines = [f"✓ {line}" for line in self.fixed]
        for each in self.findings:
            place = f"{each.path}:{each.line}" if each.line else each.path
            cited = f"  [{each.id}]" if each.id else ""
            lines.append(f"{marks[each.severity]} {each.code} {place}: {each.message}{cited}")
        checked = f"{counted(self.anchors, 'anchor')} checked"
        lines.append(f"score {self.score}/100: {counted(len(self.findings), 'finding')}, {checked}")
        if any(each.id for each in self.findings):
            lines.append("--fix follows sure moves, --accept ID says that a note holds, `growmos next` has the rest")
        return "\n".join(map(one_line, lines))


class Tie(NamedTuple):
    anchor: Anchor
    state: State
    places: list[Place]
    # How a page spells it.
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
        written = [(anchor, "") for subject in watched_subjects(library.graph) for anchor in known[subject]]
        written += self._of_pages()
        followed = self.tracker.follow_all([anchor for anchor, _ in written])
        self.ties = [Tie(anchor, *where, target) for (anchor, target), where in zip(written, followed, strict=True)]

    @cached_property
    def renames(self) -> list[tuple[Record, dict[str, str]]]:
        """Each record that names a file which has been renamed, with the new paths."""
        graph = self.library.graph
        records = reading.records(
            graph, self.store.config(), f"status <> 'archived' AND {reading.names_renamed_file(graph)}"
        )
        return [(record, record.renamed) for record in records if record.renamed]

    def _of_pages(self) -> Iterator[tuple[Anchor, str]]:
        for ref, target, anchor in page_anchors.every(self.library, self.problems):
            path, name = page_anchors.path_and_name(target)
            places = [] if anchor else self.tracker.now.named(path, name)
            if anchor:
                yield anchor, target
            elif len(places) == 1:
                self.unrecorded.append((PAGE + ref, places[0]))
            elif not self.tracker.now.is_left_out(path):
                code, severity = _CODES["ambiguous" if places else "gone"]
                message = f"{target} {f'fits {listed(map(str, places), 3)}' if places else 'is not in the repository'}"
                self.problems.append(Finding(code, severity, message, ref, self.library.find(ref).line_of(target) or 0))

    def baselines(self) -> list[kinds.Anchor]:
        head = git.find_commit(self.store.root, "HEAD") if self.unrecorded else None
        return [anchoring(subject, place, head) for subject, place in self.unrecorded]

    def accepted(self, tie: Tie, place: Place) -> kinds.Anchor:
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
        """The drifted anchors with this id, or of this entity, record or page."""
        adrift = [tie for tie in self.ties if tie.state != "fresh"]
        found = [
            tie
            for tie in adrift
            if (len(cited) >= 6 and tie.anchor.id.startswith(cited)) or tie.anchor.subject == PAGE + cited
        ]
        try:
            found = found or [tie for tie in adrift if tie.anchor.subject == find_subject(self.library.graph, cited)]
        except GrowmosError:
            found = []
        if not found:
            raise GrowmosError(
                f"{cited!r} names no anchor that has drifted", "`growmos drift` lists them with their ids"
            )
        return found


def _mend(survey: Survey, fix: bool, accept: Sequence[str]) -> tuple[list[str], str | None]:
    events: list[kinds.Data] = [*survey.baselines()]
    fixed = [f"recorded {place} for {subject.removeprefix(PAGE)}" for subject, place in survey.unrecorded]
    for record, renamed in survey.renames if fix else ():
        files = list(dict.fromkeys(renamed.get(path, path) for path in record.fields["files"]))
        events.append(revision(survey.library.graph, record.id, {"files": files}, "a file was renamed"))
        fixed += [f"{record.id}: {old} → {new}" for old, new in renamed.items()]
    accepted = {tie.anchor.id for cited in accept for tie in survey.named(cited)}
    moves = []
    for tie in survey.ties:
        if tie.anchor.id in accepted and tie.state not in ("changed", "moved"):
            raise GrowmosError(
                tie.finding().message, "anchor it anew with `growmos anchor`, and take this one off with --remove"
            )
        if tie.anchor.id in accepted or (fix and tie.state == "moved"):
            event = survey.accepted(tie, tie.places[0])
            if tie.anchor.id not in accepted and not tie.places[0].says(tie.anchor.body):
                # It was edited on the way, and nobody has looked at that yet.
                kept = {"body": tie.anchor.body, "fingerprint": tie.places[0].fingerprint_like(tie.anchor.body)}
                event = msgspec.structs.replace(event, commit=tie.anchor.commit, **kept)
            events.append(event)
            moves.append((tie, tie.places[0]))
            how = "accepted" if tie.anchor.id in accepted else f"{tie.anchor.place()} →"
            fixed.append(f"{tie.anchor.subject}: {how} {tie.places[0]}")
    pages = survey.page_edits(moves)
    written = writer.append(survey.store, events)
    for ref, text in pages.items():
        survey.store.save(survey.store.root / ref, text.encode())
    return fixed, next(iter(written), None)


def drift(store: Store, *, fix: bool = False, accept: Sequence[str] = ()) -> Drift:
    survey = Survey(Library(store, snapshot(store)))
    fixed, event = _mend(survey, fix, accept) if fix or accept else ([], None)
    if event:
        survey = Survey(Library(store, snapshot(store)))
    findings = (
        [tie.finding() for tie in survey.ties if tie.state != "fresh"]
        + survey.problems
        + document_findings(Repository(store))
    )
    findings += [
        Finding(
            "ANCHOR_UNRECORDED",
            "info",
            f"changes to {place} cannot be seen until `growmos scan` records it",
            subject.removeprefix(PAGE),
        )
        for subject, place in survey.unrecorded
    ]
    findings += [
        Finding("RECORD_FILE_MOVED", "warning", f"{record.id} names this file, which is now {new}: run with --fix", old)
        for record, renamed in survey.renames
        for old, new in renamed.items()
    ]
    findings.sort(key=lambda finding: -_PENALTIES[finding.severity])
    score = max(0, 100 - sum(_PENALTIES[finding.severity] for finding in findings))
    return Drift(score, findings, len(survey.ties) + len(survey.unrecorded), fixed, event)
