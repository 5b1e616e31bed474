"""The findings about handbooks: one that cannot be read, and a change that loosens their hold."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from growmos.base import git
from growmos.base.config import Link
from growmos.base.store import FOLDER
from growmos.base.text import one_line, quoted
from growmos.lessons import passages
from growmos.lessons.passages import Lesson
from growmos.lessons.scoped import lessons_from
from growmos.projections.snapshots import snapshot
from growmos.review.change import Change
from growmos.review.findings import Finding
from growmos.scopes.others import handbooks

_SETTINGS = f"{FOLDER}/config.json"


class _Settings(msgspec.Struct):
    repos: dict[str, Link] = {}


def _changed_handbooks(change: Change) -> dict[str, Link]:
    """The base's links to handbooks that the change alters or removes."""
    saved = git.run(change.store.root, "cat-file", "blob", f"{change.base}:./{_SETTINGS}") or b"{}"
    before = {}
    with suppress(msgspec.DecodeError):  # Settings that could not be read enforced nothing.
        before = msgspec.json.decode(saved.removeprefix(b"\xef\xbb\xbf"), type=_Settings).repos
    today = change.store.config().repos
    return {name: link for name, link in before.items() if link.rules and link != today.get(name)}


def _weakenings(name: str, before: Link, now: Link | None) -> Iterator[tuple[str, str | None]]:
    """Each thing that the change does to a handbook, with the id of the rule if it concerns one."""
    if now is None or not now.rules:
        yield f"drops the handbook {name}, and its rules with it", None
        return
    if now.url != before.url:
        yield f"takes the handbook {name} from another address", None
    if now.commit != before.commit:
        yield f"moves the pin of the handbook {name} from {before.commit[:12]} to {now.commit[:12]}", None
    for key, reason in now.skipped.items():
        if key not in before.skipped:
            yield f"opts out of {key} of the handbook {name}: {quoted(reason, 300)}", key


class HandbookReview:
    """Fetches the handbooks that the user has agreed to, so make it before matching any lesson."""

    def __init__(self, change: Change) -> None:
        self.store = change.store
        self.present, self.missing = handbooks(change.store, fetch=True)
        self.changed = _changed_handbooks(change)
        self.at_base = handbooks(change.store, self.changed, fetch=True)

    def rules_at_base(self) -> list[Lesson]:
        """The rules with patterns of the handbooks that the change alters, as the base had them."""
        lessons = passages.as_lessons(pair for scope in self.at_base.present for pair in lessons_from(scope))
        found = [lesson for lesson in lessons if lesson.triggers.has_patterns()]
        for lesson in found:
            lesson.triggers.prepare()
        return found

    def findings(self) -> Iterator[Finding]:
        for error in self.missing:
            yield Finding("RULES_MISSING", "error", one_line(error.message), _SETTINGS, settle={"to mend": error.hint})
        for scope in self.present:
            problems = snapshot(scope.store.quiet()).manifest.problems
            if problems:
                message = f"part of the handbook {scope.store.linked} cannot be read: {problems[0]}"
                settle = {"to mend": "run `growmos verify` there, and then `growmos repos update`"}
                yield Finding("RULES_MISSING", "error", one_line(message), _SETTINGS, settle=settle)
        today = self.store.config().repos
        readable = {scope.store.linked for scope in self.at_base.present}
        for name, before in self.changed.items():
            caveat = "" if name in readable else " (the base's rules cannot be read, and were not checked)"
            for how, key in _weakenings(name, before, today.get(name)):
                message = one_line(f"the change {how}{caveat}")
                yield Finding("CHECK_WEAKENED", "warning", message, _SETTINGS, id=key or "", lesson=key)
