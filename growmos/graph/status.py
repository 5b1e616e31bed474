"""`status`: the graph's shape, and the work that waits."""

import msgspec

from growmos import git
from growmos.documents.library import Library
from growmos.events.files import EVENTS_PATH, uncommitted_events
from growmos.graph import lessons
from growmos.graph.schema import schema_of
from growmos.projections.snapshots import Snapshot, code_version, snapshot
from growmos.result import Result
from growmos.store import Store
from growmos.text import counted


class Health(Result):
    nodes: int
    edges: int
    components: int
    largest_component: int
    density: float
    isolated: int
    surface_forms: int
    compression_ratio: float
    provisional: int

    def is_scattered(self) -> bool:
        return self.nodes >= 10 and self.largest_component < 0.8 * self.nodes


class Point(msgspec.Struct):
    commit: str
    date: str
    health: Health


class Status(Health):
    sources: int
    pending_sources: int
    stale_profiles: int
    schema_version: int
    events: int
    uncommitted_events: int
    signals: list[str] = []
    domains: list[lessons.Domain] = []
    trend: list[Point] = []

    def render(self) -> str:
        lines = [
            f"{counted(self.nodes, 'entity')}, {counted(self.edges, 'edge')}, {counted(self.sources, 'source')}, "
            f"{counted(self.events, 'event')} (schema v{self.schema_version})",
            f"{counted(self.components, 'component')} (largest {self.largest_component:,}), "
            f"{self.isolated:,} isolated, density {self.density}, "
            f"{counted(self.surface_forms, 'name')} ({self.compression_ratio} per entity)",
        ]
        lines += [f"records in {domain}" for domain in self.domains[:20]]
        if len(self.trend) > 1:
            moves = (
                f"{label} {' → '.join(f'{getattr(point.health, key):,}' for point in self.trend)}"
                for key, label in (("nodes", "entities"), ("edges", "edges"), ("components", "components"))
            )
            lines.append(f"over the last {len(self.trend)} commits that changed it: {'; '.join(moves)}")
        return "\n".join(lines + [f"! {signal}" for signal in self.signals])


def health(graph: Snapshot) -> Health:
    return graph.remembered("health", lambda: graph.structs(Health, "FROM health")[0])


def profiles_due(min_degree: int) -> str:
    """A FROM clause of the entities whose profile is stale, or missing although they are hubs."""
    return f"""FROM entities LEFT JOIN profiles ON entity = id
        WHERE stale OR (stale IS NULL AND degree >= {int(min_degree)})"""


def trend(store: Store, commits: int = 4) -> list[Point]:
    """Health at the last commits that changed the log, oldest first, so that each snapshot grows from the last."""
    tip = "HEAD" if store.at is None else git.find_commit(store.root, store.at)
    options = [f"-{commits}", "--first-parent", "--no-show-signature", "--format=%H %cs"]
    points = []
    for entry in reversed(git.line(store.root, "log", *options, tip, "--", EVENTS_PATH).splitlines() if tip else []):
        commit, date = entry.split()
        name = f"health/{commit}-{code_version()}.json"
        found = store.recall(name, Health)
        if found is None:
            store.keep(
                name, found := health(snapshot(store.replace(at=commit, on_warning=lambda _: None, warned=set())))
            )
        points.append(Point(commit[:10], date, found))
    return points


def status(store: Store) -> Status:
    found = status_of(Library(store, snapshot(store)))
    found.trend = trend(store)
    return found


def status_of(library: Library) -> Status:
    store, graph = library.store, library.graph
    unfollowed = library.reconcile() if store.at is None else []
    pending = library.pending()
    refs = graph.column("SELECT DISTINCT ref FROM sources WHERE status <> 'retired'")
    found = Status(
        **msgspec.structs.asdict(health(graph)),
        sources=len({*refs, *(coverage.document.ref for coverage in pending)}),
        pending_sources=len(pending),
        stale_profiles=graph.value(f"SELECT count(*) {profiles_due(store.config().profile_min_degree)}"),
        schema_version=schema_of(graph).version,
        events=graph.value("SELECT count(*) FROM log"),
        uncommitted_events=uncommitted_events(store),
        domains=lessons.domains(graph, store.config()),
    )
    signals = [
        (len(graph.manifest.problems), "unusable line", "in the log: growmos verify"),
        (len(unfollowed), "document change", "to follow: growmos scan"),
        (found.pending_sources, "document", "to extract: growmos next"),
        (found.provisional, "name", "to resolve: growmos next"),
        (found.stale_profiles, "profile", "stale or missing: growmos next"),
        (found.uncommitted_events, "event", "not committed: growmos sync"),
    ]
    found.signals = [f"{counted(number, noun)} {advice}" for number, noun, advice in signals if number]
    if found.is_scattered():
        found.signals.append(
            f"the graph is in {found.components:,} pieces, so names may be unmerged: growmos resolve --all"
        )
    return found
