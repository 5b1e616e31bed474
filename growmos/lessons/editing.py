"""`records` and `domain`: reading records, and changing them one field at a time."""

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
from growmos.lessons.reading import Record, find_record
from growmos.lessons.recording import setters
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.triggers.trial import Trial, try_triggers


class Listing(Result):
    records: list[Record]
    left_out: int = 0
    ranked: bool = False

    def payload(self) -> object:
        return self.records

    def table(self) -> tuple[list[str], list[list[str]]] | None:
        cells = (
            [r.id, r.domain, r.type, one_line(r.summary, 160), f"{r.rank:g}", "; ".join(r.marks())]
            for r in self.records
        )
        return (
            None
            if self.left_out and not self.ranked
            else (["id", "domain", "type", "summary", "rank", ""], list(cells))
        )

    def render(self) -> str:
        lines = [each.line(each.domain, *[f"rank {each.rank:g}"] * self.ranked, chars=160) for each in self.records]
        lines += [f"… {counted(self.left_out, 'more record')}: raise --limit"] * bool(self.left_out)
        return "\n".join(lines) or 'No records match. Add one with `growmos record DOMAIN "TEXT"`.'


class Revised(Result):
    event: str | None
    records: list[str]
    lines: list[str]
    trial: Trial | None = None

    def render(self) -> str:
        return "\n".join([*self.lines, *([f"To take it back: growmos undo {short(self.event)}"] if self.event else [])])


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
    **filters: str | None,
) -> Listing:
    graph, config = snapshot(store), store.config()
    found = reading.records(graph, config, f"status {'=' if archived else '<>'} 'archived'")
    for name, wanted in {"domain": domain, **filters}.items():
        if not wanted:
            continue
        _warn_of_a_slip(store, graph, config, name, wanted)
        if name == "file":
            path = repository_path(store.root, wanted)
            found = [each for each in found if each.covers(path, store.root)]
        elif name == "about":
            entity = find_name(graph, wanted).entity
            found = [each for each in found if entity in each.about]
        else:
            found = [each for each in found if _has(each, name, wanted.casefold())]
    shown = standing.watched(Watch(store, graph), found[:limit])
    return Listing(shown, len(found[limit:]) if limit else 0, ranked)


def _warn_of_a_slip(store: Store, graph: Snapshot, config: Config, name: str, wanted: str) -> None:
    usual = {
        "domain": config.domains,
        "type": [*lesson_types.BUILT_IN, *config.record_types],
        "tier": lesson_types.TIERS,
    }
    if name in usual:
        known = sorted({*usual[name], *graph.column(f"SELECT DISTINCT {name} FROM records")})
        if known and wanted.casefold() not in map(str.casefold, known):
            store.warn(f"no record has the {name} {wanted!r}: there are {listed(known, 20)}")


def _has(record: Record, name: str, wanted: str) -> bool:
    if name == "tag":
        return wanted in map(str.casefold, record.tags)
    if name == "outcome":
        return any(outcome["status"] == wanted for outcome in record.outcomes)
    if name in ("contradiction", "principle", "separation"):
        return all(word in str(record.fields.get(name, "")).casefold() for word in wanted.split())
    return bool(getattr(record, name).casefold() == wanted)


def revision(graph: Snapshot, record: str, fields: dict[str, Any], reason: str = "") -> kinds.Revise:
    return kinds.Revise(record, fields, setters(graph, record, fields), reason)


