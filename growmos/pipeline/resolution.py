"""Resolution: the agent says which names are one thing. Nothing is merged unasked."""

from collections.abc import Iterator, Sequence
from itertools import islice

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, squeezed
from growmos.events import kinds
from growmos.events.ids import entity_id, type_of
from growmos.graph import rows
from growmos.graph.names import Directory, Known
from growmos.graph.schema import type_name
from growmos.pipeline.answers import Cluster, ResolutionAnswer
from growmos.pipeline.candidates import LIKELY, SAME_NAME, NameIndex
from growmos.pipeline.packets import Packet, Target, Task, several
from growmos.pipeline.plan import Plan
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot, snapshot


def split_pairs(graph: Snapshot) -> set[frozenset[str]]:
    """Return the pairs of entities that a `split` has declared different."""
    query = """SELECT coalesce(one.entity, data ->> 'entity'), coalesce(other.entity, data ->> 'apart_from')
        FROM live_log LEFT JOIN identity AS one ON one.written = (data ->> 'entity')
        LEFT JOIN identity AS other ON other.written = (data ->> 'apart_from') WHERE kind = 'split'"""
    return set(map(frozenset, graph.rows(query)))


def _batches(graph: Snapshot, size: int, type_: str | None, settled_too: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield (type, ids) for the provisional entities, or for all with `settled_too`, `size` at a time."""
    query = """SELECT type, list(id ORDER BY id) FROM entities
        WHERE (provisional OR $1) AND type = coalesce($2, type) GROUP BY type ORDER BY type"""
    for its_type, ids in graph.rows(query, settled_too, type_):
        for start in range(0, len(ids), size):
            yield its_type, ids[start : start + size]


def _entry(entity: rows.Entity, label: str) -> str:
    return one_line(f"- {label}: {squeezed(entity.description)}".rstrip(": "), len(label) + 130)


def _likely_pairs(graph: Snapshot, asked: Sequence[str], type_: str) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the likely duplicates, best first, and all the entities that resemble one in `asked`."""
    named = graph.remembered("names", lambda: graph.rows("SELECT entity, alias FROM aliases ORDER BY ALL"))
    index = graph.remembered("name index", lambda: NameIndex(named))
    wanted = set(asked)
    apart = split_pairs(graph)
    scores: dict[tuple[str, str], float] = {}
    for entity, alias in (row for row in named if row[0] in wanted):
        for other, score in index.candidates(alias):
            comparable = type_of(other) == type_ or score >= SAME_NAME
            if other != entity and comparable and frozenset((entity, other)) not in apart:
                pair = (other, entity) if other in wanted and other < entity else (entity, other)
                scores[pair] = max(score, scores.get(pair, 0))
    ranked = sorted(scores, key=lambda pair: (-scores[pair], pair))
    likely = [pair for pair in ranked if scores[pair] >= LIKELY]
    similar = [other for _, other in ranked]
    return likely[: len(asked)], similar


def _material(graph: Snapshot, type_: str, ids: list[str], size: int) -> tuple[str, list[str]]:
    """Return the text of a resolution packet, and the names that it asks about."""
    pairs, alike = _likely_pairs(graph, ids, type_)
    hubs = graph.column("SELECT id FROM entities WHERE type = ? ORDER BY degree DESC, id LIMIT ?", type_, size // 4)
    paired = [other for _, other in pairs]
    others = [key for key in dict.fromkeys([*paired, *alike[: size // 2], *hubs]) if key not in ids]
    entities = {entity.id: entity for entity in rows.entities(graph, among("id", [*ids, *others]))}
    label = {}
    for key, entity in entities.items():
        # A name is unique only within its type, so an entity of another type is shown by its id.
        label[key] = entity.name if entity.type == type_ else key
    lines = [f"Type: {type_}"]
    if pairs:
        lines += ["Alike, so look at these first:", *(one_line(f"- {label[a]} / {label[b]}") for a, b in pairs)]
    for heading, keys in (("Names to settle:", ids), ("Other names that they may stand for:", others)):
        if keys:
            lines.append(heading)
            lines += [_entry(entities[key], label[key]) for key in keys]
    return "\n".join(lines), [label[key] for key in ids]


def resolution_tasks(
    store: Store, graph: Snapshot, type_: str | None = None, *, settled_too: bool = False
) -> Iterator[Task]:
    """Yield a task for each batch of names of one type that await resolution."""
    size = store.config().resolve_batch_size
    for its_type, ids in _batches(graph, size, type_, settled_too):
        material, names = _material(graph, its_type, ids, size)
        title = f"{its_type} · {counted(len(ids), 'name')}"
        yield Task(
            "resolution", title, Target(type=its_type, names=ids), material, meta={"type": its_type, "names": names}
        )


def resolve(store: Store, type_: str | None = None, *, settled_too: bool = False, every: bool = False) -> Packet:
    """Return the first resolution packet, or with `every` all of them."""
    tasks = resolution_tasks(store, snapshot(store), type_ and type_name(type_), settled_too=settled_too)
    return several(
        store, islice(tasks, None if every else 1), "✓ no names await resolution (--all looks at settled ones)"
    )


class _Resolver:
    """Turns the clusters of an answer into merge and rename events."""

    def __init__(self, plan: Plan, answers: Sequence[ResolutionAnswer]) -> None:
        self.plan = plan
        names = []
        for answer in answers:
            for cluster in answer.clusters:
                names += [cluster.canonical, *cluster.aliases]
        self.directory = Directory(plan.graph, names)
        found = among("id", (known.entity for known in self.directory.by_id.values()))
        self.mentions: dict[str, int] = dict(plan.graph.rows(f"SELECT id, mentions FROM entities WHERE {found}"))
        self.apart = split_pairs(plan.graph)
        self.clustered: set[str] = set()
        self.settled: set[str] = set()

    def _find(self, name: str, type_: str) -> Known | None:
        by_id = self.directory.by_id
        return by_id.get(name.strip()) or by_id.get(entity_id(type_, name))

    def add_cluster(self, cluster: Cluster, type_: str) -> None:
        """Merge the cluster's members. Unknown names, repeats and names that were split apart are skipped."""
        chosen = self._find(cluster.canonical, type_)
        members: list[Known] = []
        for name in [cluster.canonical, *cluster.aliases]:
            known = self._find(name, type_)
            if known is None:
                if name != cluster.canonical:
                    self.plan.warnings.append(f"ignored {name}: no {type_} has that name")
            elif known.entity in self.clustered:
                self.plan.warnings.append(f"{name} is in two clusters, and stays in the first")
            elif any(frozenset((known.entity, member.entity)) in self.apart for member in members):
                self.plan.warnings.append(
                    f"{name} was split off before, so it stays apart; `growmos merge` overrides that"
                )
            elif all(member.entity != known.entity for member in members):
                members.append(known)
        if members:
            self._merge(members, chosen, cluster.canonical.strip(), type_)

    def _merge(self, members: list[Known], chosen: Known | None, canonical: str, type_: str) -> None:
        """Merge the members into the chosen or the most mentioned one, and rename it to `canonical` if need be."""
        self.clustered.update(member.entity for member in members)
        self.settled.update(member.written for member in members)
        winner = chosen
        if winner is None or winner not in members:
            winner = max(members, key=lambda member: self.mentions[member.entity])
        losers = [member for member in members if member is not winner]
        self.plan.events += [kinds.Merge(loser.entity, winner.entity, winner.name) for loser in losers]
        name = winner.name
        if chosen in (None, winner) and canonical != name and canonical not in self.directory.by_id:
            name = canonical
            self.plan.events.append(kinds.Rename(winner.entity, entity_id(type_, name), name))
        former = [member.name for member in members if member.name != name or member is not winner]
        if former:
            self.plan.report.append(f"  {listed(former)} → {one_line(name)}")


def plan_resolutions(plan: Plan, answered: Sequence[tuple[Target, ResolutionAnswer]]) -> None:
    """Plan the merges and renames, and mark every name that was asked about as settled."""
    resolver = _Resolver(plan, [answer for _, answer in answered])
    for target, answer in answered:
        if not target.type:
            raise GrowmosError("the answer does not say which type it is about", "add --type TYPE")
        type_ = type_name(target.type)
        if not plan.graph.value("SELECT 1 FROM entities WHERE type = ? LIMIT 1", type_):
            raise GrowmosError(f"no entity has the type {type_}", "`growmos resolve` gives the command to run")
        asked = target.names
        if asked is None:
            batches = _batches(plan.graph, plan.config.resolve_batch_size, type_, settled_too=False)
            _, asked = next(batches, (type_, []))
        plan.report.append(f"✓ {type_}: {counted(len(asked), 'name')} settled")
        resolver.settled.update(asked)
        for cluster in answer.clusters:
            resolver.add_cluster(cluster, type_)
    if resolver.settled:
        plan.events.append(kinds.Resolution(sorted(resolver.settled)))
