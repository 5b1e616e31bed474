"""Profiles: a short account of a well-connected entity, written from its facts."""

from collections.abc import Iterator, Sequence
from itertools import islice

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted
from growmos.documents.library import Library
from growmos.events import kinds
from growmos.formats.blocks import text_hash
from growmos.graph.citations import harvests
from growmos.graph.edges import edge_ids
from growmos.graph.names import find_entity
from growmos.pipeline.answers import ProfileAnswer
from growmos.pipeline.packets import Packet, Target, Task, several
from growmos.pipeline.plan import Plan
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.retrieval.facts.show import EntityCard, entity_card

_MOST_EDGES = 40
_MOST_DESCRIPTIONS = 6


def profiles_due(graph: Snapshot, min_degree: int) -> str:
    """A FROM clause of the entities whose profile is stale, or missing although they are hubs.

    A hub that only a harvest knows, such as a manifest's package, has nothing to sum up but its list of edges.
    """
    not_only_harvested = "id IN (SELECT entity FROM mentions WHERE kind <> 'harvest')" if harvests(graph) else "true"
    return f"""FROM entities LEFT JOIN profiles ON entity = id
        WHERE stale OR (stale IS NULL AND degree >= {int(min_degree)} AND {not_only_harvested})"""


def _edges_and_hash(graph: Snapshot, entity: str) -> tuple[list[str], str]:
    """Return the entity's edge ids, and their hash, used to refuse an answer if the edges change."""
    edges = edge_ids(graph, entity)
    return edges, text_hash(" ".join(edges), 4)


def _task(library: Library, entity: str) -> Task:
    card = entity_card(library, entity, _MOST_EDGES)
    query = """SELECT description, min(ref) FROM mentions WHERE entity = ? AND description <> ''
        GROUP BY description ORDER BY strlen(description) DESC, 1 LIMIT ?"""
    lines = [heading(card)]
    for text, ref in library.graph.rows(query, entity, _MOST_DESCRIPTIONS):
        lines.append(f"{one_line(ref)}: {quoted(text, 400)}")
    lines += [edge.uncited() for edge in card.edges]
    if card.left_out:
        lines.append(f"… and {counted(card.left_out, 'more edge')}")
    target = Target(entity=entity, blocks=_edges_and_hash(library.graph, entity)[1])
    return Task("profile", card.entity.name, target, "\n".join(lines), meta={"entity": entity})


def heading(card: EntityCard) -> str:
    """Return one line with the entity's name, type and aliases."""
    also = f", also called {listed(card.aliases, 10)}" if card.aliases else ""
    return one_line(f"{card.entity.name} ({card.entity.type}){also}")


def profile_tasks(library: Library, *, force: bool = False) -> Iterator[Task]:
    """Return a task for each profile that is due, best connected first. With `force`, every hub is due."""
    min_degree = library.store.config().profile_min_degree
    due = f"FROM entities WHERE degree >= {min_degree}" if force else profiles_due(library.graph, min_degree)
    return (_task(library, entity) for entity in library.graph.column(f"SELECT id {due} ORDER BY degree DESC, id"))


def summarize(store: Store, entity: str | None = None, limit: int = 1, *, force: bool = False) -> Packet:
    """Return the profile packet for one entity, or for up to `limit` entities whose profile is due."""
    library = Library(store, snapshot(store))
    tasks = [_task(library, find_entity(library.graph, entity).id)] if entity else profile_tasks(library, force=force)
    return several(store, islice(tasks, limit), "✓ every hub's profile is current (--force writes them again)")


def plan_profiles(plan: Plan, answered: Sequence[tuple[Target, ProfileAnswer]]) -> None:
    """Plan a profile event for each answer, unless the entity's edges have changed since the packet."""
    for target, answer in answered:
        entity = plan.entity(target)
        edges, state = _edges_and_hash(plan.graph, entity.id)
        if target.blocks not in (None, state):
            raise GrowmosError(
                f"the edges of {entity.name} have changed since this packet was made, so nothing was written",
                "run `growmos next` for a new one",
            )
        facts = [fact.strip() for fact in answer.key_facts if fact.strip()]
        when = answer.time_range
        plan.events.append(
            kinds.Profile(
                entity.id,
                answer.summary.strip(),
                facts,
                when.start,
                when.end,
                edges,
                entity.sources,
                plan.model,
            )
        )
        plan.report.append(f"✓ profile of {one_line(entity.name)}")
