"""`apply`: an agent's answer becomes one write, or is refused whole."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.events import writer
from growmos.events.ids import short
from growmos.pipeline.answers import as_answer, parse_answer
from growmos.pipeline.compaction import plan_compactions
from growmos.pipeline.drifted import plan_drift
from growmos.pipeline.extraction import plan_extractions
from growmos.pipeline.gold import plan_gold
from growmos.pipeline.judgments import plan_judgments
from growmos.pipeline.packets import KINDS, Target, redeem_ticket
from growmos.pipeline.pages import plan_pages
from growmos.pipeline.pairs import plan_pairs
from growmos.pipeline.plan import Plan
from growmos.pipeline.profiles import plan_profiles
from growmos.pipeline.resolution import plan_resolutions
from growmos.pipeline.reviews import plan_reviews
from growmos.pipeline.sources import describe_followed
from growmos.pipeline.triggers import plan_triggers

_PLANNERS: dict[str, Callable[[Plan, Any], None]] = {
    "extraction": plan_extractions,
    "drift": plan_drift,
    "pair": plan_pairs,
    "judgment": plan_judgments,
    "triggers": plan_triggers,
    "resolution": plan_resolutions,
    "profile": plan_profiles,
    "page": plan_pages,
    "gold": plan_gold,
    "review": plan_reviews,
    "compaction": plan_compactions,
}


class Applied(Result):
    kind: str
    event: str | None
    report: list[str]
    warnings: list[str]

    def render(self) -> str:
        return "\n".join([*self.report, f"Next: growmos next{f'  (event {short(self.event)})' if self.event else ''}"])


def apply_file(store: Store, kind: str, file: str, target: Target) -> Applied:
    # A packet names its answer's file from the root, wherever the agent stands.
    path = file if file == "-" or os.path.exists(file) or not os.path.exists(store.root / file) else store.root / file
    label = inputs.label_of(file)
    return apply(store, kind, parse_answer(inputs.read_text(path, limits.ANSWER_BYTES, label), label), target, label)


def apply(store: Store, kind: str, value: Any, target: Target, label: str = "the answer") -> Applied:
    """Apply a parsed answer."""
    if kind not in _PLANNERS:
        raise GrowmosError(f"no kind of answer is called {kind!r}", f"choose from {', '.join(_PLANNERS)}")
    parts = _parts(store, kind, value, target)
    return apply_answers(store, kind, [(its, as_answer(part, KINDS[kind][1], label)) for its, part in parts])


def apply_answers(store: Store, kind: str, answered: Sequence[tuple[Target, Any]], model: str = "") -> Applied:
    plan = Plan(store, model)
    _PLANNERS[kind](plan, answered)
    store.refuse_secrets(msgspec.json.encode(list(plan.files.values())).decode())
    written = writer.append(store, [*plan.events, *plan.followed])
    for path, content in plan.files.items():
        store.save(path, content.encode()) if isinstance(content, str) else store.save_json(path, content)
    store.warn(*plan.warnings)
    followed = [f"  {one_line(describe_followed(event))}" for event in plan.followed]
    return Applied(kind, next(iter(written), None), plan.report + followed, plan.warnings)


def _parts(store: Store, kind: str, value: Any, target: Target) -> list[tuple[Target, Any]]:
    """Each answer in the value, with what it is about."""
    if target.ticket:
        targets = [
            msgspec.structs.replace(each, reviewer=target.reviewer) for each in redeem_ticket(store, target.ticket)
        ]
        is_batch = len(targets) > 1 or (isinstance(value, dict) and "answers" in value)
        return _batch_parts(store, targets, value) if is_batch else [(targets[0], value)]
    if not isinstance(value, dict):
        return [(target, value)]
    if kind == "resolution" and value and all(isinstance(part, dict) and "clusters" in part for part in value.values()):
        types = [type_ for type_ in value if not target.type or type_.upper() == target.type.upper()]
        return [(Target(type=type_), value[type_]) for type_ in types] or [(target, value)]
    # An answer may name its own subject, as gold files do.
    own = {
        key: value[key]
        for key in ("source", "entity", "type")
        if isinstance(value.get(key), str) and not getattr(target, key)
    }
    return [(msgspec.structs.replace(target, **own), value)]


def _batch_parts(store: Store, targets: list[Target], value: Any) -> list[tuple[Target, Any]]:
    hint = 'the shape is {"answers": [{"task": 1, …}]}'
    given = value.get("answers") if isinstance(value, dict) else value
    answers = inputs.shaped(given, list[dict[str, Any]], "`answers` is missing or has the wrong shape", hint)
    numbers = [inputs.shaped(answer.get("task"), int, "an answer has no `task` number", hint) for answer in answers]
    if not numbers or len(set(numbers)) < len(numbers) or not all(1 <= number <= len(targets) for number in numbers):
        raise GrowmosError(f"the tasks are numbered 1 to {len(targets)}, and each takes one answer", hint)
    if len(numbers) < len(targets):
        store.warn(f"{len(targets) - len(numbers)} of {len(targets)} tasks have no answer, and stay pending")
    return [(targets[number - 1], answer) for number, answer in zip(numbers, answers, strict=True)]
