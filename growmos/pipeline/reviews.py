"""Reviews: now and then, one entity's facts are checked against their sources."""

import random
import re
from collections.abc import Iterator, Sequence

from growmos.base import dates
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted, one_line, quoted
from growmos.documents.library import Library
from growmos.events import kinds
from growmos.graph.edges import current_edge_id, edge_ids
from growmos.graph.writing.endings import unlink_events
from growmos.pipeline.answers import ReviewAnswer
from growmos.pipeline.packets import Packet, Target, Task, several
from growmos.pipeline.plan import Plan
from growmos.pipeline.profiles import heading
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.retrieval.facts.show import EdgeCard, entity_card

_MOST_EDGES = 25
_UNLINK = re.compile(r"`?(?:growmos )?unlink:? (r_[0-9a-f]{6,12})\b", re.IGNORECASE)


def days_since_review(graph: Snapshot) -> float | None:
    clock = graph.value("SELECT max(clock) FROM live_log WHERE kind = 'review'")
    return None if clock is None else (dates.now_clock() - clock) / 86_400e6


def _sampled(library: Library, seed: object) -> Iterator[Task]:
    """Yield a task for one random entity, weighted by degree, since a hub's faults reach the most answers."""
    weighted = library.graph.rows("SELECT id, degree FROM entities WHERE degree > 0 ORDER BY id")
    if weighted:
        ids, degrees = zip(*weighted, strict=True)
        (entity,) = random.Random(None if seed is None else str(seed)).choices(ids, degrees)
        card = entity_card(library, entity, _MOST_EDGES)
        lines = [
            f"{heading(card)}: {quoted(card.entity.description, 400)}",
            *(EdgeCard(edge).render() for edge in card.edges),
        ]
        yield Task("review", card.entity.name, Target(entity=entity), "\n".join(lines), meta={"entity": entity})


def review_tasks(library: Library) -> Iterator[Task]:
    """Yield one review task if `review_days` have passed since the last review."""
    interval = library.store.config().review_days
    since = days_since_review(library.graph)
    if interval and (since is None or since >= interval):
        yield from _sampled(library, dates.today())


def sample(store: Store, seed: int | None = None) -> Packet:
    """Return a review packet for a random entity."""
    return several(store, _sampled(Library(store, snapshot(store)), seed), "The graph has no edges to review.")


def plan_reviews(plan: Plan, answered: Sequence[tuple[Target, ReviewAnswer]]) -> None:
    """Plan each review and its journal entry. A fix of the form `unlink EDGE` is run; others are only shown."""
    for target, answer in answered:
        entity = plan.entity(target)
        outcome = "ok" if answer.ok else counted(len(answer.issues), "issue")
        note = "\n".join(
            [f"Reviewed {entity.name}: {outcome}", *(f"- {line}" for line in answer.issues + answer.fixes)]
        )
        plan.events += [
            kinds.Review(entity.id, answer.ok, answer.issues, answer.fixes),
            kinds.Journal(note, target.reviewer or ""),
        ]
        plan.report.append(f"✓ reviewed {one_line(entity.name)}: {outcome}")
        its_edges = edge_ids(plan.graph, entity.id)
        for fix in dict.fromkeys(answer.fixes):
            cited = _UNLINK.match(fix.strip())
            if cited is None:
                plan.report.append(f"  advice, not run: {quoted(fix, 200)}")
                continue
            edge = current_edge_id(plan.graph, cited[1].lower())
            if not edge or edge not in its_edges:
                raise GrowmosError(f"{cited[1]} is no edge of {entity.name}", "unlink only the edges in the packet")
            endings = unlink_events(plan.graph, edge, f"rejected in a review of {entity.name}")
            plan.events += endings
            plan.report.append(f"  unlinked {endings[0].subject}")
