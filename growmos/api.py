"""The Python API: the same operations that the command line and the MCP server call."""

import warnings
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from growmos.across.asking import ask
from growmos.across.indexing import index
from growmos.across.querying import query
from growmos.across.sql import sql
from growmos.audit.changes import Diff
from growmos.audit.diff import diff
from growmos.audit.log import Log, log
from growmos.audit.why import Story, why
from growmos.base.errors import GrowmosError
from growmos.base.parameters import (
    ASK_BUDGET,
    ASK_LIMIT,
    CONTEXT_BUDGET,
    IMPACT_DEPTH,
    LOG_LIMIT,
    REVIEW_LEVELS,
    SCOPE_BUDGET,
    SEARCH_LIMIT,
    SQL_LIMIT,
)
from growmos.base.store import Store, open_store
from growmos.corrections.operations import Corrected, undo, unlink
from growmos.delivery.context import context
from growmos.drift.operation import Drift, drift
from growmos.exchange.graph_json import Export, export
from growmos.graph.journal import Journalled, add_entry
from growmos.graph.writing.statements import Linked, Remembered, link, remember
from growmos.health.reports import Status
from growmos.health.status import status
from growmos.health.verify import Verification, verify
from growmos.index import symbols
from growmos.lessons.priming import Primer, prime
from growmos.lessons.recording import Recorded, record
from growmos.pipeline.answers import parse_answer
from growmos.pipeline.apply import Applied, apply
from growmos.pipeline.packets import Packet, Target
from growmos.pipeline.queue import next_packet
from growmos.retrieval.ask.operation import Asked
from growmos.retrieval.code import lookup
from growmos.retrieval.code.scope import Scope, scope
from growmos.retrieval.facts.check import Verdict, check
from growmos.retrieval.facts.query import Answer
from growmos.retrieval.facts.show import EntityCard, show_entity
from growmos.retrieval.indexing import Indexed
from growmos.retrieval.search import Hit, search
from growmos.review.operation import review
from growmos.review.report import Review
from growmos.scopes.personal import chosen_store, personal_stores
from growmos.scopes.selection import open_searchable
from growmos.setup.settings import create_store

Several = str | PathLike[str] | Sequence[str | PathLike[str]]


def _as_list(given: Several) -> list[str]:
    """Return one string or path, or several, as a list of strings."""
    if isinstance(given, str | PathLike):
        return [fspath(given)]
    return [fspath(item) for item in given]


def _one_or_three(*given: str | None) -> list[str]:
    words = [word for word in given if word is not None]
    if len(words) == 2:
        raise GrowmosError("two words name no edge", "give its id, or A, the predicate and B")
    return words


