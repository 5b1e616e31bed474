"""`import growmos`: imports a whole 0.1 store. Its events depend only on the store's files, never on the documents."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from growmos.base import git, inputs
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.files import matching
from growmos.base.store import FOLDER, Store, find_root, write_git_files
from growmos.base.text import listed
from growmos.events import kinds
from growmos.events.ids import edge_id, entity_id, source_id
from growmos.exchange import legacy_store as old
from growmos.exchange.importing import Imported, Importer, from_windows
from growmos.graph.writing.naming import claim, link_event

_UNSOURCED = old.Source("", "import:growmos")


class _Translator:
    """Turns the rows of a 0.1 store into events."""

    def __init__(self, legacy: old.LegacyStore, importer: Importer) -> None:
        self.legacy = legacy
        self.importer = importer
        # From the id that a name has here to its entity in 0.1. Where they differ, a merge keeps 0.1's id.
        self.entity_of = {key: key for key in legacy.entities}
        self.mentions: dict[str, list[tuple[kinds.Mention, str | None]]] = defaultdict(list)
        self.first_mention: dict[tuple[str, str], kinds.Mention] = {}
        self.claims: dict[str, list[tuple[kinds.Claim, old.Relation]]] = defaultdict(list)
        self.edges: dict[str, set[str]] = defaultdict(set)

    def run(self, include: list[str]) -> None:
        self._add_schema()
        self._gather_mentions()
        self._gather_claims()
        for key in sorted(self.mentions):
            self._add_statements(self.legacy.sources.get(key, _UNSOURCED), key)
        self._add_sources(include)
        self._add_merges()
        self._add_profiles()
        for order, (time, author, text) in enumerate(self.legacy.journal()):
            self.importer.add(kinds.Journal(text, author), time, order)
        state = self.legacy.state
        if state.last_sample:
            self.importer.add(kinds.Review(state.last_sample_entity or "", ok=True), state.last_sample)

    def _add_schema(self) -> None:
        schema = self.legacy.schema
        *earlier, last = schema.history or [old.SchemaChange()]
        for change in earlier:
            self.importer.add(kinds.Schema(change.version, note=change.note), change.ts, change.version)
        whole = kinds.Schema(schema.version, schema.entity_types, schema.predicate_hints, last.note)
        self.importer.add(whole, last.ts, schema.version)

    def _add_mention(
        self, source: str, entity: old.Entity, name: str, type_: str, text: str, time: str | None
    ) -> kinds.Mention:
        written = entity_id(type_, name)
        if self.entity_of.setdefault(written, entity.id) != entity.id:
            written = entity.id
        if written == entity.id == entity_id(entity.type, entity.name):
            name = entity.name
        mention = kinds.Mention(written, name, text, preferred=bool(text) and text == entity.description)
        self.mentions[source].append((mention, time))
        self.first_mention.setdefault((source, entity.id), mention)
        return mention

    def _mention_in(self, source: str, entity: old.Entity) -> kinds.Mention:
        """Return the entity's first mention in a source, adding one if there is none."""
        known = self.first_mention.get((source, entity.id))
        return known or self._add_mention(source, entity, entity.name, entity.type, "", entity.created)

    def _all_mentions(self) -> Iterator[kinds.Mention]:
        for dated_mentions in self.mentions.values():
            for mention, _ in dated_mentions:
                yield mention

    def _gather_mentions(self) -> None:
        legacy = self.legacy
        aliases = [alias for alias in legacy.aliases if alias.entity in legacy.entities]
        owner = {entity_id(alias.type, alias.alias): alias.entity for alias in aliases}
        for row in legacy.mentions:
            written = entity_id(row.type, row.name)
            with self.importer.item(legacy.folder / "mentions.jsonl"):
                entity = self._entity(owner.get(written, written))
                self._add_mention(row.source, entity, row.name, row.type, row.description or "", row.ts)
        described = {self.entity_of[m.id] for m in self._all_mentions() if m.preferred}
        for entity in legacy.entities.values():
            first, *_ = [self._mention_in(source, entity) for source in entity.sources or [""]]
            if entity.description and entity.id not in described:
                first.description = entity.description
                first.preferred = True
        used = {mention.id for mention in self._all_mentions()}
        for alias in aliases:
            if entity_id(alias.type, alias.alias) not in used:
                entity = legacy.entities[alias.entity]
                self._add_mention((entity.sources or [""])[0], entity, alias.alias, alias.type, "", entity.created)

    def _entity(self, key: str) -> old.Entity:
        if key not in self.legacy.entities:
            raise GrowmosError(f"{key} is not in entities.jsonl", "add it there, or leave this out")
        return self.legacy.entities[key]

    def _gather_claims(self) -> None:
        for relation in self.legacy.relations:
            with self.importer.item(self.legacy.folder / "relations.jsonl"):
                ends = self._entity(relation.source), self._entity(relation.target)
                when = relation.when or {}
                for source in relation.sources or [""]:
                    tail = self._mention_in(source, ends[0])
                    head = self._mention_in(source, ends[1])
                    stated = claim(tail, relation.predicate, head)
                    stated.start = when.get("start") or ""
                    stated.end = when.get("end") or ""
                    self.claims[source].append((stated, relation))
                edge = edge_id(relation.source, relation.predicate, relation.target)
                if edge != relation.id:
                    self.importer.notes.append(f"{relation.id} is not the hash of its ends, and is now {edge}")
                for entity in ends:
                    self.edges[entity.id].add(edge)

    def _add_statements(self, source: old.Source, key: str) -> None:
        """Add a source's facts: one extraction for a file, or else `remember` and `link` events."""
        mentions = self.mentions[key]
        claims = self.claims[key]
        versions = {m.id: self.legacy.entities[self.entity_of[m.id]].schema_version for m, _ in mentions}
        if source.kind == "file":
            # The hash of a pending document is that of text which 0.1 had not read yet.
            version = f"sha256:{source.sha256}" if source.status == "extracted" else f"unknown:{source.id}"
            extraction = kinds.Extraction(
                source.ref,
                entities=[mention for mention, _ in mentions],
                relations=[stated for stated, _ in claims],
                schema=max(versions.values()),
                document=version,
            )
            self.importer.add(extraction, source.extracted_at or source.added)
            return
        bare = {mention.id: kinds.Mention(mention.id, mention.name) for mention, _ in mentions}
        linked = {end for stated, _ in claims for end in (stated.source, stated.target)}
        for mention, time in mentions:
            if mention.description or mention.id not in linked:
                self.importer.add(kinds.Remember(source.ref, [mention], schema=versions[mention.id]), time)
        for stated, relation in claims:
            schema = max(versions[stated.source], versions[stated.target])
            link = link_event(source.ref, bare[stated.source], stated, bare[stated.target], schema)
            self.importer.add(link, relation.created)

    def _add_sources(self, include: list[str]) -> None:
        files = [source for source in self.legacy.sources.values() if source.kind == "file"]
        found_by_scan = set(matching(include, (source.ref for source in files)))
        for source in files:
            if source.ref not in found_by_scan or source.title not in (None, source.ref.rpartition("/")[2]):
                self.importer.add(kinds.Source(source.ref, "file", source.title or ""), source.added)
            if source.status == "extracted" and source.id not in self.mentions:
                self.importer.add(
                    kinds.Extraction(source.ref, [], document=f"sha256:{source.sha256}"), source.extracted_at
                )
        for source in self.legacy.sources.values():
            if source.kind not in ("file", "note"):
                self.importer.notes.append(
                    f"0.1 did not keep the text of {source.ref}: its facts count as stated by hand"
                )

    def _add_merges(self) -> None:
        """Add the merges that keep 0.1's ids, and mark as resolved what 0.1 had resolved."""
        for written, key in self.entity_of.items():
            if written != key:
                entity = self.legacy.entities[key]
                self.importer.add(kinds.Merge(written, key, entity.name), entity.created)
        settled = sorted(key for key, entity in self.legacy.entities.items() if not entity.provisional)
        for start in range(0, len(settled), 10_000):
            self.importer.add(kinds.Resolution(settled[start : start + 10_000]))

    def _add_profiles(self) -> None:
        sources = defaultdict(set)
        for source, entity in self.first_mention:
            sources[entity].add(source_id(self.legacy.sources.get(source, _UNSOURCED).ref))
        for each in self.legacy.profiles:
            when = each.time_range or {}
            profile = kinds.Profile(
                each.entity, each.summary, each.key_facts, when.get("start") or "", when.get("end") or ""
            )
            if each.entity not in self.legacy.state.pending_resummarize:
                profile.edges = sorted(self.edges[each.entity])
                profile.sources = sorted(sources[each.entity])
            self.importer.add(profile, each.ts)


