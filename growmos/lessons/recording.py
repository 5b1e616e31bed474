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
from growmos.lessons.retired import refuse_returns
from growmos.projections.snapshots import Snapshot, lagging, snapshot
from growmos.triggers.trial import Trial, try_triggers

_UNRELATED_WORDS = 0.1
_MOST_FILES_FROM_GIT = 20
_MOST_COMPARED = 20
_REFERENCES = ("about", "relates_to", "supersedes")
_WARNING_WORDS = re.compile(r"\b(avoid|don['’]t|do not|never|careful|watch out|breaks|fails)\b", re.IGNORECASE)
_RULE_WORDS = re.compile(r"\b(always|use|prefer|should|must)\b", re.IGNORECASE)


class Entry(msgspec.Struct):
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
    id: str
    event: str | None
    records: list[Entry]
    dry_run: bool

    def render(self) -> str:
        lines = []
        for each in self.records:
            what = f"{each.domain} {each.type} {quoted(each.summary, 100)}  [{each.id}]"
            lines.append(one_line(f"✓ {'would be ' * self.dry_run}{each.action}: {what}"))
        text = "\n".join(lines) + (f"  (event {short(self.event)})" if self.event else "")
        if anchored := [place for each in self.records for place in each.anchored]:
            text += f"\n  anchored to {listed(anchored)}"
        if tied := next((each.from_git for each in self.records if each.from_git), None):
            text += f"\n  for what has changed: {listed(tied)} (--files names others; --no-git makes it general)"
        for each in self.records:
            if each.trial:
                label = f"{each.id}: " if len(self.records) > 1 else ""
                text += "".join(f"\n  {line}" for line in each.trial.report(label))
        return text


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def setters(graph: Snapshot, record: str, fields: Mapping[str, Any]) -> list[str]:
    """The events whose values for these fields a new event has seen, and replaces."""
    query = """SELECT id FROM live_log WHERE kind IN ('record', 'revise') AND (data ->> 'record') = ?
        AND list_has_any(json_keys(data, '$.fields'), ?) ORDER BY clock, id"""
    return graph.column(query, record, list(fields))


def new_id(fields: Mapping[str, Any], key: str, salt: str = "") -> str:
    """The same lesson gets the same id on every branch."""
    return "m_" + text_hash("|".join([fields["domain"], fields["type"], key, salt]), 5)


def _placed_text(kind: RecordType, fields: dict[str, Any]) -> None:
    """Loose text goes into the field that lacks it. A name or title that is missing is its first words."""
    text = fields.pop("text", None) or fields.pop("summary", None) if "summary" not in kind.required else None
    if "content" in kind.required and "description" not in kind.required + kind.optional:
        text = text or fields.pop("description", None)
    if text is not None:
        missing = [key for key in kind.required if key not in fields]
        if not missing:
            raise GrowmosError("the text has no field left to go into", "give it as TEXT or by a flag, not both")
        fields["description" if "description" in missing else missing[0]] = text
        if "name" in missing and "description" in missing:
            fields["name"] = " ".join(str(text).split()[:6])


