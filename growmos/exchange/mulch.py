"""`import mulch`: lessons, archives, outcomes and settings. Its hooks are listed, and never run."""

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
from growmos.exchange.lesson_import import LessonWriter, find_file, first_instant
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


class CheckedFields(msgspec.Struct):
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
    """One line of a mulch file: `given` holds all of its fields, and `checked` those with a required shape."""

    file: Path
    line: int
    domain: str
    checked: CheckedFields
    given: dict[str, Any]


def _read_yaml(path: Path) -> dict[str, Any]:
    loaded = inputs.parse_yaml(inputs.read_text(path, limits.DOCUMENT_BYTES), str(path))
    return inputs.shaped(loaded or {}, dict[str, Any], str(path))


def _leaves(group: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting by its dotted name, down to three levels."""
    for key, value in group.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _wanted_settings(given: dict[str, Any], theirs: Settings, label: str, notes: list[str]) -> dict[str, Any]:
    """Translate mulch's settings into ours, and add a note for those that have no equivalent."""
    wanted: dict[str, Any] = {"domains": {}, "record_types": {}, "shelf_life": {}}
    dropped = []
    domains = theirs.domains if isinstance(theirs.domains, dict) else dict.fromkeys(theirs.domains or [])
    for name, rules in domains.items():
        rules = rules or DomainRules()
        required = [_OUR_NAMES.get(field, field) for field in rules.required_fields if field != "outcomes"]
        if "outcomes" in rules.required_fields:
            dropped.append(f"domains.{name}.required_fields: outcomes")
        wanted["domains"][name.lower()] = DomainRules(rules.allowed_types, required)
    for name, defined in (theirs.custom_types or {}).items():
        if name in lesson_types.BUILT_IN:
            notes.append(f"the type {name} is built in here, so mulch's definition of it is not used")
            continue
        kind = inputs.shaped(defined, RecordType, f"{label}: custom_types.{name}")
        if kind.dedup_key == "content_hash":
            kind.dedup_key = ""
        wanted["record_types"][name] = kind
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
        if isinstance(commands, str):
            commands = [commands]
        for hook in commands or []:
            notes.append(f"the {moment} hook was not run and is not carried over: {hook}")
    if dropped:
        notes.append(f"settings that are not carried over: {listed(dropped, len(dropped))}")
    checked = msgspec.to_builtins(inputs.shaped(msgspec.to_builtins(wanted), Config, label))
    return {key: checked[key] for key in wanted}


def _merged_settings(store: Store, wanted: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Return this store's settings, with mulch's in place of those that are still at their defaults."""
    kept = []

    def chosen(name: str, own: Any, default: Any, theirs: Any) -> Any:
        if isinstance(theirs, dict) and "." not in name:
            return own | {key: chosen(f"{name}.{key}", own.get(key), default.get(key), theirs[key]) for key in theirs}
        if own in (default, theirs):
            return theirs
        kept.append(name)
        return own

    own = msgspec.to_builtins(store.config())
    defaults = msgspec.to_builtins(Config())
    merged = {key: chosen(key, own[key], defaults[key], value) for key, value in wanted.items()}
    if kept:
        notes.append(f"settings that differ from mulch's, and stay as they are here: {listed(kept, len(kept))}")
    return store.saved_settings() | merged


def _normalized(given: dict[str, Any], config: Config) -> dict[str, Any]:
    """Drop nulls, and put known types, tiers and statuses in lower case, which a hand-edited line may not have."""
    words = {"type": [*lesson_types.BUILT_IN, *config.record_types], "classification": lesson_types.TIERS}
    words["status"] = ("active", "draft", "deprecated", "archived")
    tidied = {key: value for key, value in given.items() if value is not None}
    for key, known in words.items():
        word = str(tidied.get(key)).strip().lower()
        if tidied.get(key) not in known and word in known:
            tidied[key] = word
    return tidied


def _derived_id(type_: str, given: dict[str, Any], config: Config) -> str:
    """Return an id for a line that has none, from its type and the field that identifies it."""
    kind = lesson_types.definition(config, type_)
    identity = given.get(kind.dedup_key, given) if kind else given
    return "mx-" + hashlib.sha256(f"{type_}:{identity}".encode(errors="replace")).hexdigest()[:6]


def _read_rows(importer: Importer, folder: Path, config: Config) -> list[Row]:
    """Read every active and archived lesson, oldest first."""
    rows = []
    for file in [*files_in(folder, "expertise/*", ".jsonl"), *files_in(folder, "archive/*", ".jsonl")]:
        with importer.item(file):
            for line, given in importer.json_lines(file, dict[str, Any]):
                with importer.item(file, line):
                    given = _normalized(given, config)
                    checked = inputs.shaped(given, CheckedFields, str(file))
                    checked.id = checked.id or _derived_id(checked.type, given, config)
                    rows.append(Row(file, line, file.stem.lower(), checked, given))
    return sorted(rows, key=lambda row: first_instant(row.checked.recorded_at))


def _with_ids(rows: list[Row], lessons: LessonWriter) -> dict[str, Row]:
    """Give each row a unique id. The oldest lesson keeps a shared id, and the others add their domain to it."""
    found: dict[str, Row] = {}
    for row in rows:
        key = row.checked.id
        longer = f"{row.checked.id}-{row.domain}"
        # One that got a suffix keeps it, even once the lesson that had the plain id is gone.
        had_suffix = longer in lessons.versions and all(
            each.fields.get("domain") != row.domain for each in lessons.versions.get(key, [])
        )
        if key in found or had_suffix:
            key = longer
            count = 1
            while key in found:
                count += 1
                key = f"{longer}-{count}"
        found[key] = row
    return found


def _fields(row: Row, ids: dict[tuple[str, str], str], custom: dict[str, Any]) -> dict[str, Any]:
    """Return a row's fields under our names. `ids` maps (domain, mulch's id) to the id that it has here."""
    # A custom type may have a field whose name means something else here.
    names = _OUR_NAMES | {name: f"mulch_{name}" for name in ("domain", "tier", "directories", "about")}
    fields = {}
    for key, value in row.given.items():
        if key not in ("id", "outcome", "outcomes"):
            fields[names.get(key, key)] = value
    fields["domain"] = row.domain
    if row.file.parent.name == "archive":
        fields["status"] = "archived"
    for name in ("relates_to", "supersedes"):
        if name in fields:
            links = [link.rpartition(":") for link in fields[name]]
            fields[name] = [ids.get((domain.lower() or row.domain, key), key) for domain, _, key in links]
    files_field = str(custom.get("files_field"))
    if custom.get("extracts_files") and files_field in fields:
        paths = inputs.shaped(fields[files_field], list[str] | str, files_field)  # type: ignore[arg-type]
        if isinstance(paths, str):
            paths = [paths]
        fields["files"] = list(dict.fromkeys(row.checked.files + paths))
    for name in fields.keys() & {"files", "directories"}:
        fields[name] = list(map(from_windows, fields[name]))
    return fields


def import_mulch(store: Store, path: Path | None = None, *, dry_run: bool = False) -> Imported:
    """Import the mulch store at `path`, or the one in this repository."""
    config_path = find_file("mulch", path or store.root, ".mulch/mulch.config.yaml")
    importer = Importer(store, "mulch", dry_run=dry_run)
    label = str(config_path)
    given = _read_yaml(config_path)
    theirs = inputs.shaped(given, Settings, label)
    settings = _merged_settings(store, _wanted_settings(given, theirs, label, importer.notes), importer.notes)
    store.refuse_secrets(msgspec.json.encode(settings).decode())
    config = inputs.shaped(settings, Config, label)
    lessons = LessonWriter(importer)
    rows = _with_ids(_read_rows(importer, config_path.parent, config), lessons)
    ids = {(row.domain, row.checked.id): key for key, row in reversed(rows.items())}
    faulty = []
    for key, row in rows.items():
        with importer.item(row.file, row.line):
            fields = _fields(row, ids, (theirs.custom_types or {}).get(row.checked.type, {}))
            lessons.add(key, fields, row.checked.recorded_at)
            if lesson_types.faults(config, fields):
                faulty.append(key)
            # An undated outcome stays undated: its lesson's date can change, and it would then count twice.
            for order, each in enumerate(filter(None, [row.checked.outcome, *row.checked.outcomes])):
                outcome = kinds.Outcome(key, each.status, each.notes, each.agent, each.duration, each.test_results)
                importer.add(outcome, each.recorded_at, order)
    renamed = [key for key, row in rows.items() if key != row.checked.id]
    if renamed:
        importer.notes.append(f"lessons that shared an id got a suffix: {listed(renamed, 20)}")
    if faulty:
        importer.notes.append(
            f"{counted(len(faulty), 'lesson')} kept in spite of the settings' rules (see `growmos doctor`): "
            + listed(faulty)
        )
    imported = importer.finish()
    if not dry_run and settings != store.saved_settings():
        importer.store.save_json(store.config_path, settings)
    return imported
