"""The shard of commit messages."""

import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager

import msgspec

from growmos.base import git
from growmos.base.cache import Check
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.commits.position import head
from growmos.index.passages import Passage
from growmos.index.shards import Content, Shard, Sources, open_shard

MOST_COMMITS = 5000
_LONGEST_MESSAGE = 4000
_TRAILER = re.compile(r"^(?:[\w-]+-by|change-id|cc): .*\n?", re.I | re.M)


def _passage(commit: Commit) -> Passage:
    message = f"{commit.subject}\n{_TRAILER.sub('', commit.body)}".strip()[:_LONGEST_MESSAGE]
    details = msgspec.json.encode([commit.date, commit.author])
    return Passage("commit", commit.id, message, details=details)


def commits_shard(store: Store) -> AbstractContextManager[Shard]:
    """Open the shard of the latest commits' messages, brought up to date."""
    tip = (store.at and git.find_commit(store.root, store.at)) or head(store.root) or ""

    def survey() -> Sources:
        history = History(store, tip)

        def read(ids: Collection[str]) -> Iterator[tuple[str, Content]]:
            found = {commit.id: [_passage(commit)] for commit in history.commits(list(ids))}
            return ((key, found.get(key, [])) for key in ids)

        return dict.fromkeys(history.ids(MOST_COMMITS, merges=False), "fixed"), read

    return open_shard(store, "commits", survey, Check(store), tip)
