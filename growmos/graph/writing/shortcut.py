"""Lets `link` and `remember` decide on the last snapshot where the writes since cannot change the decision.

Catching up costs about as much as starting DuckDB. This holds no rule of its own: in any doubt, it catches up.
"""

from collections.abc import Sequence

from growmos.base.store import Store
from growmos.events import kinds
from growmos.events.ids import slug
from growmos.graph.names import Directory
from growmos.projections.snapshots import Snapshot, lagging, snapshot


def graph_for(store: Store, names: Sequence[str]) -> tuple[Snapshot, list[str]]:
    """A snapshot that is right about these names, and the other names that were written since."""
    behind = lagging(store)
    if behind is None:
        return snapshot(store), []
    graph, events = behind
    # What feeds only other tables, as a note or a lesson does, has no say in a name.
    naming = {"entities", "profiles"}
    statements = [each.data for each in events if not each.data.FEEDS or naming.intersection(each.data.FEEDS)]
    if not all(isinstance(each, kinds.Link | kinds.Remember) for each in statements):
        return snapshot(store), []
    directory = Directory(graph, names)
    slugs = {*map(slug, names), *(slug(name.partition("/")[2]) for name in names), *directory.by_slug}
    entities = {known.entity for known in directory.by_id.values()}
    mentions = [each.entities for each in statements if isinstance(each, kinds.Statement)]
    others = Directory(graph, (mention.id for some in mentions for mention in some)).by_id if entities else {}
    for some in mentions:
        ours = [
            mention
            for mention in some
            if mention.id.partition("/")[2] in slugs or (mention.id in others and others[mention.id].entity in entities)
        ]
        # It may be the very fact that is being written, or have made or typed one of its names.
        if len(ours) == len(some) or any(
            each.id not in others or others[each.id].placeholder != each.placeholder for each in ours
        ):
            return snapshot(store), []
    return graph, [mention.name for some in mentions for mention in some]
