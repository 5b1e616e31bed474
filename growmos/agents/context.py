"""`context`: the brief for the start of an agent's work."""

from __future__ import annotations

from typing import TYPE_CHECKING

from growmos.graph.unchanged import kept_summary
from growmos.result import Result
from growmos.store import Store

if TYPE_CHECKING:
    from growmos.documents.library import Library

BUDGET = 800


class Brief(Result):
    text: str
    tokens: int
    # The hashes of the blocks that await extraction, by document.
    pending: dict[str, list[str]]

    def render(self) -> str:
        return self.text


def context(store: Store, budget: int = BUDGET) -> Brief:
    def composed(library: Library) -> Brief:
        from growmos.agents.brief import compose

        return compose(library, budget)

    return kept_summary(store, f"brief-{budget}", Brief, composed)
