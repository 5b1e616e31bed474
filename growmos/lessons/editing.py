"""`records` and `domain`: lists lessons, and changes their fields."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from growmos.base import inputs, limits
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.paths import repository_path, spelled_place
from growmos.base.result import Message, Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.graph import standing
from growmos.graph.anchors.watch import Watch, by_subject
from growmos.graph.names import find_name
from growmos.lessons import lesson_types, reading
from growmos.lessons.domains import Domain, domain_summaries
from growmos.lessons.fields import FieldReader, domain_name, spelled
from growmos.lessons.holders import store_to_change_lesson
from growmos.lessons.reading import Record, find_lesson
from growmos.lessons.recording import events_setting
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.scopes.personal import personal_stores
from growmos.triggers.trial import Trial, try_triggers


class Listing(Result):
    """The lessons that match, and how many more the limit left out."""

    records: list[Record]
    left_out: int = 0
    ranked: bool = False

    def payload(self) -> object:
        return self.records

    def table(self) -> tuple[list[str], list[list[str]]] | None:
        if self.left_out and not self.ranked:
            return None  # Only the text says that some were left out.
        rows = []
        for lesson in self.records:
            summary = one_line(lesson.summary, 160)
            rows.append([lesson.id, lesson.domain, lesson.type, summary, f"{lesson.rank:g}", "; ".join(lesson.marks())])
        return ["id", "domain", "type", "summary", "rank", ""], rows

    def render(self) -> str:
        lines = []
        for lesson in self.records:
            notes = [lesson.domain]
            if self.ranked:
                notes.append(f"rank {lesson.rank:g}")
            lines.append(lesson.line(*notes, chars=160))
        if self.left_out:
            lines.append(f"… {counted(self.left_out, 'more lesson')}: raise --limit")
        return "\n".join(lines) or 'No lessons match. Add one with `growmos record DOMAIN "TEXT"`.'


class Revised(Result):
    """The lessons that a command changed, and its report."""

    event: str | None
    records: list[str]
    lines: list[str]
    trial: Trial | None = None

    def render(self) -> str:
        lines = list(self.lines)
        if self.event:
            lines.append(f"To take it back: growmos undo {short(self.event)}")
        return "\n".join(lines)


class Domains(Result):
    domains: list[Domain]
    rules: dict[str, str]

    def payload(self) -> object:
        return self.domains

    def render(self) -> str:
        return "\n".join(f"{each}{self.rules.get(each.name, '')}" for each in self.domains) or "No domains yet."


def list_records(
    store: Store,
    domain: str | None = None,
    *,
    archived: bool = False,
    limit: int | None = None,
    ranked: bool = False,
    personal: bool = False,
    **filters: str | None,
) -> Listing:
    """List the team's lessons, or the user's own, that match every filter, highest rank first."""
    stores = personal_stores(store) if personal or not store.has_log else [store]
    found: list[Record] = []
    total = 0
    for each in stores:
        matching = _matching(each, archived, {"domain": domain, **filters})
        found += standing.watched(Watch(each, snapshot(each)), matching[:limit])
        total += len(matching)
    found.sort(key=lambda lesson: -lesson.rank)
    return Listing(found[:limit], total - len(found[:limit]), ranked)


def _matching(store: Store, archived: bool, filters: Mapping[str, str | None]) -> list[Record]:
    graph = snapshot(store)
    config = store.config()
    found = reading.records(graph, config, f"status {'=' if archived else '<>'} 'archived'")
    for name, wanted in filters.items():
        if not wanted:
            continue
        _warn_if_unknown_value(store, graph, config, name, wanted)
        if name == "file":
            path = repository_path(store.root, wanted)
            found = [each for each in found if each.covers(path, store.root)]
        elif name == "about":
            entity = find_name(graph, wanted).entity
            found = [each for each in found if entity in each.about]
        else:
            found = [each for each in found if _matches_filter(each, name, wanted.casefold())]
    return found


def _warn_if_unknown_value(store: Store, graph: Snapshot, config: Config, name: str, wanted: str) -> None:
    usual = {
        "domain": config.domains,
        "type": [*lesson_types.BUILT_IN, *config.record_types],
        "tier": lesson_types.TIERS,
    }
    if name in usual:
        known = sorted({*usual[name], *graph.column(f"SELECT DISTINCT {name} FROM records")})
        if known and wanted.casefold() not in map(str.casefold, known):
            store.warn(f"no lesson has the {name} {wanted!r}: there are {listed(known, 20)}")


def _matches_filter(lesson: Record, name: str, wanted: str) -> bool:
    if name == "tag":
        return wanted in map(str.casefold, lesson.tags)
    if name == "outcome":
        return any(outcome["status"] == wanted for outcome in lesson.outcomes)
    if name in ("contradiction", "principle", "separation"):
        return all(word in str(lesson.fields.get(name, "")).casefold() for word in wanted.split())
    return bool(getattr(lesson, name).casefold() == wanted)


def revision(graph: Snapshot, lesson_id: str, fields: dict[str, Any], reason: str = "") -> kinds.Revise:
    """Return the event that sets these fields of a lesson. A value of None removes the field."""
    return kinds.Revise(lesson_id, fields, events_setting(graph, lesson_id, fields), reason)


def edit(
    store: Store, cited: str, given: Mapping[str, Any], *, reason: str = "", allow_new_concept: bool = False
) -> Revised:
    """Change some fields of a lesson, update its anchors, and try out any new triggers."""
    store = store_to_change_lesson(store, cited)
    graph = snapshot(store)
    config = store.config()
    lesson = find_lesson(graph, config, cited)
    reader = FieldReader(store, graph, config, allow_new_concept=allow_new_concept)
    given = spelled(given)
    kind = lesson_types.definition(config, given.get("type", lesson.type))
    fields = reader.read(kind, given)
    if not fields:
        raise GrowmosError("no field was given", "name one, as in --content TEXT; an empty value takes it out")
    old_faults = lesson_types.faults(config, lesson.fields)
    new_faults = set(lesson_types.faults(config, lesson.fields | fields)).difference(old_faults)
    if new_faults:
        raise GrowmosError("; ".join(sorted(new_faults)), "see `growmos domain list`")
    anchors = reader.anchors(lesson.id, reworded=any(map(kinds.is_wording, fields)))
    confirmed = [f"  anchored to {spelled_place(each.path, each.symbol)} as it is now" for each in anchors]
    if "files" in fields:  # An anchor would keep the lesson on a file that was taken off it.
        dropped = set(lesson.fields.get("files", ())).difference(fields["files"] or ())
        for anchor in by_subject(graph).get(lesson.id, ()):
            if anchor.path in dropped and anchor.path not in lesson.renamed:
                anchors.append(kinds.Anchor(lesson.id, replaces=anchor.events))
    event, *_ = writer.append(store, [revision(graph, lesson.id, fields, reason), *anchors, *reader.companions()])
    reader.warn_of_unknown_paths()
    lines = [f"✓ {lesson.id}: set {', '.join(fields)}", *confirmed]
    trial = None
    if not fields.keys().isdisjoint(lesson_types.trigger_names(kind)):
        trial = try_triggers(store, {lesson.id: lesson_types.triggers_in(kind, lesson.fields | fields)}).get(lesson.id)
    if trial:
        lines += [f"  {line}" for line in trial.report()]
    return Revised(event, [lesson.id], list(map(one_line, lines)), trial)


def status_fields(status: str, reason: str) -> dict[str, Any]:
    """Return the fields that give a lesson this status."""
    return {
        "status": None if status == "active" else status,
        "archive_reason": reason if status == "archived" else None,
    }


def _lessons_to_change(store: Store, cited: Sequence[str]) -> tuple[Store, dict[str, Record]]:
    """Return the one store that holds these lessons, and the lessons by id."""
    holders = [store_to_change_lesson(store, key) for key in cited]
    if len({holder.home for holder in holders}) > 1:
        for holder, key in zip(holders, cited, strict=True):
            find_lesson(snapshot(holder), holder.config(), key)  # An unknown id is the likelier mistake.
        raise GrowmosError("these lessons are of several scopes", "give the ids of one scope at a time")
    store = holders[0] if holders else store
    graph = snapshot(store)
    config = store.config()
    lessons = {}
    for key in cited:
        lesson = find_lesson(graph, config, key)
        lessons[lesson.id] = lesson
    return store, lessons


def confirm(store: Store, cited: Sequence[str], reason: str = "") -> Revised:
    """Say that lessons still hold. Stating their words again restarts their shelf life, and renews their anchors."""
    store, lessons = _lessons_to_change(store, cited)
    graph = snapshot(store)
    reader = FieldReader(store, graph, store.config())
    events: list[kinds.Data] = []
    lines = []
    for lesson in lessons.values():
        wording = {name: value for name, value in lesson.fields.items() if kinds.is_wording(name)}
        events.append(revision(graph, lesson.id, wording, reason))
        events += reader.anchors(lesson.id, reworded=True)
        lines.append(f"✓ confirmed: {reading.lesson_line(lesson.type, lesson.summary, [lesson.id], 100)}")
        gone = Watch(store, graph).gone(lesson.id)
        if gone:
            store.warn(f"{lesson.id} stays drifted, since {listed(gone)} is gone: see `growmos show {lesson.id}`")
    return Revised(writer.append(store, events)[0], list(lessons), lines)


def set_status(store: Store, cited: Sequence[str], status: str, reason: str = "") -> Revised:
    """Archive, restore ("active") or delete lessons, all of one scope."""
    store, lessons = _lessons_to_change(store, cited)
    graph = snapshot(store)
    events = []
    lines = []
    for lesson in lessons.values():
        if lesson.status == status:
            raise GrowmosError(f"{lesson.id} is {status} already", "see `growmos records list --archived`")
        events.append(revision(graph, lesson.id, status_fields(status, reason or "by hand"), reason))
        lines.append(f"✓ {status}: {msgspec.structs.replace(lesson, status='active').line(chars=100)}")
    return Revised(writer.append(store, events)[0], list(lessons), lines)


def outcome(store: Store, cited: str, status: str, **details: Any) -> Revised:
    """Record how following a lesson went."""
    store = store_to_change_lesson(store, cited)
    lesson = find_lesson(snapshot(store), store.config(), cited)
    given = {key: value for key, value in details.items() if value is not None}
    limits.enforce("the outcome", len(str(given)), limits.TEXT_CHARS, "characters")
    (event,) = writer.append(
        store, [inputs.shaped({"record": lesson.id, "status": status, **given}, kinds.Outcome, "the outcome")]
    )
    return Revised(event, [lesson.id], [f"✓ {lesson.id}: {status}"])


def list_domains(store: Store) -> Domains:
    """Summarize each domain, with its rules from the settings."""
    config = store.config()
    rules = {}
    for name, domain in config.domains.items():
        text = ""
        if domain.allowed_types:
            text += f"; takes {', '.join(domain.allowed_types)}"
        if domain.required_fields:
            text += f"; needs {', '.join(domain.required_fields)}"
        rules[name] = one_line(text)
    return Domains(domain_summaries(snapshot(store), config), rules)


def add_domain(
    store: Store, name: str, allowed_types: Sequence[str] = (), required_fields: Sequence[str] = ()
) -> Message:
    """Add a domain to the settings, or set its rules."""
    store.refuse_secrets(name)
    name = domain_name(name)
    config = store.config()
    for type_ in allowed_types:
        lesson_types.known_type(config, type_)
    saved = store.saved_settings()
    rules = saved.setdefault("domains", {}).setdefault(name, {})
    if allowed_types:
        rules["allowed_types"] = list(allowed_types)
    if required_fields:
        rules["required_fields"] = list(required_fields)
    store.save_json(store.config_path, saved)
    return Message(f"✓ domain {name}")
