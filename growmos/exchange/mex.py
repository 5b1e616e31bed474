"""`import mex`: pages with their anchors, and events. mex's own files are left as they are."""

import os
import posixpath
import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, unquote

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.paths import slashed
from growmos.base.store import Store
from growmos.base.text import counted, listed
from growmos.documents.wiki_pages import Page, page_text, parse_page, read_pages, read_text, safe_path
from growmos.events import kinds
from growmos.exchange.importing import Imported, Importer
from growmos.exchange.mex_nodes import find_anchors
from growmos.formats.unfilled import ROUTER, WIKI
from growmos.wiki.layout import include_wiki, link_pages
from growmos.wiki.survey import Survey

# These tell an agent how to run mex. Its hidden folders hold templates for agents.
_MANUALS = ("SETUP.md", "SYNC.md")
_EVENTS = "events/decisions.jsonl"
# A link's target, unless it stands in a comment or in code, where it is only a sample.
_TARGET = re.compile(
    r"<!--.*?-->|^(?P<fence>```|~~~).*?^(?P=fence)|`[^`\n]*`"
    r"|(?P<lead>\]\(<?|^\[[^\]\n]+\]: +<?)(?P<target>[^\s()<>]+)",
    re.DOTALL | re.MULTILINE,
)


class Event(msgspec.Struct):
    message: str
    timestamp: str = ""
    kind: Literal["decision", "note", "risk", "todo"] = "note"
    files: list[str] = []
    trace: str | None = None
    source: str | None = None
    status: str | None = None


class ImportedWiki(Imported):
    """An import's result, with the pages that it copied and the number of anchors in them."""

    pages: list[str] = []
    anchors: int = 0

    def render(self) -> str:
        verb = "would copy" if self.dry_run else "copied"
        copied = f"✓ {verb} {counted(len(self.pages), 'page')} into {WIKI}/, with {counted(self.anchors, 'anchor')}"
        return f"{copied}\n{super().render()}"


def _find_folder(start: Path) -> Path:
    for folder in (start / ".mex", start):
        if (folder / "ROUTER.md").is_file() or (folder / _EVENTS).is_file():
            return folder
    raise GrowmosError(f"no mex store in {start}", "name the folder that holds ROUTER.md")


def _grounded_maps(page: Page) -> list[dict[Any, Any]]:
    """The maps of the front matter that have a `grounds_to` list."""
    maps = (page.front, page.front.get("mex"))
    return [each for each in maps if isinstance(each, dict) and isinstance(each.get("grounds_to"), list)]


def _node(entry: object) -> str:
    """Return the node id of a `grounds_to` entry."""
    if isinstance(entry, dict):
        entry = entry.get("node")
    return entry if isinstance(entry, str) else "an entry without a node"


def _linked_node(match: re.Match[str]) -> str | None:
    target = match["target"] or ""
    return unquote(target.removeprefix("mex://")) if target.startswith("mex://") else None


def _nodes(page: Page) -> list[str]:
    """Return the ids of the nodes that a page is grounded to or links to."""
    nodes: list[str] = []
    for holder in _grounded_maps(page):
        nodes += map(_node, holder["grounds_to"])
    for match in _TARGET.finditer(page.body):
        node = _linked_node(match)
        if node:
            nodes.append(node)
    return list(dict.fromkeys(nodes))


def _converted(page: Page, anchors: dict[str, str]) -> str:
    """Return the page's text with our anchors and links. A node with no anchor stays as mex wrote it."""

    def relinked(match: re.Match[str]) -> str:
        target = match["target"]
        if not target:
            return match[0]
        anchor = anchors.get(_linked_node(match) or "")
        if anchor:
            return f"{match['lead']}code:" + re.sub(r"[\s()<>%]", lambda odd: quote(odd[0]), anchor)
        place = posixpath.normpath(posixpath.join(posixpath.dirname(page.ref), target))
        if place.startswith("../") and not target.startswith("/"):
            return f"{match['lead']}../{target}"  # The wiki lies one folder deeper than .mex/ did.
        return match[0]

    placed = page.strings("anchors")
    for holder in _grounded_maps(page):
        unplaced = []
        for entry in holder.pop("grounds_to"):
            if _node(entry) in anchors:
                placed.append(anchors[_node(entry)])
            else:
                unplaced.append(entry)
        if unplaced:
            holder["grounds_to"] = unplaced
    if placed:
        page.front["anchors"] = list(dict.fromkeys(placed))
    if page.front.get("last_updated") == ["YYYY-MM-DD"]:
        del page.front["last_updated"]
    body = _TARGET.sub(relinked, page.body)
    return page_text(page.front, body) if page.front else body