class _Recorder:
    def __init__(self, store: Store, graph: Snapshot, *, force: bool, allow_new_concept: bool, from_git: bool) -> None:
        self.store, self.force, self.from_git = store, force, from_git
        self.graph, self.config = graph, store.config()
        self.reader = FieldReader(store, self.graph, self.config, allow_new_concept=allow_new_concept)
        self.events: list[kinds.Data] = []
        self.entries: list[Entry] = []
        self.reworded: list[Entry] = []
        self.peers: dict[tuple[str, str], dict[str, str]] = {}
        self.drafted: dict[str, dict[str, Any]] = {}
        self.triggers: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def _from_git(self) -> dict[str, Any]:
        files = files_in_hand(self.store.root) if self.from_git else []
        crowded = [folder for folder, count in Counter(map(posixpath.dirname, files)).items() if folder and count >= 3]
        return {
            "files": files if len(files) <= _MOST_FILES_FROM_GIT else [],
            "directories": crowded[:_MOST_FILES_FROM_GIT],
        }

    @cached_property
    def _commit(self) -> dict[str, str]:
        commit = git.find_commit(self.store.root, "HEAD") if self.from_git else None
        return {"commit": commit} if commit else {}

    def _keys(self, domain: str, type_: str, kind: RecordType) -> dict[str, str]:
        """The id of each record of one domain and type, by its dedup key."""
        if (domain, type_) not in self.peers:
            query = (
                "SELECT fields ->> ?, id FROM records WHERE domain = ? AND type = ? ORDER BY status <> 'archived', id"
            )
            found = self.graph.rows(query, kind.dedup_key or "_", domain, type_)
            self.peers[domain, type_] = {squeezed(key).casefold(): its_id for key, its_id in found if key}
        return self.peers[domain, type_]

    def take(self, given: Mapping[str, Any]) -> None:
        fields = spelled(given)
        if "type" not in fields:
            text = str(fields.get("text", ""))
            is_lesson = fields.get("origin") == "correction" and not _RULE_WORDS.search(text)
            warns = fields.get("origin") == "correction" and _WARNING_WORDS.search(text)
            fields["type"] = "pitfall" if warns else "learning" if is_lesson else "convention"
        type_ = fields["type"] = str(fields["type"])
        type_ = fields["type"] = type_ if type_ in self.config.record_types else type_.lower()
        kind = lesson_types.known_type(self.config, type_)
        fields["domain"] = domain_name(str(fields.get("domain", "")))
        _placed_text(kind, fields)
        fields = {key: value for key, value in self.reader.read(kind, fields).items() if value is not None}
        whole = fields | {"evidence": self._commit | fields.get("evidence", {})}
        triggers = lesson_types.triggers_in(kind, fields)
        if not triggers and not fields.keys() & {"files", "directories"}:
            whole |= self._from_git
        whole = {key: value for key, value in whole.items() if value not in ([], {})}
        if faults := lesson_types.faults(self.config, whole):
            raise GrowmosError("; ".join(faults), "see `growmos record --help` and `growmos domain list`")
        if type_ in self.config.disabled_types:
            self.store.warn(f"the type {type_} is disabled in the settings; the record is kept all the same")
        self._place(kind, fields, whole)
        if triggers:
            key = self.entries[-1].id
            self.triggers[key] = lesson_types.triggers_in(kind, self.drafted[key])

    def _place(self, kind: RecordType, fields: dict[str, Any], whole: dict[str, Any]) -> None:
        summary = lesson_types.summary(kind, fields)
        key = squeezed(str(fields.get(kind.dedup_key, summary))).casefold()
        peers = self._keys(fields["domain"], fields["type"], kind)
        entry = Entry(peers.get(key, ""), fields["domain"], fields["type"], summary, "created")
        if entry.id and not self.force:
            current = self.drafted.get(entry.id) or self._stored(entry.id)
            # The same lesson for another file holds for both. `records edit` replaces a list.
            fields = fields | {
                name: list(dict.fromkeys([*current.get(name, ()), *fields[name]]))
                for name in (*kinds.LIST_FIELDS, *lesson_types.triggers_in(kind, fields))
                if name in fields
            }
            changes = {
                name: value for name, value in fields.items() if name != kind.dedup_key and current.get(name) != value
            }
            if "evidence" in changes and changes["evidence"].items() <= dict(current.get("evidence", {})).items():
                del changes["evidence"]
            if current.get("status") == "archived":
                changes |= {"status": None, "archive_reason": None}
            entry.action = "updated" if changes else "unchanged"
            if changes:
                self.events.append(kinds.Record(entry.id, changes, setters(self.graph, entry.id, changes)))
            self.drafted[entry.id] = current | changes
        else:
            entry.id = peers[key] = self._unused_id(fields, key)
            entry.from_git = [
                path for name in ("files", "directories") if name not in fields for path in whole.get(name, ())
            ]
            self.events.append(kinds.Record(entry.id, whole))
            self.drafted[entry.id] = whole
        reworded = entry.action == "updated" and any(map(kinds.is_wording, changes))
        if anchors := self.reader.anchors(entry.id, reworded=reworded):
            self.events += anchors
            entry.anchored = [spelled_place(each.path, each.symbol) for each in anchors]
            entry.action = "updated" if entry.action == "unchanged" else entry.action
        if reworded or entry.action == "created":
            self.reworded.append(entry)
        self.entries.append(entry)

    def _stored(self, key: str) -> dict[str, Any]:
        record = reading.find_record(self.graph, self.config, key)
        if record.superseded_by:
            self.store.warn(f"{key} is superseded by {listed(record.superseded_by)}, which agents get in its place")
        if record.renamed:
            return record.fields | {"files": [record.renamed.get(path, path) for path in record.fields["files"]]}
        return record.fields

    def _unused_id(self, fields: dict[str, Any], key: str) -> str:
        """The id of a record that was moved, reworded or deleted is not given out again."""
        used = self.graph.remembered(
            "record ids", lambda: set(self.graph.column("SELECT data ->> 'record' FROM live_log WHERE kind = 'record'"))
        )
        salt = ""
        while (candidate := new_id(fields, key, salt)) in used or candidate in self.drafted:
            salt += "+"
        return candidate

    @mending
    def point_out_neighbours(self) -> None:
        if not self.reworded or not self.graph.value("SELECT 1 FROM records LIMIT 1"):
            return
        meaning = Meaning(self.store)
        meaning.prepare()
        with lesson_shard(Knowledge(self.store, self.graph)) as shard:
            known = similar.Lessons(shard, meaning)
            for entry in self.reworded[:_MOST_COMPARED]:
                fields = self.drafted[entry.id]
                said = similar.Said(entry.id, entry.summary, fields.get("files", ()), fields.get("directories", ()))
                entry.near = known.close_to(said, fields.get("supersedes", ()))
            meaning.catch_up()
        near = reading.records_by_id(self.graph, self.config, (key for each in self.reworded for key in each.near))
        for other in near.values():
            self.store.warn(
                f"this is close to {other.line(other.domain, chars=200)}, and may repeat or oppose it: "
                "--supersedes replaces that, or `growmos next` asks which stands"
            )


