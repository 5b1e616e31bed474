"""The shard of commit messages."""

import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager

import msgspec

from growmos.base import git
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.commits import log
from growmos.index.passages import Passage
from growmos.index.shards import Content, Shard, Sources, open_shard

MOST_COMMITS = 5000
_LONGEST_MESSAGE = 4000
_TRAILER = re.compile(r"^(?:[\w-]+-by|change-id|cc): .*\n?", re.I | re.M)


def _passage(commit: log.Commit) -> Passage:
    message = masked(f"{commit.subject}\n{_TRAILER.sub('', commit.body)}").strip()[:_LONGEST_MESSAGE]
    details = msgspec.json.encode([commit.date, commit.author])
    return Passage("commit", commit.id, message, details=details)


def commits_shard(store: Store) -> AbstractContextManager[Shard]:
    tip = git.find_commit(store.root, store.at or "HEAD") or git.find_commit(store.root, "HEAD")

    def read(ids: Collection[str]) -> Iterator[tuple[str, Content]]:
        found = {commit.id: [_passage(commit)] for commit in log.log(store.root, ids=ids)}
        return ((key, found.get(key, [])) for key in ids)

    def survey() -> Sources:
        ids = git.line(store.root, "rev-list", "--no-merges", f"-{MOST_COMMITS}", tip, "--") if tip else ""
        return dict.fromkeys(ids.split(), "fixed"), read

    # A shallow clone gains commits under the same tip.
    return open_shard(store, "commits", survey, lambda: f"{tip} {(store.root / '.git/shallow').exists()}")
