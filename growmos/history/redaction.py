"""`redact`: the one command that changes a file of the log."""

import shutil
from contextlib import suppress
from itertools import groupby

from growmos.errors import GrowmosError
from growmos.events import envelope, kinds, writer
from growmos.events.files import EVENTS_PATH, WorkingFiles, copies
from growmos.events.ids import short
from growmos.history.subjects import find_event
from growmos.projections.snapshots import snapshot
from growmos.result import Result
from growmos.secrets import find_secret
from growmos.store import Store
from growmos.text import listed


class Redacted(Result):
    event: str
    redacted: str
    files: list[str]
    # Other events that hold something shaped like a secret.
    suspects: list[str]

    def render(self) -> str:
        lines = [
            f"✓ redacted {short(self.redacted)}, for good  (event {short(self.event)})",
            *(f"  rewrote {file}" for file in self.files),
            "If it was ever committed, git's history still holds the text: revoke the secret.",
        ]
        if self.suspects:
            lines.append(f"! these events look as if they hold a secret too: {listed(map(short, self.suspects), 20)}")
        return "\n".join(lines)


def redact(store: Store, event: str, reason: str = "") -> Redacted:
    graph = snapshot(store)
    # Running it again finishes a redaction that was cut short, or that a merge brought a copy past.
    query = "SELECT data ->> 'event', id FROM log WHERE kind = 'redact' AND starts_with(data ->> 'event', ?) LIMIT 1"
    earlier = graph.rows(query, event) if len(event) >= 8 else []
    if earlier:
        target, redaction = earlier[0]
    else:
        named = find_event(graph, event)
        if named.kind == "redact":
            raise GrowmosError("a redaction cannot be redacted", "name the event that holds the secret")
        target = named.id
        (redaction,) = writer.append(store, [kinds.Redact(target, reason)])
    rewritten = []
    for name, found in groupby(list(copies(WorkingFiles(store.root), {target})), key=lambda copy: copy[0]):
        content = (store.events / name).read_bytes()
        for _, _, line in found:
            content = content.replace(line, envelope.tombstone(target))
        store.save(store.events / name, content)
        rewritten.append(f"{EVENTS_PATH}/{name}")
    _empty_cache(store)
    logged = snapshot(store).rows("SELECT id, data FROM log")
    suspects = (
        [key for key, data in logged if find_secret(data)] if find_secret("\n".join(d for _, d in logged)) else []
    )
    return Redacted(redaction, target, rewritten, suspects)


def _empty_cache(store: Store) -> None:
    """Snapshots, briefs and answers may all hold the text. Other writers' drafts are left alone."""
    for opened in store.opened.values():
        opened.close()
    store.opened.clear()
    for path in store.cache.iterdir():
        if not path.name.startswith(("tmp-", ".gitignore")):
            with suppress(FileNotFoundError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
