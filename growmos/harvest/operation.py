"""`harvest`: one event for each file whose statements have changed."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.formats.blocks import text_hash
from growmos.graph.writing.naming import Namer, claim
from growmos.graph.writing.removed_facts import Bars
from growmos.harvest.facts import Fact, Thing
from growmos.harvest.gathering import Gathering
from growmos.projections.snapshots import Snapshot, snapshot

_MOST_LISTED = 20


class HarvestedSource(msgspec.Struct):
    ref: str
    facts: list[str]


class Harvested(Result):
    # Those whose statements are new or have changed.
    sources: list[HarvestedSource]
    unchanged: int
    retired: list[str]
    dry_run: bool
    event: str | None

    def render(self) -> str:
        if not self.sources and not self.retired:
            if self.unchanged:
                return f"✓ nothing has changed in {counted(self.unchanged, 'file')}"
            return "✓ found no manifest, CODEOWNERS, decision record or import to harvest\nNext: growmos next"
        total = counted(sum(len(each.facts) for each in self.sources), "fact")
        lines = [
            f"{'Would harvest' if self.dry_run else '✓ harvested'} {total} from {counted(len(self.sources), 'file')}"
        ]
        shown = self.sources if self.dry_run else sorted(self.sources, key=lambda each: -len(each.facts))[:_MOST_LISTED]
        for each in shown:
            lines.append(f"  {one_line(each.ref)}: {counted(len(each.facts), 'fact')}")
            lines += [f"    {one_line(fact)}" for fact in each.facts if self.dry_run]
        if len(shown) < len(self.sources):
            lines.append(f"  … and {len(self.sources) - len(shown):,} more")
        lines += [f"  {line}" for line in self._retirements()]
        return "\n".join(lines + ([f"Next: growmos next  (event {short(self.event)})"] if self.event else []))

    def _retirements(self) -> list[str]:
        return [f"its harvested facts retire: {one_line(ref)}" for ref in self.retired]

    def changes(self) -> list[str]:
        return [f"harvested again: {one_line(each.ref)}" for each in self.sources] + self._retirements()


def harvest(store: Store, *, dry_run: bool = False) -> Harvested:
    graph = snapshot(store)
    query = """SELECT id, log.source, coalesce(data ->> 'document', ''), ended_by IS NULL
        FROM log LEFT JOIN fates ON fates.event = log.id WHERE kind = 'harvest' ORDER BY clock, id"""
    earlier = graph.rows(query)
    live: dict[str, dict[str, str]] = defaultdict(dict)
    for event, ref, digest, is_live in earlier:
        if is_live:
            live[ref][event] = digest
    found = Gathering(store, live)
    things = {ref: _things(facts, found.projects.get(ref)) for ref, facts in found.facts.items()}
    digests = {ref: _digest(things[ref], facts) for ref, facts in found.facts.items()}
    changed = [ref for ref, digest in digests.items() if set(live.get(ref, {}).values()) != {digest}]
    retired = sorted(live.keys() - found.facts.keys() - found.unread)
    store.warn(*(f"{ref}: {note}" for ref, note in found.notes if ref in changed or ref not in live))
    events: list[kinds.Data] = []
    if changed:
        namer = Namer(graph, (thing.name for ref in changed for thing in things[ref]))
        # Those of every file, since the import that is cited for a pair of packages can move to another.
        bars = Bars(namer, [row[0] for row in earlier])
        named: set[str] = set()
        for ref in changed:
            mentions, claims = _statements(namer, things[ref], found.facts[ref])
            if warning := bars.keep_out(mentions, claims):
                store.warn(f"{ref}: {warning}")
            events.append(
                kinds.Harvest(ref, mentions, claims, namer.schema_version, digests[ref], supersedes=list(live[ref]))
            )
            named.update(mention.id for mention in mentions)
        events += [*namer.companions(), *_settled(graph, named)]
    events += [kinds.Retire(list(live[ref]), ref) for ref in retired]
    written = [] if dry_run else writer.append(store, events)
    sources = [HarvestedSource(ref, list(map(str, found.facts[ref]))) for ref in changed]
    return Harvested(sources, len(digests) - len(changed), retired, dry_run, next(iter(written), None))


def _things(facts: Sequence[Fact], project: Thing | None) -> list[Thing]:
    ends = [thing for fact in facts for thing in (fact.subject, fact.object)]
    return list(dict.fromkeys([project, *ends] if project else ends))


def _digest(things: Sequence[Thing], facts: Sequence[Fact]) -> str:
    """Without lines: a citation finds its quote again when that moves."""
    return text_hash(msgspec.json.encode([sorted(things), sorted(fact._replace(line=0) for fact in facts)]).decode())


def _statements(
    namer: Namer, things: Sequence[Thing], facts: Sequence[Fact]
) -> tuple[list[kinds.Mention], list[kinds.Claim]]:
    mentions = {thing: namer.mention(*thing) for thing in things}
    claims = []
    for fact in facts:
        claims.append(claim(mentions[fact.subject], fact.predicate, mentions[fact.object]))
        claims[-1].quote, claims[-1].line = fact.quote, fact.line
    return list({mention.id: mention for mention in reversed(mentions.values())}.values())[::-1], claims


def _settled(graph: Snapshot, named: set[str]) -> list[kinds.Data]:
    """A manifest's spelling is exact, so its names need no resolution packet."""
    unsettled = named.difference(graph.column("SELECT id FROM entities WHERE NOT provisional"))
    return [kinds.Resolution(sorted(unsettled))] if unsettled else []