def _graph_for(store: Store, items: Sequence[Mapping[str, Any]]) -> Snapshot:
    """The last snapshot, where all that was written since is new records that this one neither is like nor names."""
    behind = lagging(store) if len(items) == 1 and spelled(items[0]).keys().isdisjoint(_REFERENCES) else None
    if behind is None:
        return snapshot(store)
    newer = [each.data for each in behind[1] if isinstance(each.data, kinds.Record)]
    if len(newer) < len(behind[1]) or any(each.replaces or "domain" not in each.fields for each in newer):
        return snapshot(store)

    def texts(fields: Mapping[str, Any]) -> list[str]:
        own = kinds.own_words(spelled(fields))
        return [*own, " ".join(own)]

    def words(text: str) -> set[str]:
        return set(terms.content_terms(text)) or {text}

    own, others = texts(items[0]), [texts(each.fields) for each in newer]
    if any(overlap(words(a), words(b)) >= _UNRELATED_WORDS for a in own for other in others for b in other):
        return snapshot(store)
    pairs = [(own[-1], other[-1]) for other in others]
    meaning = Meaning(store)
    cosines = meaning.between(pairs)
    is_related = meaning and any(cosines.get(pair, 1) >= similar.LEAST_COSINE for pair in pairs)
    return snapshot(store) if is_related else behind[0]


def record(
    store: Store,
    items: Sequence[Mapping[str, Any]],
    *,
    dry_run: bool = False,
    force: bool = False,
    allow_new_concept: bool = False,
    from_git: bool = True,
) -> Recorded:
    """Write all the records, or none."""
    if not items:
        raise GrowmosError("there is no record to write", "give at least one")
    store.refuse_secrets(*(str(value) for item in items for value in item.values()))
    recorder = _Recorder(
        store, _graph_for(store, items), force=force, allow_new_concept=allow_new_concept, from_git=from_git
    )
    for number, item in enumerate(items, 1):
        try:
            recorder.take(item)
        except GrowmosError as error:
            raise GrowmosError(f"record {number}: " * (len(items) > 1) + error.message, error.hint) from None
    events = [*recorder.events, *recorder.reader.companions()]
    store.refuse_secrets(msgspec.json.encode(events).decode())
    refuse_returns(store, recorder.graph, recorder.drafted, force=force)
    recorder.point_out_neighbours()
    written = [] if dry_run else writer.append(store, events)
    recorder.reader.warn_of_unknown_paths()
    trials = try_triggers(store, recorder.triggers)
    for entry in recorder.entries:
        entry.trial = trials.get(entry.id)
    return Recorded(recorder.entries[0].id, next(iter(written), None), recorder.entries, dry_run)


def read_batch(path: str) -> list[dict[str, Any]]:
    """The records of a JSON list, of JSON Lines, or of a file of research findings."""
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
    return inputs.shaped(value, list[dict[str, Any]], label, "give a list of objects, one for each record")


def _finding(memory: dict[str, Any]) -> dict[str, Any]:
    item = {"origin": "research", "type": "learning"} | memory
    if isinstance(evidence := item.get("evidence"), str):
        item["evidence"] = {"source": evidence}
        if place := re.fullmatch(r"([^\s:]+):\d+(?:-\d+)?", evidence):
            item["files"] = [place[1]]
    if item["type"] == "decision":
        item.setdefault("rationale", f"Found in research: {evidence}" if evidence else "Found in research.")
    return item
