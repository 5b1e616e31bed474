"""`scan` finds new and changed documents. `add` registers a file, a web page or stdin as a source."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import inside, repository_files
from growmos.base.gate import CREDENTIALS, Gate, holds_credentials, refusal
from growmos.base.paths import as_ref
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.documents.library import Library
from growmos.drift.page_anchors import declaring
from growmos.events import kinds, writer
from growmos.events.ids import source_id
from growmos.formats import office
from growmos.formats.blocks import text_hash
from growmos.graph.names import checked
from growmos.projections.snapshots import snapshot

_MOST_LISTED = 20


class Scan(Result):
    """What `scan` found. `followed` describes the renames, deletions and harvest changes that it recorded."""

    documents: int
    new: list[str]
    changed: list[str]
    followed: list[str]
    event: str | None

    def render(self) -> str:
        pending = [f"new: {ref}" for ref in self.new] + [f"changed: {ref}" for ref in self.changed]
        lines = [f"✓ {counted(self.documents, 'document')}: {len(self.new)} new, {len(self.changed)} changed"]
        lines += [f"  {one_line(line)}" for line in [*self.followed, *pending[:_MOST_LISTED]]]
        if len(pending) > _MOST_LISTED:
            lines.append(f"  … and {len(pending) - _MOST_LISTED:,} more")
        if pending:
            lines.append("Next: growmos next")
        return "\n".join(lines)


class AddedSource(msgspec.Struct):
    id: str
    ref: str
    kind: str


class Added(Result):
    sources: list[AddedSource]
    event: str | None

    def render(self) -> str:
        lines = []
        for source in self.sources:
            line = f"✓ added {one_line(source.ref)}  [{source.id}]"
            if source.kind != "file":
                line += " (its text is kept in the log)"
            lines.append(line)
        return "\n".join([*lines, "Next: growmos next"])


def describe_followed(event: kinds.Data) -> str:
    """Describe a move, restore or retire event in one line."""
    match event:
        case kinds.Move():
            return f"renamed: {event.was} → {event.source}"
        case kinds.Restore():
            return f"text is back, and so are its facts: {event.source}"
    assert isinstance(event, kinds.Retire)
    return f"text is gone, so its facts retire: {event.source}"


def refresh_harvest(store: Store) -> tuple[list[str], str | None]:
    """Harvest again, if the store ever was. Returns what changed, and the first event written."""
    if not snapshot(store).column("SELECT id FROM live_log WHERE kind = 'harvest' LIMIT 1"):
        return [], None
    from growmos.harvest.operation import harvest

    harvested = harvest(store)
    return harvested.changes(), harvested.event


def record_page_anchors(library: Library) -> list[kinds.Anchor]:
    """Return events that record the current code at each anchor that a page has newly declared."""
    if not declaring(library, []):
        return []
    from growmos.drift.survey import Survey

    return Survey(library).baselines()


def scan(store: Store) -> Scan:
    """Record renamed and deleted documents, and report those with unread text."""
    harvested, harvest_event = refresh_harvest(store)
    library = Library(store, snapshot(store))
    followed = library.reconcile()
    written = writer.append(store, [*followed, *record_page_anchors(library)])
    pending = library.pending()
    return Scan(
        documents=sum(1 for _ in library.documents()),
        new=[coverage.document.ref for coverage in pending if not coverage.live],
        changed=[coverage.document.ref for coverage in pending if coverage.live],
        followed=[*map(describe_followed, followed), *harvested],
        event=next(iter(written), harvest_event),
    )


def add(store: Store, refs: Sequence[str], name: str | None = None) -> Added:
    """Add files, URLs or `-` (stdin) as sources."""
    if name is not None and len(refs) > 1:
        raise GrowmosError("--name labels one source", "add them one at a time")
    name = name and checked(name, "the label")
    tracked = set(repository_files(store.root))
    return add_sources(store, [_source(store, ref, name, tracked) for ref in dict.fromkeys(refs)])


def add_sources(store: Store, sources: Sequence[kinds.Source]) -> Added:
    """Write the sources that are new or changed."""
    known = Library(store, snapshot(store)).added
    written = writer.append(store, [each for each in sources if known.get(each.source) != (each.kind, each.text)])
    return Added(
        [AddedSource(source_id(each.source), each.source, each.kind) for each in sources],
        next(iter(written), None),
    )


def _require_readable(store: Store, ref: str) -> None:
    """Refuse a file that the gate leaves out. Outside the repository, only its name is judged."""
    if inside(store.root, ref) and not os.path.isabs(ref):
        Gate(store.root).require(ref)
    elif holds_credentials(Path(os.path.realpath(ref)).as_posix()):
        raise refusal(ref, CREDENTIALS)


def _source(store: Store, given: str, name: str | None, tracked: set[str]) -> kinds.Source:
    """Read one argument of `add`. A text file in git is stored by path; anything else with its text."""
    if re.match(r"https?://", given, re.IGNORECASE):
        from growmos.pipeline.web import fetch_page  # httpx is slow to import, and nothing else here needs it.

        page = fetch_page(given)
        if name:
            return kept_text(f"text:{name}", "url", name, page.text)
        if given.partition("#")[0].count("=") > page.url.count("="):
            store.warn(f"kept as {page.url}, without what looks like a credential; if that picks the page, use --name")
        return kept_text(page.url, "url", one_line(page.title, 200) or page.url, page.text)
    if os.path.isdir(given):
        raise GrowmosError(
            f"{given} is a folder", "name its files, or add a pattern with `growmos config include --add`"
        )
    ref = given if given == "-" else as_ref(store.root, given)
    if given != "-":
        _require_readable(store, ref)
    if ref in tracked and inside(store.root, ref) is None:
        raise GrowmosError(f"{ref} leads out of the repository", "copy the file in, or add its real path")
    path = store.root / ref if ref in tracked else Path(os.path.abspath(given))
    if path.suffix.lower() in office.SUFFIXES:
        kind, text = office.read_office(path)
    else:
        kind = "text"
        text = inputs.read_text(path if ref in tracked else given, limits.DOCUMENT_BYTES, inputs.label_of(ref))
        if ref in tracked:
            return kinds.Source(ref, "file", name or "")
    # A clone would not have this text: it is stdin, takes an extra to read, or is a file that git does not hold.
    if name:
        label = name
    elif given == "-":
        label = text_hash(text, 4)
    elif ref in tracked:
        label = ref
    else:
        label = f"{text_hash(ascii(path.parent), 2)}/{path.name}"
    return kept_text(f"text:{label}", kind, label, text)


def kept_text(ref: str, kind: str, title: str, text: str) -> kinds.Source:
    """Return a source event that stores the text itself in the log."""
    # The brief comes from the graph, so it is no evidence for it.
    text = re.sub(r"(?s)<growmos-brief>.*?(?:</growmos-brief>|\Z)", "", text)
    if not text.strip():
        raise GrowmosError(f"{title} has no text of its own", "add a document that says something new")
    return kinds.Source(ref, kind, title, text)
