"""The lessons, facts and pages whose anchored code the change alters, moves or removes."""

import shlex
from collections.abc import Iterator
from difflib import SequenceMatcher

from growmos.base.config import Config
from growmos.base.text import listed
from growmos.drift import page_anchors
from growmos.events.ids import short
from growmos.graph import rows
from growmos.graph.anchors.rebinding import State, Tracker
from growmos.graph.anchors.watch import PAGE, Anchor, by_subject, watched_subjects
from growmos.graph.citations import cited_edges
from growmos.languages.places import Code, Place
from growmos.lessons import lesson_types, reading
from growmos.projections.literals import among
from growmos.review.baseline import Baseline
from growmos.review.change import Change
from growmos.review.findings import Finding

_LONGEST_COMPARED = 5000


def _stripped_lines(place: Place | None) -> list[str]:
    text = place.text() if place else ""
    return [line.strip() for line in text.split("\n")]


def _changed_lines(old: Place | None, new: Place) -> list[tuple[int, int]]:
    """The first and last line of each stretch of the new code that differs from the old."""
    first = new.declaration.start_line if new.declaration else 1
    before, after = _stripped_lines(old), _stripped_lines(new)
    last = first + len(after) - 1
    if len(before) + len(after) > _LONGEST_COMPARED:
        return [(first, last)]
    spans = []
    for kind, _, _, start, end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            line = min(first + start, last)
            spans.append((line, max(first + end - 1, line)))
    return spans


def _flag_for_text(config: Config, lesson_type: str) -> str:
    """The option of `records edit` that sets the main text of this type of lesson."""
    definition = lesson_types.definition(config, lesson_type)
    required = definition.required if definition else []
    field = next((name for name in required if name != "name"), "content")
    if lesson_type in lesson_types.BUILT_IN:
        return f'--{field} "…"'
    return f'--field {shlex.quote(field)}="…"'


