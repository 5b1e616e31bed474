"""Joins the graphs of several repositories into one, which is a store of its own in the cache.

It is made from each graph as that stands, and not from their logs, so that one repository's `forget` or `undo` takes
nothing from another.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from blake3 import blake3

from growmos.across.names import JoinedNames, Name
from growmos.base import cache_folders, stamps
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.documents.library import Library
from growmos.events import ids, kinds, writer
from growmos.events.files import log_names
from growmos.graph.citations import Edge, cited_edges
from growmos.lessons import reading
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.scopes.links import HERE
from growmos.scopes.selection import chosen_repositories, is_folder_of_clones

# The explorer calls a graph after its folder.
_TITLE = "linked repositories"
_ORIGINS = "origins"
# An older joined graph is kept this long, since another process may be reading it.
_GRACE_SECONDS = 600
_CLAIMS_PER_EVENT = 1000

# For each edge of the joined graph, the number of each part that states it, and its id there.
_Origins = dict[str, list[tuple[int, str]]]


class Part(NamedTuple):
    """A store whose graph goes into the joined one, and the name of its repository."""

    name: str
    store: Store


class Joined(NamedTuple):
    store: Store
    parts: list[Part]
    origins: _Origins

    def cite(self, keys: Sequence[str]) -> list[Edge]:
        """These edges, with the citations and marks that they have today in their own repositories."""
        wanted = defaultdict(list)
        for key in keys:
            for number, own_id in self.origins[key]:
                wanted[number].append(own_id)
        stated: dict[tuple[int, str], Edge] = {}
        for number, own_ids in wanted.items():
            store = self.parts[number].store
            stated |= {(number, edge.id): edge for edge in cited_edges(Library(store, snapshot(store)), own_ids)}
        edges = cited_edges(Library(self.store, snapshot(self.store)), keys)
        for edge in edges:
            sources = [stated[origin] for origin in self.origins[edge.id] if origin in stated]
            sources.sort(key=lambda source: len(source.marks))
            edge.citations = [citation for source in sources for citation in source.citations]
            edge.marks = sources[0].marks if sources else []
        return edges


def _harvested(store: Store) -> Store:
    """What `harvest` would find in a repository, in a log of its own in the user's cache."""
    from growmos.harvest.operation import harvest

    folder = cache_folders.cache_outside(store.root, store.cache)
    apart = store.quiet(personal=folder, outside=folder / "cache", opened={}, allow_secrets=True)
    if not (store.is_pinned and apart.recall("harvested", str) == stamps.code_version()):
        harvest(apart)
        apart.keep("harvested", stamps.code_version())
    return apart


def _parts(name: str, store: Store) -> Iterator[Part]:
    """A repository's own graph, and its harvest too if nobody has harvested there."""
    if store.has_log:
        yield Part(name, store)
    if not (store.has_log and snapshot(store).value("SELECT 1 FROM log WHERE kind = 'harvest' LIMIT 1")):
        yield Part(name, _harvested(store))


def _labelled(name: str, ref: str) -> str:
    return ref if name == HERE else f"{name}:{ref}"


def _mentions(name: str, graph: Snapshot, names: Mapping[str, Name], projects: Container[str]) -> Iterator[kinds.Data]:
    """Events that name one graph's entities. A project's description says which repository it is in."""
    whereabouts = "In this repository." if name == HERE else f"In the repository {name}."
    by_source: dict[str, dict[str, kinds.Mention]] = defaultdict(dict)
    query = """SELECT DISTINCT ref, entity, if(mentions.description = entities.description, entities.description, '')
        FROM mentions JOIN entities ON entities.id = entity ORDER BY ALL"""
    for ref, entity, description in graph.rows(query):
        mention = kinds.Mention(*names[entity], description or "")
        if entity in projects:
            mention.description = f"{whereabouts} {mention.description}".strip()
        by_source[ref][mention.id] = mention
    for ref, mentions in by_source.items():
        yield kinds.Harvest(_labelled(name, ref), list(mentions.values()))