def _has_typed_relations(page: Page) -> bool:
    mex = page.front.get("mex")
    return isinstance(mex, dict) and bool(mex.get("relations"))


def _read_pages(importer: Importer, folder: Path) -> list[Page]:
    """Return the pages, each with its path in mex's folder. Other files are listed in a note."""
    pages, others = [], []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() == ".md" and name not in _MANUALS and "/." not in f"/{name}":
            with importer.item(path):
                if not path.resolve().is_relative_to(folder.resolve()):
                    raise GrowmosError("it is a link that leads out of the store", "copy the file in")
                pages.append(parse_page(name, inputs.read_text(path, limits.DOCUMENT_BYTES)))
        elif name != _EVENTS and not name.startswith(("graph.db", ".git")):
            others.append(name)
    if others:
        importer.notes.append(f"files that are not carried over: {listed(others, len(others))}")
    typed = [page.ref for page in pages if _has_typed_relations(page)]
    if typed:
        importer.notes.append(f"relations stay in the front matter, and are no edges here: {listed(typed, len(typed))}")
    return pages


def _add_events(importer: Importer, path: Path) -> None:
    for line, event in importer.json_lines(path, Event):
        with importer.item(path, line):
            if not event.message.strip():
                raise GrowmosError("the message is empty", "give it some text")
            text = event.message.strip()
            for key, value in (("status", event.status), ("source", event.source), ("trace", event.trace)):
                if value:
                    text += f"\n{key}: {value}"
            limits.enforce("the message", len(text), limits.TEXT_CHARS, "characters")
            files = [slashed(file) for file in event.files]
            importer.add(kinds.Journal(text, kind=event.kind, files=files), event.timestamp)


def import_mex(store: Store, path: Path | None = None, *, dry_run: bool = False) -> ImportedWiki:
    """Copy mex's pages into the wiki, with anchors for their nodes, and import its events into the journal."""
    folder = _find_folder(path or store.root)
    safe_path(store, WIKI)
    importer = Importer(store, "mex", dry_run=dry_run)
    pages = _read_pages(importer, folder)
    wanted = {node for page in pages for node in _nodes(page)}
    anchors = find_anchors(Survey(store), folder / "graph.db", wanted, importer.notes)
    texts: dict[str, str] = {}
    carried = 0
    for page in pages:
        with importer.item(folder / page.ref):
            ref = f"{WIKI}/{page.ref}"
            nodes = _nodes(page)
            lost = [node for node in nodes if node not in anchors]
            text = _converted(page, anchors)
            if not os.path.lexists(store.root / ref):
                safe_path(store, ref)
                texts[ref] = text
                carried += len(nodes) - len(lost)
            elif not read_text(store, ref).startswith(text):  # The router gains links at its end.
                importer.notes.append(f"{ref} exists and is kept, so mex's {page.ref} is not copied")
                continue
            if lost:
                importer.notes.append(f"{ref}: no single symbol matches {listed(lost, len(lost))}; anchor it by hand")
    for own in read_pages(store):
        theirs = f"{WIKI}/context/{posixpath.basename(own.ref)}"
        if own.unfilled and theirs in texts:
            importer.notes.append(f"{own.ref} is unfilled and {theirs} covers it: delete it and its line in {ROUTER}")
    if (folder / _EVENTS).is_file():
        with importer.item(folder / _EVENTS):
            _add_events(importer, folder / _EVENTS)
    store.refuse_secrets("\n".join(texts.values()))
    imported = importer.finish()
    if pages and not dry_run:
        for ref, text in texts.items():
            importer.store.save(safe_path(store, ref), text.encode())
        include_wiki(importer.store)
        link_pages(importer.store)
    return ImportedWiki(**msgspec.structs.asdict(imported), pages=list(texts), anchors=carried)
