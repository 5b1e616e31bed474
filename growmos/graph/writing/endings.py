"""The events that end an edge or an entity, by naming each claim and mention."""

from collections.abc import Iterator

from growmos.base.errors import GrowmosError
from growmos.base.text import arrow
from growmos.events import kinds
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

IDS_PER_EVENT = 20_000
_NOT_YET_CORRECTED = "(ended_by IS NULL OR ended_by NOT IN (SELECT event FROM endings WHERE part = 'bar'))"


def _endings(
    graph: Snapshot,
    kind: type[kinds.Ending],
    subject: str,
    reason: str,
    claims_where: str,
    mentions_where: str = "false",
) -> Iterator[kinds.Ending]:
    """Yield events that end the claims and mentions which the two SQL conditions select.

    Superseded claims are ended too, so that reverting a document does not bring them back. The names that a link
    introduced go with its claim.
    """
    claims = graph.rows(
        f"SELECT id, event, kind FROM claim_history WHERE {claims_where} AND {_NOT_YET_CORRECTED} ORDER BY id"
    )
    links = among("event", (event for _, event, its_kind in claims if its_kind == "link"))
    mentions = graph.column(
        f"SELECT id FROM mention_history WHERE ({mentions_where} OR {links}) AND {_NOT_YET_CORRECTED} ORDER BY id"
    )
    for start in range(0, max(len(claims), len(mentions)), IDS_PER_EVENT):
        some = slice(start, start + IDS_PER_EVENT)
        yield kind(subject, [claim[0] for claim in claims[some]], mentions[some], reason)


def unlink_events(graph: Snapshot, edge: str, reason: str = "") -> list[kinds.Ending]:
    """Return the events that remove an edge."""
    query = """SELECT tail.name, predicate, head.name FROM relations
        JOIN entities AS tail ON tail.id = source JOIN entities AS head ON head.id = target WHERE relations.id = ?"""
    found = graph.structs(arrow, query, edge)
    if not found:
        raise GrowmosError(f"the edge {edge} is no longer in the graph", f"`growmos why {edge}` says what ended it")
    return list(_endings(graph, kinds.Unlink, found[0], reason, among("edge", [edge])))


def forget_events(graph: Snapshot, entity: str, reason: str = "") -> list[kinds.Ending]:
    """Return the events that remove an entity and its edges."""
    touching = f"({among('source', [entity])} OR {among('target', [entity])})"
    return list(_endings(graph, kinds.Forget, entity, reason, touching, among("entity", [entity])))
