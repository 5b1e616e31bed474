"""`status`: the graph's shape, and the work that waits."""

import msgspec

from growmos import git
from growmos.documents.library import Library
from growmos.events.files import EVENTS_PATH, WorkingFiles
from growmos.graph.schema import schema_of
from growmos.projections.snapshots import Snapshot, snapshot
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


class Status(Health):
    sources: int
    pending_sources: int
    stale_profiles: int
    schema_version: int
    events: int
    uncommitted_events: int
    signals: list[str] = []

    def render(self) -> str:
        lines = [
            f"{counted(self.nodes, 'entity')}, {counted(self.edges, 'edge')}, {counted(self.sources, 'source')}, "
            f"{counted(self.events, 'event')} (schema v{self.schema_version})",
            f"{counted(self.components, 'component')} (largest {self.largest_component:,}), "
            f"{self.isolated:,} isolated, density {self.density}, "
            f"{counted(self.surface_forms, 'name')} ({self.compression_ratio} per entity)",
        ]
        return "\n".join(lines + [f"! {signal}" for signal in self.signals])


def health(graph: Snapshot) -> Health:
    return graph.remembered("health", lambda: graph.structs(Health, "FROM health")[0])


def profiles_due(min_degree: int) -> str:
    """A FROM clause of the entities whose profile is stale, or missing although they are hubs."""
    return f"""FROM entities LEFT JOIN profiles ON entity = id
        WHERE stale OR (stale IS NULL AND degree >= {int(min_degree)})"""


def uncommitted_events(store: Store) -> int:
    """Events in files that HEAD lacks. `git commit -a` leaves those out."""
    if store.at is not None:
        return 0
    changes = git.paths(store.root, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", EVENTS_PATH) or []
    names = [change.rpartition(f"{EVENTS_PATH}/")[2] for change in changes if change[0] in "?A"]
    return sum(content.count(b"\n") for content in WorkingFiles(store.root).read(names))


def status(store: Store) -> Status:
    return status_of(Library(store, snapshot(store)))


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
    )
    signals = [
        (len(graph.manifest.problems), "unusable line", "in the log: growmos verify"),
        (len(unfollowed), "document change", "to follow: growmos scan"),
        (found.pending_sources, "document", "to extract: growmos next"),
        (found.provisional, "name", "to resolve: growmos next"),
        (found.stale_profiles, "profile", "stale or missing: growmos next"),
        (found.uncommitted_events, "event", "not committed: git add .growmos"),
    ]
    found.signals = [f"{counted(number, noun)} {advice}" for number, noun, advice in signals if number]
    if found.nodes >= 10 and found.largest_component < 0.8 * found.nodes:
        found.signals.append(
            f"the graph is in {found.components:,} pieces, so names may be unmerged: growmos resolve --all"
        )
    return found