def _settings(legacy: old.LegacyStore) -> dict[str, Any]:
    """Convert 0.1's settings. Its patterns start at the root, which gitignore's rules write with a slash."""
    settings = dict(legacy.config)
    config = inputs.shaped(settings, Config, str(legacy.folder / "config.json"))
    settings["include"] = []
    for pattern in map(from_windows, config.include):
        if "/" not in pattern:
            pattern = f"/{pattern}"
        settings["include"].append(pattern)
    if "exclude" in settings:
        settings["exclude"] = list(map(from_windows, config.exclude))
    return settings


def _copy_files(store: Store, legacy: old.LegacyStore, settings: dict[str, Any], first_time: bool) -> None:
    """Save the settings and the evaluation files. In place, 0.1's settings are kept as config-0.1.json."""
    write_git_files(store)
    in_place = legacy.folder.resolve() == store.folder.resolve()
    kept = store.folder / "config-0.1.json"
    if in_place and settings != legacy.config and store.config_path.exists() and not kept.exists():
        store.save(kept, store.config_path.read_bytes())
        first_time = True
    elif first_time and store.config_path.exists():
        # This repository's own documents stay documents.
        own = store.saved_settings()
        include = list(dict.fromkeys([*store.config().include, *settings["include"]]))
        settings = own | settings | {"include": include}
    if first_time or not store.config_path.exists():
        store.save_json(store.config_path, settings)
    for path in [*legacy.folder.glob("eval/gold/*.json"), *legacy.folder.glob("eval/aliases.json")]:
        copy = store.folder / path.relative_to(legacy.folder)
        if not copy.exists():
            store.save(copy, path.read_bytes())


