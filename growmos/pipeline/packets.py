"""A packet is a task that stands alone: the prompt, the material, the answer's shape and the command that takes it."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import FOLDER, Store
from growmos.base.text import count_tokens, counted, one_line
from growmos.documents.prompts import prompt
from growmos.formats.blocks import text_hash
from growmos.pipeline import answers

# Each kind's prompt, and the shape of its answer.
KINDS: dict[str, tuple[str, type]] = {
    "extraction": ("extraction", answers.ExtractionAnswer),
    "drift": ("drift", answers.DriftAnswer),
    "pair": ("pair", answers.PairAnswer),
    "judgment": ("judgment", answers.JudgmentAnswer),
    "triggers": ("triggers", answers.TriggersAnswer),
    "resolution": ("resolution", answers.ResolutionAnswer),
    "profile": ("profile", answers.ProfileAnswer),
    "page": ("page", answers.PageAnswer),
    "gold": ("gold-labels", answers.GoldAnswer),
    "review": ("node-review", answers.ReviewAnswer),
    "compaction": ("compaction", answers.CompactionAnswer),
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
    # The names that a resolution packet showed, or the added lines of a judgment packet. Too many
    # for a command line, they travel by ticket.
    names: list[str] | None = None


class Task(msgspec.Struct):
    kind: str
    title: str
    target: Target
    material: str
    # What all tasks of this kind share, said once in a packet.
    preamble: str = ""
    meta: dict[str, Any] = {}


class Packet(Result):
    kind: str | None
    text: str
    meta: dict[str, Any] = {}

    def render(self) -> str:
        return self.text


def issue_ticket(store: Store, targets: Sequence[Target]) -> str:
    ticket = text_hash(msgspec.json.encode(targets).decode(), 5)
    store.keep(f"tickets/{ticket}.json", targets)
    return ticket


def redeem_ticket(store: Store, ticket: str) -> list[Target]:
    targets = store.recall(f"tickets/{ticket}.json", list[Target]) if ticket.isalnum() else None
    if not targets:
        raise GrowmosError(f"this checkout's cache has no packet {ticket!r}", "run `growmos next` for a new one")
    return targets


def instructions(store: Store, task: Task) -> str:
    return "\n\n".join(filter(None, (prompt(store, KINDS[task.kind][0]), task.preamble)))


def packet(store: Store, task: Task) -> Packet:
    target = task.target
    if target.names is not None:
        target = Target(type=target.type, ticket=issue_ticket(store, [target]))
    body = f"{instructions(store, task)}\n\n{task.material}"
    return _assembled(task.kind, task.title, answers.outline(KINDS[task.kind][1]), body, target, task.meta)


def batch_packet(store: Store, tasks: Sequence[Task]) -> Packet:
    """Several tasks of one kind, under one prompt and with one answer."""
    first = tasks[0]
    shape = answers.outline(KINDS[first.kind][1]).replace("{", '{"task": 1, ', 1)
    parts = (f"--- task {number} ---\n{task.material}" for number, task in enumerate(tasks, 1))
    body = "\n\n".join([instructions(store, first), "Give one answer for each task, with its number.", *parts])
    target = Target(ticket=issue_ticket(store, [task.target for task in tasks]))
    meta = {"tasks": [{"task": number, **task.meta} for number, task in enumerate(tasks, 1)]}
    return _assembled(first.kind, counted(len(tasks), "task"), f'{{"answers": [{shape}]}}', body, target, meta)


def several(store: Store, tasks: Iterable[Task], otherwise: str) -> Packet:
    """A packet for each task, one after another."""
    packets = [packet(store, task) for task in tasks]
    if len(packets) < 2:
        return packets[0] if packets else Packet(None, otherwise)
    text = "\n\n".join(each.text for each in packets)
    return Packet(packets[0].kind, text, {"packets": [each.meta for each in packets]})


def _assembled(kind: str, title: str, shape: str, body: str, target: Target, meta: dict[str, Any]) -> Packet:
    arguments = msgspec.to_builtins(target)
    flags = [word for key, value in arguments.items() for word in (f"--{key}", str(value))]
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
