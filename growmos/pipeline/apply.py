"""`apply`: validates an agent's answer and saves it in one write, or refuses all of it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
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
from growmos.pipeline.remarks import plan_mining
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
    "mining": plan_mining,
    "resolution": plan_resolutions,
    "profile": plan_profiles,
    "page": plan_pages,
    "gold": plan_gold,
    "review": plan_reviews,
    "compaction": plan_compactions,
}


class Applied(Result):
    """What an answer changed. `event` is the first event written, or None if it wrote none."""

    kind: str
    event: str | None
    report: list[str]
    warnings: list[str]
    next_step: str = "growmos next"

    def render(self) -> str:
        next_step = f"Next: {self.next_step}"
        if self.event:
            next_step += f"  (event {short(self.event)})"
        return "\n".join([*self.report, next_step])


def apply_file(store: Store, kind: str, file: str, target: Target) -> Applied:
    """Apply the answer in a file, or on stdin if `file` is `-`."""
    path: str | Path = file
    # A packet gives the answer's path from the repository root, whatever the agent's current folder is.
    if file != "-" and not os.path.exists(file) and os.path.exists(store.root / file):
        path = store.root / file
    label = inputs.label_of(file)
    text = inputs.read_text(path, limits.ANSWER_BYTES, label)
    return apply(store, kind, parse_answer(text, label), target, label)


def apply(store: Store, kind: str, value: Any, target: Target, label: str = "the answer") -> Applied:
    """Apply a parsed answer."""
    if kind not in _PLANNERS:
        raise GrowmosError(f"no kind of answer is called {kind!r}", f"choose from {', '.join(_PLANNERS)}")
    parts = _split_answers(store, kind, value, target)
    shape = KINDS[kind].shape
    return apply_answers(store, kind, [(subject, as_answer(part, shape, label)) for subject, part in parts])


def apply_answers(store: Store, kind: str, answered: Sequence[tuple[Target, Any]], model: str = "") -> Applied:
    """Plan the validated answers, then write their events and files. `model` names the model that gave them."""
    plan = Plan(store, model)
    _PLANNERS[kind](plan, answered)
    store.refuse_secrets(msgspec.json.encode(list(plan.files.values())).decode())
    written = writer.append(store, [*plan.events, *plan.followed])
    for path, content in plan.files.items():
        if isinstance(content, str):
            store.save(path, content.encode())
        else:
            store.save_json(path, content)
    store.warn(*plan.warnings)
    followed = [f"  {one_line(describe_followed(event))}" for event in plan.followed]
    event = plan.event or next(iter(written), None)
    return Applied(kind, event, plan.report + followed, plan.warnings, plan.next_step)


def _split_answers(store: Store, kind: str, value: Any, target: Target) -> list[tuple[Target, Any]]:
    """Split parsed JSON into single answers, each paired with its target."""
    if target.ticket:
        targets = [
            msgspec.structs.replace(each, reviewer=target.reviewer) for each in redeem_ticket(store, target.ticket)
        ]
        if len(targets) > 1 or (isinstance(value, dict) and "answers" in value):
            return _split_batch(store, targets, value)
        return [(targets[0], value)]
    if not isinstance(value, dict):
        return [(target, value)]
    if kind == "resolution" and value and all(isinstance(part, dict) and "clusters" in part for part in value.values()):
        types = [type_ for type_ in value if not target.type or type_.upper() == target.type.upper()]
        return [(Target(type=type_), value[type_]) for type_ in types] or [(target, value)]
    # An answer may name its own subject, as gold files do.
    for key in ("source", "entity", "type"):
        if isinstance(value.get(key), str) and not getattr(target, key):
            target = msgspec.structs.replace(target, **{key: value[key]})
    return [(target, value)]


def _split_batch(store: Store, targets: list[Target], value: Any) -> list[tuple[Target, Any]]:
    """Pair each numbered answer of a batch with the target of that task."""
    hint = 'the shape is {"answers": [{"task": 1, …}]}'
    given = value.get("answers") if isinstance(value, dict) else value
    answers = inputs.shaped(given, list[dict[str, Any]], "`answers` is missing or has the wrong shape", hint)
    numbers = [inputs.shaped(answer.get("task"), int, "an answer has no `task` number", hint) for answer in answers]
    if not numbers or len(set(numbers)) < len(numbers) or not all(1 <= number <= len(targets) for number in numbers):
        raise GrowmosError(f"the tasks are numbered 1 to {len(targets)}, and each takes one answer", hint)
    if len(numbers) < len(targets):
        store.warn(f"{len(targets) - len(numbers)} of {len(targets)} tasks have no answer, and stay pending")
    return [(targets[number - 1], answer) for number, answer in zip(numbers, answers, strict=True)]
