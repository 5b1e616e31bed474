"""Who owns a path: by the rules of CODEOWNERS, where the graph has only their patterns as names."""

import os
import posixpath
import re
from collections.abc import Iterable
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
from growmos.retrieval.facts.claims import Claim
from growmos.retrieval.facts.predicates import parse_predicate

_QUESTION = re.compile(
    r"(?:(?:who|(?:which|what) teams?) owns?|(?:who(?:'s| is| are) )?(?:the )?(?:code ?)?owners? (?:of|for))"
    r" (?:the )?(?:(?:file|folder|directory|path) )?(.+?)(?: (?:file|folder|directory))?",
    re.I,
)


class Owned(NamedTuple):
    """A path, and the rules that decide who owns it."""

    path: str
    # The CODEOWNERS file in force.
    file: str
    ownership: Ownership

    def lines(self) -> list[str]:
        lines = []
        for rule in self.ownership.rules:
            lines += self._lines_of(rule)
        if not lines:
            lines.append(f"No rule of {self.file} covers {self.path}.")
        return list(map(one_line, lines))

    def _lines_of(self, rule: DecidingRule) -> list[str]:
        notes = [f"from: {rule.file}:{rule.line}", f"rule: {rule.text.split()[0]}"]
        if rule.section and rule.optional:
            notes.append(f"optional section: {rule.section}")
        elif rule.section:
            notes.append(f"section: {rule.section}")
        if len(self.ownership.rules) > 1 and self.path.endswith("/"):
            notes.append(counted(rule.files, "file"))
        cited = f"  [{'; '.join(notes)}]"
        if not rule.owners:
            return [f"No owner for {self.path}{cited}"]
        return [arrow(owner, "owns", self.path) + cited for owner in rule.owners]


def _entities(store: Store, name: str) -> set[str]:
    return {known.entity for known in Directory(snapshot(store), [name]).matches(name)}


def _owned(store: Store, name: str) -> Owned | None:
    """Apply the rules to a path. None where there are no rules, the past is asked about, or the name is no path."""
    file = codeowners.find_file(store.root)
    typed = name.strip("`'\" ").replace("\\", "/").removeprefix(f"{store.root}/")
    path = posixpath.normpath(typed.lstrip("/") or ".")
    if not file or store.at is not None or path.split("/")[0] == ".." or "*" in path:
        return None
    if not os.path.lexists(store.root / path):
        # A file need not exist, but `@acme/ui` and `Node.js` are names.
        looks_like_path = re.fullmatch(r"\S*(/\S*|\.\w+)", typed)
        if not looks_like_path or _entities(store, name):
            return None
    if typed.endswith("/") or os.path.isdir(store.root / path):
        path += "/"
    try:
        return Owned(path, file, codeowners.owners_of(store.root, path))
    except GrowmosError as error:
        store.warn(f"no owners: {error.message} ({error.hint})")
        return None


def asked_about(store: Store, question: str) -> Owned | None:
    """Return the path's ownership, if the question asks who owns a path."""
    asked = _QUESTION.fullmatch(" ".join(question.split()).rstrip("?. "))
    if not asked:
        return None
    return _owned(store, asked[1])


def owning_edges(store: Store, owned: Owned) -> tuple[list[Edge], list[Edge]]:
    """Return the edges that were harvested from the deciding rules, and those in which other sources name an owner."""
    graph = snapshot(store)
    named = _entities(store, owned.path.rstrip("/"))
    owners = set()
    for owner in owned.ownership.owners:
        owners |= _entities(store, owner)
    rows = graph.rows(
        f"""SELECT id, predicate FROM relations
        WHERE {among("source", owners | named)} OR {among("target", named)} ORDER BY id"""
    )
    owning = parse_predicate("owns")
    ids = [key for key, predicate in rows if parse_predicate(predicate).same_relation(owning)]
    deciding = {(rule.file, rule.line) for rule in owned.ownership.rules}
    from_rules = []
    from_others = []
    for edge in cited_edges(Library(store, graph), ids):
        if any((each.ref, each.line) in deciding for each in edge.citations):
            from_rules.append(edge)
        if named & {edge.source, edge.target} and any(each.ref != owned.file for each in edge.citations):
            from_others.append(edge)
    return from_rules, from_others


def _is_among(owner: str, owners: Iterable[str]) -> bool:
    return owner.casefold() in map(str.casefold, owners)


def judge_claim(store: Store, claim: Claim) -> tuple[str, list[str], list[str]] | None:
    """Return the verdict, evidence and notes on a claim that a handle or an address owns a path. None for another."""
    claimed = parse_predicate(claim.predicate)
    owner, name = claim.source, claim.target
    if claimed.inverse:
        owner, name = name, owner
    if not claimed.same_relation(parse_predicate("owns")) or "@" not in owner:
        return None
    owned = _owned(store, name)
    if not owned:
        return None
    from_rules, from_others = owning_edges(store, owned)
    if from_others and not owned.ownership.rules:
        return None

    evidence = [*owned.lines(), *map(str, from_rules)]
    notes = []
    owns = _is_among(owner, owned.ownership.owners)
    if owns and owned.path.endswith("/") and not all(_is_among(owner, rule.owners) for rule in owned.ownership.rules):
        # Whoever would own a new file there owns the folder.
        of_new_file = codeowners.owners_of(store.root, codeowners.new_file(owned.path))
        if not _is_among(owner, of_new_file.owners):
            return "pair_supported", evidence, [f"{owned.file} gives it only some of the files there"]
        notes.append("other rules decide for some of the files there")
    if owns == claimed.negated:
        return "contradicted", evidence, [f"{owned.file} says otherwise"]
    return "supported", evidence, notes
