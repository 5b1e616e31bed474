"""`context`: the brief for the start of an agent's work."""

from __future__ import annotations

from typing import TYPE_CHECKING

from growmos.base.parameters import CONTEXT_BUDGET
from growmos.base.paths import files_in_hand
from growmos.base.store import Store
from growmos.health.reports import Brief
from growmos.health.unchanged import kept_summary

if TYPE_CHECKING:
    from growmos.documents.library import Library


def context(store: Store, budget: int = CONTEXT_BUDGET.default) -> Brief:
    budget = CONTEXT_BUDGET.fit(budget, store.warn)

    def composed(library: Library) -> Brief:
        from growmos.delivery.brief import compose

        return compose(library, budget)

    return kept_summary(store, f"brief-{budget}", Brief, composed, files_in_hand(store.root))
