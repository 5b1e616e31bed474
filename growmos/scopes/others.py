"""The scopes whose lessons hold in a repository besides its team's. Every hook asks, so this imports little."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from growmos.base.config import Link
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.scopes.personal import personal_stores


class Scope(NamedTuple):
    store: Store
    # The ids of the lessons that this repository has opted out of.
    skipped: Collection[str] = ()


class Handbooks(NamedTuple):
    present: list[Scope]
    # Why each of the others cannot be read.
    missing: list[GrowmosError]


def links_of(store: Store) -> dict[str, Link]:
    """The links to follow from a store. A linked repository's own are not, and a past state has none."""
    if store.personal or store.linked or store.at is not None:
        return {}
    return store.config().repos


def handbooks(store: Store, links: Mapping[str, Link] | None = None, *, fetch: bool = False) -> Handbooks:
    """The linked repositories whose rules hold here, by today's settings or by these `links`."""
    found = Handbooks([], [])
    for name, link in (links_of(store) if links is None else links).items():
        if link.rules:
            from growmos.scopes.links import open_link

            try:
                found.present.append(Scope(open_link(store, name, link, fetch=fetch), link.skipped))
            except GrowmosError as error:
                found.missing.append(error)
    return found


def other_scopes(store: Store, *, personal: bool = True) -> list[Scope]:
    """The handbooks, and then the user's own stores unless `personal` is false. It warns of a missing handbook."""
    scopes, missing = handbooks(store)
    store.warn(*(f"{error.message} ({error.hint})" for error in missing))
    if personal:
        scopes += map(Scope, personal_stores(store))
    return scopes
