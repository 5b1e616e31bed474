"""Finds the scope that holds a lesson or an event, so that a command which is given an id needs no flag."""

from collections.abc import Callable

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.lessons import reading
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.scopes.others import other_scopes


def _holder(store: Store, holds: Callable[[Snapshot], object]) -> Store:
    """The team's store comes first, and is also the answer when none holds it, since it words the error."""
    others = [scope.store for scope in other_scopes(store)]
    if not others:
        return store
    return next((each for each in (store, *others) if holds(snapshot(each))), store)


def _writable(store: Store, cited: str) -> Store:
    if store.linked:
        hint = f"change it there, or opt out of a lesson with `growmos repos skip {cited} --reason TEXT`"
        raise GrowmosError(f"{cited} belongs to the linked repository {store.linked}, which is only read", hint)
    return store


def store_with_lesson(store: Store, cited: str) -> Store:
    """The store to read a lesson from."""
    return _holder(store, lambda graph: reading.record_id(graph, cited))


def store_to_change_lesson(store: Store, cited: str) -> Store:
    """The store in which a lesson can be changed."""
    return _writable(store_with_lesson(store, cited), cited)


def store_to_change_event(store: Store, cited: str) -> Store:
    """The store in which an event can be undone or redacted."""
    query = "SELECT 1 FROM log WHERE starts_with(id, ?) LIMIT 1"
    return _writable(_holder(store, lambda graph: graph.value(query, cited)), cited)
