"""Opens the shards that a question needs."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from growmos.base.store import Store
from growmos.graph import passages
from growmos.graph.personal_notes import notes_shard
from growmos.index.shards import Shard
from growmos.lessons.passages import lesson_shard
from growmos.lessons.scoped import shard_of_all_scopes
from growmos.scopes.personal import personal_stores

# In the order in which their vectors are made.
SHARDS = ("lessons", "notes", "predicates", "entities", "facts", "files", "commits")
# An open shard holds up its own refresh. These can take minutes to open, so nothing that a hook reads is open by then.
_SLOW_TO_OPEN = ("commits", "files")


@contextmanager
def open_shards(store: Store, names: Iterable[str] = SHARDS, *, all_scopes: bool = False) -> Iterator[dict[str, Shard]]:
    """Open shards by name. Never open one twice: the first would hold up the second's refresh.

    With `all_scopes`, the lessons and notes are not only the team's. Without any store, the log's are left out.
    """
    has_log = store.has_log or (all_scopes and bool(personal_stores(store)))
    knowledge = passages.Knowledge(store)
    shards = {}
    with ExitStack() as stack:
        for name in sorted(set(names), key=lambda name: (name not in _SLOW_TO_OPEN, name)):
            if name == "files":
                from growmos.index.files import files_shard

                shards[name] = stack.enter_context(files_shard(store))
            elif name == "commits":
                from growmos.index.commits import commits_shard

                shards[name] = stack.enter_context(commits_shard(store))
            elif not has_log:
                continue
            elif name == "lessons":
                opening = shard_of_all_scopes if all_scopes else lesson_shard
                shards[name] = stack.enter_context(opening(knowledge))
            elif name == "notes" and all_scopes:
                shards[name] = stack.enter_context(notes_shard(knowledge, personal_stores(store)))
            else:
                shards[name] = stack.enter_context(knowledge.shard(name))
        yield {name: shards[name] for name in SHARDS if name in shards}
