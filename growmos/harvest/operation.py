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
from growmos.graph.writing.removed_facts import RemovedFacts
from growmos.harvest.facts import Fact, Thing
from growmos.harvest.gathering import Gathering
from growmos.projections.snapshots import Snapshot, snapshot

_MAX_LISTED = 20


class HarvestedSource(msgspec.Struct):
    ref: str
    facts: list[str]


class Harvested(Result):
    """What `harvest` wrote or retired, by file."""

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
        facts = counted(sum(len(source.facts) for source in self.sources), "fact")
        files = counted(len(self.sources), "file")
        if self.dry_run:
            lines = [f"Would harvest {facts} from {files}"]
            shown = self.sources
        else:
            lines = [f"✓ harvested {facts} from {files}"]
            shown = sorted(self.sources, key=lambda source: -len(source.facts))[:_MAX_LISTED]
        for source in shown:
            lines.append(f"  {one_line(source.ref)}: {counted(len(source.facts), 'fact')}")
            if self.dry_run:
                lines += [f"    {one_line(fact)}" for fact in source.facts]
        if len(shown) < len(self.sources):
            lines.append(f"  … and {len(self.sources) - len(shown):,} more")
        lines += [f"  {line}" for line in self._retirements()]
        if self.event:
            lines.append(f"Next: growmos next  (event {short(self.event)})")
        return "\n".join(lines)

    def _retirements(self) -> list[str]:
        return [f"its harvested facts retire: {one_line(ref)}" for ref in self.retired]

    def changes(self) -> list[str]:
        """Return a line for each changed file, for `scan` to print."""
        return [f"harvested again: {one_line(each.ref)}" for each in self.sources] + self._retirements()


def harvest(store: Store, *, dry_run: bool = False) -> Harvested:
    """Write the facts of each file that changed since the last harvest, and retire those of files that are gone."""
    graph = snapshot(store)
    query = """SELECT id, log.source, coalesce(data ->> 'document', ''), ended_by IS NULL
        FROM log LEFT JOIN fates ON fates.event = log.id WHERE kind = 'harvest' ORDER BY clock, id"""
    earlier = graph.rows(query)
    live: dict[str, dict[str, str]] = defaultdict(dict)
    for event, ref, digest, is_live in earlier:
        if is_live:
            live[ref][event] = digest
    found = Gathering(store, live)
    things = {}
    digests = {}
    changed = []
    for ref, facts in found.facts.items():
        things[ref] = _things(facts, found.projects.get(ref))
        digests[ref] = _digest(things[ref], facts)
        if set(live.get(ref, {}).values()) != {digests[ref]}:
            changed.append(ref)
    retired = sorted(live.keys() - found.facts.keys() - found.unread)
    store.warn(*(f"{ref}: {note}" for ref, note in found.notes if ref in changed or ref not in live))
    events: list[kinds.Data] = []
    if changed:
        namer = Namer(graph, (thing.name for ref in changed for thing in things[ref]))
        # Removals from every file count, since the import cited for a pair of packages can move to another file.
        bars = RemovedFacts(namer, [row[0] for row in earlier])
        named: set[str] = set()
        for ref in changed:
            mentions, claims = _mentions_and_claims(namer, things[ref], found.facts[ref])
            warning = bars.keep_out(mentions, claims)
            if warning:
                store.warn(f"{ref}: {warning}")
            events.append(
                kinds.Harvest(ref, mentions, claims, namer.schema_version, digests[ref], supersedes=list(live[ref]))
            )
            named.update(mention.id for mention in mentions)
        events += [*namer.companions(), *_resolution(graph, named)]
    events += [kinds.Retire(list(live[ref]), ref) for ref in retired]
    written = [] if dry_run else writer.append(store, events)
    sources = [HarvestedSource(ref, list(map(str, found.facts[ref]))) for ref in changed]
    return Harvested(sources, len(digests) - len(changed), retired, dry_run, next(iter(written), None))


def _things(facts: Sequence[Fact], project: Thing | None) -> list[Thing]:
    """Return a file's entities, each once, with its project first."""
    things = [project] if project else []
    for fact in facts:
        things += [fact.subject, fact.object]
    return list(dict.fromkeys(things))


def _digest(things: Sequence[Thing], facts: Sequence[Fact]) -> str:
    """Hash a file's facts. Line numbers are left out, since a citation finds its quote again when that moves."""
    return text_hash(msgspec.json.encode([sorted(things), sorted(fact._replace(line=0) for fact in facts)]).decode())


def _mentions_and_claims(
    namer: Namer, things: Sequence[Thing], facts: Sequence[Fact]
) -> tuple[list[kinds.Mention], list[kinds.Claim]]:
    mentions = {thing: namer.mention(*thing) for thing in things}
    claims = []
    for fact in facts:
        stated = claim(mentions[fact.subject], fact.predicate, mentions[fact.object])
        stated.quote = fact.quote
        stated.line = fact.line
        claims.append(stated)
    # Keep the first mention of each id, at the position of its last.
    by_id = {mention.id: mention for mention in reversed(mentions.values())}
    return list(reversed(by_id.values())), claims


def _resolution(graph: Snapshot, named: set[str]) -> list[kinds.Data]:
    """Mark the names as resolved. A manifest's spelling is exact, so they need no resolution packet."""
    unsettled = named.difference(graph.column("SELECT id FROM entities WHERE NOT provisional"))
    return [kinds.Resolution(sorted(unsettled))] if unsettled else []
