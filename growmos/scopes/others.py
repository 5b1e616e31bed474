"""The scopes whose lessons hold in a repository besides its team's. Every hook asks, so this imports little."""

from collections.abc import Collection
from typing import NamedTuple

from growmos.base.store import Store
from growmos.scopes.personal import personal_stores


class Scope(NamedTuple):
    store: Store
    # The ids of the lessons that this repository has opted out of.
    skipped: Collection[str] = ()


def other_scopes(store: Store, *, personal: bool = True) -> list[Scope]:
    """The user's own stores, unless `personal` is false. A past state has none."""
    return [Scope(each) for each in personal_stores(store)] if personal else []
