"""Drift packets: a note beside the change to its code, for the agent to judge."""

import difflib
from collections.abc import Iterator, Sequence

from growmos.base.errors import GrowmosError
from growmos.base.text import clipped, one_line
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.drift.operation import Survey, Tie
from growmos.events import kinds
from growmos.events.ids import short
from growmos.graph.anchors.anchoring import find_place, split_target
from growmos.graph.anchors.watch import PAGE, by_subject
from growmos.graph.disputes import describers
from growmos.graph.names import find_entity
from growmos.lessons import lesson_types, reading
from growmos.lessons.editing import revision
from growmos.pipeline.answers import DriftAnswer
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.projections.literals import among

_TOKENS = 1500


def _note(library: Library, subject: str) -> str:
    if subject.startswith(PAGE):
        return library.find(subject.removeprefix(PAGE)).text
    if "/" in subject:
        entity = find_entity(library.graph, subject)
        return f"{entity.name}: {entity.description}"
    return reading.as_written(library.graph, library.store.config(), among("id", [subject]))[0].summary


def _state_hash(tie: Tie) -> str:
    return tie.places[0].body if tie.places else "gone"


def _change(survey: Survey, tie: Tie) -> str:
    past = survey.tracker.past(tie.anchor)
    # `--fix` keeps the hash and commit of code that was edited on the way, which then stood elsewhere.
    query = """SELECT data ->> 'path', coalesce(data ->> 'symbol', '') FROM log
        WHERE kind = 'anchor' AND (data ->> 'body') = ? ORDER BY clock DESC, id"""
    homes = [(tie.anchor.path, tie.anchor.symbol), *survey.library.graph.rows(query, tie.anchor.body)]
    before = next(filter(None, (past.place(*home) for home in homes)), None) if past else None
    old, new = (place.text().splitlines() if place else [] for place in (before, next(iter(tie.places), None)))
    names = str(before or tie.anchor.place()), str(tie.places[0]) if tie.places else "(gone)"
    return "\n".join(difflib.unified_diff(old, new, *names, lineterm="", n=5)) or "\n".join(new)


def drift_tasks(library: Library) -> Iterator[Task]:
    survey = Survey(library) if by_subject(library.graph) else None
    for tie in survey.ties if survey else ():
        if survey and tie.state not in ("fresh", "moved"):
            note, change = (
                enclosed(clipped(text, _TOKENS, "open the file"))
                for text in (_note(library, tie.anchor.subject), _change(survey, tie))
            )
            material = f"{one_line(tie.finding().message)}.\nThe note:\n{note}\nThe code:\n{change}"
            target = Target(entity=short(tie.anchor.id), blocks=_state_hash(tie))
            yield Task(
                "drift",
                tie.anchor.place(),
                target,
                material,
                meta={"anchor": tie.anchor.id, "subject": tie.anchor.subject},
            )


def _rewritten(plan: Plan, subject: str, note: str) -> kinds.Data:
    if subject.startswith(PAGE):
        raise GrowmosError("a page is not rewritten by an answer", "edit the page, then answer that it holds")
    if "/" in subject:
        mention = kinds.Mention(subject, find_entity(plan.graph, subject).name, note, preferred=True)
        return kinds.Remember("drift", [mention], replaces=describers(plan.graph, subject))
    record = reading.find_record(plan.graph, plan.config, subject)
    return revision(
        plan.graph, subject, {lesson_types.known_type(plan.config, record.type).required[-1]: note}, "its code changed"
    )


def plan_drift(plan: Plan, answered: Sequence[tuple[Target, DriftAnswer]]) -> None:
    survey, moves = Survey(plan.library), []
    for target, answer in answered:
        tie, *others = survey.named(target.entity or "")
        if others or target.blocks not in (None, _state_hash(tie)):
            raise GrowmosError(
                "the code has changed again since this packet was made", "run `growmos next` for a new one"
            )
        subject, note = tie.anchor.subject, answer.note.strip()
        if note and not answer.holds:
            plan.events.append(_rewritten(plan, subject, note))
        place = (
            find_place(survey.tracker.now, *split_target(plan.store, answer.place)) if answer.place.strip() else None
        )
        place = place or (tie.places[0] if tie.state in ("changed", "moved") else None)
        if place and (answer.holds or note):
            plan.events.append(survey.accepted(tie, place))
            moves.append((tie, place))
            plan.report.append(one_line(f"✓ {subject} {'holds' if answer.holds else 'was rewritten'} at {place}"))
        elif place:
            raise GrowmosError(
                "the note does not hold, and no new one was given", "give `note`, or archive or forget its subject"
            )
        elif tie.written:
            raise GrowmosError(
                f"the page still anchors to {tie.written}", "give `place`, or take that anchor out of the page"
            )
        else:
            plan.events.append(kinds.Anchor(subject, replaces=tie.anchor.events))
            plan.report.append(one_line(f"✓ {subject} is no longer anchored to {tie.anchor.place()}"))
    plan.files.update({plan.store.root / ref: text for ref, text in survey.page_edits(moves).items()})
