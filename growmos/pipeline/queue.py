"""`next`: the work that waits, in order. A stage starts when the one before it is done."""

import re
from collections.abc import Iterator

from growmos.base import dates
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted
from growmos.documents.library import Library
from growmos.events import writer
from growmos.languages.roles import lesser_role
from growmos.pipeline.drifted import drift_tasks
from growmos.pipeline.extraction import pending_tasks
from growmos.pipeline.gold import gold_tasks
from growmos.pipeline.judgments import judgment_tasks
from growmos.pipeline.leases import LEASE_SECONDS, holder, lease
from growmos.pipeline.misquotes import misquote_tasks, misquoted
from growmos.pipeline.packets import Packet, Task, batch_packet, packet
from growmos.pipeline.pages import page_tasks
from growmos.pipeline.pairs import pair_tasks
from growmos.pipeline.profiles import profile_tasks
from growmos.pipeline.remarks import mining_tasks
from growmos.pipeline.resolution import resolution_tasks
from growmos.pipeline.reviews import review_tasks
from growmos.pipeline.shortlist import SOURCES
from growmos.pipeline.sources import record_page_anchors, refresh_harvest
from growmos.pipeline.triggers import trigger_tasks
from growmos.projections.snapshots import snapshot

BATCH_CHARS = 16_000
BATCH_TASKS = 16
_DECISION = re.compile(r"(?:^|/)\.?(?:adrs?|(?:architecture[-_])?decisions?(?:[-_]records)?)(?:/|[-_]?\d)", re.I)


def _reading_priority(ref: str) -> int:
    """Sort key: the README, decision records, other documents, changelogs. The daily cap may cut the rest."""
    if ref.lower().partition(".")[0] == "readme":
        return 0
    if _DECISION.search(ref):
        return 1
    return 3 if lesser_role(ref) == "changelog" else 2


class Queue:
    """The waiting tasks, by stage. `capped` counts the documents that the daily cap has held back so far."""

    def __init__(self, library: Library, *, force: bool = False) -> None:
        self.library = library
        self.force = force
        self.capped = 0

    @classmethod
    def after_scan(cls, store: Store, *, force: bool = False) -> "Queue":
        """Record what has changed in the repository, then return the queue."""
        if store.at is not None:
            raise GrowmosError("the past has no work waiting", "leave out `at`")
        refresh_harvest(store)
        library = Library(store, snapshot(store))
        if writer.append(store, [*library.reconcile(), *record_page_anchors(library)]):
            library = Library(store, snapshot(store))
        return cls(library, force=force)

    def stages(self, *, private: bool = False) -> Iterator[Iterator[Task]]:
        """Yield the tasks of each stage, lazily and in order. `private` adds those that quote a user's transcripts."""
        # What is served and may be wrong comes before what is only missing.
        yield drift_tasks(self.library)
        yield pair_tasks(self.library)
        yield judgment_tasks(self.library)
        yield trigger_tasks(self.library)
        yield mining_tasks(self.library.store, [each for each in SOURCES if private or each != "conversations"])
        yield self._extractions()
        yield resolution_tasks(self.library.store, self.library.graph)
        for tasks in (profile_tasks, page_tasks, gold_tasks, review_tasks):
            yield tasks(self.library)

    def _extractions(self) -> Iterator[Task]:
        """Yield tasks for unread text, then for misquoted text, within the daily cap on documents."""
        cap = 0 if self.force else self.library.store.config().max_docs_per_run
        query = "SELECT DISTINCT ref FROM readings WHERE starts_with(written_at, ?) AND prompt <> ''"
        today = set(self.library.graph.column(query, dates.today()))
        pending = sorted(self.library.pending(), key=lambda each: _reading_priority(each.document.ref))
        work = [(each, pending_tasks) for each in pending]
        work += [(each, misquote_tasks) for each in misquoted(self.library)]
        for coverage, tasks in work:
            if cap and len(today) >= cap and coverage.document.ref not in today:
                self.capped += 1
            else:
                today.add(coverage.document.ref)
                yield from tasks(self.library, coverage)

    def nothing_left(self) -> str:
        if self.capped:
            return f"Today's cap is reached, and {counted(self.capped, 'document')} must wait: --force ignores it."
        return "✓ up to date"


def next_packet(store: Store, *, force: bool = False, batch: bool = False) -> Packet:
    """Lease and return the next task, or with `batch` several of one stage."""
    queue = Queue.after_scan(store, force=force)
    for stage in queue.stages():
        leased: list[Task] = []
        held_by_others: list[tuple[Task, str]] = []
        for task in stage:
            if leased and sum(len(each.material) for each in [*leased, task]) > BATCH_CHARS:
                break
            other = lease(store, task)
            if other is None:
                leased.append(task)
            else:
                held_by_others.append((task, other))
            if len(leased) == (BATCH_TASKS if batch else 1):
                break
        if not leased and held_by_others:
            # A nameless caller may be the very agent that holds these, and must not be told that all is done.
            leased = [task for task, other in held_by_others if force or not (other or holder(store))][:1]
            if not leased:
                waiting = f"Other agents hold all {counted(len(held_by_others), 'task')} of this stage."
                return Packet(
                    None,
                    f"{waiting} A lease lasts {LEASE_SECONDS // 60} minutes; --force takes one over.",
                    {"leased": len(held_by_others)},
                )
            store.warn("this packet was handed out a moment ago; if another agent has it, leave it to them")
        if leased:
            return batch_packet(store, leased) if batch else packet(store, leased[0])
    return Packet(None, queue.nothing_left(), {"capped": queue.capped} if queue.capped else {})
