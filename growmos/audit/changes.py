"""A diff of two graphs, and how it reads as text and as Markdown."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from growmos.base.paths import spelled_place
from growmos.base.result import Result
from growmos.base.text import arrow, counted, listed, markdown_text, one_line, quoted
from growmos.graph.citations import with_period
from growmos.lessons import lesson_types

Row = dict[str, Any]

# A pull request's comment holds 65,536 characters.
_MARKDOWN_CHARS = 60_000


class Changes(msgspec.Struct):
    added: list[Row] = []
    removed: list[Row] = []
    changed: list[Row] = []

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)


def _short(ref: str) -> str:
    return ref[:10] if re.fullmatch("[0-9a-f]{40,64}", ref) else ref


def _credit(row: Row, *first: str) -> str:
    notes = [*first]
    if row.get("from"):
        notes.append(f"from: {listed(row['from'], 2)}")
    if row.get("by"):
        notes.append(f"by {listed(row['by'])}")
    return f"  [{'; '.join(notes)}]" if notes else ""


def _entity(row: Row) -> str:
    name, before = one_line(row["name"], 120), row.get("before", {})
    was = one_line(before.get("name", ""), 120)
    if was == name:  # Only the type tells the two apart.
        was, name = one_line(before["id"], 120), one_line(row["id"], 120)
    match row.get("change"):
        case "merged":
            text = f"{was} merged into {name}"
        case "split":
            text = f"{name} split from {was}"
        case "renamed" | "edited" if was:
            text = f"{was} renamed to {name}"
        case "edited":
            text = f"{name}: now {quoted(row['description'], 100)}, was {quoted(before['description'], 100)}"
        case _:
            text = name
    return text + _credit(row if "id" not in before else row | {"from": []}, row["type"], *row["marks"])


def _relation(row: Row) -> str:
    before = row.get("before", {})
    notes = [row["id"]]
    if "confidence" in before:
        notes.append(f"confidence {before['confidence']} → {row['confidence']}")
    elif "sources" in before:
        notes.append("other sources")
    notes += with_period(row["when"], row["marks"])
    return arrow(row["source_name"], row["predicate"], row["target_name"]) + _credit(row, *notes)


def _source(row: Row) -> str:
    return f"{row['before']['ref']} renamed to {row['ref']}" if "before" in row else str(row["ref"])


def _profile(row: Row) -> str:
    if list(row.get("before", ())) == ["stale"]:
        return f"{row['entity']} {'went stale' if row['stale'] else 'is current again'}"
    return f"{row['entity']}: {quoted(row['summary'], 100)}  [by {'; '.join([row['by'], *row['marks']])}]"


def _record(row: Row) -> str:
    before, fields = row.get("before", {}), row["fields"]
    was = before.get("fields", fields)
    changed = sorted(key for key in was.keys() | fields.keys() if was.get(key) != fields.get(key)) + ["outcomes"] * (
        "outcomes" in before
    )
    old, new = (lesson_types.summary(lesson_types.BUILT_IN.get(row["type"]), each) for each in (was, fields))
    said = quoted(new, 240) + f", was {quoted(old, 240)}" * (old != new)
    notes = [*[f"changed: {', '.join(changed)}"] * bool(changed), f"by {row.get('changed_by') or row['by']}"]
    return f"{row['domain']} {row['type']} {said}  [{'; '.join([row['id'], *notes, *row['marks']])}]"


def _anchor(row: Row) -> str:
    place, before = spelled_place(row["path"], row["symbol"]), row.get("before", {})
    if row.get("change") == "moved":
        origin = spelled_place(before["path"], before["symbol"])
        return f"{row['subject']} moved from {origin} to {place}  [by {row['by']}]"
    return f"{row['subject']} at {place}{', accepted as it is now' * bool(before)}  [by {row['by']}]"


def _doubt(row: Row) -> str:
    happened = {"changed": "has changed", "gone": "is gone", "moved": ""}[row["change"]]
    moved = f"moved to {row['to']}" if "to" in row else ""
    return f"{row['subject']}: {row['place']} {' and '.join(filter(None, [happened, moved]))}"


_LINES: dict[str, Callable[[Row], str]] = {
    "sources": _source,
    "entities": _entity,
    "aliases": lambda row: f"{row['alias']} → {row['entity']}",
    "relations": _relation,
    "profiles": _profile,
    "records": _record,
    "anchors": _anchor,
    "doubts": _doubt,
    "journal": lambda row: f"{quoted(row['text'], 140)}  [by {row['author']}]",
    "health": lambda row: f"{row['metric']} {row['before']} → {row['after']}",
}


class Diff(Result):
    old: str
    new: str
    entities: Changes = msgspec.field(default_factory=Changes)
    relations: Changes = msgspec.field(default_factory=Changes)
    aliases: Changes = msgspec.field(default_factory=Changes)
    sources: Changes = msgspec.field(default_factory=Changes)
    profiles: Changes = msgspec.field(default_factory=Changes)
    journal: Changes = msgspec.field(default_factory=Changes)
    records: Changes = msgspec.field(default_factory=Changes)
    anchors: Changes = msgspec.field(default_factory=Changes)
    # Knowledge whose anchored code changed.
    doubts: Changes = msgspec.field(default_factory=Changes)
    health: Changes = msgspec.field(default_factory=Changes)

    def sections(self) -> dict[str, Changes]:
        return {name: changes for name in _LINES if (changes := getattr(self, name))}

    def lines(self, section: str) -> Iterator[tuple[str, str]]:
        changes: Changes = getattr(self, section)
        followed = 0
        for sign, some in (("+", changes.added), ("-", changes.removed), ("~", changes.changed)):
            for row in some:
                if row.get("change") == "followed":
                    followed += 1
                else:
                    yield sign, one_line(_LINES[section](row))
        if followed:
            yield "~", f"{counted(followed, 'edge')} followed a merge, split or rename"

    def counts(self) -> dict[str, dict[str, int]]:
        sections = {name: changes for name, changes in self.sections().items() if name != "health"}
        return {
            name: {part: len(getattr(each, part)) for part in Changes.__struct_fields__}
            for name, each in sections.items()
        }

    def stat(self) -> str:
        counts = ("{} +{added} -{removed} ~{changed}".format(name, **each) for name, each in self.counts().items())
        return ", ".join(counts) or "no change"

    def render(self) -> str:
        lines = [one_line(f"{_short(self.old)} → {_short(self.new)}: {self.stat()}")]
        for section in self.sections():
            lines += ["", section.capitalize(), *(f"{sign} {text}" for sign, text in self.lines(section))]
        return "\n".join(lines)

    def markdown(self) -> str:
        lines = [
            f"### Knowledge graph: {markdown_text(_short(self.old))} → {markdown_text(_short(self.new))}",
            "",
            markdown_text(self.stat()),
        ]
        words = {"+": "added", "-": "removed", "~": "changed"}
        for section in self.sections():
            lines += ["", f"#### {section.capitalize()}", ""]
            room = _MARKDOWN_CHARS // len(self.sections())
            items = [f"- **{words[sign]}** {markdown_text(text)}" for sign, text in self.lines(section)]
            for index, item in enumerate(items):
                if (room := room - len(item) - 1) < 0:
                    lines.append(f"- … and {len(items) - index:,} more: run `growmos diff`")
                    break
                lines.append(item)
        return "\n".join(lines)
