"""The MCP tools. Their signatures are their schemas, and every word of a description costs each agent tokens."""

import inspect
import json
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

from growmos.across import asking, querying
from growmos.audit import diff as diffs
from growmos.audit import log as logs
from growmos.audit import why as stories
from growmos.base.parameters import LOG_LIMIT
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.corrections import operations as corrections
from growmos.delivery import context as briefs
from growmos.drift import operation as drifting
from growmos.graph import journal as journals
from growmos.graph.writing import statements
from growmos.health.status import status
from growmos.lessons import editing, priming, recording
from growmos.pipeline import answers, queue, reviews
from growmos.pipeline import apply as applying
from growmos.pipeline.packets import Packet, Target
from growmos.retrieval import sql as queries
from growmos.retrieval.code import lookup
from growmos.retrieval.code import scope as scoping
from growmos.retrieval.facts import check as checks
from growmos.retrieval.facts import show
from growmos.retrieval.search import search
from growmos.review.operation import review
from growmos.scopes.personal import chosen_store

Function = TypeVar("Function", bound=Callable[..., Result])
Effect = Literal["reads", "compares", "writes", "ends"]


class Tool(NamedTuple):
    """One MCP tool."""

    function: Callable[..., Result]
    # One that "reads" takes `at`. One that "compares" reads too, but names its own moments.
    effect: Effect
    description: str
    parameters: list[inspect.Parameter]


TOOLS: dict[str, Tool] = {}
# Every request to a model carries the tools' descriptions, so set-ups ask for one of these.
TOOL_SETS = {
    "lessons": [f"growmos_{name}" for name in ("ask", "record", "edit_lesson", "unlink", "review")],
    "core": [f"growmos_{name}" for name in ("ask", "check", "record", "link", "unlink", "next", "apply")],
}


def offer(name: str, effect: Effect, function: Callable[..., Result], description: str, *only: str) -> None:
    """Register a function as a tool, with its required parameters and the optional ones named in `only`."""
    _, *parameters = inspect.signature(function, eval_str=True).parameters.values()
    taken = [each for each in parameters if each.default is each.empty or each.name in only]
    TOOLS[f"growmos_{name}"] = Tool(function, effect, description, taken)


def tool(effect: Effect) -> Callable[[Function], Function]:
    """Register a wrapper as a tool. Its docstring is the description."""

    def register(function: Function) -> Function:
        every = inspect.signature(function).parameters
        offer(function.__name__.rstrip("_"), effect, function, " ".join((function.__doc__ or "").split()), *every)
        return function

    return register


_ASK = (
    "Search docs, code, lessons, facts and commits by question, error or trace. A path: what to know before editing. "
    '`repos` ["all"] adds linked ones.'
)
_QUERY = "Cited facts about this project that bear on a question, best first."
_PRIME = "Conventions, pitfalls and decisions for the files you are about to change."
_JOURNAL = "Leave a note, decision, risk or todo for whoever comes next."

offer("context", "reads", briefs.context, "The brief: recent changes, hubs, journal, pending work. Read it first.")
offer("ask", "reads", asking.ask, _ASK, "budget", "limit", "kinds", "paths", "repos")
offer("query", "reads", querying.query, _QUERY, "seeds", "hops", "budget", "repos")
offer("entity", "reads", show.show, "An entity with its profile and edges, or an edge by id.")
offer("check", "reads", checks.check, 'Check claims, one "(A) --[predicate]--> (B)" a line, or prose.')
offer("prime", "reads", priming.prime, _PRIME, "files", "domains", "budget")
offer("code_scope", "compares", scoping.scope, "The source, call flows and knowledge that bear on a task.", "budget")
offer("code_impact", "compares", lookup.impact, "Callers and knowledge that editing a symbol or file affects.", "depth")
offer("drift", "compares", drifting.drift, "Knowledge and documents that the code now contradicts.")
offer(
    "review", "compares", review, "What your change breaks or puts in doubt, and how to settle it.", "base", "fail_on"
)
offer("journal", "writes", journals.add_entry, _JOURNAL, "author", "kind", "files")
offer("undo", "ends", corrections.undo, "Take back a write, by event id.", "reason")
offer("search", "reads", search, "Find entities, lessons and notes by word.", "limit")
offer("status", "reads", status, "Show the graph's health and the work that waits.")


def _for_mcp(packet: Packet) -> Packet:
    """Add to a packet how to answer it through MCP."""
    if packet.kind:
        arguments = json.dumps({"kind": packet.kind, **packet.meta["arguments"]}, ensure_ascii=False)
        packet.text += f"\n\nOr call growmos_apply with the answer as `payload`, and {arguments}"
    return packet


