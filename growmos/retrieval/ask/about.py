"""`ask PATH`: what to know before changing a file or folder."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import msgspec

from growmos.base import terms
from growmos.base.errors import GrowmosError
from growmos.base.paths import covers
from growmos.base.store import Store
from growmos.base.text import listed, one_line
from growmos.documents.shelf import Shelf
from growmos.graph import rows, standing
from growmos.graph.passages import card_of
from growmos.index.shards import SOURCE_SHIFT, Shard
from growmos.lessons.passages import lessons_in_force
from growmos.projections.literals import among
from growmos.retrieval.ask.hits import Hit, lesson_hit, passage_hit

if TYPE_CHECKING:
    from growmos.commits.path_history import PathHistory, Summary
    from growmos.commits.reverts import Revert

_MOST_COMPANIONS = 8
_MOST_READ = 2000
_REASON_CHARS = 600


class About(msgspec.Struct):
    """Who owns a path, and which files usually change with it."""

    path: str
    owners: list[str]
    changes_with: list[str]

    def lines(self) -> list[str]:
        told = {"Owners of": self.owners, "Usually changed with": self.changes_with}
        return [f"{title} {one_line(self.path, 120)}: {listed(items)}" for title, items in told.items() if items]


def _lessons(store: Store, shard: Shard, path: str) -> Iterator[Hit]:
    """The lessons that name the path, then those of a folder or scope around it, or of a folder inside it."""
    named, near = [], []
    for lesson in lessons_in_force(shard):
        if covers(lesson.files, (), path) or (path == "." and lesson.files):
            named.append(lesson)
        elif lesson.covers(path) or covers(lesson.directories, (), path):
            near.append(lesson)
    return (lesson_hit(store, each) for each in named + near)


def _notes(store: Store, shelf: Shelf, shard: Shard, path: str) -> Iterator[Hit]:
    places = [f"./{place}" for place in (path, *PurePosixPath(path).parents)]
    numbers = [number for _, number in shard.labelled(places)] + shard.labelled_from(f"./{path}/")
    notes = sorted(shard.passages(numbers).values(), key=lambda each: card_of(each).name, reverse=True)
    return (passage_hit(store, shelf, each) for each in notes)


def _anchored(store: Store, path: str) -> Iterator[Hit]:
    """The entities that are anchored to the path, decisions among them."""
    from growmos.marks.marker import Marker

    marker = Marker.of(store)
    subjects = []
    for subject, anchors in marker.watch.anchors.items():
        places = [anchor.path for anchor in anchors]
        if covers(places, places, path):
            subjects.append(subject)
    for entity in marker.marked(rows.entities(marker.graph, among("id", subjects))):
        title = f"{entity.name} ({entity.type})"
        yield Hit("fact", entity.id, None, None, None, title, entity.description, entity.marks)


def _documents(store: Store, shelf: Shelf, files: Shard, path: str) -> Iterator[Hit]:
    """For each document that names it, the passage that is most about it. A bare name counts where it is unique."""
    name = path.rpartition("/")[2]
    is_unique = "." in name and sum(f"/{each.key}".endswith(f"/{name}") for each in files.sources.values()) == 1
    spelled = name if is_unique else path
    # A top folder's name is mostly a plain word too.
    ending = r"(?![\w-]|\.\w)" if re.search("[./]", spelled) else "[/`]"
    naming = re.compile(rf"(?<![\w-]){re.escape(spelled)}{ending}")
    holding = files.holding(" ".join(terms.content_terms(spelled)))
    prose = [n for n in holding if files.sources[n >> SOURCE_SHIFT].kind == "document"]
    prose = sorted(prose, key=lambda n: (bool(files.sources[n >> SOURCE_SHIFT].role), -holding[n]))[:_MOST_READ]
    passages = files.passages(prose)
    seen = {path}
    for number in prose:
        passage = passages[number]
        if passage.id not in seen and naming.search(passage.text):
            seen.add(passage.id)
            yield passage_hit(store, shelf, passage)


def _commit_hit(commit: Revert | Summary, mark: str, took_back: str = "") -> Hit:
    lines = [commit.subject]
    if commit.reason not in commit.subject:
        lines.append(one_line(commit.reason, _REASON_CHARS))
    if took_back not in commit.subject:
        lines.append(f"It took back: {took_back}")
    return Hit("commit", commit.commit, None, None, None, commit.date, "\n".join(lines), [mark])


def _past(history: PathHistory) -> list[Hit]:
    """What was taken back, newest first, and then the security fixes."""
    taken_back = [_commit_hit(each, "revert", each.reverted_subject) for each in history.reverts]
    taken_back += [_commit_hit(each, "regression") for each in history.regressions]
    taken_back.sort(key=lambda hit: hit.title, reverse=True)
    return taken_back + [_commit_hit(each, "security") for each in history.security_fixes]


def _owners(store: Store, path: str) -> list[str]:
    from growmos.formats.codeowners import owners_of

    try:
        return owners_of(store.root, path).owners
    except GrowmosError as error:
        store.warn(f"no owners: {error.message} ({error.hint})")
        return []


def _each_commit_once(hits: Iterable[Hit]) -> list[Hit]:
    seen, kept = set(), []
    for hit in hits:
        if hit.kind == "commit":
            if hit.id in seen:
                continue
            seen.add(hit.id)
        kept.append(hit)
    return kept


def about_path(
    store: Store, shelf: Shelf, shards: Mapping[str, Shard], path: str, *, with_latest: bool
) -> tuple[About, list[Hit]]:
    """All that is known of a path, best first. `with_latest` ends the hits with its latest commits."""
    from growmos.commits.path_history import path_history

    history = path_history(store, path)
    kinds: list[Iterable[Hit]] = []
    if "lessons" in shards:
        kinds.append(_lessons(store, shards["lessons"], path))
        if shards["entities"].size:
            kinds.append(_anchored(store, path))
    kinds.append(_each_commit_once(_past(history)))
    kinds.append(_documents(store, shelf, shards["files"], path))
    if "lessons" in shards:
        kinds.append(_notes(store, shelf, shards["notes"], path))
    # The kinds take turns, so that a file with many lessons still shows its revert.
    turns = zip_longest(*(standing.unmarked_first(kind, lambda hit: hit.marks) for kind in kinds))
    hits = [hit for turn in turns for hit in turn if hit]
    if with_latest:
        hits += [_commit_hit(each, "latest") for each in history.latest]
    companions = [each.path for each in history.companions[:_MOST_COMPANIONS]]
    return About(path, _owners(store, path), companions), _each_commit_once(hits)
