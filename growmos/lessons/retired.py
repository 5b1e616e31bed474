"""Keeps a lesson that was retired as wrong from coming back unless its writer has been told why it went."""

from collections.abc import Mapping
from heapq import nlargest
from typing import Any, NamedTuple

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import one_line, quoted
from growmos.events.ids import short
from growmos.graph.opposites import claims_of
from growmos.graph.passages import Knowledge
from growmos.index.database import mending
from growmos.index.meaning import Meaning
from growmos.lessons import lesson_types, reading, similar
from growmos.lessons.passages import lesson_shard
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

SHARED = "shared with the team"
# What `records prune`, `compact` and `share` and imports give as the reason. None says that the lesson was wrong.
_UPKEEP = ("superseded", "its files are gone", "stale", "low confidence", "compacted", "resolved", SHARED)
# From this score of `similar`, a new lesson is taken to be the retired one again.
_SAME = 0.85
_MOST_TOLD = 2


class Retired(NamedTuple):
    """A lesson that was retired as wrong: how, why, by whom and in which event."""

    id: str
    summary: str
    # "archived", "deleted" or "overruled".
    how: str
    reason: str
    author: str
    event: str

    def __str__(self) -> str:
        why = f": {quoted(self.reason, 500)}" if self.reason else ", giving no reason"
        return one_line(f"{self.id} {quoted(self.summary, 200)}, which {self.author} {self.how}{why}")

    def remedy(self) -> str:
        if self.how == "deleted":
            return f"if it holds after all, run `growmos undo {short(self.event)}`; if this differs, add --force"
        return f"if that reason is no objection, record it with `--supersedes {self.id}` (the field `supersedes`)"


def _put_away(store: Store, graph: Snapshot) -> list[Retired]:
    """The lessons that someone archived or deleted. A deleted one is in no table, so its fields come from the log."""
    query = """SELECT data ->> 'record' AS record, list((id, author, data) ORDER BY clock, id) FROM live_log
        WHERE kind IN ('record', 'revise') AND record IN (
            SELECT data ->> 'record' FROM live_log
            WHERE kind = 'revise' AND (data ->> '$.fields.status') IN ('archived', 'deleted')
        ) GROUP BY record ORDER BY record"""
    found = []
    config = store.config()
    for key, events in graph.rows(query):
        fields: dict[str, Any] = {}
        ending = "", "", ""
        for event, author, data in events:
            change = msgspec.json.decode(data)
            fields |= change["fields"]
            if "status" in change["fields"]:
                ending = change.get("reason", ""), author, event
        is_upkeep = ending[0] in _UPKEEP or fields.get("archive_reason") in _UPKEEP
        if fields.get("status") in ("archived", "deleted") and "type" in fields and not is_upkeep:
            stated = {name: value for name, value in fields.items() if value is not None}
            summary = lesson_types.summary(lesson_types.definition(config, fields["type"]), stated)
            found.append(Retired(key, summary, fields["status"], *ending))
    return found


def _overruled(store: Store, graph: Snapshot) -> list[Retired]:
    """The lessons that lost to an opposite one, which still stands."""
    query = """SELECT if((data ->> 'stands') = (data ->> 'first'), data ->> 'second', data ->> 'first'),
            data ->> 'stands', coalesce(data ->> 'reason', ''), author, id
        FROM live_log WHERE kind = 'verdict' AND (data ->> 'verdict') = 'opposed' AND (data ->> 'stands') <> ''
        ORDER BY clock, id"""
    verdicts = {loser: rest for loser, *rest in graph.rows(query)}
    found = []
    if not verdicts:
        return []
    for lesson in reading.as_written(graph, store.config(), among("id", verdicts)):
        winner, reason, author, event = verdicts[lesson.id]
        if winner in lesson.superseded_by:
            found.append(Retired(lesson.id, lesson.summary, "overruled", reason or f"{winner} stands", author, event))
    return found


def retired_lessons(store: Store, graph: Snapshot) -> list[Retired]:
    """The lessons of one store that were retired as wrong."""
    return [*_overruled(store, graph), *_put_away(store, graph)]


def _denies(text: str) -> bool:
    return not any(claim.holds for claim in claims_of(text))


def repeats(new: str, old: str, score: float) -> bool:
    """Whether a text with this score of `similar` says the old one again. Its opposite scores as high, and does not."""
    denied = {claim._replace(holds=not claim.holds) for claim in claims_of(old)}
    return score >= _SAME and _denies(new) == _denies(old) and denied.isdisjoint(claims_of(new))


@mending
def refuse_retired(store: Store, graph: Snapshot, drafts: Mapping[str, Mapping[str, Any]], *, force: bool) -> None:
    """Refuse a draft that repeats a retired lesson, and warn of one that is only like it.

    `drafts` has the fields of each lesson that is about to be written, by id. One that names the retired lesson in
    `supersedes` passes, since its writer knows of it.
    """
    retired = {each.id: each for each in retired_lessons(store, graph)}
    if not retired:
        return
    config = store.config()
    summaries = {each.id: each.summary for each in retired.values()}
    with lesson_shard(Knowledge(store, graph)) as shard:
        known = similar.Lessons(shard, Meaning(store))
        in_force = {each.id: each.summary for each in known.said.values()}
        for key, fields in drafts.items():
            summary = lesson_types.summary(lesson_types.definition(config, fields["type"]), fields)
            if in_force.get(key) == summary:
                continue
            if key in retired and retired[key].how == "archived":
                hint = f"if it holds after all, run `growmos records restore {key}`"
                raise GrowmosError(f"this is {retired[key]}", hint)
            scores = known.scores(summary, summaries)
            for closest in nlargest(_MOST_TOLD, scores, key=scores.__getitem__):
                old = retired[closest]
                score = scores[closest]
                if score < similar.ALIKE or old.id in fields.get("supersedes", ()):
                    continue
                # Under its own id, an overruled lesson stays superseded.
                if not force and old.id != key and repeats(summary, old.summary, score):
                    raise GrowmosError(f"{quoted(summary, 100)} may repeat {old}", old.remedy())
                store.warn(f"this is close to {old}")
