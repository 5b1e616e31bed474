"""The lessons, facts and pages whose anchored code the change alters, moves or removes."""

import shlex
from collections.abc import Iterator
from difflib import SequenceMatcher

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


def _changed_lines(old: Place | None, new: Place) -> list[tuple[int, int]]:
    first = new.declaration.start_line if new.declaration else 1
    was, now = ([line.strip() for line in (place.text() if place else "").split("\n")] for place in (old, new))
    if len(was) + len(now) > _LONGEST_COMPARED:
        return [(first, first + len(now) - 1)]
    stretches = (each[3:] for each in SequenceMatcher(None, was, now).get_opcodes() if each[0] != "equal")
    starts = ((min(start, len(now) - 1), end) for start, end in stretches)
    return [(first + start, first + max(end - 1, start)) for start, end in starts]


class Anchored:
    def __init__(self, change: Change, baseline: Baseline, reworded: set[str]) -> None:
        """`reworded` are the entities and pages that the change rewrites, and so has looked at."""
        self.change, self.baseline, self.reworded = change, baseline, reworded
        self.graph = change.now.graph
        self.tracker, self.then = Tracker(change.store), Code(change.store.root, change.base)
        self.known = by_subject(self.graph)

    def _anchors(self) -> Iterator[Anchor]:
        """With those that pages declare and the log has not seen, which have no id."""
        yield from (anchor for subject in watched_subjects(self.graph) for anchor in self.known[subject])
        for ref, target, recorded in page_anchors.every(self.change.now, []):
            path, name = page_anchors.path_and_name(target)
            if recorded:
                yield recorded
            elif path in self.change.touched or ref in self.change.touched:
                places = self.then.named(path, name) or self.tracker.now.named(path, name)
                symbol, body = (places[0].symbol, places[0].body) if places else (name, "")
                yield Anchor("", PAGE + ref, path, symbol, body, commit=self.change.base)

    def findings(self) -> Iterator[Finding]:
        adrift = {each.subject for each in self.baseline.anchors.values() if not each.is_settled}
        for anchor in self._anchors():
            stood = self.baseline.anchors.get(anchor.id)
            if stood and stood.path not in self.change.touched:
                continue
            old = self.then.place((stood or anchor).path, (stood or anchor).symbol)
            if stood and not old:
                continue
            # From the base on, by today's scheme: what happened earlier is not this change's doing.
            since = anchor
            if old and (stood or not anchor.id):
                hashes = old.body, old.fingerprint_like(old.body)
                since = Anchor(anchor.id, anchor.subject, old.path, old.symbol, *hashes, self.change.base)
            state, places = self.tracker.follow(since)
            if state != "fresh" and not (state == "changed" and places[0].says(anchor.body)):
                came_adrift = old is not None and anchor.subject in adrift and not old.says(anchor.body)
                was_adrift = not stood.is_settled if stood else came_adrift
                finding = self._finding(since, state, old, places, was_adrift)
                if reading.LESSON_ID.match(anchor.subject):
                    finding.lesson = anchor.subject
                yield finding

    def _finding(
        self, anchor: Anchor, state: State, old: Place | None, places: list[Place], was_adrift: bool
    ) -> Finding:
        new = places[0] if state in ("changed", "moved") else None
        what, text, remedies = self._knowledge(anchor.subject)
        if new and new.says(anchor.body):
            message, line = f"{anchor.place()} moved to {new}", new.declaration.start_line if new.declaration else 0
            return Finding(
                "ANCHOR_MOVED",
                "warning",
                message,
                new.path,
                line,
                anchor.subject,
                text,
                [],
                {"follow it": "growmos drift --fix"},
            )
        code, happened = "ANCHOR_CHANGED", "has changed" if state == "changed" else f"has changed, and moved to {new}"
        if not new:
            code = "ANCHOR_AMBIGUOUS" if places else "ANCHOR_GONE"
            happened = f"may now be {listed(map(str, places), 3)}" if places else "is gone"
        confirm = self._confirming(anchor, new)
        finding = Finding(code, "error", f"{anchor.place()} {happened}, and {what} rests on it", anchor.path)
        finding.id, finding.text, finding.settle = anchor.subject, text, {"still true": confirm, **remedies}
        if new and new.file:
            finding.path, finding.lines = new.path, _changed_lines(old, new)
            finding.line = finding.lines[0][0] if finding.lines else 1
        if was_adrift or (new and anchor.subject in self.reworded):
            finding.severity = "warning"
            finding.message += " (it had drifted before)" if was_adrift else " (and was rewritten here)"
        return finding

    def _confirming(self, anchor: Anchor, new: Place | None) -> str:
        """The command that says that the knowledge holds for the code as it is now."""
        recorded = next((each.place() for each in self.known.get(anchor.subject, ()) if each.id == anchor.id), "")
        if anchor.subject.startswith(PAGE) and not (new and recorded):
            return "growmos scan" if new else "name its new place in the page"
        if new and (anchor.subject.startswith(PAGE) or str(new) != recorded):
            return f"growmos drift --accept {short(anchor.id)}"
        anchoring = shlex.join(["growmos", "anchor", anchor.subject, recorded])
        return anchoring if new else f"{anchoring} --remove, then anchor it where the code is now"

    def _knowledge(self, subject: str) -> tuple[str, str, dict[str, str]]:
        """What kind of thing it is, what it says, and how to rewrite or retire it."""
        key, config = shlex.quote(subject), self.change.store.config()
        if subject.startswith(PAGE):
            return "a page", subject.removeprefix(PAGE), {"no longer": "edit the page"}
        if record := reading.lessons_by_id(self.graph, config, [subject]).get(subject):
            kind = lesson_types.definition(config, record.type)
            required = [name for name in (kind.required if kind else []) if name != "name"]
            field = required[0] if required else "content"
            flag = f'--{field} "…"' if record.type in lesson_types.BUILT_IN else f'--field {shlex.quote(field)}="…"'
            remedies = {"rewrite": f"growmos records edit {key} {flag}", "retire": f"growmos records archive {key}"}
            return f"a {record.type}", record.summary, remedies
        (entity,) = rows.entities(self.graph, among("id", [subject]))
        own = self.graph.column(
            "SELECT id FROM relations WHERE source = ? ORDER BY confidence DESC, id LIMIT 3", subject
        )
        facts = [edge.arrow() for edge in cited_edges(self.change.now, own)]
        rewrite = f'growmos remember {shlex.quote(entity.name)} --type {shlex.quote(entity.type)} --desc "…"'
        text = " ".join([f"{entity.name}:", entity.description, *facts])
        return "what is known of an entity", text, {"rewrite": rewrite, "retire": f"growmos forget {key}"}
