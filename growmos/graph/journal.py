"""Free-text notes between people and agents. Writing one needs no snapshot."""

from growmos import limits
from growmos.errors import GrowmosError
from growmos.events import kinds, writer
from growmos.events.ids import short
from growmos.graph import rows
from growmos.result import Result
from growmos.store import Store
from growmos.text import one_line


class Journalled(Result):
    event: str

    def render(self) -> str:
        return f"✓ journal entry added  (event {short(self.event)})"


class Journal(Result):
    entries: list[rows.JournalEntry]

    def payload(self) -> object:
        return self.entries

    def render(self) -> str:
        shown = (f"### {entry.at or 'undated'} · {one_line(entry.author)}\n\n{entry.text}" for entry in self.entries)
        return "\n\n".join(shown) or 'The journal is empty. Add to it with `growmos journal "TEXT"`.'


def add_entry(store: Store, text: str, author: str | None = None) -> Journalled:
    limits.enforce("the entry", len(text), limits.TEXT_CHARS, "characters", "add long text with `growmos add -`")
    limits.enforce("the author", len(author or ""), limits.NAME_CHARS, "characters")
    if not text.strip():
        raise GrowmosError("the journal entry is empty", "give it some text")
    return Journalled(*writer.append(store, [kinds.Journal(text.strip(), author or "")]))


def read_journal(store: Store, tail: int = 10) -> Journal:
    from growmos.projections.snapshots import snapshot

    return Journal(rows.journal(snapshot(store), last=tail))
