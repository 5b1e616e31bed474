"""`import mulch`: records, archives, outcomes and settings. Its hooks are named, and never run."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from growmos.base import inputs, limits
from growmos.base.config import Config, DomainRules, RecordType
from growmos.base.store import Store
from growmos.base.text import counted, listed
from growmos.events import kinds
from growmos.exchange.importing import Imported, Importer, files_in, from_windows
from growmos.exchange.lesson_import import RecordWriter, find_file, first_instant
from growmos.lessons import lesson_types

_OUR_NAMES = {"classification": "tier", "dir_anchors": "directories"}
_OUR_SETTINGS = {
    "governance.hard_limit": "max_domain_records",
    "prime.default_mode": "prime_mode",
    "disabled_types": "disabled_types",
}
_SHELF_LIFE = "classification_defaults.shelf_life."


class Outcome(msgspec.Struct, forbid_unknown_fields=True):
    status: Literal["success", "partial", "failure"]
    notes: str = ""
    agent: str = ""
    duration: float | None = None
    test_results: str = ""
    recorded_at: str | None = None


class Head(msgspec.Struct):
    """The fields that must have a certain shape. All others are kept as they come."""

    type: str
    id: str = ""
    recorded_at: str = ""
    classification: str = ""
    tags: list[str] = []
    files: list[str] = []
    dir_anchors: list[str] = []
    relates_to: list[str] = []
    supersedes: list[str] = []
    evidence: dict[str, str] = {}
    outcomes: list[Outcome] = []
    outcome: Outcome | None = None


class Settings(msgspec.Struct):
    domains: dict[str, DomainRules | None] | list[str] | None = None
    custom_types: dict[str, dict[str, Any]] | None = None
    hooks: dict[str, list[str] | str | None] | None = None


class Row(NamedTuple):
    file: Path
    line: int
    domain: str
    head: Head
    given: dict[str, Any]


def _read_yaml(path: Path) -> dict[str, Any]:
    loaded = inputs.parse_yaml(inputs.read_text(path, limits.DOCUMENT_BYTES), str(path))
    return inputs.shaped(loaded or {}, dict[str, Any], str(path))


def _leaves(group: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in group.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _wanted_settings(given: dict[str, Any], theirs: Settings, label: str, notes: list[str]) -> dict[str, Any]:
    wanted: dict[str, Any] = {"domains": {}, "record_types": {}, "shelf_life": {}}
    dropped = []
    domains = theirs.domains if isinstance(theirs.domains, dict) else dict.fromkeys(theirs.domains or [])
    for name, rules in domains.items():
        rules = rules or DomainRules()
        required = [_OUR_NAMES.get(field, field) for field in rules.required_fields if field != "outcomes"]
        dropped += [f"domains.{name}.required_fields: outcomes"] * ("outcomes" in rules.required_fields)
        wanted["domains"][name.lower()] = DomainRules(rules.allowed_types, required)
    for name, defined in (theirs.custom_types or {}).items():
        if name in lesson_types.BUILT_IN:
            notes.append(f"the type {name} is built in here, so mulch's definition of it is not used")
            continue
        kind = wanted["record_types"][name] = inputs.shaped(defined, RecordType, f"{label}: custom_types.{name}")
        kind.dedup_key = "" if kind.dedup_key == "content_hash" else kind.dedup_key
        used = (*RecordType.__struct_fields__, "extracts_files", "files_field")
        dropped += [f"custom_types.{name}.{key}" for key in defined if key not in used]
    others = {key: value for key, value in given.items() if key not in ("version", *Settings.__struct_fields__)}
    for key, value in _leaves(others):
        if key in _OUR_SETTINGS:
            wanted[_OUR_SETTINGS[key]] = value
        elif key.startswith(_SHELF_LIFE):
            wanted["shelf_life"][key.removeprefix(_SHELF_LIFE)] = value
        else:
            dropped.append(key)
    for moment, commands in (theirs.hooks or {}).items():
        for hook in [commands] if isinstance(commands, str) else commands or []:
            notes.append(f"the {moment} hook was not run and is not carried over: {hook}")
    if dropped:
        notes.append(f"settings that are not carried over: {listed(dropped, len(dropped))}")
    checked = msgspec.to_builtins(inputs.shaped(msgspec.to_builtins(wanted), Config, label))
    return {key: checked[key] for key in wanted}


def _merged_settings(store: Store, wanted: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Mulch's settings fill those that are still at their defaults here."""
    kept = []

    def chosen(name: str, own: Any, default: Any, theirs: Any) -> Any:
        if isinstance(theirs, dict) and "." not in name:
            return own | {key: chosen(f"{name}.{key}", own.get(key), default.get(key), theirs[key]) for key in theirs}
        if own in (default, theirs):
            return theirs
        kept.append(name)
        return own

    own, defaults = msgspec.to_builtins(store.config()), msgspec.to_builtins(Config())
    merged = {key: chosen(key, own[key], defaults[key], value) for key, value in wanted.items()}
    if kept:
        notes.append(f"settings that differ from mulch's, and stay as they are here: {listed(kept, len(kept))}")
    return store.saved_settings() | merged


