"""`ask PATH`: what to know before changing a file or folder."""

import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import PurePosixPath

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

_MOST_COMPANIONS = 8
_MOST_READ = 2000


class About(msgspec.Struct):
    path: str
    owners: list[str]
    changes_with: list[str]

    def lines(self) -> list[str]:
        told = {"Owners of": self.owners, "Usually changed with": self.changes_with}
        return [f"{title} {one_line(self.path, 120)}: {listed(items)}" for title, items in told.items() if items]


def _lessons(store: Store, shard: Shard, path: str) -> Iterator[Hit]:
    """Those that name it, then those of a folder around it or inside it."""
    every = lessons_in_force(shard)
    named = [each for each in every if covers(each.files, (), path) or (path == "." and each.files)]
    near = [each for each in every if covers(each.directories, each.directories, path) and each not in named]
    return (lesson_hit(store, each) for each in named + near)


def _notes(store: Store, shelf: Shelf, shard: Shard, path: str) -> Iterator[Hit]:
    places = [f"./{place}" for place in (path, *PurePosixPath(path).parents)]
    numbers = [n for _, n in shard.labelled(places)] + shard.labelled_from(f"./{path}/")
    notes = sorted(shard.passages(numbers).values(), key=lambda each: card_of(each).name, reverse=True)
    return (passage_hit(store, shelf, each) for each in notes)


def _anchored(store: Store, path: str) -> Iterator[Hit]:
    """The entities that are anchored to it, decisions among them."""
    from growmos.marks.marker import Marker

    marker = Marker.of(store)
    tied = (
        subject
        for subject, anchors in marker.watch.anchors.items()
        if any(covers([each.path], [each.path], path) for each in anchors)
    )
    for entity in marker.marked(rows.entities(marker.graph, among("id", tied))):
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
    passages, seen = files.passages(prose), {path}
    for passage in map(passages.__getitem__, prose):
        if passage.id not in seen and naming.search(passage.text):
            seen.add(passage.id)
            yield passage_hit(store, shelf, passage)


def _told(subject: str, reason: str) -> str:
    return reason if subject in reason else f"{subject}\n{reason}".strip()


def about_path(store: Store, shelf: Shelf, shards: Mapping[str, Shard], path: str) -> tuple[About, list[Hit]]:
    from growmos.commits.path_history import path_history
    from growmos.formats.codeowners import owners_of

    try:
        owners = owners_of(store.root, path).owners
    except GrowmosError as error:
        store.warn(f"no owners: {error.message} ({error.hint})")
        owners = []
    history = path_history(store, path)
    reverts = (
        Hit("commit", each.commit, None, None, None, each.date, _told(each.subject, each.reason), ["revert"])
        for each in history.reverts
    )
    kinds = [reverts, _documents(store, shelf, shards["files"], path)]
    if "lessons" in shards:
        anchored = _anchored(store, path) if shards["entities"].size else iter(())
        kinds = [
            _lessons(store, shards["lessons"], path),
            anchored,
            *kinds,
            _notes(store, shelf, shards["notes"], path),
        ]
    # The kinds take turns, so that a file with many lessons still shows its revert.
    turns = zip_longest(*(standing.unmarked_first(kind, lambda hit: hit.marks) for kind in kinds))
    hits = [hit for turn in turns for hit in turn if hit]
    return About(path, owners, [each.path for each in history.companions[:_MOST_COMPANIONS]]), hits
