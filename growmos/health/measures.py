"""Measures the graph's shape, and the work that waits."""

from functools import partial

import msgspec

from growmos.base import git
from growmos.base.cache import Check, cached
from growmos.base.store import Store
from growmos.base.text import counted
from growmos.commits.history import History
from growmos.commits.position import head
from growmos.documents.library import Library
from growmos.events.files import EVENTS_PATH, uncommitted_events
from growmos.formats.unfilled import ROUTER, WIKI, is_unfilled
from growmos.graph.anchors.watch import Watch, watched_subjects
from growmos.graph.schema import schema_of
from growmos.graph.shape import Health, health
from growmos.health.reports import Point, Status
from growmos.lessons.domains import Domain, domain_summaries
from growmos.pipeline.misquotes import facts_to_quote
from growmos.pipeline.profiles import profiles_due
from growmos.projections.snapshots import snapshot

_OF_LESSONS = ("record", "revise", "anchor")


def drift_signals(library: Library) -> list[str]:
    """Return a notice if anchors have drifted. `status_of` leaves it out, since a hook has no time to parse code."""
    drifted = len(Watch(library.store, library.graph).drifted_among(watched_subjects(library.graph)))
    return [f"{counted(drifted, 'anchor')} adrift: growmos drift"] if drifted else []


def trend(store: Store, commits: int = 4) -> list[Point]:
    """Health at the last commits that changed the log, oldest first, so that each snapshot grows from the last."""
    tip = head(store.root) if store.at is None else git.find_commit(store.root, store.at)
    if tip is None:
        return []

    def health_at(commit: str) -> Health:
        return health(snapshot(store.quiet(at=commit)))

    points = []
    check = Check(store)
    for commit in reversed(History(store, tip).select(f"-{commits}", "--first-parent", paths=[EVENTS_PATH])):
        found = cached(store, f"health/{commit.id}", Health, partial(health_at, commit.id), check=check)
        points.append(Point(commit.id[:10], commit.date, found))
    return points


def log_signals(library: Library, uncommitted: int) -> list[str]:
    """Return notices about the log itself. These also concern a team that has no graph."""
    signals = []
    problems = library.graph.manifest.problems
    newer = sum(problem.needs_upgrade for problem in problems)
    damaged = len(problems) - newer
    if damaged:
        signals.append(f"{counted(damaged, 'unusable line')} in the log: growmos verify")
    if newer:
        signals.append(f"{counted(newer, 'event')} of a newer format: upgrade growmos")
    if uncommitted:
        signals.append(f"{counted(uncommitted, 'event')} not committed: growmos sync, then git commit")
    return signals


def _unfilled_pages(library: Library) -> int:
    """Count the wiki pages that are still templates."""
    count = 0
    for ref in library.refs:
        if not ref.startswith(WIKI) or ref == ROUTER:
            continue
        page = library.shelf.get(ref)
        if page and is_unfilled(page.ref, page.text):
            count += 1
    return count


def status_of(library: Library) -> Status:
    """Return the store's counts, and a notice for each kind of work that waits."""
    store = library.store
    graph = library.graph
    unfollowed = library.reconcile() if store.at is None else []
    pending = library.pending()
    refs = graph.column("SELECT DISTINCT ref FROM sources WHERE status <> 'retired'")
    found = Status(
        **msgspec.structs.asdict(health(graph)),
        sources=len({*refs, *(coverage.document.ref for coverage in pending)}),
        pending_sources=len(pending),
        stale_profiles=graph.value(f"SELECT count(*) {profiles_due(graph, store.config().profile_min_degree)}"),
        schema_version=schema_of(graph).version,
        events=graph.value("SELECT count(*) FROM log"),
        uncommitted_events=uncommitted_events(store),
        domains=graph.cached("domains", list[Domain], lambda: domain_summaries(graph, store.config()), _OF_LESSONS),
    )
    signals = [
        (len(unfollowed), "document change", "to follow: growmos scan"),
        (found.pending_sources, "document", "to extract: growmos next"),
        (len(facts_to_quote(library)), "fact", "without a quote that its text holds: growmos next"),
        (found.provisional, "name", "to resolve: growmos next"),
        (found.stale_profiles, "profile", "stale or missing: growmos next"),
        (_unfilled_pages(library), "wiki page", "to fill: growmos next"),
    ]
    found.signals = log_signals(library, found.uncommitted_events)
    found.signals += [f"{counted(number, noun)} {advice}" for number, noun, advice in signals if number]
    if found.is_scattered():
        found.signals.append(
            f"the graph is in {found.components:,} pieces, so names may be unmerged: growmos resolve --all"
        )
    return found
