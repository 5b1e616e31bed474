"""The page's content with its recent commits. What was worked out for a commit is cached, since it never changes."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from growmos.base import git, tracking
from growmos.base.cache import Check, Table, cached
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.documents.library import Library
from growmos.events.files import EVENTS_PATH
from growmos.explorer.content import Content, Moment, State, Step
from growmos.explorer.state import state_of
from growmos.graph.names import find_name
from growmos.projections.snapshots import snapshot

# A commit costs a snapshot the first time, so a large graph gets fewer. The page keeps moments in 31 bits.
MOST_COMMITS = 12
FEWEST_COMMITS = 2
_ROWS_OF_HISTORY = 200_000
_TABLES = ("entities", "relations", "records", "journal")


def _step_back(earlier: State, later: State) -> Step:
    otherwise = [row for key, row in earlier.rows.items() if later.rows.get(key) != row]
    return Step(earlier.health, otherwise, [key for key in later.rows if key not in earlier.rows])


class _Past:
    """The states of commits and the steps between them."""

    def __init__(self, store: Store) -> None:
        self.store, self._check = store, Check(store)
        self._table = Table(store, "explorer/state", tuple[str, State], self._check)
        with tracking.recording() as self._reads:
            self._latest = self._table.find("")
        self._kept = self._latest and self._latest[0]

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
        """A whole state is large, so only the latest stays, for the next to start from."""
        if self._latest and self._latest[0] != self._kept:
            with self._table:
                self._table.put("", self._latest, self._reads)


def _commits(store: Store) -> list[Commit]:
    """The commits that changed the log, oldest first."""
    tip = git.find_commit(store.root, store.at or "HEAD")
    return History(store, tip).select("--first-parent", paths=[EVENTS_PATH])[::-1] if tip else []


def _moment(commit: Commit, step: Step) -> Moment:
    return Moment(commit.id[:7], commit.date, commit.subject, step)


def with_history(store: Store, focus: str | None) -> Content:
    graph = snapshot(store)
    focused = None if focus is None else find_name(graph, focus).entity
    rows = graph.value(" + ".join(["SELECT 1", *(f"(SELECT count(*) FROM {table})" for table in _TABLES)]))
    # Much of the work is git's and DuckDB's, so the present is worked out beside the past.
    with ThreadPoolExecutor() as pool:
        listing, past = pool.submit(_commits, store), _Past(store)
        present, commits = pool.submit(state_of, store, graph, past.latest()), listing.result()
        shown = commits[-max(FEWEST_COMMITS, min(MOST_COMMITS, _ROWS_OF_HISTORY // rows)) :]
        # Oldest first, so that each snapshot grows from the one before.
        moments = [_moment(pair[0], past.step(*pair)) for pair in store.track(pairwise(shown), "reading commits")]
        last = past.state(shown[-1]) if shown else None
        pool.submit(past.keep)
        now = present.result()
        moments += [_moment(shown[-1], _step_back(last, now))] if last else []
    # The log may be the last commit's while the documents, the code or the date give other marks.
    if not moments or moments[-1].step != Step(now.health):
        moments.append(Moment(store.at or "working tree", graph.day(), "", Step(now.health)))
    unread = 0 if now.health.nodes else len(Library(store, graph).pending())
    return Content(
        store.root.name,
        list(now.rows.values()),
        moments,
        len(shown),
        len(commits),
        focus=focused,
        unread_documents=unread,
    )
