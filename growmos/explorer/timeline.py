"""The page's content with its recent commits. What was worked out for a commit is cached, since it never changes."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from growmos.base import git, tracking
from growmos.base.cache import Check, Table, cached
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.commits.position import head
from growmos.documents.library import Library
from growmos.events.files import EVENTS_PATH, CommittedFiles
from growmos.explorer.content import Content, Moment, State, Step
from growmos.explorer.effects import Today, today_of
from growmos.explorer.state import state_of
from growmos.graph.names import find_name
from growmos.lessons import reading
from growmos.projections.snapshots import Snapshot, snapshot

# A commit costs a snapshot the first time, so a large graph gets fewer. The page keeps moments in 31 bits.
MOST_COMMITS = 12
FEWEST_COMMITS = 2
_ROWS_OF_HISTORY = 200_000
_ROW_COUNT = """SELECT (SELECT count(*) FROM entities) + (SELECT count(*) FROM relations)
    + (SELECT count(*) FROM records) + (SELECT count(*) FROM journal)"""


def _step_back(earlier: State, later: State) -> Step:
    differing = [row for key, row in earlier.rows.items() if later.rows.get(key) != row]
    absent = [key for key in later.rows if key not in earlier.rows]
    return Step(earlier.health, differing, absent)


def _as_one_step(first: Step, second: Step, start: State) -> Step:
    """Return the step that goes as far back from `start` as these two do, one after the other."""
    rows = {row.id: row for row in first.rows + second.rows}
    for key in second.absent:
        rows.pop(key, None)
    absent = [key for key in first.absent + second.absent if key in start.rows and key not in rows]
    return Step(second.health, list(rows.values()), absent)


class _Past:
    """The states of commits, and the steps between them."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._check = Check(store)
        self._table = Table(store, "explorer/state", tuple[str, State], self._check)
        with tracking.recording() as self._reads:
            # The commit whose state was worked out last, and that state.
            self._latest = self._table.find("")
        self._kept_commit = self._latest[0] if self._latest else None

    def latest(self) -> State | None:
        return self._latest[1] if self._latest else None

    def state(self, commit: Commit) -> State:
        if self._latest is None or self._latest[0] != commit.id:
            # Another thread is using the snapshots that are open.
            then = self.store.quiet(at=commit.id, opened={})
            with tracking.recording() as reads:
                self._latest = commit.id, state_of(then, snapshot(then), self.latest())
            self._reads |= reads  # Each state takes rows over from the one before.
        tracking.add(self._reads)
        return self._latest[1]

    def step(self, earlier: Commit, later: Commit) -> Step:
        def compute() -> Step:
            return _step_back(self.state(earlier), self.state(later))

        return cached(self.store, f"explorer/{earlier.id[:20]}-{later.id[:20]}", Step, compute, check=self._check)

    def keep(self) -> None:
        """Save the latest state for the next run to start from. States are large, so no other is kept."""
        if self._latest and self._latest[0] != self._kept_commit:
            with self._table:
                self._table.put("", self._latest, self._reads)


def _commits(store: Store) -> list[Commit]:
    """Return the commits that changed the log, oldest first."""
    tip = git.find_commit(store.root, store.at or "HEAD")
    if not tip:
        return []
    return History(store, tip).select("--first-parent", paths=[EVENTS_PATH])[::-1]


def _how_many_commits(graph: Snapshot) -> int:
    affordable: int = _ROWS_OF_HISTORY // (1 + graph.value(_ROW_COUNT))
    return max(FEWEST_COMMITS, min(MOST_COMMITS, affordable))


def _is_checked_out(graph: Snapshot, commit: Commit) -> bool:
    """Whether the graph is the working tree's, and that is this commit with no change."""
    root = graph.store.root
    if graph.store.at is not None or head(root) != commit.id or changed_files(root):
        return False
    return set(graph.names) == set(CommittedFiles(root, commit.id).names())


def _present(graph: Snapshot, other: State | None) -> tuple[State, Today]:
    lessons = reading.records(graph, graph.store.config())
    today = today_of(graph, lessons)
    state = state_of(graph.store, graph, other, lessons)
    state.rows |= today.handbook_rows
    return state, today


def _moment(commit: Commit, step: Step) -> Moment:
    return Moment(commit.id[:7], commit.date, commit.subject, step)


def with_history(store: Store, focus: str | None) -> Content:
    """Return the content for the store's moment, and for the last few commits before it."""
    graph = snapshot(store)
    focused = None if focus is None else find_name(graph, focus).entity
    most_commits = _how_many_commits(graph)
    # Much of the work is git's and DuckDB's, so the present is worked out beside the past.
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(_commits, store)
        past = _Past(store)
        present = pool.submit(_present, graph, past.latest())
        commits = listing.result()
        shown = commits[-most_commits:]
        moments = []
        # Oldest first, so that each snapshot grows from the one before.
        for earlier, later in store.track(pairwise(shown), "reading commits"):
            moments.append(_moment(earlier, past.step(earlier, later)))
        last = past.state(shown[-1]) if shown else None
        pool.submit(past.keep)
        now, today = present.result()

    no_step = Step(now.health)
    if last:
        step = _step_back(last, now)
        if step != no_step and _is_checked_out(graph, shown[-1]):
            # This commit's code is at hand, so it gets the working tree's marks.
            if moments:
                moments[-1].step = _as_one_step(step, moments[-1].step, now)
            step = no_step
        moments.append(_moment(shown[-1], step))
    # The log may be the last commit's while the documents, the code or the date give other marks.
    if not moments or moments[-1].step != no_step:
        moments.append(Moment(store.at or "working tree", graph.day(), "", no_step))

    content = Content(store.root.name, list(now.rows.values()), moments, len(shown), len(commits))
    content.effects = today.effects
    content.focus = focused
    if not now.health.nodes:
        content.unread_documents = len(Library(store, graph).pending())
    return content
