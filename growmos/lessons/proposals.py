"""Proposals: drafts in the user's personal scope, which steer no agent until a person accepts them."""

from collections.abc import Mapping, Sequence
from itertools import count

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted
from growmos.events import writer
from growmos.lessons import editing, reading, sharing
from growmos.lessons.reading import Record
from growmos.lessons.retired import SHARED
from growmos.projections.snapshots import snapshot
from growmos.scopes.personal import personal_stores

# A proposal with this tag, and an id after it, only adds its evidence to that lesson.
REPEATS = "repeats:"
# One lesson keeps at most this many quotes.
_MOST_QUOTES = 5


class Decided(Result):
    """The ids of the lessons that a decision led to."""

    event: str | None
    records: list[str]
    lines: list[str]

    def render(self) -> str:
        return "\n".join(self.lines)


class Proposals(Result):
    proposals: list[Record]

    def render(self) -> str:
        if not self.proposals:
            return "No proposal waits. `growmos mine` gathers some."
        advice = "`growmos records accept ID...` gives them to the team, and `growmos records reject ID...` ends them."
        return "\n\n".join([*map(card, self.proposals), f"{counted(len(self.proposals), 'proposal')}. {advice}"])


def repeated_id(proposal: Record) -> str | None:
    """The lesson that a proposal says again."""
    return next((tag.removeprefix(REPEATS) for tag in proposal.tags if tag.startswith(REPEATS)), None)


def citations(evidence: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each quote of a lesson's evidence, with its source. The second is under `quote 2` and `source 2`."""
    quotes = [key for key in evidence if key.partition(" ")[0] == "quote"]
    return [(evidence[key], evidence.get(key.replace("quote", "source"), "")) for key in sorted(quotes)]


def with_citations(evidence: Mapping[str, str], added: Sequence[tuple[str, str]]) -> dict[str, str]:
    """The evidence, with those of these quotes that it lacks and has room for."""
    merged = dict(evidence)
    for quote, source in added:
        held = citations(merged)
        if (quote, source) not in held and len(held) < _MOST_QUOTES:
            endings = ("" if number == 1 else f" {number}" for number in count(1))
            ending = next(each for each in endings if f"quote{each}" not in merged and f"source{each}" not in merged)
            merged |= {f"quote{ending}": quote, f"source{ending}": source}
    return merged


def card(proposal: Record) -> str:
    """All that accepting a proposal would write, for the person who decides."""
    lines = [f"{proposal.id} ({proposal.domain}): {proposal.summary}"]
    repeated = repeated_id(proposal)
    if repeated:
        lines.append(f"  repeats {repeated}: accepting it only adds the quotes to that lesson")
    for name, values in proposal.triggers().items():
        lines += [f"  {name}: {value}" for value in values]
    for quote, source in citations(proposal.fields.get("evidence", {})):
        lines.append(f"  said: {quoted(quote)} ({source})")
    return "\n".join(map(one_line, lines))


def waiting_proposals(store: Store) -> list[Record]:
    found = []
    for personal in personal_stores(store):
        found += reading.as_written(snapshot(personal), personal.config(), "status = 'draft'")
    return found


def _find(store: Store, cited: Sequence[str]) -> list[tuple[Record, Store]]:
    """Each proposal, with the personal store that holds it."""
    found = {}
    for key in cited:
        lesson, graph = sharing.find_personal(store, key)
        if lesson.status != "draft":
            hint = "`growmos records decide` lists those that wait, and `growmos records share` moves any other"
            raise GrowmosError(f"{lesson.id} is {lesson.status}, and no proposal", hint)
        found[lesson.id] = lesson, graph.store
    return list(found.values())


def _repeated_lesson(store: Store, proposal: Record, *, personal: bool) -> tuple[Record, Store] | None:
    """The lesson in force that takes this proposal's quotes, and its store."""
    repeated = repeated_id(proposal)
    if repeated is None:
        return None
    holders = personal_stores(store) if personal else [store, *personal_stores(store)]
    for holder in holders:
        lesson = reading.lessons_by_id(snapshot(holder), holder.config(), [repeated]).get(repeated)
        if lesson and lesson.is_in_force():
            return lesson, holder
    return None


def add_quotes(holder: Store, lesson: Record, quotes: Sequence[tuple[str, str]]) -> str | None:
    """Add to a lesson's evidence. Returns the event, or None if there was nothing to add."""
    before = lesson.fields.get("evidence", {})
    evidence = with_citations(before, quotes)
    if evidence == before:
        return None
    return writer.append(holder, [editing.revision(snapshot(holder), lesson.id, {"evidence": evidence})])[0]


def accept(store: Store, cited: Sequence[str], *, personal: bool = False, force: bool = False) -> Decided:
    """Put proposals in force: for the team, or with `personal` for the user alone."""
    result = Decided(None, [], [])
    to_share = []
    for proposal, holder in _find(store, cited):
        known = _repeated_lesson(store, proposal, personal=personal)
        if known:
            event = add_quotes(known[1], known[0], citations(proposal.fields.get("evidence", {})))
            writer.append(holder, [editing.revision(snapshot(holder), proposal.id, {"status": "deleted"}, SHARED)])
            result.event = result.event or event
            result.records.append(known[0].id)
            result.lines.append(f"✓ evidence added to {known[0].line(chars=100)}")
            continue
        if repeated_id(proposal):  # That lesson is gone, or is the team's, so this one stands alone.
            tags = [tag for tag in proposal.tags if not tag.startswith(REPEATS)]
            writer.append(holder, [editing.revision(snapshot(holder), proposal.id, {"tags": tags or None})])
        if personal:
            kept = editing.set_status(holder, [proposal.id], "active")
            result.event = result.event or kept.event
            result.records.append(proposal.id)
            result.lines.append(f"✓ kept for you: {msgspec.structs.replace(proposal, status='active').line(chars=100)}")
        else:
            to_share.append(proposal.id)
    if to_share:
        shared = sharing.share(store, to_share, force=force)
        result.event = shared.event or result.event
        result.records += [entry.id for entry in shared.records]
        result.lines.append(shared.render())
    return result


def reject(store: Store, cited: Sequence[str], reason: str = "") -> Decided:
    """Archive proposals, which keeps `mine` from proposing the same again."""
    found = _find(store, cited)
    events = []
    for holder in {holder.home: holder for _, holder in found}.values():
        ids = [proposal.id for proposal, its_holder in found if its_holder.home == holder.home]
        events.append(
            editing.set_status(holder, ids, "archived", f"rejected: {reason}" if reason else "rejected").event
        )
    ids = [proposal.id for proposal, _ in found]
    return Decided(events[0], ids, [f"✓ rejected: {listed(ids, 20)}"])
