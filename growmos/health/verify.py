"""`verify`, `replay` and `compact`: check that the graph follows from the log, rebuild it, and trim the cache."""

import random
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from growmos.audit.removals import removals
from growmos.base import cache_folders, git
from growmos.base.result import Message, Result
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.documents.library import Library
from growmos.events import envelope
from growmos.events.envelope import Event
from growmos.events.files import EVENTS_PATH, Problem, copies
from growmos.events.ids import short
from growmos.events.notes import Notes
from growmos.pipeline.sources import describe_followed
from growmos.projections.digest import state_digest
from growmos.projections.snapshots import Reorder, Snapshot, distrust_cache, located, snapshot
from growmos.projections.sweeping import empty_cache, sweep

_MAX_SHOWN = 50


class Replayed(Result):
    """The size of the log, and the digest of the graph that was rebuilt from it."""

    events: int
    digest: str

    def render(self) -> str:
        return f"✓ replayed {counted(self.events, 'event')}\ndigest {self.digest}"


class Verification(Result):
    """What `verify` found."""

    ok: bool
    events: int
    digest: str
    problems: list[Problem]

    def failed(self) -> bool:
        return not self.ok

    def render(self) -> str:
        if self.ok:
            return (
                f"✓ {counted(self.events, 'event')} verified; the cached, cold and shuffled replays agree\n"
                f"digest {self.digest}"
            )
        lines = [f"✗ {one_line(str(problem))}" for problem in self.problems[:_MAX_SHOWN]]
        lines.append(f"{counted(len(self.problems), 'problem')} in {counted(self.events, 'event')}")
        if any(problem.needs_upgrade for problem in self.problems):
            lines.append("hint: upgrade growmos to read the events of a newer format; leave their files as they are")
        if any(problem.file.startswith(EVENTS_PATH) and not problem.needs_upgrade for problem in self.problems):
            lines.append(
                "hint: `git log -- FILE` finds a good copy, and `git restore --source=COMMIT FILE` brings it back"
            )
        return "\n".join(lines)


def _count_events(graph: Snapshot) -> int:
    return int(graph.value("SELECT count(*) FROM log"))


def replay(store: Store) -> Replayed:
    """Rebuild the graph from the whole log."""
    graph = located(store).rebuild()
    store.warn(*map(str, graph.manifest.problems[:_MAX_SHOWN]))
    if graph.manifest.problems:  # Results cached before the damage would go on hiding it.
        graph.close()
        empty_cache(store)
        graph = snapshot(store.quiet())
    return Replayed(_count_events(graph), state_digest(graph))


def compact(store: Store) -> Message:
    """Delete all snapshots but the current one, and the caches of repositories that are gone. The log is untouched."""
    snapshot(store)
    freed = sweep(store, keep=1) + cache_folders.remove(cache_folders.abandoned())
    return Message(f"✓ freed {freed / 1e6:.1f} MB of cache; the log is as it was")


def _shuffled(events: Iterable[Event]) -> list[Event]:
    every = list(events)
    random.Random(len(every)).shuffle(every)
    return every


def verify(
    store: Store,
    *,
    base: str | None = None,
    expect: str | None = None,
    fresh: bool = False,
    allow_removed: bool = False,
) -> Verification:
    """Read the whole log, and check that the cached, cold and shuffled replays agree.

    `base` also checks that no event was removed since that ref, `expect` that the graph has that digest, and `fresh`
    that no document awaits extraction.
    """
    cached = snapshot(store.quiet())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:

        def replayed(name: str, reorder: Reorder) -> Snapshot:
            # With the same list of files, since another process may be writing meanwhile.
            elsewhere = Store(Path(folder, name), track=store.track)
            return Snapshot(elsewhere, cached.files, cached.cutoff, cached.suppressed, cached.names).rebuild(reorder)

        cold = replayed("cold", iter)
        digest = state_digest(cold)
        events = _count_events(cold)
        problems = list(cold.manifest.problems)
        if state_digest(replayed("shuffled", _shuffled)) != digest:
            problems.append(Problem("", 0, "a shuffled replay gives another graph, which is a bug in growmos"))
        if not problems and state_digest(cached) != digest:
            problems.append(Problem("", 0, "the cached snapshot differs from the log: run `growmos replay`"))
        problems += _redacted_leftovers(store, cold)
        if base is not None:
            problems += _removed_events(store, cold, base, allow_removed)
    if expect is not None and expect.strip() != digest:
        problems.append(Problem("", 0, f"the digest is {digest}, not {expect.strip()}"))
    if fresh:
        problems += _unextracted_documents(Library(store, cached))
    distrust_cache(store, cached, cold.manifest.problems)
    return Verification(not problems, events, digest, problems)


def _redacted_leftovers(store: Store, graph: Snapshot) -> Iterator[Problem]:
    """Yield the log's lines and the change notes that still hold a redacted event."""
    redacted = graph.manifest.redacted
    for name, number, line in copies(graph.files, set(redacted)):
        event = short(envelope.id_of(line))
        yield Problem(f"{EVENTS_PATH}/{name}", number, f"redacted, but still here: run `growmos redact {event}`")
    if store.at is None:
        for note, event in Notes(store).quoting(redacted):
            yield Problem(note.path, 0, f"quotes a redacted event: run `growmos redact {event}`")


def _removed_events(store: Store, graph: Snapshot, base: str, allow_removed: bool) -> list[Problem]:
    """Return the removals from the log since `base`. Those that are reverts, or allowed, only give a warning."""
    since = git.merge_base(store.root, base, store.at) if store.at else git.working_tree_base(store.root, base)
    allowed = []
    refused = []
    for problem, is_reverted in removals(store, since, graph):
        if is_reverted or allow_removed:
            allowed.append(f"allowed: {problem}")
        else:
            refused.append(problem)
    store.warn(*allowed[:_MAX_SHOWN])
    return refused


def _unextracted_documents(library: Library) -> Iterator[Problem]:
    if library.store.at is None:
        for event in library.reconcile():
            yield Problem("", 0, f"{describe_followed(event)} (run `growmos scan`)")
    for coverage in library.pending():
        yield Problem(coverage.document.ref, coverage.pending()[0].line, "not extracted yet (run `growmos next`)")
