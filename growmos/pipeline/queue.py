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
from growmos.pipeline.resolution import resolution_tasks
from growmos.pipeline.reviews import review_tasks
from growmos.pipeline.sources import record_page_anchors, refresh_harvest
from growmos.pipeline.triggers import trigger_tasks
from growmos.projections.snapshots import snapshot

BATCH_CHARS = 16_000
BATCH_TASKS = 16
_DECISION = re.compile(r"(?:^|/)\.?(?:adrs?|(?:architecture[-_])?decisions?(?:[-_]records)?)(?:/|[-_]?\d)", re.I)


def _turn(ref: str) -> int:
    """What tells most about a project is read first, since the daily cap may cut the queue short."""
    if ref.lower().partition(".")[0] == "readme":
        return 0
    if _DECISION.search(ref):
        return 1
    return 3 if lesser_role(ref) == "changelog" else 2


class Queue:
    def __init__(self, library: Library, *, force: bool = False) -> None:
        self.library = library
        self.force = force
        self.capped = 0

    @classmethod
    def after_scan(cls, store: Store, *, force: bool = False) -> "Queue":
        if store.at is not None:
            raise GrowmosError("the past has no work waiting", "leave out `at`")
        refresh_harvest(store)
        library = Library(store, snapshot(store))
        if writer.append(store, [*library.reconcile(), *record_page_anchors(library)]):
            library = Library(store, snapshot(store))
        return cls(library, force=force)

    def stages(self) -> Iterator[Iterator[Task]]:
        # What is served and may be wrong comes before what is only missing.
        yield drift_tasks(self.library)
        yield pair_tasks(self.library)
        yield judgment_tasks(self.library)
        yield trigger_tasks(self.library)
        yield self._extractions()
        yield resolution_tasks(self.library.store, self.library.graph)
        for tasks in (profile_tasks, page_tasks, gold_tasks, review_tasks):
            yield tasks(self.library)

    def _extractions(self) -> Iterator[Task]:
        cap = 0 if self.force else self.library.store.config().max_docs_per_run
        query = "SELECT DISTINCT ref FROM readings WHERE starts_with(written_at, ?) AND prompt <> ''"
        today = set(self.library.graph.column(query, dates.today()))
        pending = sorted(self.library.pending(), key=lambda each: _turn(each.document.ref))
        work = [(each, pending_tasks) for each in pending]
        for coverage, tasks in work + [(each, misquote_tasks) for each in misquoted(self.library)]:
            if cap and len(today) >= cap and coverage.document.ref not in today:
                self.capped += 1
            else:
                today.add(coverage.document.ref)
                yield from tasks(self.library, coverage)

    def nothing_left(self) -> str:
        if self.capped:
            return f"Today's cap is reached, and {counted(self.capped, 'document')} must wait: --force goes on."
        return "✓ up to date"


def next_packet(store: Store, *, force: bool = False, batch: bool = False) -> Packet:
    queue = Queue.after_scan(store, force=force)
    for stage in queue.stages():
        mine: list[Task] = []
        taken: list[tuple[Task, str]] = []
        for task in stage:
            if mine and sum(len(each.material) for each in [*mine, task]) > BATCH_CHARS:
                break
            other = lease(store, task)
            mine.append(task) if other is None else taken.append((task, other))
            if len(mine) == (BATCH_TASKS if batch else 1):
                break
        if not mine and taken:
            # A nameless caller may be the very agent that holds these, and must not be told that all is done.
            mine = [task for task, other in taken if force or not (other or holder(store))][:1]
            if not mine:
                waiting = f"Other agents hold all {counted(len(taken), 'task')} of this stage."
                return Packet(
                    None,
                    f"{waiting} A lease lasts {LEASE_SECONDS // 60} minutes; --force takes one over.",
                    {"leased": len(taken)},
                )
            store.warn("this packet was handed out a moment ago; if another agent has it, leave it to them")
        if mine:
            return batch_packet(store, mine) if batch else packet(store, mine[0])
    return Packet(None, queue.nothing_left(), {"capped": queue.capped} if queue.capped else {})
