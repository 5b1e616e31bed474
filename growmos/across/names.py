"""Decides which entities of several repositories are the same thing.

An id is a type and a name, so equal ids join with no mapping. The exceptions all come from `harvest`, whose names
make sense only inside one repository.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from growmos.events import ids
from growmos.harvest.dependencies import REPOSITORY
from growmos.languages.manifests import is_manifest
from growmos.projections.snapshots import Snapshot
from growmos.scopes.links import HERE

# Harvested entities of these types are the same in every repository. Others are its folders, services and decisions.
_SHARED_TYPES = ("DEPENDENCY", "PERSON", "ORGANIZATION")
# A manifest's harvest names its project first.
_FIRST_NAMED = "SELECT source, data ->> '$.entities[0].id' FROM live_log WHERE kind = 'harvest'"
_ENTITIES = """SELECT id, name, type, id NOT IN (SELECT entity FROM mentions WHERE kind <> 'harvest')
    FROM entities ORDER BY id"""


class Name(NamedTuple):
    id: str
    name: str


def _renamed(entity: Name, name: str) -> Name:
    return Name(ids.entity_id(ids.type_of(entity.id), name), name)


class JoinedNames:
    """The joined name of each entity of some graphs, each of which is given with its repository's name."""

    def __init__(self, graphs: Sequence[tuple[str, Snapshot]]) -> None:
        self._repositories = [name for name, _ in graphs]
        self._names: list[dict[str, Name]] = []
        # For each id, the graphs in which it means something of their own, and those in which it is a project.
        self._local: dict[str, list[int]] = defaultdict(list)
        self._projects: dict[str, list[int]] = defaultdict(list)
        self._aliases: dict[Name, tuple[int, str]] = {}
        for number, (_, graph) in enumerate(graphs):
            self._read(number, graph)
            graph.close()
        self._tell_apart()
        self._join_packages()
        self._follow_merges()

    def _read(self, number: int, graph: Snapshot) -> None:
        projects = {key for ref, key in graph.rows(_FIRST_NAMED) if is_manifest(ref)}
        names = {}
        for key, name, type_, is_only_harvested in graph.rows(_ENTITIES):
            names[key] = Name(key, name)
            if is_only_harvested and type_ not in _SHARED_TYPES:
                self._local[key].append(number)
            if key in projects and type_ == "COMPONENT":
                self._projects[key].append(number)
        self._names.append(names)
        query = "SELECT written, alias, entity FROM aliases WHERE written <> entity ORDER BY ALL"
        for written, alias, entity in graph.rows(query):
            self._aliases.setdefault(Name(written, alias), (number, entity))

    def _tell_apart(self) -> None:
        """Two repositories' `docs` are two things, and an unnamed project is called after its repository."""
        for key, numbers in self._local.items():
            for number in numbers:
                entity, repository = self._names[number][key], self._repositories[number]
                if entity.name == REPOSITORY:
                    if repository != HERE:
                        self._names[number][key] = _renamed(entity, repository)
                elif len(numbers) > 1 and self._projects.get(key) != [number]:
                    self._names[number][key] = _renamed(entity, f"{entity.name} ({repository})")

    def _join_packages(self) -> None:
        """What one repository depends on may be another's project."""
        for names in self._names:
            for key in names:
                project = f"component/{key.partition('/')[2]}"
                holders = self._projects.get(project, ())
                if ids.type_of(key) == "DEPENDENCY" and len(holders) == 1:
                    names[key] = self._names[holders[0]][project]

    def _follow_merges(self) -> None:
        """A name that one repository has merged into another means that one in the rest too."""
        targets = {self._names[number][key].id for number, key in self._aliases.values()}
        # A name that is itself merged into stays, so that two repositories which disagree make no circle.
        merged = {alias.id: self._names[n][key] for alias, (n, key) in self._aliases.items() if alias.id not in targets}
        for names in self._names:
            for key, entity in names.items():
                names[key] = merged.get(entity.id, entity)

    def of(self, number: int) -> dict[str, Name]:
        """By its own id, the joined name of each entity of one graph."""
        return self._names[number]

    def projects(self, number: int) -> set[str]:
        """The own ids of the projects that one graph's manifests name."""
        return {key for key, holders in self._projects.items() if number in holders}

    def aliases(self) -> Iterator[tuple[Name, Name]]:
        """Each other name of an entity that no entity of the joined graph has, with that entity."""
        taken = {entity.id for names in self._names for entity in names.values()}
        for alias, (number, key) in self._aliases.items():
            if alias.id not in taken:
                taken.add(alias.id)
                yield alias, self._names[number][key]
