"""Finds the lessons that an agent has already, from a rule file that its client loads in every session."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import msgspec

from growmos.base import inputs, limits, stamps
from growmos.base.errors import GrowmosError
from growmos.base.files import inside
from growmos.base.store import Store
from growmos.documents.quotes import without_markup
from growmos.formats import rule_files

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# The kinds of rule file that each client loads, beside AGENTS.md.
_OWN_KINDS = {
    "claude": ("claude", "claude rule"),
    "copilot": ("copilot", "copilot rule", "claude rule"),
    "cursor": ("cursor", "cursor rule"),
    "gemini": ("gemini",),
}
# The files that take the place of AGENTS.md for a client, unless they import it.
_IN_PLACE_OF_AGENTS = {"claude": ("CLAUDE.md", ".claude/CLAUDE.md"), "gemini": ("GEMINI.md",)}
# A lesson that was reworded no longer says what the file does.
_QUOTING = """SELECT id, fields ->> 'evidence' FROM records
    WHERE status = 'active' AND (fields ->> '$.evidence.quote') IS NOT NULL AND id NOT IN (
        SELECT data ->> 'record' FROM live_log WHERE kind = 'revise' AND (data ->> '$.fields.content') IS NOT NULL
    )"""


def _text(store: Store, path: str) -> str:
    real = inside(store.root, path)
    if real is None:
        return ""
    stamps.note_file(store.root, path)
    stamps.note_file(store.root, real.relative_to(store.root).as_posix())
    try:
        return inputs.read_text(real, limits.DOCUMENT_BYTES)
    except GrowmosError:
        return ""


def _loads_agents_file(store: Store, client: str) -> bool:
    own = "".join(_text(store, path) for path in _IN_PLACE_OF_AGENTS.get(client, ()))
    if re.search(r"(?<!\S)@(\.{1,2}/)?AGENTS\.md", own) or own == _text(store, "AGENTS.md"):
        return True
    return not own and client != "gemini"


def _loaded_text(store: Store, path: str, client: str) -> str:
    """What the client is given of this file at the start, reduced to its words."""
    place = rule_files.place_of(path)
    if place is None:
        return ""
    if place.kind == "agents":
        is_read = _loads_agents_file(store, client)
    else:
        is_read = not client or place.kind in _OWN_KINDS.get(client, ())
    try:
        sections = rule_files.sections(_text(store, path), place, path) if is_read else []
    except GrowmosError:
        return ""
    return without_markup("\n".join(each.text for each in sections if each.is_always_loaded))


def already_loaded(store: Store, graph: Snapshot, client: str) -> set[str]:
    """The ids of the lessons drawn from such a file, while it still holds their quote. With no client, any will do."""
    if store.at is not None:
        return set()
    texts: dict[str, str] = {}
    found = set()
    for key, encoded in graph.rows(_QUOTING):
        evidence = msgspec.json.decode(encoded)
        path = re.sub(r":\d+$", "", str(evidence.get("source", "")))
        if path not in texts:
            texts[path] = _loaded_text(store, path, client)
        quote = without_markup(str(evidence["quote"]))
        if quote and quote in texts[path]:
            found.add(key)
    return found
