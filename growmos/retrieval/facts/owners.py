"""Who owns a path: by the rules of CODEOWNERS, where the graph has only their patterns as names."""

import os
import posixpath
import re
from typing import NamedTuple

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import arrow, counted, one_line
from growmos.documents.library import Library
from growmos.formats import codeowners
from growmos.formats.codeowners import DecidingRule, Ownership
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.names import Directory
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot
from growmos.retrieval.facts.predicates import meaning

_QUESTION = re.compile(
    r"(?:(?:who|(?:which|what) teams?) owns?|(?:who(?:'s| is| are) )?(?:the )?(?:code ?)?owners? (?:of|for))"
    r" (?:the )?(?:(?:file|folder|directory|path) )?(.+?)(?: (?:file|folder|directory))?",
    re.I,
)


class Owned(NamedTuple):
    path: str
    # The CODEOWNERS file in force.
    file: str
    ownership: Ownership

    def lines(self) -> list[str]:
        rules = self.ownership.rules
        said = [line for rule in rules for line in self._said(rule, is_alone=len(rules) == 1)]
        return [one_line(line) for line in said or [f"No rule of {self.file} covers {self.path}."]]

    def _said(self, rule: DecidingRule, is_alone: bool) -> list[str]:
        notes = [f"from: {rule.file}:{rule.line}", f"rule: {rule.text.split()[0]}"]
        notes += [f"{'optional ' * rule.optional}section: {rule.section}"] * bool(rule.section)
        notes += [counted(rule.files, "file")] * (not is_alone and self.path.endswith("/"))
        facts = [arrow(owner, "owns", self.path) for owner in rule.owners] or [f"No owner for {self.path}"]
        return [f"{fact}  [{'; '.join(notes)}]" for fact in facts]


def _entities(store: Store, name: str) -> set[str]:
    return {known.entity for known in Directory(snapshot(store), [name]).matches(name)}


def _owned(store: Store, name: str) -> Owned | None:
    """None where the rules have no say: there are none, the past is asked about, or the name is no path."""
    file = codeowners.find_file(store.root)
    typed = name.strip("`'\" ").replace("\\", "/").removeprefix(f"{store.root}/")
    path = posixpath.normpath(typed.lstrip("/") or ".")
    if not file or store.at is not None or path.split("/")[0] == ".." or "*" in path:
        return None
    # A file need not exist, but `@acme/ui` and `Node.js` are names.
    if not os.path.lexists(store.root / path) and (
        not re.fullmatch(r"\S*(/\S*|\.\w+)", typed) or _entities(store, name)
    ):
        return None
    path += "/" * (typed.endswith("/") or os.path.isdir(store.root / path))
    try:
        return Owned(path, file, codeowners.owners_of(store.root, path))
    except GrowmosError as error:
        store.warn(f"no owners: {error.message} ({error.hint})")
        return None


def asked_about(store: Store, question: str) -> Owned | None:
    asked = _QUESTION.fullmatch(" ".join(question.split()).rstrip("?. "))
    return _owned(store, asked[1]) if asked else None


def owning_edges(store: Store, owned: Owned) -> tuple[list[Edge], list[Edge]]:
    """The edges that were harvested from the deciding rules, and those in which other sources name an owner."""
    graph = snapshot(store)
    library, named = Library(store, graph), _entities(store, owned.path.rstrip("/"))
    owners = {entity for owner in owned.ownership.owners for entity in _entities(store, owner)}
    rows = graph.rows(
        f"""SELECT id, predicate FROM relations
        WHERE {among("source", owners | named)} OR {among("target", named)} ORDER BY id"""
    )
    edges = cited_edges(library, [key for key, said in rows if meaning(said).same_relation(meaning("owns"))])
    deciding = {(rule.file, rule.line) for rule in owned.ownership.rules}
    ruled = [edge for edge in edges if any((each.ref, each.line) in deciding for each in edge.citations)]
    others = [
        edge
        for edge in edges
        if named & {edge.source, edge.target} and any(each.ref != owned.file for each in edge.citations)
    ]
    return ruled, others


def judged(store: Store, source: str, predicate: str, target: str) -> tuple[str, list[str], list[str]] | None:
    """The verdict, evidence and notes on a claim that a handle or an address owns a path. None for another claim."""
    claimed, owning = meaning(predicate), meaning("owns")
    owner, name = (source, target) if claimed.inverse == owning.inverse else (target, source)
    owned = _owned(store, name) if claimed.same_relation(owning) and "@" in owner else None
    if not owned:
        return None
    ruled, others = owning_edges(store, owned)
    if others and not owned.ownership.rules:
        return None
    evidence = [*owned.lines(), *map(str, ruled)]

    def names(ownership: Ownership) -> bool:
        return owner.casefold() in map(str.casefold, ownership.owners)

    owns = names(owned.ownership)
    is_shared = owned.path.endswith("/") and any(not names(Ownership(rule.owners)) for rule in owned.ownership.rules)
    if owns and is_shared and not names(codeowners.owners_of(store.root, codeowners.new_file(owned.path))):
        return "pair_supported", evidence, [f"{owned.file} gives it only some of the files there"]
    if owns == claimed.negated:
        return "contradicted", evidence, [f"{owned.file} says otherwise"]
    return "supported", evidence, ["other rules decide for some of the files there"] * (owns and is_shared)
