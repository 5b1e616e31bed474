"""The page's content for `--diff`: the new state, what was removed from the old, and who changed what."""

from collections.abc import Iterator
from typing import Any

from growmos.audit.changes import Changes, Diff, Row
from growmos.audit.diff import compare, ends
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.explorer.content import Change, Content, Link, Moment, Step
from growmos.explorer.effects import today_of
from growmos.explorer.state import state_of
from growmos.graph.anchors.watch import PAST_IS_UNCHECKED
from growmos.graph.citations import with_period
from growmos.graph.names import find_name
from growmos.projections.snapshots import snapshot

_SENTENCES = {
    "merged": "{} was merged into it.",
    "renamed": "It was called {}.",
    "split": "It was split from {}.",
    "followed": "It followed a merge, split or rename.",
}


def compared(store: Store, ref: str, focus: str | None) -> Content:
    """Return the content for what changed since `ref`, or in the range that it is."""
    before, after = ends(store, ref, None)
    if after and store.at:
        raise GrowmosError(f"{ref} is a range already", "give a range or --at, not both")
    store = store.replace(at=after or store.at)
    # Only what was removed is shown of the old state, so its marks need no warning.
    earlier = store.replace(at=before, opened={}, warned={*store.warned, PAST_IS_UNCHECKED})
    old = snapshot(earlier)
    new = snapshot(store)
    found = compare(store, old, new)
    was = state_of(earlier, old)
    now = state_of(store, new, was)
    today = today_of(new)
    rows = now.rows | today.handbook_rows
    changes = _changes(found)

    # What a merge or a rename carried over is drawn once, under its new id.
    became = {}
    for entity in found.entities.changed:
        if entity["change"] in ("merged", "renamed"):
            became[entity["before"]["id"]] = entity["id"]
    for key, row in was.rows.items():
        if key in changes and key not in rows and key not in became:
            rows[key] = row
            if isinstance(row, Link):
                _rejoin(row, became, changes)

    moments = [Moment(before, "", "", Step(was.health)), Moment(store.at or "working tree", "", "", Step(now.health))]
    content = Content(store.root.name, list(rows.values()), moments, changes=changes, effects=today.effects)
    if focus is not None:
        try:
            focused = find_name(new, focus).entity
        except GrowmosError:
            focused = find_name(old, focus).entity
        content.focus = became.get(focused, focused)
    return content


def _rejoin(link: Link, became: dict[str, str], changes: dict[str, Change]) -> None:
    """Join a removed edge to what its ends are now. If it went with one of them, it gets that change's author."""
    was_loop = link.source == link.target
    link.source = became.get(link.source, link.source)
    link.target = became.get(link.target, link.target)
    change = changes[link.id]
    if change.by:
        return
    if link.source == link.target and not was_loop:
        change.by = changes[link.source].by
        change.notes.append("Its two ends were merged.")
    for end in (link.source, link.target):
        if end in changes and changes[end].kind == "removed":
            change.by = changes[end].by


def _rows(*tables: Changes) -> Iterator[tuple[str, Row]]:
    """Yield each row with "added", "removed" or "changed"."""
    for table in tables:
        for kind in Changes.__struct_fields__:
            for row in getattr(table, kind):
                yield kind, row


def _graph_changes(found: Diff) -> dict[str, Change]:
    changes: dict[str, Change] = {}
    for kind, row in _rows(found.entities, found.relations):
        change = changes.setdefault(row["id"], Change(kind))
        how = row.get("change", "")
        # What a merge or a rename carries along is credited to its first author, who had no hand in that.
        if how != "followed" and not (how == "edited" and change.notes):
            change.by += [author for author in row["by"] if author not in change.by]
        if how in _SENTENCES:
            change.notes.append(_SENTENCES[how].format(row["before"].get("name")))
        elif kind == "changed":
            change.before |= _old_values(row)
        elif kind == "removed" and "predicate" in row:
            change.ends = [row["source_name"], row["target_name"]]
    return changes


def _changes(found: Diff) -> dict[str, Change]:
    """Return what happened to each row, by id."""
    changes = _graph_changes(found)
    for kind, row in _rows(found.records):
        author = row["by"] if kind == "added" else row.get("changed_by")
        changes[row["id"]] = Change(kind, [author] if author else [], before=_old_values(row))
    for kind, row in _rows(found.journal):
        changes[row["id"]] = Change(kind, [row["author"]] if kind == "added" else [])
    for kind, row in _rows(found.aliases):
        change = changes.setdefault(row["entity"], Change("changed"))
        if change.kind == "changed" and not change.by:
            change.notes.append(f"The name {row['alias']} was {kind}.")
    for kind, row in _rows(found.profiles):
        change = changes.setdefault(row["entity"], Change("changed"))
        if change.kind != "changed":
            continue
        change.notes.append(_profile_note(kind, row))
        before = row.get("before", row if kind == "removed" else {})
        if "summary" in before:
            change.before["profile"] = before["summary"]
    return changes


def _profile_note(kind: str, row: Row) -> str:
    if list(row.get("before", ())) == ["stale"]:
        return "Its profile went stale." if row["stale"] else "Its profile is current again."
    return f"Its profile was {kind}."


def _old_values(row: Row) -> dict[str, Any]:
    """Return the former value of each field that changed, named as the page shows it."""
    before = dict(row.get("before", {}))
    if "fields" in before:
        old = before.pop("fields")
        new = row["fields"]
        for name in sorted(old.keys() | new.keys()):
            if old.get(name) != new.get(name):
                before[name] = old.get(name)
    if "when" in before:
        before["dates"] = with_period(before.pop("when"), [])
    for name in ("sources", "outcomes"):
        if name in before:
            before[f"number of {name}"] = len(before.pop(name))
    return before
