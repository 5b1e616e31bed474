"""Keeps what an unlink or forget took from a source out of its later readings."""

from collections.abc import Collection, Sequence

from growmos.base.text import counted
from growmos.events import kinds
from growmos.events.ids import edge_id
from growmos.graph.writing.naming import Namer


class Bars:
    """The corrections that still stand against the `earlier` events."""

    def __init__(self, namer: Namer, earlier: Sequence[str]) -> None:
        self.namer = namer
        corrected = "list_contains(?, event) AND ended_by IN (SELECT event FROM endings WHERE part = 'bar')"
        query = f"""SELECT edge, ended_by FROM claim_history WHERE {corrected}
            UNION SELECT entity, ended_by FROM mention_history WHERE {corrected} ORDER BY ALL"""
        self.bars: dict[str, str] = dict(namer.graph.rows(query, earlier, earlier)) if earlier else {}

    def keep_out(self, mentions: Collection[kinds.Mention], claims: Collection[kinds.Claim]) -> str:
        """Mark what is barred. Returns a warning if any claim is."""
        entity = {mention.id: self.namer.known(mention).entity for mention in mentions}
        for mention in mentions:
            mention.barred = self.bars.get(entity[mention.id], "")
        for stated in claims:
            ends = entity[stated.source], entity[stated.target]
            keys = (edge_id(ends[0], stated.predicate, ends[1]), *ends)
            stated.barred = next((self.bars[key] for key in keys if key in self.bars), "")
        if barred := sum(bool(stated.barred) for stated in claims):
            return f"{counted(barred, 'relation')} stayed out after an earlier unlink or forget; `link` brings one back"
        return ""