def _find_folder(given: Path) -> Path:
    for folder in (given / FOLDER, given):
        if (folder / "schema.json").is_file():
            return folder
    raise GrowmosError(f"no growmos 0.1 store in {given}", "name the .growmos folder that holds schema.json")


def import_legacy(
    start: Path, path: Path | None = None, *, dry_run: bool = False, allow_secrets: bool = False
) -> Imported:
    """Import the 0.1 store at `path`, or the one in the repository around `start`, creating a store if needed."""
    root = find_root(start.resolve()) or Path(git.line(start, "rev-parse", "--show-toplevel") or start).resolve()
    folder = _find_folder(path or root)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        store_root = root
        if dry_run and not (root / FOLDER).exists():  # A dry run must not leave a folder where there was none.
            store_root = Path(scratch)
        store = Store(store_root, allow_secrets=allow_secrets)
        importer = Importer(store, "growmos", dry_run=dry_run)
        legacy = old.LegacyStore(folder, importer)
        settings = _settings(legacy)
        store.refuse_secrets(msgspec.json.encode(settings).decode())
        _Translator(legacy, importer).run(settings["include"])
        if any(folder.glob("prompts/*.md")):
            importer.notes.append("0.1's prompts are templates of another kind and are not used: see `growmos prompts`")
        documents = [source.ref for source in legacy.sources.values() if source.kind == "file"]
        missing = [ref for ref in documents if not os.path.lexists(root / ref)]
        if missing:
            importer.notes.append(f"the next scan retires the facts of documents that are not here: {listed(missing)}")
        imported = importer.finish()
        if not imported.skipped and store.config_path.exists() and folder.resolve() != store.folder:
            imported.notes.append("0.1's settings take the place of this store's, apart from its `include` patterns")
    if not dry_run:
        _copy_files(importer.store, legacy, settings, first_time=not imported.skipped)
    return imported
