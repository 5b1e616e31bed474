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
    """Return a snapshot that is up to date for these names, and the other names written since it was made."""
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
    entities = {each.entity for each in directory.by_id.values()}
    mention_lists = [each.entities for each in statements if isinstance(each, kinds.Statement)]
    newer = [mention for mentions in mention_lists for mention in mentions]
    known = Directory(graph, (mention.id for mention in newer)).by_id if entities else {}

    def is_ours(mention: kinds.Mention) -> bool:
        if mention.id.partition("/")[2] in slugs:
            return True
        return mention.id in known and known[mention.id].entity in entities

    for mentions in mention_lists:
        ours = list(filter(is_ours, mentions))
        if len(ours) == len(mentions):  # It may be the very fact that is being written.
            return snapshot(store), []
        for mention in ours:
            if mention.id not in known or known[mention.id].placeholder != mention.placeholder:
                return snapshot(store), []  # It created one of our names, or gave it a type.
    return graph, [mention.name for mention in newer]