class Anchored:
    """Follows each anchor from the change's base to the working tree."""

    def __init__(self, change: Change, baseline: Baseline, reworded: set[str]) -> None:
        """`reworded` are the entities and pages that the change rewrites, and so has looked at."""
        self.change = change
        self.baseline = baseline
        self.reworded = reworded
        self.graph = change.now.graph
        self.tracker = Tracker(change.store)
        self.code_at_base = Code(change.store.root, change.base)
        self.known = by_subject(self.graph)
        self.drifted_at_base = {each.subject for each in baseline.anchors.values() if not each.is_settled}

    def findings(self) -> Iterator[Finding]:
        for anchor in self._anchors():
            finding = self._check(anchor)
            if finding:
                if reading.LESSON_ID.match(anchor.subject):
                    finding.lesson = anchor.subject
                yield finding

    def _anchors(self) -> Iterator[Anchor]:
        """The log's anchors, and those that pages declare and the log has not seen, which have no id."""
        for subject in watched_subjects(self.graph):
            yield from self.known[subject]
        for ref, target, recorded in page_anchors.every(self.change.now, []):
            path, name = page_anchors.path_and_name(target)
            if recorded:
                yield recorded
            elif path in self.change.touched or ref in self.change.touched:
                places = self.code_at_base.named(path, name) or self.tracker.now.named(path, name)
                symbol, body = (places[0].symbol, places[0].body) if places else (name, "")
                yield Anchor("", PAGE + ref, path, symbol, body, commit=self.change.base)

    def _check(self, anchor: Anchor) -> Finding | None:
        """What the change does to an anchor's code, if anything."""
        at_base = self.baseline.anchors.get(anchor.id)
        if at_base:
            old = self.code_at_base.place(at_base.path, at_base.symbol) if at_base.path in self.change.touched else None
            if not old:
                return None
            had_drifted = not at_base.is_settled
        else:
            old = self.code_at_base.place(anchor.path, anchor.symbol)
            had_drifted = old is not None and anchor.subject in self.drifted_at_base and not old.says(anchor.body)

        # Start from the code at the base, hashed by today's scheme: what happened earlier is not this change's doing.
        start = anchor
        if old and (at_base or not anchor.id):
            fingerprint = old.fingerprint_like(old.body)
            start = Anchor(anchor.id, anchor.subject, old.path, old.symbol, old.body, fingerprint, self.change.base)
        state, places = self.tracker.follow(start)
        is_as_anchored = state == "changed" and places[0].says(anchor.body)
        if state == "fresh" or is_as_anchored:
            return None

        new = places[0] if state in ("changed", "moved") else None
        if new and new.says(start.body):
            return self._moved(start, new)
        finding = self._altered(start, state, places)
        if new and new.file:
            finding.path = new.path
            finding.lines = _changed_lines(old, new)
            finding.line = finding.lines[0][0] if finding.lines else 1
        if had_drifted:
            finding.severity = "warning"
            finding.message += " (it had drifted before)"
        elif new and anchor.subject in self.reworded:
            finding.severity = "warning"
            finding.message += " (and was rewritten here)"
        return finding

    def _moved(self, anchor: Anchor, new: Place) -> Finding:
        _, text, _ = self._knowledge(anchor.subject)
        message = f"{anchor.place()} moved to {new}"
        line = new.declaration.start_line if new.declaration else 0
        settle = {"follow it": "growmos drift --fix"}
        return Finding("ANCHOR_MOVED", "warning", message, new.path, line, anchor.subject, text, settle=settle)

    def _altered(self, anchor: Anchor, state: State, places: list[Place]) -> Finding:
        new = None
        if state == "changed":
            new = places[0]
            code, happened = "ANCHOR_CHANGED", "has changed"
        elif state == "moved":
            new = places[0]
            code, happened = "ANCHOR_CHANGED", f"has changed, and moved to {new}"
        elif places:
            code, happened = "ANCHOR_AMBIGUOUS", f"may now be {listed(map(str, places), 3)}"
        else:
            code, happened = "ANCHOR_GONE", "is gone"
        what, text, remedies = self._knowledge(anchor.subject)
        message = f"{anchor.place()} {happened}, and {what} rests on it"
        settle = {"still true": self._confirming(anchor, new), **remedies}
        return Finding(code, "error", message, anchor.path, id=anchor.subject, text=text, settle=settle)

    def _confirming(self, anchor: Anchor, new: Place | None) -> str:
        """The command that says that the knowledge holds for the code as it is now."""
        recorded = next((each.place() for each in self.known.get(anchor.subject, ()) if each.id == anchor.id), "")
        accept = f"growmos drift --accept {short(anchor.id)}"
        if anchor.subject.startswith(PAGE):
            if not new:
                return "name its new place in the page"
            return accept if recorded else "growmos scan"
        anchor_again = shlex.join(["growmos", "anchor", anchor.subject, recorded])
        if not new:
            return f"{anchor_again} --remove, then anchor it where the code is now"
        return anchor_again if str(new) == recorded else accept

    def _knowledge(self, subject: str) -> tuple[str, str, dict[str, str]]:
        """What kind of thing it is, what it says, and how to rewrite or retire it."""
        key, config = shlex.quote(subject), self.change.store.config()
        if subject.startswith(PAGE):
            return "a page", subject.removeprefix(PAGE), {"no longer": "edit the page"}
        lesson = reading.lessons_by_id(self.graph, config, [subject]).get(subject)
        if lesson:
            flag = _flag_for_text(config, lesson.type)
            remedies = {"rewrite": f"growmos records edit {key} {flag}", "retire": f"growmos records archive {key}"}
            return f"a {lesson.type}", lesson.summary, remedies
        (entity,) = rows.entities(self.graph, among("id", [subject]))
        own = self.graph.column(
            "SELECT id FROM relations WHERE source = ? ORDER BY confidence DESC, id LIMIT 3", subject
        )
        facts = [edge.arrow() for edge in cited_edges(self.change.now, own)]
        rewrite = f'growmos remember {shlex.quote(entity.name)} --type {shlex.quote(entity.type)} --desc "…"'
        text = " ".join([f"{entity.name}:", entity.description, *facts])
        return "what is known of an entity", text, {"rewrite": rewrite, "retire": f"growmos forget {key}"}
