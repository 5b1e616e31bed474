"""The one table of commits, their changed paths and renames, through which all of growmos reads git's history.

A commit never changes, so git is asked about each once, and only when a reader wants it. Which commits belong to
the history is asked anew each time, so rebases and switches of branch need no care.
"""

import heapq
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import msgspec

from growmos.base import diffs, git, index_files
from growmos.base.gate import Gate
from growmos.base.store import Store
from growmos.commits.log import Change, Commit, log
from growmos.commits.position import head, is_top, shallow_boundary

# A commit's row has NULL for `changes` until they are asked for, since those cost far more than its message.
_TABLES = "CREATE TABLE commits (key PRIMARY KEY, header, changes)"
_AT_ONCE = 5000

_decode_header = msgspec.msgpack.Decoder(Commit).decode


def _encode_changes(changes: Iterable[Change]) -> bytes:
    """As git gives them: a path need not be UTF-8."""
    return os.fsencode("".join(f"{each.status}\0{each.path}\0{each.renamed_from or ''}\0" for each in changes))


def _decode_changes(encoded: bytes) -> tuple[Change, ...]:
    fields = iter(os.fsdecode(encoded).split("\0"))
    return tuple(Change(status, path, old or None) for status, path, old in zip(fields, fields, fields, strict=False))


def _children_first(parents: dict[str, list[str]]) -> list[str]:
    """The commits in the given order, except that none comes before a child. Git would walk all history for that."""
    ids = list(parents)
    place = {commit: number for number, commit in enumerate(ids)}
    children = Counter(parent for each in parents.values() for parent in each)
    ready = [place[commit] for commit in ids if not children[commit]]
    ordered = []
    while ready:
        ordered.append(ids[heapq.heappop(ready)])
        for parent in parents[ordered[-1]]:
            children[parent] -= 1
            if not children[parent] and parent in place:
                heapq.heappush(ready, place[parent])
    return ordered


def touches(commit: Commit, path: str) -> bool:
    """Whether a commit changed this file, or a file in this folder. "." is the root."""
    return any(path in (".", name) or name.startswith(f"{path}/") for name in commit.paths())