def _tidied(given: dict[str, Any], config: Config) -> dict[str, Any]:
    """Without nulls, and with our own words in lower case, as a line edited by hand may not have them."""
    words = {"type": [*lesson_types.BUILT_IN, *config.record_types], "classification": lesson_types.TIERS}
    words["status"] = ("active", "draft", "deprecated", "archived")
    tidied = {key: value for key, value in given.items() if value is not None}
    for key, known in words.items():
        if tidied.get(key) not in known and (word := str(tidied.get(key)).strip().lower()) in known:
            tidied[key] = word
    return tidied


def _rows(importer: Importer, folder: Path, config: Config) -> list[Row]:
    rows = []
    for file in [*files_in(folder, "expertise/*", ".jsonl"), *files_in(folder, "archive/*", ".jsonl")]:
        with importer.item(file):
            for line, given in importer.json_lines(file, dict[str, Any]):
                with importer.item(file, line):
                    given = _tidied(given, config)
                    head = inputs.shaped(given, Head, str(file))
                    kind = lesson_types.definition(config, head.type)
                    key = f"{head.type}:{given.get(kind.dedup_key, given) if kind else given}"
                    head.id = head.id or "mx-" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:6]
                    rows.append(Row(file, line, file.stem.lower(), head, given))
    return sorted(rows, key=lambda row: first_instant(row.head.recorded_at))


def _with_ids(rows: list[Row], records: RecordWriter) -> dict[str, Row]:
    """The oldest record keeps a shared id, and the others add their domain to it."""
    found: dict[str, Row] = {}
    for row in rows:
        key, longer = row.head.id, f"{row.head.id}-{row.domain}"
        # One that got a suffix keeps it, even once the record that had the plain id is gone.
        had_suffix = longer in records.versions and all(
            each.fields.get("domain") != row.domain for each in records.versions.get(key, [])
        )
        if key in found or had_suffix:
            key, count = longer, 1
            while key in found:
                count += 1
                key = f"{longer}-{count}"
        found[key] = row
    return found


def _fields(row: Row, ids: dict[tuple[str, str], str], custom: dict[str, Any]) -> dict[str, Any]:
    # A custom type may have a field whose name means something else here.
    names = _OUR_NAMES | {name: f"mulch_{name}" for name in ("domain", "tier", "directories", "about")}
    fields = {
        names.get(key, key): value for key, value in row.given.items() if key not in ("id", "outcome", "outcomes")
    }
    fields["domain"] = row.domain
    if row.file.parent.name == "archive":
        fields["status"] = "archived"
    for name in ("relates_to", "supersedes"):
        if name in fields:
            links = [link.rpartition(":") for link in fields[name]]
            fields[name] = [ids.get((domain.lower() or row.domain, key), key) for domain, _, key in links]
    if custom.get("extracts_files") and (field := str(custom.get("files_field"))) in fields:
        paths = inputs.shaped(fields[field], list[str] | str, field)  # type: ignore[arg-type]
        fields["files"] = list(dict.fromkeys(row.head.files + ([paths] if isinstance(paths, str) else paths)))
    for name in fields.keys() & {"files", "directories"}:
        fields[name] = list(map(from_windows, fields[name]))
    return fields


def import_mulch(store: Store, path: Path | None = None, *, dry_run: bool = False) -> Imported:
    config_path = find_file("mulch", path or store.root, ".mulch/mulch.config.yaml")
    importer, label = Importer(store, "mulch", dry_run=dry_run), str(config_path)
    given = _read_yaml(config_path)
    theirs = inputs.shaped(given, Settings, label)
    settings = _merged_settings(store, _wanted_settings(given, theirs, label, importer.notes), importer.notes)
    store.refuse_secrets(msgspec.json.encode(settings).decode())
    config = inputs.shaped(settings, Config, label)
    records = RecordWriter(importer)
    rows = _with_ids(_rows(importer, config_path.parent, config), records)
    ids = {(row.domain, row.head.id): key for key, row in reversed(rows.items())}
    faulty = []
    for key, row in rows.items():
        with importer.item(row.file, row.line):
            fields = _fields(row, ids, (theirs.custom_types or {}).get(row.head.type, {}))
            records.add(key, fields, row.head.recorded_at)
            faulty += [key] * bool(lesson_types.faults(config, fields))
            # An undated outcome stays undated: its record's date can change, and it would then count twice.
            for order, each in enumerate(filter(None, [row.head.outcome, *row.head.outcomes])):
                outcome = kinds.Outcome(key, each.status, each.notes, each.agent, each.duration, each.test_results)
                importer.add(outcome, each.recorded_at, order)
    if renamed := [key for key, row in rows.items() if key != row.head.id]:
        importer.notes.append(f"records that shared an id got a suffix: {listed(renamed, 20)}")
    if faulty:
        importer.notes.append(
            f"{counted(len(faulty), 'record')} kept in spite of the settings' rules (see `growmos doctor`): "
            + listed(faulty)
        )
    imported = importer.finish()
    if not dry_run and settings != store.saved_settings():
        importer.store.save_json(store.config_path, settings)
    return imported
