"""Resolves a name that someone typed to an entity."""

from collections.abc import Iterable, Sequence

import msgspec

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.text import listed
from growmos.events.ids import slug
from growmos.graph import rows
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot


class Known(msgspec.Struct):
    """A name in the graph, and the entity that it stands for.

    `alias` is the name as it was spelled, and `written` the id that it has on its own. `entity` and `name` are the id
    and name after any merges. A `placeholder` was never given a type.
    """

    slug: str
    written: str
    alias: str
    entity: str
    name: str
    type: str
    placeholder: bool


def checked(name: str, what: str = "the name") -> str:
    """Return the name stripped. Refuses one that is empty or too long."""
    limits.enforce(what, len(name), limits.NAME_CHARS, "characters", "put the detail in a description")
    if not name.strip():
        raise GrowmosError(f"{what} is empty", "give it at least one character")
    return name.strip()


class Directory:
    """The entities that some names or ids stand for, looked up in one query."""

    def __init__(self, graph: Snapshot, names: Iterable[str]) -> None:
        given = {name.strip() for name in names}
        ids = {name for name in given if "/" in name}
        wanted = f"{among('slug', map(slug, given))} OR {among('written', ids)}"
        if ids:  # An id from before a merge still resolves when no live mention has it.
            wanted += f" OR written IN (SELECT entity FROM identity WHERE {among('written', ids)})"
        self.by_slug: dict[str, list[Known]] = {}
        self.by_id: dict[str, Known] = {}
        query = f"""SELECT slug, written, alias, entity, name, entities.type, placeholder
            FROM aliases JOIN entities ON id = entity WHERE {wanted} ORDER BY entity, written <> entity, written"""
        for known in graph.structs(Known, query):
            self.note(known)
        former = ids - self.by_id.keys()
        if former:
            for written, entity in graph.rows(f"SELECT written, entity FROM identity WHERE {among('written', former)}"):
                if entity in self.by_id:
                    self.by_id[written] = self.by_id[entity]

    def note(self, known: Known) -> None:
        """Add a name to the directory."""
        self.by_slug.setdefault(known.slug, []).append(known)
        self.by_id[known.written] = known

    def matches(self, name: str) -> list[Known]:
        """Return one match for each entity that the name or id fits."""
        if name.strip() in self.by_id:
            return [self.by_id[name.strip()]]
        by_entity: dict[str, Known] = {}
        for known in self.by_slug.get(slug(name), []):
            by_entity.setdefault(known.entity, known)
        return list(by_entity.values())

    def only(self, name: str, hint: str = "name it by its id") -> Known | None:
        """Return the name's single match, or None. Raises if it is ambiguous."""
        matches = self.matches(name)
        if len(matches) > 1:
            raise GrowmosError(f"{name!r} fits several entities: {listed(m.entity for m in matches)}", hint)
        return matches[0] if matches else None


def find_name(graph: Snapshot, name: str) -> Known:
    """Look up a name or id. Raises if it is unknown or ambiguous."""
    known = Directory(graph, [checked(name)]).only(name)
    if known is None:
        raise GrowmosError(f"no entity is called {name!r}", suggestion(graph, name))
    return known


def find_entity(graph: Snapshot, name: str) -> rows.Entity:
    """Return the entity with this name or id. Raises if it is unknown or ambiguous."""
    return rows.entities(graph, among("id", [find_name(graph, name).entity]))[0]


def suggestion(graph: Snapshot, name: str) -> str:
    """Return a hint for a name that was not found."""
    close = near_names(graph, [name]).get(name)
    return f"did you mean {listed(close)}?" if close else "look for it with `growmos search`"


def near_names(graph: Snapshot, names: Sequence[str], also_known: Sequence[str] = ()) -> dict[str, list[str]]:
    """Return up to three known names within a typo or two of each name. ADR-7 is no typo for ADR-8."""
    by_slug = {slug(name): name for name in names if len(slug(name)) >= 4}
    if not by_slug:
        return {}
    found = graph.rows(
        """WITH alike AS MATERIALIZED (
            SELECT typed, slug, alias
            FROM (SELECT slug, alias FROM aliases UNION ALL SELECT unnest($2::VARCHAR[]), unnest($3::VARCHAR[])),
                (SELECT typed, typed[1] AS head, typed[-2:] AS tail FROM unnest($1::VARCHAR[]) AS given(typed))
            WHERE abs(strlen(slug) - strlen(typed)) <= 3
                AND (prefix(slug, head) OR suffix(slug, tail))
        ), apart AS MATERIALIZED (
            FROM alike WHERE jaro_similarity(slug, typed, 0.8) > 0
                AND translate(slug, '0123456789', '') <> translate(typed, '0123456789', '')
        )
        SELECT typed, alias FROM apart
        WHERE damerau_levenshtein(slug, typed) <= if(length(typed) < 8, 1, 2)
        GROUP BY typed, alias ORDER BY typed, min(damerau_levenshtein(slug, typed)), alias""",
        list(by_slug),
        list(map(slug, also_known)),
        list(also_known),
    )
    close: dict[str, list[str]] = {}
    for typed, alias in found:
        close.setdefault(by_slug[typed], []).append(alias)
    return {name: aliases[:3] for name, aliases in close.items()}
