"""Drift packets: an agent judges whether a note still holds after its anchored code has changed."""

import difflib
from collections.abc import Iterator, Sequence

from growmos.base.errors import GrowmosError
from growmos.base.text import clipped, one_line
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.drift.survey import Survey, Tie
from growmos.events import kinds
from growmos.events.ids import short
from growmos.graph.anchors.anchoring import find_place, split_target
from growmos.graph.anchors.watch import PAGE, by_subject
from growmos.graph.disputes import description_events
from growmos.graph.names import find_entity
from growmos.lessons import lesson_types, reading
from growmos.lessons.editing import revision
from growmos.pipeline.answers import DriftAnswer
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.projections.literals import among

_TOKENS = 1500


def _note(library: Library, subject: str) -> str:
    """Return the text of the anchored page, entity or lesson."""
    if subject.startswith(PAGE):
        return library.find(subject.removeprefix(PAGE)).text
    if "/" in subject:
        entity = find_entity(library.graph, subject)
        return f"{entity.name}: {entity.description}"
    return reading.as_written(library.graph, library.store.config(), among("id", [subject]))[0].summary


def _state_hash(tie: Tie) -> str:
    """Return a hash of the anchored code, used to refuse an answer if the code changes again."""
    return tie.places[0].body if tie.places else "gone"


def _code_diff(survey: Survey, tie: Tie) -> str:
    """Return a diff of the anchored code from when it was anchored to now, or the code if they are equal."""
    past = survey.tracker.past(tie.anchor)
    # `--fix` keeps the hash and commit of code that was edited on the way, which then stood elsewhere.
    query = """SELECT data ->> 'path', coalesce(data ->> 'symbol', '') FROM log
        WHERE kind = 'anchor' AND (data ->> 'body') = ? ORDER BY clock DESC, id"""
    locations = [(tie.anchor.path, tie.anchor.symbol), *survey.library.graph.rows(query, tie.anchor.body)]
    before = None
    if past:
        for path, symbol in locations:
            before = past.place(path, symbol)
            if before:
                break
    old = before.text().splitlines() if before else []
    old_name = str(before or tie.anchor.place())
    new: list[str] = []
    new_name = "(gone)"
    if tie.places:
        new = tie.places[0].text().splitlines()
        new_name = str(tie.places[0])
    diff = difflib.unified_diff(old, new, old_name, new_name, lineterm="", n=5)
    return "\n".join(diff) or "\n".join(new)


def drift_tasks(library: Library) -> Iterator[Task]:
    """Yield a task for each anchor whose code has changed or is gone."""
    if not by_subject(library.graph):
        return
    survey = Survey(library)
    for tie in survey.ties:
        if tie.state in ("fresh", "moved"):
            continue
        note = enclosed(clipped(_note(library, tie.anchor.subject), _TOKENS, "open the file"))
        change = enclosed(clipped(_code_diff(survey, tie), _TOKENS, "open the file"))
        material = f"{one_line(tie.finding().message)}.\nThe note:\n{note}\nThe code:\n{change}"
        target = Target(entity=short(tie.anchor.id), blocks=_state_hash(tie))
        meta = {"anchor": tie.anchor.id, "subject": tie.anchor.subject}
        yield Task("drift", tie.anchor.place(), target, material, meta=meta)


def _rewrite_event(plan: Plan, subject: str, note: str) -> kinds.Data:
    """Return the event that replaces an entity's description or a lesson's text with `note`."""
    if subject.startswith(PAGE):
        raise GrowmosError("a page is not rewritten by an answer", "edit the page, then answer that it holds")
    if "/" in subject:
        mention = kinds.Mention(subject, find_entity(plan.graph, subject).name, note, preferred=True)
        return kinds.Remember("drift", [mention], replaces=description_events(plan.graph, subject))
    lesson = reading.find_lesson(plan.graph, plan.config, subject)
    text_field = lesson_types.known_type(plan.config, lesson.type).required[-1]
    return revision(plan.graph, subject, {text_field: note}, "its code changed")


def plan_drift(plan: Plan, answered: Sequence[tuple[Target, DriftAnswer]]) -> None:
    """Plan each answer: accept the new code, rewrite the note, or remove the anchor."""
    survey = Survey(plan.library)
    moves = []
    for target, answer in answered:
        tie, *others = survey.named(target.entity or "")
        if others or target.blocks not in (None, _state_hash(tie)):
            raise GrowmosError(
                "the code has changed again since this packet was made", "run `growmos next` for a new one"
            )
        subject = tie.anchor.subject
        note = answer.note.strip()
        if note and not answer.holds:
            plan.events.append(_rewrite_event(plan, subject, note))
        place = None
        if answer.place.strip():
            place = find_place(survey.tracker.now, *split_target(plan.store, answer.place))
        elif tie.state in ("changed", "moved"):
            place = tie.places[0]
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
    for ref, text in survey.page_edits(moves).items():
        plan.files[plan.store.root / ref] = text