def _statements(name: str, graph: Snapshot, names: Mapping[str, Name]) -> Iterator[tuple[kinds.Data, dict[str, str]]]:
    """Events that state one graph's edges under the joined names, each with its edges' joined ids by their own."""
    by_source = defaultdict(list)
    query = """SELECT ref, kind = 'link', edge, source, predicate, target, quote, line,
        valid_from, valid_to FROM claims WHERE edge IN (SELECT id FROM relations) ORDER BY ALL"""
    for ref, is_by_hand, edge, source, predicate, target, quote, line, start, end in graph.rows(query):
        ends = names[source], names[target]
        claim = kinds.Claim(ends[0].id, predicate, ends[1].id, ids.predicate_key(predicate), quote or "", line or 0)
        claim.start, claim.end = start or "", end or ""
        by_source[ref, is_by_hand].append((edge, claim, ends))
    for (ref, is_by_hand), stated in by_source.items():
        kind = kinds.Link if is_by_hand else kinds.Harvest
        for first in range(0, len(stated), _CLAIMS_PER_EVENT):
            some = stated[first : first + _CLAIMS_PER_EVENT]
            entities = [kinds.Mention(*end) for end in sorted({end for _, _, ends in some for end in ends})]
            edges = {edge: ids.edge_id(claim.source, claim.predicate, claim.target) for edge, claim, _ in some}
            yield kind(_labelled(name, ref), entities, [claim for _, claim, _ in some]), edges


def _lessons(name: str, graph: Snapshot, names: Mapping[str, Name]) -> Iterator[tuple[kinds.Record, str | None]]:
    for lesson in reading.as_written(graph, graph.store.config(), reading.IN_FORCE):
        if lesson.is_in_force():
            fields = lesson.fields | {"about": [names[key].id for key in lesson.about if key in names]}
            if name != HERE:
                fields["repo"] = name
            yield kinds.Record(lesson.id, fields), lesson.recorded


def _write(joined: Store, parts: Sequence[Part]) -> _Origins:
    graphs = [snapshot(part.store) for part in parts]
    names = JoinedNames([(part.name, graph) for part, graph in zip(parts, graphs, strict=True)])
    log = writer.Import(joined, "repos")
    origins: _Origins = defaultdict(list)
    recorded = set()
    for number, (part, graph) in enumerate(zip(parts, graphs, strict=True)):
        for event in _mentions(part.name, graph, names.of(number), names.projects(number)):
            log.add(event)
        for event, edges in _statements(part.name, graph, names.of(number)):
            log.add(event)
            for own_id, joined_id in edges.items():
                if (number, own_id) not in origins[joined_id]:
                    origins[joined_id].append((number, own_id))
        for lesson, date in _lessons(part.name, graph, names.of(number)):
            if lesson.record not in recorded:
                recorded.add(lesson.record)
                log.add(lesson, date)
        graph.close()  # Fifty open databases would take much memory.
    for alias, entity in names.aliases():
        log.add(kinds.Remember("aliases", [kinds.Mention(*alias)]))
        log.add(kinds.Merge(alias.id, entity.id, entity.name), order=1)
    log.write(())
    return dict(origins)


def joined_graph(store: Store, repos: Sequence[str]) -> Joined:
    """This repository's graph, joined with those of the named ones."""
    wanted = list(repos) if is_folder_of_clones(store) else [HERE, *repos]
    parts = []
    for name, repository in chosen_repositories(store, wanted).items():
        try:
            parts += list(_parts(name, repository))
        except GrowmosError as error:
            if repository is store:
                raise
            store.warn(f"{name} is left out: {error.message} ({error.hint})")
    state = [stamps.code_version(), *([part.name, log_names(part.store.home)] for part in parts)]
    folder = store.make_cache() / "joined" / blake3(msgspec.json.encode(state)).hexdigest(12)
    joined = store.replace(
        root=folder / _TITLE, outside=None, opened={}, allow_secrets=True, is_joined=True, linked_by=store.root
    )
    origins = joined.recall(_ORIGINS, _Origins)
    if origins is None:
        cache_folders.remove(cache_folders.unused(folder.parent.glob("*"), _GRACE_SECONDS))
        origins = _write(joined, parts)
        joined.keep(_ORIGINS, origins)
    return Joined(joined, parts, origins)
