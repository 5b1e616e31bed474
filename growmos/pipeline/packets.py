"""Builds packets. A packet holds all an agent needs: a prompt, material, the answer's shape and the command."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.secrets import masked
from growmos.base.store import FOLDER, Store
from growmos.base.text import count_tokens, counted, one_line
from growmos.documents.prompts import prompt
from growmos.formats.blocks import text_hash
from growmos.pipeline import answers


class Kind(NamedTuple):
    """A kind of task: the name of its prompt, and the type of its answer."""

    prompt: str
    shape: type


KINDS: dict[str, Kind] = {
    "extraction": Kind("extraction", answers.ExtractionAnswer),
    "drift": Kind("drift", answers.DriftAnswer),
    "pair": Kind("pair", answers.PairAnswer),
    "judgment": Kind("judgment", answers.JudgmentAnswer),
    "triggers": Kind("triggers", answers.TriggersAnswer),
    "mining": Kind("mining", answers.MiningAnswer),
    "resolution": Kind("resolution", answers.ResolutionAnswer),
    "profile": Kind("profile", answers.ProfileAnswer),
    "page": Kind("page", answers.PageAnswer),
    "gold": Kind("gold-labels", answers.GoldAnswer),
    "review": Kind("node-review", answers.ReviewAnswer),
    "compaction": Kind("compaction", answers.CompactionAnswer),
}


class Target(msgspec.Struct, omit_defaults=True):
    """What an answer is about: the options of `apply`."""

    source: str | None = None
    chunk: int | None = None
    blocks: str | None = None
    partial: bool = False
    type: str | None = None
    entity: str | None = None
    reviewer: str | None = None
    ticket: str | None = None
    # The names that a resolution packet showed, the added lines of a judgment packet, or the keys of a mining
    # packet's remarks. Too many for a command line, they travel by ticket.
    names: list[str] | None = None


class Task(msgspec.Struct):
    """One piece of work for an agent. `material` is the text that it works on."""

    kind: str
    title: str
    target: Target
    material: str
    # What all tasks of this kind share, said once in a packet.
    preamble: str = ""
    meta: dict[str, Any] = {}


class Packet(Result):
    """The text to hand to an agent. `kind` is None if there is no work, and then `text` says why."""

    kind: str | None
    text: str
    meta: dict[str, Any] = {}

    def __post_init__(self) -> None:
        self.text = masked(self.text)

    def render(self) -> str:
        return self.text


def issue_ticket(store: Store, targets: Sequence[Target]) -> str:
    """Save targets that are too long for a command line in the cache, and return their id."""
    ticket = text_hash(msgspec.json.encode(targets).decode(), 5)
    store.keep(f"tickets/{ticket}.json", targets)
    return ticket


def redeem_ticket(store: Store, ticket: str) -> list[Target]:
    """Return the targets that `issue_ticket` saved."""
    targets = store.recall(f"tickets/{ticket}.json", list[Target]) if ticket.isalnum() else None
    if not targets:
        raise GrowmosError(f"this checkout's cache has no packet {ticket!r}", "run `growmos next` for a new one")
    return targets


def instructions(store: Store, task: Task) -> str:
    """Return the prompt for the task's kind, followed by the task's preamble."""
    parts = [prompt(store, KINDS[task.kind].prompt), task.preamble]
    return "\n\n".join(part for part in parts if part)


def packet(store: Store, task: Task) -> Packet:
    """Build the packet for one task."""
    target = task.target
    if target.names is not None:
        target = Target(type=target.type, ticket=issue_ticket(store, [target]))
    body = f"{instructions(store, task)}\n\n{task.material}"
    return _build_packet(task.kind, task.title, answers.outline(KINDS[task.kind].shape), body, target, task.meta)


def batch_packet(store: Store, tasks: Sequence[Task]) -> Packet:
    """Build one packet for several tasks of one kind, with one prompt and one answer."""
    first = tasks[0]
    shape = answers.outline(KINDS[first.kind].shape).replace("{", '{"task": 1, ', 1)
    parts = (f"--- task {number} ---\n{task.material}" for number, task in enumerate(tasks, 1))
    body = "\n\n".join([instructions(store, first), "Give one answer for each task, with its number.", *parts])
    target = Target(ticket=issue_ticket(store, [task.target for task in tasks]))
    meta = {"tasks": [{"task": number, **task.meta} for number, task in enumerate(tasks, 1)]}
    return _build_packet(first.kind, counted(len(tasks), "task"), f'{{"answers": [{shape}]}}', body, target, meta)


def several(store: Store, tasks: Iterable[Task], otherwise: str) -> Packet:
    """Join the packets of these tasks. With no tasks, return the message `otherwise`."""
    packets = [packet(store, task) for task in tasks]
    if not packets:
        return Packet(None, otherwise)
    if len(packets) == 1:
        return packets[0]
    text = "\n\n".join(each.text for each in packets)
    return Packet(packets[0].kind, text, {"packets": [each.meta for each in packets]})


def _build_packet(kind: str, title: str, shape: str, body: str, target: Target, meta: dict[str, Any]) -> Packet:
    arguments = msgspec.to_builtins(target)
    flags = []
    for key, value in arguments.items():
        flags += [f"--{key}", str(value)]
    out_file = f"{FOLDER}/cache/{kind}_{text_hash(' '.join(flags), 4)}.json"
    command = shlex.join(["growmos", "apply", kind, out_file, *flags])
    text = (
        f"=== growmos task packet: {kind} · {one_line(title, 200)} ===\n"
        f"Answer with JSON of this shape:\n{shape}\n"
        f"Write it to {out_file} (or give `-` as the file and pipe it in), then run:\n\n"
        f"    {command}\n\n{body}"
    )
    return Packet(
        kind,
        text,
        {
            **meta,
            "apply": command,
            "arguments": arguments,
            "out_file": out_file,
            "tokens": count_tokens(text),
        },
    )
