"""`record`: lessons, one or many at a time."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import msgspec

from growmos.base import git, inputs, limits, terms
from growmos.base.config import RecordType
from growmos.base.errors import GrowmosError
from growmos.base.paths import files_in_hand, spelled_place
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import listed, one_line, quoted, squeezed
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.formats.blocks import text_hash
from growmos.graph.passages import Knowledge
from growmos.index.database import mending
from growmos.index.meaning import Meaning
from growmos.lessons import lesson_types, reading, similar
from growmos.lessons.fields import FieldReader, domain_name, spelled
from growmos.lessons.passages import lesson_shard
from growmos.lessons.retired import refuse_retired
from growmos.projections.snapshots import Snapshot, lagging, snapshot
from growmos.scopes.personal import is_for_everywhere
from growmos.triggers.trial import Trial, try_triggers

_UNRELATED_WORDS = 0.1
_MOST_FILES_FROM_GIT = 20
_MOST_COMPARED = 20
_REFERENCES = ("about", "relates_to", "supersedes")
_WARNING_WORDS = re.compile(r"\b(avoid|don['’]t|do not|never|careful|watch out|breaks|fails)\b", re.IGNORECASE)
_RULE_WORDS = re.compile(r"\b(always|use|prefer|should|must)\b", re.IGNORECASE)


class Entry(msgspec.Struct):
    """What `record` did with one lesson. `near` has the ids of the lessons that it may repeat or oppose."""

    id: str
    domain: str
    type: str
    summary: str
    action: Literal["created", "updated", "unchanged"]
    near: list[str] = []
    # The changed files and folders that it was tied to, since it named none.
    from_git: list[str] = []
    anchored: list[str] = []
    # How its triggers did on today's code and on recent commits.
    trial: Trial | None = None


class Recorded(Result):
    """What `record` did. `id` is the first lesson's, and `event` is None if nothing was written."""

    id: str
    event: str | None
    records: list[Entry]
    dry_run: bool
    personal: bool = False

    def render(self) -> str:
        lines = []
        for each in self.records:
            what = f"{each.domain} {each.type} {quoted(each.summary, 100)}  [{each.id}]"
            action = f"would be {each.action}" if self.dry_run else each.action
            lines.append(one_line(f"✓ {action}: {what}"))
        text = "\n".join(lines)
        if self.event:
            text += f"  (event {short(self.event)})"
        if self.personal:
            text += "\n  personal: only you are given it (`growmos records share ID` moves it to the team)"
        anchored = [place for each in self.records for place in each.anchored]
        if anchored:
            text += f"\n  anchored to {listed(anchored)}"
        for each in self.records:
            if each.from_git:
                text += f"\n  for what has changed: {listed(each.from_git)}"
                text += " (--files names others; --no-git makes it general)"
                break
        for each in self.records:
            if each.trial:
                label = f"{each.id}: " if len(self.records) > 1 else ""
                text += "".join(f"\n  {line}" for line in each.trial.report(label))
        return text


def overlap(one: set[str], other: set[str]) -> float:
    """Return the Jaccard similarity of two sets."""
    return len(one & other) / max(len(one | other), 1)


def events_setting(graph: Snapshot, lesson_id: str, fields: Mapping[str, Any]) -> list[str]:
    """Return the events that set any of these fields of a lesson, which a new value replaces."""
    query = """SELECT id FROM live_log WHERE kind IN ('record', 'revise') AND (data ->> 'record') = ?
        AND list_has_any(json_keys(data, '$.fields'), ?) ORDER BY clock, id"""
    return graph.column(query, lesson_id, list(fields))


def new_id(fields: Mapping[str, Any], key: str, salt: str = "") -> str:
    """Return an id from the lesson's domain, type and key, so that it is the same on every branch."""
    return "m_" + text_hash("|".join([fields["domain"], fields["type"], key, salt]), 5)


def _assign_loose_text(kind: RecordType, fields: dict[str, Any]) -> None:
    """Move TEXT into the required field that is missing. A missing name becomes its first words."""
    text = None
    if "summary" not in kind.required:
        text = fields.pop("text", None) or fields.pop("summary", None)
    if "content" in kind.required and "description" not in kind.required + kind.optional:
        text = text or fields.pop("description", None)
    if text is not None:
        missing = [key for key in kind.required if key not in fields]
        if not missing:
            raise GrowmosError("the text has no field left to go into", "give it as TEXT or by a flag, not both")
        fields["description" if "description" in missing else missing[0]] = text
        if "name" in missing and "description" in missing:
            fields["name"] = " ".join(str(text).split()[:6])


