"""Profiles: a short account of a well-connected entity, written from its facts."""

from collections.abc import Sequence

from growmos.errors import GrowmosError
from growmos.events import kinds
from growmos.graph.names import find_entity
from growmos.pipeline.answers import ProfileAnswer
from growmos.pipeline.packets import Target
from growmos.pipeline.plan import Plan
from growmos.text import one_line


def plan_profiles(plan: Plan, answered: Sequence[tuple[Target, ProfileAnswer]]) -> None:
    for target, answer in answered:
        if not target.entity:
            raise GrowmosError("the answer does not say which entity it is about", "add --entity NAME")
        entity = find_entity(plan.graph, target.entity)
        edges = plan.graph.column("SELECT id FROM relations WHERE source = $1 OR target = $1 ORDER BY id", entity.id)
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
