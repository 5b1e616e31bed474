"""The history of a lesson: who recorded it, and who has changed what since."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from growmos.base.config import Config
from growmos.base.text import quoted
from growmos.events import kinds
from growmos.events.lesson_changes import patched
from growmos.lessons import lesson_types
from growmos.projections.literals import among

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

_EVENTS = """SELECT data ->> 'record' AS record, list((author, written_at, data) ORDER BY clock, id) FROM live_log
    WHERE kind IN ('record', 'revise') AND {wanted} GROUP BY record HAVING count(*) > 1"""
_STATUS_ACTIONS = {"active": "restored", "archived": "archived", "deleted": "deleted"}


class Revision(msgspec.Struct):
    """One write to a lesson."""

    # "recorded", "reworded", "confirmed", "archived", "deleted", "restored" or "changed".
    action: str
    by: str
    date: str
    # The names of the fields that it changed.
    fields: list[str] = []
    reason: str = ""
    # What the lesson said before it was reworded.
    was: str = ""

    def __str__(self) -> str:
        text = f"{self.action} by {self.by}, {self.date}"
        if self.action == "changed":
            text += f": {', '.join(self.fields)}"
        if self.was:
            text += f": it said {quoted(self.was, 300)}"
        if self.reason:
            text += f" ({self.reason})"
        return text


def _summary(config: Config, fields: dict[str, Any]) -> str:
    return lesson_types.summary(lesson_types.definition(config, str(fields.get("type"))), fields)


def _action(change: kinds.Revise, changed: Sequence[str], status: str) -> str:
    if any(map(kinds.is_wording, changed)):
        return "reworded"
    if "status" in changed and status in _STATUS_ACTIONS:
        return _STATUS_ACTIONS[status]
    if changed:
        return "changed"
    return "confirmed" if any(map(kinds.is_wording, change.fields)) else ""


def _history(config: Config, events: Sequence[tuple[str, str | None, str]]) -> list[Revision]:
    history: list[Revision] = []
    old: dict[str, Any] = {}
    for author, written_at, data in events:
        change = msgspec.json.decode(data, type=kinds.Revise)
        new = patched(old, change.fields)
        changed = [name for name in change.fields if old.get(name) != new.get(name)]
        action = _action(change, changed, str(new.get("status", "active")))
        day = (written_at or "undated")[:10]
        if not history:
            history.append(Revision("recorded", author, day))
        elif action:
            revision = Revision(action, author, day, changed, change.reason)
            if action == "reworded" and _summary(config, old) != _summary(config, new):
                revision.was = _summary(config, old)
            history.append(revision)
        old = new
    return history


def histories(graph: Snapshot, config: Config, ids: Sequence[str]) -> dict[str, list[Revision]]:
    """Return the revisions, oldest first, of those of the lessons that have been written to more than once."""
    rows = graph.rows(_EVENTS.format(wanted=among("record", ids)))
    found = {key: _history(config, events) for key, events in rows}
    return {key: history for key, history in found.items() if len(history) > 1}


def byline(author: str, recorded: str | None, history: Sequence[Revision]) -> str:
    """Say who recorded a lesson and when, and whose words it has now."""
    day = history[0].date if history else (recorded or "undated")[:10]
    text = f"by {author}, {day}"
    rewordings = [each for each in history if each.action == "reworded"]
    if rewordings:
        text += f"; reworded by {rewordings[-1].by}, {rewordings[-1].date}"
    return text
