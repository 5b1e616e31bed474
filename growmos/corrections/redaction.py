"""`redact`: the one command that changes a file of the log."""

from itertools import groupby

import msgspec

from growmos.audit.stories import LoggedEvent
from growmos.audit.subjects import find_event
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.secrets import find_secret
from growmos.base.store import Store
from growmos.base.text import listed
from growmos.events import envelope, kinds, writer
from growmos.events.files import EVENTS_PATH, WorkingFiles, copies
from growmos.events.ids import short
from growmos.events.notes import Notes
from growmos.lessons.holders import store_to_change_event
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.projections.sweeping import empty_cache

_MIN_REPEATED_CHARS = 6


class Redacted(Result):
    """The redaction's own event, the event that it erased, and the log files that were rewritten."""

    event: str
    redacted: str
    files: list[str]
    # Other events that hold something shaped like a secret.
    suspects: list[str]
    # Other events that repeat its text, as an unlink does.
    echoes: list[str]

    def render(self) -> str:
        lines = [
            f"✓ redacted {short(self.redacted)}, for good  (event {short(self.event)})",
            *(f"  rewrote {file}" for file in self.files),
            "If it was ever committed, git's history still holds the text: revoke the secret.",
        ]
        if self.suspects:
            lines.append(f"! these events look as if they hold a secret too: {listed(map(short, self.suspects), 20)}")
        if self.echoes:
            lines.append(f"! these events repeat some of its text: {listed(map(short, self.echoes), 20)}")
        return "\n".join(lines)


def _events_repeating(graph: Snapshot, event: LoggedEvent) -> list[str]:
    """Return the other events that hold this one's free text, or a name that only it introduced."""
    match event.data:
        case kinds.Statement(entities=mentions):
            query = (
                f"SELECT written FROM stated_mentions WHERE event <> ? AND {among('written', (m.id for m in mentions))}"
            )
            known = set(graph.column(query, event.id))
            texts = []
            for mention in mentions:
                if mention.id not in known:
                    texts += [mention.id, mention.name]
            texts += [each.description for each in mentions]
        case kinds.Revise(fields=fields):
            texts = kinds.own_words(fields)
        case _:
            texts = [getattr(event.data, "text", "")]
    encoded = [msgspec.json.encode(text).decode()[1:-1] for text in texts if len(text) >= _MIN_REPEATED_CHARS]
    query = """SELECT id FROM log WHERE id <> ? AND list_bool_or([contains(data, text) FOR text IN ?::VARCHAR[]])
        ORDER BY clock, id"""
    return graph.column(query, event.id, encoded) if encoded else []


def redact(store: Store, event: str, reason: str = "") -> Redacted:
    """Erase an event's text from the log and the cache, for good, and report where else it may be."""
    team = store
    store = store_to_change_event(store, event)
    graph = snapshot(store)
    # Running it again finishes a redaction that was cut short, or that a merge brought a copy past.
    query = "SELECT data ->> 'event', id FROM log WHERE kind = 'redact' AND starts_with(data ->> 'event', ?) LIMIT 1"
    earlier = graph.rows(query, event) if len(event) >= 8 else []
    echoes = []
    if earlier:
        target, redaction = earlier[0]
    else:
        named = find_event(graph, event)
        if named.kind == "redact":
            raise GrowmosError("a redaction cannot be redacted", "name the event that holds the secret")
        target = named.id
        echoes = _events_repeating(graph, named)
        (redaction,) = writer.append(store, [kinds.Redact(target, reason)])
    rewritten = []
    for name, found in groupby(list(copies(WorkingFiles(store.home), {target})), key=lambda copy: copy[0]):
        content = (store.events / name).read_bytes()
        for _, _, line in found:
            content = content.replace(line, envelope.tombstone(target))
        store.save(store.events / name, content)
        rewritten.append(f"{EVENTS_PATH}/{name}")
    if not store.personal:
        rewritten += Notes(store).redact(target)
    empty_cache(store)  # Snapshots, briefs and answers may all hold the text.
    if store.personal:
        empty_cache(team)
    logged = snapshot(store).rows("SELECT id, data FROM log")
    suspects = []
    # One search of the whole log is cheaper than one for each event, and usually finds nothing.
    if find_secret("\n".join(data for _, data in logged)):
        suspects = [key for key, data in logged if find_secret(data)]
    return Redacted(redaction, target, rewritten, suspects, echoes)