def edit(
    store: Store, cited: str, given: Mapping[str, Any], *, reason: str = "", allow_new_concept: bool = False
) -> Revised:
    graph, config = snapshot(store), store.config()
    record = find_record(graph, config, cited)
    reader = FieldReader(store, graph, config, allow_new_concept=allow_new_concept)
    given = spelled(given)
    kind = lesson_types.definition(config, given.get("type", record.type))
    fields = reader.read(kind, given)
    if not fields:
        raise GrowmosError("no field was given", "name one, as in --content TEXT; an empty value takes it out")
    if new_faults := set(lesson_types.faults(config, record.fields | fields)) - set(
        lesson_types.faults(config, record.fields)
    ):
        raise GrowmosError("; ".join(sorted(new_faults)), "see `growmos domain list`")
    anchors = reader.anchors(record.id, reworded=any(map(kinds.is_wording, fields)))
    confirmed = [f"  anchored to {spelled_place(each.path, each.symbol)} as it is now" for each in anchors]
    if "files" in fields:  # An anchor would keep the lesson on a file that was taken off it.
        dropped = set(record.fields.get("files", ())).difference(fields["files"] or ())
        own = by_subject(graph).get(record.id, ())
        anchors += [
            kinds.Anchor(record.id, replaces=each.events)
            for each in own
            if each.path in dropped and each.path not in record.renamed
        ]
    event, *_ = writer.append(store, [revision(graph, record.id, fields, reason), *anchors, *reader.companions()])
    reader.warn_of_unknown_paths()
    lines = [f"✓ {record.id}: set {', '.join(fields)}", *confirmed]
    trial = None
    if not fields.keys().isdisjoint(lesson_types.trigger_names(kind)):
        trial = try_triggers(store, {record.id: lesson_types.triggers_in(kind, record.fields | fields)}).get(record.id)
    if trial:
        lines += [f"  {line}" for line in trial.report()]
    return Revised(event, [record.id], list(map(one_line, lines)), trial)


def status_fields(status: str, reason: str) -> dict[str, Any]:
    return {
        "status": None if status == "active" else status,
        "archive_reason": reason if status == "archived" else None,
    }


def set_status(store: Store, cited: Sequence[str], status: str, reason: str = "") -> Revised:
    """Archive, restore ("active") or delete records."""
    graph, config = snapshot(store), store.config()
    records = list({record.id: record for record in (find_record(graph, config, each) for each in cited)}.values())
    if already := [record.id for record in records if record.status == status]:
        raise GrowmosError(f"{already[0]} is {status} already", "see `growmos records list --archived`")
    events = [revision(graph, record.id, status_fields(status, reason or "by hand"), reason) for record in records]
    lines = [f"✓ {status}: {msgspec.structs.replace(record, status='active').line(chars=100)}" for record in records]
    return Revised(writer.append(store, events)[0], [record.id for record in records], lines)


def outcome(store: Store, cited: str, status: str, **details: Any) -> Revised:
    record = find_record(snapshot(store), store.config(), cited)
    given = {key: value for key, value in details.items() if value is not None}
    limits.enforce("the outcome", len(str(given)), limits.TEXT_CHARS, "characters")
    (event,) = writer.append(
        store, [inputs.shaped({"record": record.id, "status": status, **given}, kinds.Outcome, "the outcome")]
    )
    return Revised(event, [record.id], [f"✓ {record.id}: {status}"])


def list_domains(store: Store) -> Domains:
    config = store.config()
    rules = {
        name: one_line(
            "".join(
                f"; {label} {', '.join(items)}"
                for label, items in (("takes", each.allowed_types), ("needs", each.required_fields))
                if items
            )
        )
        for name, each in config.domains.items()
    }
    return Domains(domain_summaries(snapshot(store), config), rules)


def add_domain(
    store: Store, name: str, allowed_types: Sequence[str] = (), required_fields: Sequence[str] = ()
) -> Message:
    store.refuse_secrets(name)
    name, config = domain_name(name), store.config()
    for type_ in allowed_types:
        lesson_types.known_type(config, type_)
    saved = store.saved_settings()
    rules = saved.setdefault("domains", {}).setdefault(name, {})
    rules |= {
        key: list(items)
        for key, items in (("allowed_types", allowed_types), ("required_fields", required_fields))
        if items
    }
    store.save_json(store.config_path, saved)
    return Message(f"✓ domain {name}")