class History:
    """The commits that lead to HEAD, or to another commit. Lists are newest first, and empty outside git.

    A cached result that makes one depends on the shallow boundary, and on HEAD unless it names the tip.
    """

    def __init__(self, store: Store, tip: str | None = None) -> None:
        self.store, self.root = store, store.root
        self.tip = tip or head(store.root)
        # The commits of a shallow clone whose parents are missing. Each seems to add every file.
        self.boundary = set(shallow_boundary(store.root))

    def ids(self, limit: int, *, merges: bool = True) -> list[str]:
        """The latest commits, each before its parents."""
        options = [f"-{limit}", "--parents"] if merges else [f"-{limit}", "--parents", "--no-merges"]
        rows = (line.split() for line in self._list(options).splitlines())
        return _children_first({commit: parents for commit, *parents in rows})

    def recent(self, limit: int, *, files: bool = False) -> list[Commit]:
        return self.commits(self.ids(limit), files=files)

    def select(self, *options: str, paths: Sequence[str] = (), files: bool = False) -> list[Commit]:
        """The commits that `git rev-list OPTIONS` picks from the whole history."""
        if paths and self._lacks_trees:
            return []
        return self.commits(self._list(options, paths).split(), files=files)

    def touching(self, path: str, among: Sequence[str]) -> list[Commit]:
        """Those of these commits that changed a file or folder, with all their changes."""
        known = self._read(among, files=True)
        # Git finds the few among the rest far sooner than it lists the changes of all.
        rest = [each for each in among if each not in known]
        if rest and not self._lacks_trees:
            found = [each.id for each in log(self.root, "--", f":(literal){path}", ids=rest)]
            known |= {each.id: each for each in self.commits(found, files=True)}
        return [known[each] for each in among if each in known and touches(known[each], path)]

    def commits(self, ids: Sequence[str], *, files: bool = False) -> list[Commit]:
        """The commits with these full ids, in that order. `files` adds the changes under the root; a merge has none."""
        known = self._read(ids, files=files)
        missing = [each for each in dict.fromkeys(ids) if each not in known]
        for start in range(0, len(missing), _AT_ONCE):
            fetched = self._fetch(missing[start : start + _AT_ONCE], files=files)
            self._write(fetched, files=files)
            known |= {each.id: each for each in fetched}
        return [known[each] for each in ids if each in known]

    def named(self, names: Iterable[str]) -> list[Commit]:
        """The commits that these short ids name, of this history or not. What a short id names can change."""
        return log(self.root, ids=names)

    def files_outside(self, ids: Sequence[str]) -> dict[str, int]:
        """How many files each commit changed outside the root, where that is a folder of a larger repository."""
        if is_top(self.root):
            return {}
        prefix = git.line(self.root, "rev-parse", "--show-prefix")
        whole = log(self.root, "--no-relative", ids=ids, files=True)
        return {each.id: sum(not file.path.startswith(prefix) for file in each.files) for each in whole}

    def hunks(self, ids: Sequence[str], paths: Sequence[str] = ()) -> dict[str, list[diffs.Hunk]]:
        """The lines that each commit removed and added. A partial clone gives none, rather than fetch them."""
        return {} if self._filter else diffs.of_commits(self.root, ids, paths)

    def text(self, commit: str, path: str) -> str:
        """A file's text at a commit. Empty where it was not there or is left out, and in a partial clone."""
        if self._filter or Gate(self.root).reason(path):
            return ""
        return (git.run(self.root, "cat-file", "blob", f"{commit}:./{path}") or b"").decode(errors="replace")

    def _list(self, options: Sequence[str], paths: Sequence[str] = ()) -> str:
        return git.line(self.root, "rev-list", *options, self.tip, "--", *paths) if self.tip else ""

    @cached_property
    def _filter(self) -> str:
        """What a partial clone left on the server. Git would fetch that, commit by commit."""
        return git.line(self.root, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$")

    @property
    def _lacks_trees(self) -> bool:
        return "tree:" in self._filter

    def _fetch(self, ids: Sequence[str], *, files: bool) -> list[Commit]:
        if not files or self._lacks_trees:
            return log(self.root, ids=ids)
        # A rename with no edit is found without the files' content.
        options = ["--find-renames=100%"] if self._filter else []
        return log(self.root, *options, ids=ids, files=True, renames=True)

    def _key(self, commit: str) -> str:
        """Deepening gives a commit at the boundary its parents and its true changes, so that is another row."""
        return f"{commit} shallow" if commit in self.boundary else commit

    @index_files.mending
    def _read(self, ids: Sequence[str], *, files: bool) -> dict[str, Commit]:
        if not ids:
            return {}
        query = "SELECT header, changes FROM json_each(?) JOIN commits ON commits.key = value"
        if files:
            query += " WHERE changes NOT NULL"
        found = {}
        with index_files.opened(self.store, "history", _TABLES, lambda db: db) as db:
            for header, changes in db.execute(query, [json.dumps(list(map(self._key, ids)))]):
                commit = _decode_header(header)
                found[commit.id] = msgspec.structs.replace(commit, files=_decode_changes(changes)) if files else commit
        return found

    def _write(self, commits: Sequence[Commit], *, files: bool) -> None:
        rows = []
        for commit in commits:
            header = msgspec.msgpack.encode(msgspec.structs.replace(commit, files=()))
            rows.append((self._key(commit.id), header, _encode_changes(commit.files) if files else None))

        def insert(db: sqlite3.Connection) -> None:
            with index_files.writing(db):
                db.executemany(f"INSERT OR {'REPLACE' if files else 'IGNORE'} INTO commits VALUES (?, ?, ?)", rows)

        with index_files.opened(self.store, "history", _TABLES, insert):
            pass
