"""Stops re-extraction from restoring facts that a user removed with `unlink` or `forget`."""

from collections.abc import Collection, Sequence

from growmos.base.text import counted
from growmos.events import kinds
from growmos.events.ids import edge_id
from growmos.graph.writing.naming import Namer


class RemovedFacts:
    """The edges and entities that were removed from the `earlier` extractions of a source, and not restored."""

    def __init__(self, namer: Namer, earlier: Sequence[str]) -> None:
        self.namer = namer
        corrected = "list_contains(?, event) AND ended_by IN (SELECT event FROM endings WHERE part = 'bar')"
        query = f"""SELECT edge, ended_by FROM claim_history WHERE {corrected}
            UNION SELECT entity, ended_by FROM mention_history WHERE {corrected} ORDER BY ALL"""
        self.removed_by: dict[str, str] = dict(namer.graph.rows(query, earlier, earlier)) if earlier else {}

    def keep_out(self, mentions: Collection[kinds.Mention], claims: Collection[kinds.Claim]) -> str:
        """Set `barred` on each mention and claim that was removed before. Returns a warning if any claim was."""
        entity = {mention.id: self.namer.known(mention).entity for mention in mentions}
        for mention in mentions:
            mention.barred = self.removed_by.get(entity[mention.id], "")
        for stated in claims:
            ends = entity[stated.source], entity[stated.target]
            keys = (edge_id(ends[0], stated.predicate, ends[1]), *ends)
            stated.barred = next((self.removed_by[key] for key in keys if key in self.removed_by), "")
        barred = sum(1 for stated in claims if stated.barred)
        if barred:
            return f"{counted(barred, 'relation')} stayed out after an earlier unlink or forget; `link` brings one back"
        return ""
