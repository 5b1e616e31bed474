"""Opens the shards that a question needs."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from growmos.base.store import Store
from growmos.graph import passages
from growmos.index.shards import Shard
from growmos.lessons.passages import lesson_shard

# In the order in which their vectors are made.
SHARDS = ("lessons", "notes", "predicates", "entities", "facts", "files", "commits")
# An open shard holds up its own refresh. These can take minutes to open, so nothing that a hook reads is open by then.
_SLOW_TO_OPEN = ("commits", "files")


@contextmanager
def open_shards(store: Store, names: Iterable[str] = SHARDS) -> Iterator[dict[str, Shard]]:
    """Without a store, the log's are left out. Never open one twice: the first would hold up the second's refresh."""
    knowledge, shards = passages.Knowledge(store), {}
    with ExitStack() as stack:
        for name in sorted(set(names), key=lambda name: (name not in _SLOW_TO_OPEN, name)):
            if name == "files":
                from growmos.index.files import files_shard

                shards[name] = stack.enter_context(files_shard(store))
            elif name == "commits":
                from growmos.index.commits import commits_shard

                shards[name] = stack.enter_context(commits_shard(store))
            elif store.outside is None and name == "lessons":
                shards[name] = stack.enter_context(lesson_shard(knowledge))
            elif store.outside is None:
                shards[name] = stack.enter_context(knowledge.shard(name))
        yield {name: shards[name] for name in SHARDS if name in shards}
