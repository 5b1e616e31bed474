"""Finds the files worth harvesting, and hands each to its reader."""

import os
from collections.abc import Container, Iterable
from functools import partial

import msgspec

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.files import inside, matching, repository_files
from growmos.base.secrets import find_secret
from growmos.base.store import Store
from growmos.documents import shelf
from growmos.events.ids import edge_id, entity_id
from growmos.formats import codeowners
from growmos.formats.decision_records import record_key
from growmos.harvest import decisions, owners
from growmos.harvest.dependencies import REPOSITORY, by_folder, local_packages, manifest_facts, project, with_names
from growmos.harvest.facts import Fact, Thing, has_address
from growmos.harvest.imports import Layout, import_facts
from growmos.index.calls_modules import Modules
from growmos.index.symbols import open_index
from growmos.languages.grammars import grammar_of, language_of
from growmos.languages.manifests import Manifest, is_manifest, read_manifest
from growmos.languages.roles import is_foreign, is_test, is_tooling


class Gathering:
    """The facts that the working tree states now, by file. `harvested` holds the files with facts in the log."""

    def __init__(self, store: Store, harvested: Container[str]) -> None:
        self.store = store
        self.shelf = shelf.Shelf(store, {})
        self.facts: dict[str, list[Fact]] = {}
        # Files that are there and could not be read. Their facts stay as they were.
        self.unread: set[str] = set()
        # Projects that a manifest names, which may have no fact yet.
        self.projects: dict[str, Thing] = {}
        # Warnings, each with the path that it is about.
        self.notes: list[tuple[str, str]] = []
        # Harvested manifests with no name of their own, which may take it from another.
        self._unnamed_manifests: list[str] = []
        self._read_all(harvested)

    def _read_all(self, harvested: Container[str]) -> None:
        store = self.store
        own_files = [path for path in repository_files(store.root) if not is_test(path) and not is_foreign(path)]
        wanted = [path for path in own_files if is_manifest(path) or grammar_of(path) or record_key(path)]
        excluded = set(matching(store.config().exclude, wanted))
        files = [path for path in wanted if path not in excluded and not self.shelf.is_gone(path)]
        candidates = set(own_files)
        manifests = self._read_manifests(self._without_aliases(filter(is_manifest, files)), candidates, harvested)
        for path in codeowners.PLACES:
            if path in candidates and not self.shelf.is_gone(path):
                self._read_owners(path, manifests)
                break
        self._read_decisions(self._without_aliases(filter(record_key, files)))
        sources = list(filter(grammar_of, files))
        # Packages are named after manifests, and must not change names while one is broken.
        if any(is_manifest(path) and path in harvested for path in self.unread):
            self.unread.update(path for path in sources if path in harvested or not is_manifest(path))
            self.unread.update(codeowners.PLACES, self._unnamed_manifests)
        else:
            self._read_imports(sources, manifests, harvested)
        for path, facts in list(self.facts.items()):
            if path in self.unread or not (facts or path in self.projects):
                del self.facts[path]
        self.facts = dict(sorted(self.facts.items()))

    def _without_aliases(self, paths: Iterable[str]) -> list[str]:
        """Drop the symbolic links that lead to another of these paths."""
        root = self.store.root
        real: dict[object, str] = {}
        for path in sorted(paths, key=lambda path: os.path.islink(root / path)):
            real.setdefault(inside(root, path) or path, path)
        return sorted(real.values())

    def _read_manifests(self, paths: Iterable[str], files: Container[str], harvested: Container[str]) -> list[Manifest]:
        def text_of(path: str) -> str | None:
            if path not in files:
                return None
            document = self.shelf.get(path)
            return document.text if document else None

        read = []
        for path in paths:
            try:
                text = text_of(path)
                if text is None:
                    self.unread.add(path)
                else:
                    read.append(read_manifest(path, text, text_of))
            except GrowmosError as error:
                self.store.warn(f"skipped: {error.message} ({error.hint})")
                self.unread.add(path)
        manifests = with_names(read)
        local = local_packages(manifests)
        for as_written, manifest in zip(read, manifests, strict=True):
            path = manifest.path
            if manifest.faults:
                outcome = "that part is not read"
                if path in harvested:
                    outcome = "its facts stay as they were"
                    self.unread.add(path)
                self.store.warn(f"{path}: {manifest.faults[0]}, so {outcome} (correct the file)")
            facts, uncited = manifest_facts(manifest, text_of(path) or "", local)
            self._add_facts(path, facts)
            for name in uncited:
                self._note(path, f"left out {name!a}: found no line to cite")
            named = project(manifest)
            if as_written.name and not self._reason_to_skip(Fact(named, "", named, named.name, 1)):
                self.projects[path] = named
            elif path in harvested:
                self._unnamed_manifests.append(path)
        return manifests

    def _read_owners(self, path: str, manifests: list[Manifest]) -> None:
        document = self.shelf.get(path)
        if not document:
            self.unread.add(path)
            return
        projects = {"": Thing(REPOSITORY, "COMPONENT")}
        for folder, manifest in by_folder(manifests).items():
            projects[folder] = project(manifest)._replace(description="")
        self._add_facts(path, owners.owner_facts(document.text, projects, partial(self._note, path)))

    def _read_decisions(self, paths: list[str]) -> None:
        names = decisions.Names(paths)
        for path in paths:
            document = self.shelf.get(path)
            if document:
                self._add_facts(path, decisions.decision_facts(document, names, partial(self._note, path)))
            else:
                self.unread.add(path)

    def _read_imports(self, sources: list[str], manifests: list[Manifest], harvested: Container[str]) -> None:
        if not sources:
            return
        # Not the index's files: a sparse checkout lacks some that are still imported.
        paths = sources + [manifest.path for manifest in manifests]
        modules = Modules(self.store.root, dict.fromkeys(paths), self.store.warn)
        citable = [path for path in sources if not is_tooling(path)]
        with open_index(self.store) as index:
            self.unread.update(path for path in citable if path not in index.paths or path in index.skipped)
            self.store.warn(*(f"{path} is {index.problems[path]}" for path in citable if path in index.skipped))
            for path, fact in import_facts(index, modules, Layout(sources, manifests), citable):
                self._add_facts(path, [fact])
        # While a tsconfig.json is broken its aliases lead nowhere, so keep the facts that may rest on them.
        if not all(map(is_manifest, modules.projects.broken)):
            self.unread.update(path for path in citable if path in harvested and language_of(path).settings)

    def _note(self, path: str, note: str) -> None:
        self.notes.append((path, note))

    def _add_facts(self, path: str, facts: Iterable[Fact]) -> None:
        """Add facts to a file's list, leaving out repeats, self-references and those unfit for the log."""
        taken = {_edge_id(fact): fact for fact in self.facts.get(path, [])}
        for fact in facts:
            if _entity_id(fact.subject) == _entity_id(fact.object):
                continue
            reason = self._reason_to_skip(fact)
            if reason:
                self._note(path, f"left out a fact on line {fact.line}: {reason}")
            else:
                taken.setdefault(_edge_id(fact), fact)
        self.facts[path] = list(taken.values())

    def _reason_to_skip(self, fact: Fact) -> str:
        """Return why the log must not hold this fact, or an empty string.

        Such a fact is left out rather than raised, since one bad line must not stop the rest or every later `scan`.
        """
        names = fact.subject.name, fact.object.name
        if not fact.quote or not all(0 < len(name.strip()) <= limits.NAME_CHARS for name in names):
            return "a name is empty or too long"
        if any(map(has_address, names)):
            return "it holds an email address"
        if not self.store.allow_secrets:
            secret = find_secret(msgspec.json.encode(fact).decode())
            if secret:
                return f"it holds what looks like {secret}"
        return ""


def _entity_id(thing: Thing) -> str:
    return entity_id(thing.type, thing.name)


def _edge_id(fact: Fact) -> str:
    return edge_id(_entity_id(fact.subject), fact.predicate, _entity_id(fact.object))
