"""Free-text notes between people and agents. Writing one needs no snapshot."""

from collections.abc import Sequence

from growmos.base import dates, limits
from growmos.base.errors import GrowmosError
from growmos.base.parameters import ENTRY_KINDS
from growmos.base.paths import covers, repository_path
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import listed, one_line
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.graph import rows


class Journalled(Result):
    event: str

    def render(self) -> str:
        return f"✓ journal entry added  (event {short(self.event)})"


class Journal(Result):
    entries: list[rows.JournalEntry]
    filtered: bool = False

    def payload(self) -> object:
        return self.entries

    def render(self) -> str:
        if self.entries:
            return "\n\n".join(map(_render_entry, self.entries))
        if self.filtered:
            return "No journal entry matches."
        return 'The journal is empty. Add to it with `growmos journal "TEXT"`.'


def _render_entry(entry: rows.JournalEntry) -> str:
    marks = [entry.at or "undated", entry.author, "" if entry.kind == "note" else entry.kind, listed(entry.files)]
    return f"### {one_line(' · '.join(filter(None, marks)))}\n\n{entry.text}"


def _check_kind(kind: str | None) -> None:
    if kind and kind not in ENTRY_KINDS:
        raise GrowmosError(f"no kind of entry is called {kind!r}", f"choose from {', '.join(ENTRY_KINDS)}")


def _paths(store: Store, files: Sequence[str]) -> list[str]:
    for file in files:
        limits.enforce("a file's path", len(file), limits.NAME_CHARS, "characters")
    return list(dict.fromkeys(repository_path(store.root, file) for file in files if file.strip()))


def add_entry(
    store: Store, text: str, author: str | None = None, kind: str | None = None, files: Sequence[str] = ()
) -> Journalled:
    """Add a note to the journal."""
    limits.enforce("the entry", len(text), limits.TEXT_CHARS, "characters", "add long text with `growmos add -`")
    limits.enforce("the author", len(author or ""), limits.NAME_CHARS, "characters")
    _check_kind(kind)
    if not text.strip():
        raise GrowmosError("the journal entry is empty", "give it some text")
    entry = kinds.Journal(text.strip(), author or "", kind or "", _paths(store, files))
    return Journalled(*writer.append(store, [entry]))


def read_journal(
    store: Store,
    tail: int = 10,
    kind: str | None = None,
    files: Sequence[str] = (),
    since: str | None = None,
    *,
    personal: bool = False,
) -> Journal:
    """Return the last `tail` entries that match the filters, oldest first: the team's, or the user's own."""
    from growmos.commits.file_history import Tree
    from growmos.graph.personal_notes import personal_entries
    from growmos.projections.literals import among
    from growmos.projections.snapshots import snapshot
    from growmos.scopes.personal import personal_stores

    _check_kind(kind)
    conditions = [among("kind", [kind]) if kind else "true"]
    if since is not None:
        moments = dates.span(since)
        if moments is None:
            raise GrowmosError(f"--since {since!r} is not a date", 'write it as 2025-08-19 or "3 days ago"')
        conditions.append(f"written_at >= '{dates.stamp(max(0, dates.to_clock(moments[0])))}'")
    paths = _paths(store, files)
    where = " AND ".join(conditions)
    last = None if paths else tail
    if personal:
        entries = personal_entries(personal_stores(store), where, last)
    else:
        entries = rows.journal(snapshot(store), where, last)
    if paths:
        # An entry may name a folder, and so may the filter.
        tree = Tree(store)
        matching = []
        for entry in entries:
            places = [*entry.files, *map(tree.file_now, entry.files)]
            if any(covers(places, places, path, store.root) for path in paths):
                matching.append(entry)
        entries = matching[-tail:]
    return Journal(entries, filtered=bool(kind or paths or since))
