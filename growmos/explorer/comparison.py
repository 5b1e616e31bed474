"""The page's content for `--diff`: the new state, what was removed from the old, and who changed what."""

from collections.abc import Iterator
from typing import Any

from growmos.audit.changes import Changes, Diff, Row
from growmos.audit.diff import compare, ends
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.explorer.content import Change, Content, Link, Moment, Step
from growmos.explorer.state import state_of
from growmos.graph.citations import with_period
from growmos.graph.names import find_name
from growmos.projections.snapshots import snapshot

_SENTENCES = {
    "merged": "{} was merged into it.",
    "renamed": "It was called {}.",
    "split": "It was split from {}.",
    "followed": "It followed a merge, split or rename.",
}
_CARRIED = ("merged", "renamed")


def compared(store: Store, ref: str, focus: str | None) -> Content:
    before, after = ends(store, ref, None)
    if after and store.at:
        raise GrowmosError(f"{ref} is a range already", "give a range or --at, not both")
    store, earlier = store.replace(at=after or store.at), store.replace(at=before, opened={})
    old, new = snapshot(earlier), snapshot(store)
    found, was = compare(store, old, new), state_of(earlier, old)
    now = state_of(store, new, was)
    changes = _changes(found)
    # What a merge or a rename carried over is drawn once, under its new id.
    became = {row["before"]["id"]: row["id"] for row in found.entities.changed if row["change"] in _CARRIED}
    removed = [row for key, row in was.rows.items() if key in changes and key not in now.rows and key not in became]
    for link in (row for row in removed if isinstance(row, Link)):
        _follow(link, became, changes)
    moments = [Moment(before, "", "", Step(was.health)), Moment(store.at or "working tree", "", "", Step(now.health))]
    content = Content(store.root.name, [*now.rows.values(), *removed], moments, changes=changes)
    if focus is not None:
        try:
            entity = find_name(new, focus).entity
        except GrowmosError:
            entity = find_name(old, focus).entity
        content.focus = became.get(entity, entity)
    return content


def _follow(link: Link, became: dict[str, str], changes: dict[str, Change]) -> None:
    """Joins a removed edge to what its ends are now. If it went with one of them, it has that change's author."""
    was_loop, change = link.source == link.target, changes[link.id]
    link.source, link.target = became.get(link.source, link.source), became.get(link.target, link.target)
    if change.by:
        return
    if link.source == link.target and not was_loop:
        change.by = changes[link.source].by
        change.notes.append("Its two ends were merged.")
    for end in map(changes.get, (link.source, link.target)):
        if end and end.kind == "removed":
            change.by = end.by


def _rows(changes: Changes) -> Iterator[tuple[str, Row]]:
    return ((kind, row) for kind in Changes.__struct_fields__ for row in getattr(changes, kind))


def _changes(found: Diff) -> dict[str, Change]:
    changes: dict[str, Change] = {}
    for kind, row in (each for table in (found.entities, found.relations) for each in _rows(table)):
        change = changes.setdefault(row["id"], Change(kind))
        how = row.get("change", "")
        # What a merge or a rename carries along is credited to its first author, who had no hand in that.
        if how != "followed" and not (how == "edited" and change.notes):
            change.by += [author for author in row["by"] if author not in change.by]
        if sentence := _SENTENCES.get(how):
            change.notes.append(sentence.format(row["before"].get("name")))
        elif kind == "changed":
            change.before |= _old_values(row)
        elif kind == "removed" and "predicate" in row:
            change.ends = [row["source_name"], row["target_name"]]
    for kind, row in _rows(found.records):
        author = row["by"] if kind == "added" else row.get("changed_by")
        changes[row["id"]] = Change(kind, [author] if author else [], before=_old_values(row))
    for kind, row in _rows(found.journal):
        changes[row["id"]] = Change(kind, [row["author"]] * (kind == "added"))
    for kind, row in _rows(found.aliases):
        if (change := changes.setdefault(row["entity"], Change("changed"))).kind == "changed" and not change.by:
            change.notes.append(f"The name {row['alias']} was {kind}.")
    for kind, row in _rows(found.profiles):
        if (change := changes.setdefault(row["entity"], Change("changed"))).kind == "changed":
            before = row.get("before", row if kind == "removed" else {})
            change.notes.append(_of_profile(kind, row))
            change.before |= {"profile": before["summary"]} if "summary" in before else {}
    return changes


def _of_profile(kind: str, row: Row) -> str:
    if list(row.get("before", ())) == ["stale"]:
        return "Its profile went stale." if row["stale"] else "Its profile is current again."
    return f"Its profile was {kind}."


def _old_values(row: Row) -> dict[str, Any]:
    before = dict(row.get("before", {}))
    if "fields" in before:
        old, new = before.pop("fields"), row["fields"]
        before |= {name: old.get(name) for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)}
    if "when" in before:
        before["dates"] = with_period(before.pop("when"), [])
    for counted in before.keys() & {"sources", "outcomes"}:
        before[f"number of {counted}"] = len(before.pop(counted))
    return before