def _default_type(fields: Mapping[str, Any]) -> str:
    """Return the type for a lesson that was given none. That of a correction is inferred from its wording."""
    if fields.get("origin") != "correction":
        return "convention"
    text = str(fields.get("text", ""))
    if _WARNING_WORDS.search(text):
        return "pitfall"
    return "convention" if _RULE_WORDS.search(text) else "learning"


def _changes(kind: RecordType, current: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that change when a lesson is recorded again."""
    fields = dict(given)
    # The same lesson for another file holds for both. `records edit` replaces a list.
    for name in (*kinds.LIST_FIELDS, *lesson_types.triggers_in(kind, given)):
        if name in given:
            fields[name] = list(dict.fromkeys([*current.get(name, ()), *given[name]]))
    changes = {name: value for name, value in fields.items() if name != kind.dedup_key and current.get(name) != value}
    if "evidence" in changes and changes["evidence"].items() <= dict(current.get("evidence", {})).items():
        del changes["evidence"]
    if current.get("status") == "archived":
        changes |= {"status": None, "archive_reason": None}
    return changes


class _Recorder:
    """Drafts the events for the lessons of one write. `drafted` has each lesson's resulting fields, by id."""

    def __init__(self, store: Store, graph: Snapshot, *, force: bool, allow_new_concept: bool, from_git: bool) -> None:
        self.store = store
        self.force = force
        self.from_git = from_git
        self.graph = graph
        self.config = store.config()
        self.reader = FieldReader(store, self.graph, self.config, allow_new_concept=allow_new_concept)
        self.events: list[kinds.Data] = []
        self.entries: list[Entry] = []
        self.reworded: list[Entry] = []
        self.ids_by_key: dict[tuple[str, str], dict[str, str]] = {}
        self.drafted: dict[str, dict[str, Any]] = {}
        self.triggers: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def _from_git(self) -> dict[str, Any]:
        """The changed files, and the folders with three or more of them, for a lesson that names none."""
        files = files_in_hand(self.store.root) if self.from_git else []
        busy_folders = [
            folder for folder, count in Counter(map(posixpath.dirname, files)).items() if folder and count >= 3
        ]
        return {
            "files": files if len(files) <= _MOST_FILES_FROM_GIT else [],
            "directories": busy_folders[:_MOST_FILES_FROM_GIT],
        }

    @cached_property
    def _commit(self) -> dict[str, str]:
        commit = git.find_commit(self.store.root, "HEAD") if self.from_git else None
        return {"commit": commit} if commit else {}

    def _ids_by_key(self, domain: str, type_: str, kind: RecordType) -> dict[str, str]:
        """Return the id of each lesson of one domain and type, by its dedup key."""
        if (domain, type_) not in self.ids_by_key:
            query = (
                "SELECT fields ->> ?, id FROM records WHERE domain = ? AND type = ? ORDER BY status <> 'archived', id"
            )
            found = self.graph.rows(query, kind.dedup_key or "_", domain, type_)
            self.ids_by_key[domain, type_] = {squeezed(key).casefold(): its_id for key, its_id in found if key}
        return self.ids_by_key[domain, type_]

    def add_lesson(self, given: Mapping[str, Any]) -> None:
        """Check one lesson, fill in its defaults, and draft it."""
        fields = spelled(given)
        type_ = str(fields["type"]) if "type" in fields else _default_type(fields)
        if type_ not in self.config.record_types:
            type_ = type_.lower()
        fields["type"] = type_
        kind = lesson_types.known_type(self.config, type_)
        fields["domain"] = domain_name(str(fields.get("domain", "")))
        _assign_loose_text(kind, fields)
        fields = {key: value for key, value in self.reader.read(kind, fields).items() if value is not None}
        whole = fields | {"evidence": self._commit | fields.get("evidence", {})}
        triggers = lesson_types.triggers_in(kind, fields)
        if not triggers and not fields.keys() & {"files", "directories"}:
            whole |= self._from_git
        whole = {key: value for key, value in whole.items() if value not in ([], {})}
        faults = lesson_types.faults(self.config, whole)
        if faults:
            raise GrowmosError("; ".join(faults), "see `growmos record --help` and `growmos domain list`")
        if type_ in self.config.disabled_types:
            self.store.warn(f"the type {type_} is disabled in the settings; the lesson is kept all the same")
        self._draft(kind, fields, whole)
        if triggers:
            key = self.entries[-1].id
            self.triggers[key] = lesson_types.triggers_in(kind, self.drafted[key])

    def _draft(self, kind: RecordType, fields: dict[str, Any], whole: dict[str, Any]) -> None:
        """Create the lesson, or update the one with its key. `whole` is `fields` plus the defaults from git."""
        summary = lesson_types.summary(kind, fields)
        key = squeezed(str(fields.get(kind.dedup_key, summary))).casefold()
        ids_by_key = self._ids_by_key(fields["domain"], fields["type"], kind)
        entry = Entry(ids_by_key.get(key, ""), fields["domain"], fields["type"], summary, "created")
        if entry.id and not self.force:
            current = self.drafted.get(entry.id) or self._stored_fields(entry.id)
            changes = _changes(kind, current, fields)
            entry.action = "updated" if changes else "unchanged"
            if changes:
                self.events.append(kinds.Record(entry.id, changes, events_setting(self.graph, entry.id, changes)))
            self.drafted[entry.id] = current | changes
        else:
            entry.id = self._unused_id(fields, key)
            ids_by_key[key] = entry.id
            for name in ("files", "directories"):
                if name not in fields:
                    entry.from_git += whole.get(name, ())
            self.events.append(kinds.Record(entry.id, whole))
            self.drafted[entry.id] = whole
        reworded = entry.action == "updated" and any(map(kinds.is_wording, changes))
        anchors = self.reader.anchors(entry.id, reworded=reworded)
        if anchors:
            self.events += anchors
            entry.anchored = [spelled_place(each.path, each.symbol) for each in anchors]
            if entry.action == "unchanged":
                entry.action = "updated"
        if reworded or entry.action == "created":
            self.reworded.append(entry)
        self.entries.append(entry)

    def _stored_fields(self, key: str) -> dict[str, Any]:
        lesson = reading.find_lesson(self.graph, self.config, key)
        if lesson.superseded_by:
            self.store.warn(f"{key} is superseded by {listed(lesson.superseded_by)}, which agents get in its place")
        if lesson.renamed:
            return lesson.fields | {"files": [lesson.renamed.get(path, path) for path in lesson.fields["files"]]}
        return lesson.fields

    def _unused_id(self, fields: dict[str, Any], key: str) -> str:
        """Return a new id. That of a lesson which was moved, reworded or deleted is not given out again."""
        used = self.graph.remembered(
            "record ids", lambda: set(self.graph.column("SELECT data ->> 'record' FROM live_log WHERE kind = 'record'"))
        )
        salt = ""
        while True:
            candidate = new_id(fields, key, salt)
            if candidate not in used and candidate not in self.drafted:
                return candidate
            salt += "+"

    @mending
    def warn_of_similar_lessons(self) -> None:
        """Warn of the known lessons that a new or reworded one may repeat or oppose."""
        if not self.reworded or not self.graph.value("SELECT 1 FROM records LIMIT 1"):
            return
        meaning = Meaning(self.store)
        meaning.prepare()
        # This warning is only advice, and `next` finds any pair that it misses.
        with lesson_shard(Knowledge(self.store, self.graph), may_lag=True) as shard:
            known = similar.Lessons(shard, meaning)
            for entry in self.reworded[:_MOST_COMPARED]:
                fields = self.drafted[entry.id]
                said = similar.LessonText(
                    entry.id, entry.summary, fields.get("files", ()), fields.get("directories", ())
                )
                entry.near = known.close_to(said, fields.get("supersedes", ()))
            meaning.catch_up()
        near = reading.lessons_by_id(self.graph, self.config, (key for each in self.reworded for key in each.near))
        near = {key: other for key, other in near.items() if other.is_in_force()}
        for entry in self.reworded:
            entry.near = [key for key in entry.near if key in near]
        for other in near.values():
            self.store.warn(
                f"this is close to {other.line(other.domain, chars=200)}, and may repeat or oppose it: "
                "--supersedes replaces that, or `growmos next` asks which stands"
            )


def _graph_for(store: Store, items: Sequence[Mapping[str, Any]]) -> Snapshot:
    """Return a snapshot to check these lessons against.

    Catching up is slow, so the last snapshot is used if everything written since is a new lesson that is unrelated to
    this one.
    """
    behind = lagging(store) if len(items) == 1 and spelled(items[0]).keys().isdisjoint(_REFERENCES) else None
    if behind is None:
        return snapshot(store)
    graph, events = behind
    newer = [each.data for each in events if isinstance(each.data, kinds.Record)]
    if len(newer) < len(events) or any(each.replaces or "domain" not in each.fields for each in newer):
        return snapshot(store)

    def texts(fields: Mapping[str, Any]) -> list[str]:
        own = kinds.own_words(spelled(fields))
        return [*own, " ".join(own)]

    def words(text: str) -> set[str]:
        return set(terms.content_terms(text)) or {text}

    own = texts(items[0])
    others = [texts(each.fields) for each in newer]
    for other in others:
        if any(overlap(words(a), words(b)) >= _UNRELATED_WORDS for a in own for b in other):
            return snapshot(store)
    pairs = [(own[-1], other[-1]) for other in others]
    meaning = Meaning(store)
    cosines = meaning.between(pairs)
    is_related = meaning and any(cosines.get(pair, 1) >= similar.LEAST_COSINE for pair in pairs)
    return snapshot(store) if is_related else graph


def record(
    store: Store,
    items: Sequence[Mapping[str, Any]],
    *,
    dry_run: bool = False,
    force: bool = False,
    allow_new_concept: bool = False,
    from_git: bool = True,
) -> Recorded:
    """Record all the lessons in one write, or none. Each item has the fields of one lesson."""
    if not items:
        raise GrowmosError("there is no lesson to record", "give at least one")
    store.refuse_secrets(*(str(value) for item in items for value in item.values()))
    recorder = _Recorder(
        store,
        _graph_for(store, items),
        force=force,
        allow_new_concept=allow_new_concept,
        from_git=from_git and not is_for_everywhere(store),
    )
    for number, item in enumerate(items, 1):
        try:
            recorder.add_lesson(item)
        except GrowmosError as error:
            prefix = f"lesson {number}: " if len(items) > 1 else ""
            raise GrowmosError(prefix + error.message, error.hint) from None
    events = [*recorder.events, *recorder.reader.companions()]
    store.refuse_secrets(msgspec.json.encode(events).decode())
    refuse_retired(store, recorder.graph, recorder.drafted, force=force)
    recorder.warn_of_similar_lessons()
    written = [] if dry_run else writer.append(store, events)
    recorder.reader.warn_of_unknown_paths()
    trials = try_triggers(store, recorder.triggers)
    for entry in recorder.entries:
        entry.trial = trials.get(entry.id)
    return Recorded(recorder.entries[0].id, next(iter(written), None), recorder.entries, dry_run, bool(store.personal))


def read_batch(path: str) -> list[dict[str, Any]]:
    """Read lessons from a JSON list, JSON Lines, or a file of research findings."""
    label = inputs.label_of(path)
    text = inputs.read_text(path, limits.ANSWER_BYTES).strip()
    lines = list(inputs.numbered_lines(text))
    if len(lines) > 1 and all(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines):
        value = [inputs.parse_json(line, label, number) for number, line in lines]
    else:
        value = inputs.parse_json(text, label)
    if isinstance(value, dict):
        findings = value.get("research_findings", value)
        if isinstance(findings, dict) and "memories" in findings:
            return [_finding(each) for each in inputs.shaped(findings["memories"], list[dict[str, Any]], label)]
        value = [value]
    return inputs.shaped(value, list[dict[str, Any]], label, "give a list of objects, one for each lesson")


def _finding(memory: dict[str, Any]) -> dict[str, Any]:
    """Turn a research finding into a lesson's fields."""
    item = {"origin": "research", "type": "learning"} | memory
    evidence = item.get("evidence")
    if isinstance(evidence, str):
        item["evidence"] = {"source": evidence}
        place = re.fullmatch(r"([^\s:]+):\d+(?:-\d+)?", evidence)
        if place:
            item["files"] = [place[1]]
    if item["type"] == "decision":
        item.setdefault("rationale", f"Found in research: {evidence}" if evidence else "Found in research.")
    return item