class Memory:
    """A repository's knowledge graph. Results have the fields of `--json`, and `render()` gives their text.

    Failures raise `GrowmosError`, and what the command line warns of goes to `warnings`.
    A budget or limit out of bounds is brought to the nearest one within them, with a warning.
    Use one `Memory` per thread.
    """

    def __init__(self, path: str | PathLike[str] = ".", *, at: str | None = None, need_store: bool = True) -> None:
        """Open the store in or above `path`: as it is, or read-only `at` a git ref, a date or an event.

        With `need_store=False` any git repository will do, for `ask`, `index` and personal memory.
        """
        opened = open_store(Path(path)) if need_store else open_searchable(Path(path))
        self._opened = opened.replace(at=at, on_warning=warnings.warn)

    @classmethod
    def init(cls, path: str | PathLike[str] = ".", *, preset: str = "software") -> "Memory":
        """Open the store in `path`, making it first if need be."""
        return cls(create_store(Path(path), preset)[0].root)

    @property
    def _repository(self) -> Store:
        """The repository, which may have no store. Each call may repeat the warnings of earlier ones."""
        if self._opened.outside:  # It may have a store by now.
            self._opened.outside = open_searchable(self._opened.root).outside
        return self._opened.replace(warned=set())

    @property
    def _store(self) -> Store:
        repository = self._repository
        return open_store(repository.root) if repository.outside else repository

    @property
    def _memory(self) -> Store:
        """The store, or else a repository without one for which the user has personal memory."""
        repository = self._repository
        return repository if personal_stores(repository) else self._store

    @property
    def _current_store(self) -> Store:
        """The store, for operations that read the working tree and so cannot run `at` a past state."""
        if self._opened.at is not None:
            raise GrowmosError("the past has no working tree to read", "open a Memory without `at`")
        return self._store

    def ask(
        self,
        question: str | PathLike[str],
        *,
        budget: int = ASK_BUDGET.default,
        limit: int = ASK_LIMIT.default,
        kinds: str | Sequence[str] = (),
        paths: Several = (),
        repos: str | Sequence[str] = (),
    ) -> Asked:
        """Return the passages that answer a question, or what to know before changing a path.

        `repos` names the repositories to search, as `--repo` does, and so it does in `index`, `query` and `sql`.
        """
        options: dict[str, Any] = {"kinds": _as_list(kinds), "paths": _as_list(paths), "repos": _as_list(repos)}
        return ask(self._repository, fspath(question), budget=budget, limit=limit, **options)

    def index(self, *, rebuild: bool = False, repos: str | Sequence[str] = ()) -> Indexed:
        """Fetch the embedding model if need be, and finish all indexing."""
        return index(self._repository, rebuild=rebuild, repos=_as_list(repos))

    def remember(self, name: str, type: str, description: str = "", *, source: str | None = None) -> Remembered:
        """Record an entity, or set the description of a known one."""
        return remember(self._store, name, type, description, source)

    def link(
        self,
        a: str,
        predicate: str,
        b: str,
        *,
        type_a: str | None = None,
        type_b: str | None = None,
        source: str | None = None,
        start: str | None = None,
        end: str | None = None,
    ) -> Linked:
        """Record the fact that `a` `predicate` `b`. `start` and `end` are the year, month or day of its period."""
        return link(self._store, a, predicate, b, type_a=type_a, type_b=type_b, source=source, start=start, end=end)

    def journal(
        self,
        text: str,
        *,
        author: str | None = None,
        kind: str | None = None,
        files: Several = (),
        personal: bool = False,
        everywhere: bool = False,
    ) -> Journalled:
        """Add a note to the journal: the team's, or with `personal` or `everywhere` the user's own."""
        store = chosen_store(self._repository, personal=personal, everywhere=everywhere)
        return add_entry(store, text, author, kind, _as_list(files))

    def record(
        self,
        domain: str,
        text: str | None = None,
        *,
        type: str = "convention",
        personal: bool = False,
        everywhere: bool = False,
        **fields: Any,
    ) -> Recorded:
        """Record a lesson. `fields` are named as the flags of `growmos record` are.

        `when`, `forbid` and `forbid_command` each take one pattern or a list of them.
        """
        for key in ("files", "directories", "scope"):
            if fields.get(key) and not isinstance(fields[key], str):  # A string is split at commas, as the flag is.
                fields[key] = _as_list(fields[key])
        store = chosen_store(self._repository, personal=personal, everywhere=everywhere)
        return record(store, [{"domain": domain, "text": text, "type": type, **fields}])

    def prime(self, *domains: str, files: Several = (), budget: int | None = None) -> Primer:
        """Return the lessons for these domains or files, best first. By default, those for the changed files."""
        return prime(self._memory, domains, files=_as_list(files), budget=budget)

    def unlink(self, edge: str, predicate: str | None = None, b: str | None = None, *, reason: str = "") -> Corrected:
        """Remove an edge, given by its id or by the three arguments of `link`."""
        return unlink(self._store, *_one_or_three(edge, predicate, b), reason=reason)

    def undo(self, event: str, *, reason: str = "") -> Corrected:
        """Undo an event, and every other event of the same write."""
        return undo(self._store, event, reason)

    def next(self, *, batch: bool = False, force: bool = False) -> Packet:
        """Return the next task packet for an agent. Its `kind` is None when there is no work."""
        return next_packet(self._store, batch=batch, force=force)

    def apply(self, packet: Packet, answer: str | dict[str, Any]) -> Applied:
        """Check and save the answer to a packet from `next`, given as JSON text or parsed."""
        value = parse_answer(answer) if isinstance(answer, str) else answer
        return apply(self._store, packet.kind or "", value, Target(**packet.meta.get("arguments", {})))

    def query(
        self,
        question: str,
        *,
        seeds: str | Sequence[str] = (),
        hops: int | None = None,
        max_triples: int | None = None,
        budget: int | None = None,
        repos: str | Sequence[str] = (),
    ) -> Answer:
        """Answer a question with cited facts from the graph, best first."""
        return query(
            self._store,
            question,
            seeds=_as_list(seeds),
            hops=hops,
            max_triples=max_triples,
            budget=budget,
            repos=_as_list(repos),
        )

    def search(self, text: str, *, limit: int = SEARCH_LIMIT.default) -> list[Hit]:
        """Find entities, lessons and notes by word."""
        return search(self._store, text, limit).hits

    def check(self, text: str) -> list[Verdict]:
        """Check claims such as "(A) --[calls]--> (B)" against the graph."""
        return check(self._store, text).verdicts

    def context(self, *, budget: int = CONTEXT_BUDGET.default) -> str:
        """Return the brief: what an agent should know before it starts work."""
        return context(self._memory, budget).text

    def entity(self, name: str) -> EntityCard:
        """Return an entity, given by name or id, with its edges."""
        return show_entity(self._store, name)

    def status(self) -> Status:
        """Return the graph's health and the pending work."""
        return status(self._store)

    def sql(
        self, query: str, *, limit: int = SQL_LIMIT.default, repos: str | Sequence[str] = ()
    ) -> list[dict[str, Any]]:
        """Run a read-only DuckDB query over the graph's tables, and return a dict for each row."""
        return sql(self._store, query, limit=limit, repos=_as_list(repos)).payload()

    def export(self) -> Export:
        """Return the whole graph, as `growmos export` writes it."""
        return export(self._store)

    def diff(self, old: str = "HEAD", new: str | None = None) -> Diff:
        """Return how the graph changed from `old` to `new`, which by default is the state that was opened."""
        if ".." not in old:  # A range names both of its ends.
            new = new or self._opened.at
        return diff(self._store, old, new)

    def log(
        self,
        *,
        limit: int = LOG_LIMIT.default,
        kind: str | Sequence[str] = (),
        by: str | None = None,
        since: str | None = None,
        until: str | None = None,
        entity: str | None = None,
    ) -> Log:
        """Return the events that match every filter, newest first, in the result's `events`."""
        return log(self._store, limit=limit, kind=_as_list(kind), by=by, since=since, until=until, entity=entity)

    def why(self, subject: str, predicate: str | None = None, b: str | None = None) -> Story:
        """Return the evidence and history of an entity, a lesson, or an edge given as in `unlink`."""
        return why(self._store, *_one_or_three(subject, predicate, b))

    def drift(self, *, fix: bool = False, accept: str | Sequence[str] = ()) -> Drift:
        """Find anchors whose code changed, and documents that the repository contradicts."""
        return drift(self._current_store, fix=fix, accept=_as_list(accept))

    def review(self, base: str | None = None, *, fail_on: str = REVIEW_LEVELS[0], judge: bool = False) -> Review:
        """Check the working tree's change since its merge base with `base`. `judge` asks the configured model."""
        if judge:
            from growmos.pipeline.headless.judging import judged_review

            return judged_review(self._current_store, base, fail_on=fail_on)
        return review(self._current_store, base, fail_on=fail_on)

    def code_index(self, *, rebuild: bool = False) -> symbols.Indexed:
        """Bring the index of symbols up to date."""
        return symbols.build(self._current_store, rebuild=rebuild)

    def code_scope(self, task: str, *, budget: int = SCOPE_BUDGET.default) -> Scope:
        """Return the source code, call flows and knowledge that are relevant to a task."""
        return scope(self._current_store, task, budget)

    def code_get(self, *ids: str) -> lookup.Sources:
        """Return the source of symbols, given by id, name or FILE:LINE."""
        return lookup.get(self._current_store, ids)

    def code_query(self, relation: str, symbol: str) -> lookup.Answer:
        """Look up a symbol. `relation` is where-defined, who-calls or what-calls."""
        return lookup.query(self._current_store, relation, symbol)

    def code_impact(self, target: str | PathLike[str], *, depth: int = IMPACT_DEPTH.default) -> lookup.Impact:
        """Return the callers and knowledge that a change to a symbol or file would touch."""
        return lookup.impact(self._current_store, fspath(target), depth)

    def verify(self, *, base: str | None = None) -> Verification:
        """Check the log's hashes and its replay. With `base`, also that no event was removed since that ref."""
        return verify(self._store, base=base)
