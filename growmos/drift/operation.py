"""`drift`: where knowledge and code have come apart."""

from collections.abc import Iterator, Sequence

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.documents.library import Library
from growmos.drift.documents import document_findings
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.drift.survey import Survey, Tie
from growmos.events import kinds, writer
from growmos.graph.anchors.watch import PAGE
from growmos.lessons.editing import revision
from growmos.projections.snapshots import snapshot

_PENALTIES = {"error": 10, "warning": 3, "info": 1}


class Drift(Result):
    """The findings, worst first, and what `--fix` or `--accept` changed."""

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


def _followed(survey: Survey, tie: Tie) -> kinds.Anchor:
    """The event that moves an anchor to where its code went."""
    old, place = tie.anchor, tie.places[0]
    event = survey.accepted(tie, place)
    if place.says(old.body):
        return event
    # The code was edited on the way, and nobody has looked at that yet, so the anchor keeps its old hash.
    fingerprint = place.fingerprint_like(old.body)
    return msgspec.structs.replace(event, commit=old.commit, body=old.body, fingerprint=fingerprint)


def _mend(survey: Survey, fix: bool, accept: Sequence[str]) -> tuple[list[str], str | None]:
    """Write what `--fix` and `--accept` ask for. Returns a line for each change, and the first event."""
    events: list[kinds.Data] = [*survey.baselines()]
    fixed = [f"recorded {place} for {subject.removeprefix(PAGE)}" for subject, place in survey.unrecorded]
    if fix:
        for lesson, renamed in survey.renames:
            files = list(dict.fromkeys(renamed.get(path, path) for path in lesson.fields["files"]))
            events.append(revision(survey.library.graph, lesson.id, {"files": files}, "a file was renamed"))
            fixed += [f"{lesson.id}: {old} → {new}" for old, new in renamed.items()]

    accepted = {tie.anchor.id for cited in accept for tie in survey.named(cited)}
    moves = []
    for tie in survey.ties:
        if tie.anchor.id in accepted:
            if tie.state not in ("changed", "moved"):
                hint = "anchor it anew with `growmos anchor`, and take this one off with --remove"
                raise GrowmosError(tie.finding().message, hint)
            events.append(survey.accepted(tie, tie.places[0]))
            fixed.append(f"{tie.anchor.subject}: accepted {tie.places[0]}")
        elif fix and tie.state == "moved":
            events.append(_followed(survey, tie))
            fixed.append(f"{tie.anchor.subject}: {tie.anchor.place()} → {tie.places[0]}")
        else:
            continue
        moves.append((tie, tie.places[0]))

    pages = survey.page_edits(moves)
    written = writer.append(survey.store, events)
    for ref, text in pages.items():
        survey.store.save(survey.store.root / ref, text.encode())
    return fixed, written[0] if written else None


def _findings(survey: Survey) -> Iterator[Finding]:
    for tie in survey.ties:
        if tie.state != "fresh":
            yield tie.finding()
    yield from survey.problems
    yield from document_findings(Repository(survey.store))
    for subject, place in survey.unrecorded:
        message = f"changes to {place} cannot be seen until `growmos scan` records it"
        yield Finding("ANCHOR_UNRECORDED", "info", message, subject.removeprefix(PAGE))
    for lesson, renamed in survey.renames:
        for old, new in renamed.items():
            message = f"{lesson.id} names this file, which is now {new}: run with --fix"
            yield Finding("RECORD_FILE_MOVED", "warning", message, old)


def drift(store: Store, *, fix: bool = False, accept: Sequence[str] = ()) -> Drift:
    """Check anchors and documents against the code.

    First, `fix` follows the moves that are sure, and `accept` confirms these anchors for the code as it is now.
    """
    survey = Survey(Library(store, snapshot(store)))
    fixed: list[str] = []
    event = None
    if fix or accept:
        fixed, event = _mend(survey, fix, accept)
    if event:
        survey = Survey(Library(store, snapshot(store)))
    findings = sorted(_findings(survey), key=lambda finding: -_PENALTIES[finding.severity])
    score = max(0, 100 - sum(_PENALTIES[finding.severity] for finding in findings))
    return Drift(score, findings, len(survey.ties) + len(survey.unrecorded), fixed, event)
