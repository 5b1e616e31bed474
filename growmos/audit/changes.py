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
    """The rows of one table that differ. A changed row has its old values under `before`."""

    added: list[Row] = []
    removed: list[Row] = []
    changed: list[Row] = []

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)


def _short(ref: str) -> str:
    return ref[:10] if re.fullmatch("[0-9a-f]{40,64}", ref) else ref


def _bracketed_notes(row: Row, *first: str) -> str:
    """The given notes, then the row's sources and authors, in brackets."""
    notes = [*first]
    if row.get("from"):
        notes.append(f"from: {listed(row['from'], 2)}")
    if row.get("by"):
        notes.append(f"by {listed(row['by'])}")
    return f"  [{'; '.join(notes)}]" if notes else ""


def _entity(row: Row) -> str:
    name = one_line(row["name"], 120)
    before = row.get("before", {})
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
    if "id" in before:  # A merge, split or rename comes from no source.
        row = row | {"from": []}
    return text + _bracketed_notes(row, row["type"], *row["marks"])


def _relation(row: Row) -> str:
    before = row.get("before", {})
    notes = [row["id"]]
    if "confidence" in before:
        notes.append(f"confidence {before['confidence']} → {row['confidence']}")
    elif "sources" in before:
        notes.append("other sources")
    notes += with_period(row["when"], row["marks"])
    return arrow(row["source_name"], row["predicate"], row["target_name"]) + _bracketed_notes(row, *notes)


def _source(row: Row) -> str:
    return f"{row['before']['ref']} renamed to {row['ref']}" if "before" in row else str(row["ref"])


def _profile(row: Row) -> str:
    if list(row.get("before", ())) == ["stale"]:
        return f"{row['entity']} {'went stale' if row['stale'] else 'is current again'}"
    return f"{row['entity']}: {quoted(row['summary'], 100)}  [by {'; '.join([row['by'], *row['marks']])}]"


def _lesson(row: Row) -> str:
    before = row.get("before", {})
    fields = row["fields"]
    old_fields = before.get("fields", fields)
    changed = sorted(key for key in old_fields.keys() | fields.keys() if old_fields.get(key) != fields.get(key))
    if "outcomes" in before:
        changed.append("outcomes")
    kind = lesson_types.BUILT_IN.get(row["type"])
    old, new = lesson_types.summary(kind, old_fields), lesson_types.summary(kind, fields)
    said = quoted(new, 240)
    if old != new:
        said += f", was {quoted(old, 240)}"
    notes = [row["id"]]
    if changed:
        notes.append(f"changed: {', '.join(changed)}")
    notes.append(f"by {row.get('changed_by') or row['by']}")
    notes += row["marks"]
    return f"{row['domain']} {row['type']} {said}  [{'; '.join(notes)}]"


def _anchor(row: Row) -> str:
    place = spelled_place(row["path"], row["symbol"])
    before = row.get("before", {})
    if row.get("change") == "moved":
        origin = spelled_place(before["path"], before["symbol"])
        return f"{row['subject']} moved from {origin} to {place}  [by {row['by']}]"
    if before:
        place += ", accepted as it is now"
    return f"{row['subject']} at {place}  [by {row['by']}]"


def _doubt(row: Row) -> str:
    happened = []
    if row["change"] == "changed":
        happened.append("has changed")
    elif row["change"] == "gone":
        happened.append("is gone")
    if "to" in row:
        happened.append(f"moved to {row['to']}")
    return f"{row['subject']}: {row['place']} {' and '.join(happened)}"


_ROW_TO_LINE: dict[str, Callable[[Row], str]] = {
    "sources": _source,
    "entities": _entity,
    "aliases": lambda row: f"{row['alias']} → {row['entity']}",
    "relations": _relation,
    "profiles": _profile,
    "records": _lesson,
    "anchors": _anchor,
    "doubts": _doubt,
    "journal": lambda row: f"{quoted(row['text'], 140)}  [by {row['author']}]",
    "health": lambda row: f"{row['metric']} {row['before']} → {row['after']}",
}


class Diff(Result):
    """How the graph differs between the states `old` and `new`, table by table."""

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
        """The tables that have changes, in the order in which they are shown."""
        return {name: getattr(self, name) for name in _ROW_TO_LINE if getattr(self, name)}

    def lines(self, section: str) -> Iterator[tuple[str, str]]:
        """The sign (+, - or ~) and text of each change in a section."""
        changes: Changes = getattr(self, section)
        followed = 0
        for sign, some in (("+", changes.added), ("-", changes.removed), ("~", changes.changed)):
            for row in some:
                if row.get("change") == "followed":
                    followed += 1
                else:
                    yield sign, one_line(_ROW_TO_LINE[section](row))
        if followed:
            yield "~", f"{counted(followed, 'edge')} followed a merge, split or rename"

    def counts(self) -> dict[str, dict[str, int]]:
        """For each table with changes, how many rows were added, removed and changed."""
        counts = {}
        for name, each in self.sections().items():
            if name != "health":
                counts[name] = {"added": len(each.added), "removed": len(each.removed), "changed": len(each.changed)}
        return counts

    def stat(self) -> str:
        """The counts in one line."""
        counts = ("{} +{added} -{removed} ~{changed}".format(name, **each) for name, each in self.counts().items())
        return ", ".join(counts) or "no change"

    def render(self) -> str:
        lines = [one_line(f"{_short(self.old)} → {_short(self.new)}: {self.stat()}")]
        for section in self.sections():
            lines += ["", section.capitalize(), *(f"{sign} {text}" for sign, text in self.lines(section))]
        return "\n".join(lines)

    def markdown(self) -> str:
        """The diff as Markdown, cut to fit a pull request's comment."""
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
                room -= len(item) + 1
                if room < 0:
                    lines.append(f"- … and {len(items) - index:,} more: run `growmos diff`")
                    break
                lines.append(item)
        return "\n".join(lines)