@tool("reads")
def sample(store: Store) -> Result:
    """A random entity to review against its sources."""
    return _for_mcp(reviews.sample(store))


@tool("compares")
def diff(store: Store, old: str = "HEAD", new: str | None = None) -> Result:
    """How the graph changed between git refs; `new` defaults to the working tree."""
    return diffs.diff(store, old, new)


@tool("reads")
def log(
    store: Store,
    entity: str | None = None,
    kind: str | None = None,
    by: str | None = None,
    since: str | None = None,
    limit: int = LOG_LIMIT.default,
) -> Result:
    """Events, newest first."""
    return logs.log(store, limit=limit, kind=[kind] if kind else [], by=by, since=since, entity=entity, oneline=True)


@tool("reads")
def why(store: Store, subject: str) -> Result:
    """The evidence and history of an edge id or entity."""
    return stories.why(store, subject)


@tool("reads")
def sql(store: Store, query: str) -> Result:
    """Read-only DuckDB over entities, relations, claims, mentions, events…"""
    return queries.sql(store, query, limit=200, seconds=10)


@tool("compares")
def code_lookup(store: Store, symbol: str, relation: str | None = None) -> Result:
    """A symbol's source, or a relation: where-defined, who-calls, what-calls."""
    return lookup.query(store, relation, symbol) if relation else lookup.get(store, [symbol])


@tool("writes")
def remember(store: Store, name: str, type: str, description: str = "", source: str | None = None) -> Result:
    """Record an entity."""
    return statements.remember(store, name, type, description, source)


@tool("writes")
def link(store: Store, source: str, predicate: str, target: str, provenance: str | None = None) -> Result:
    """Record a fact. `provenance` is where it is known from."""
    return statements.link(store, source, predicate, target, source=provenance)


@tool("writes")
def record(
    store: Store,
    domain: str,
    text: str,
    type: str = "convention",
    files: tuple[str, ...] = (),
    about: tuple[str, ...] = (),
    fields: dict[str, Any] | None = None,
    when: tuple[str, ...] = (),
    forbid: tuple[str, ...] = (),
    forbid_command: tuple[str, ...] = (),
    scope: tuple[str, ...] = (),
    personal: bool = False,
    everywhere: bool = False,
) -> Result:
    """Record a lesson: convention, pitfall, pattern, failure (fields.resolution), decision (fields.rationale).
    Add regexes for one line: `when` for code it governs, `forbid` or `forbid_command` to deny. `scope`: file globs.
    """
    given = {"domain": domain, "text": text, "type": type, "files": list(files), "about": list(about)}
    triggers = {"when": when, "forbid": forbid, "forbid_command": forbid_command, "scope": scope}
    given |= {name: list(values) for name, values in triggers.items() if values}
    return recording.record(chosen_store(store, personal=personal, everywhere=everywhere), [given | (fields or {})])


@tool("writes")
def edit_lesson(
    store: Store,
    id: str,
    when: list[str] | None = None,
    forbid: list[str] | None = None,
    forbid_command: list[str] | None = None,
    scope: list[str] | None = None,
    fields: dict[str, Any] | None = None,
) -> Result:
    """Replace a lesson's triggers, or `fields` such as content and files. An empty list takes one out."""
    triggers = {"when": when, "forbid": forbid, "forbid_command": forbid_command, "scope": scope}
    given = {name: values for name, values in triggers.items() if values is not None}
    return editing.edit(store, id, given | (fields or {}))


@tool("writes")
def next_(store: Store, force: bool = False, batch: bool = False) -> Result:
    """The next task packet that grows the graph. Answer it with growmos_apply."""
    return _for_mcp(queue.next_packet(store, force=force, batch=batch))


@tool("writes")
def apply(
    store: Store,
    kind: str,
    payload: dict[str, Any] | str,
    source: str | None = None,
    chunk: int | None = None,
    blocks: str | None = None,
    partial: bool = False,
    type: str | None = None,
    entity: str | None = None,
    ticket: str | None = None,
) -> Result:
    """Submit a packet's answer, with the arguments that the packet gives."""
    value = answers.parse_answer(payload if isinstance(payload, str) else json.dumps(payload))
    target = Target(source, chunk, blocks, partial, type, entity, reviewer=store.actor(), ticket=ticket)
    return applying.apply(store, kind, value, target)


@tool("ends")
def unlink(store: Store, edge: str, reason: str = "") -> Result:
    """Take out a wrong fact or lesson, by its id."""
    return corrections.unlink(store, edge, reason=reason)
