"""`context`: the brief for the start of an agent's work."""

from __future__ import annotations

from typing import TYPE_CHECKING

from growmos.base.parameters import CONTEXT_BUDGET
from growmos.base.store import Store
from growmos.health.reports import Brief
from growmos.health.summaries import cached_summary
from growmos.scopes.others import handbooks, other_scopes

if TYPE_CHECKING:
    from growmos.documents.library import Library


def context(
    store: Store, budget: int = CONTEXT_BUDGET.default, *, with_documents: bool = True, client: str = ""
) -> Brief:
    """The brief. Without `with_documents`, it does not mention the work that waits on the graph.

    It leaves out the lessons that `client` loads from its own rule files.
    """
    budget = CONTEXT_BUDGET.fit(budget, store.warn)
    scopes = other_scopes(store)
    missing = [f"{error.message} ({error.hint})" for error in handbooks(store).missing]
    state = ""
    if scopes:
        from growmos.lessons.scoped import state_of

        state = state_of(scopes)

    def composed(library: Library) -> Brief:
        from growmos.delivery.brief import compose

        return compose(library, scopes, missing, budget, with_documents=with_documents, client=client)

    name = f"brief-{budget}-{with_documents}-{client}"
    return cached_summary(store, name, Brief, composed, "\n".join([state, *missing]))
