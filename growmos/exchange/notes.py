"""`import notes`: a folder of Markdown notes, such as an agent client's own memory or its rule files, as lessons."""

import os
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import repository_files
from growmos.base.gate import Gate
from growmos.base.store import Store
from growmos.base.text import listed, squeezed
from growmos.documents.wiki_pages import Page, parse_page
from growmos.exchange.importing import Imported, Importer, files_in
from growmos.exchange.lesson_import import LessonWriter
from growmos.exchange.rules import read_rules
from growmos.formats import markdown, rule_files
from growmos.formats.blocks import text_hash
from growmos.formats.rule_files import Place
from growmos.formats.unfilled import without_comments
from growmos.retrieval.ranking.mentioned import existing_path, path_like

_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?")
# A line of an index, whose note is imported for itself.
_INDEX_ENTRY = re.compile(r"\[[^\]]*\]\((?!\w+:)[^)]*\.md\)", re.I)
_RULE_TYPES = ("feedback", "convention", "rule")


class _Note(NamedTuple):
    # Unique in its file.
    name: str
    text: str
    fields: dict[str, Any]


def _items(lines: list[str]) -> list[str]:
    """Return the items of a section that is only a list. Any other section has none."""
    starts = []
    for number, line in enumerate(markdown.without_fenced_code(lines)):
        if _ITEM.match(line):
            starts.append(number)
        elif line[:1].strip():
            return []
    items = []
    for start, end in pairwise([*starts, len(lines)]):
        items.append(_ITEM.sub("", "\n".join(lines[start:end]), count=1).strip())
    return items


def _notes(page: Page) -> Iterator[tuple[str, str]]:
    """Yield a name that is unique in the file, and the text, for each note. A file with a description is one note."""
    body = without_comments(page.body).strip("\n")
    if page.description:
        yield "", f"{page.description.rstrip('.')}.\n\n{body}".strip()
        return
    lines = body.split("\n")
    headings = [(-1, ""), *((each.line, each.title) for each in markdown.FORMAT.headings(lines))]
    for (start, title), (end, _) in pairwise([*headings, (len(lines), "")]):
        section = textwrap.dedent("\n".join(lines[start + 1 : end])).split("\n")
        if title and re.fullmatch(r"[=-]{3,}\s*", section[0]):  # The heading's underline.
            section = section[1:]
        lead = f"{title}: " if title else ""
        items = _items(section)
        for item in items:
            if item and not _INDEX_ENTRY.match(item):
                yield squeezed(item), lead + item
        text = "\n".join(section).strip()
        if text and not items:
            yield title, lead + text


def _files_named(root: Path, text: str, files: set[str]) -> list[str]:
    """Return the repository's files that a note names."""
    named = set()
    for word in path_like(text):
        path = existing_path(root, word.rstrip("."), files)
        if path and path in files:
            named.add(path)
    return sorted(named)


def _note_type(page: Page) -> str:
    return "".join(str(value).lower() for key, value in page.front.items() if str(key).lower() == "type")


def _name_in_repository(store: Store, path: Path) -> str:
    """The path from the repository's root, or the whole path of a file that lies elsewhere."""
    whole = path.parent.resolve() / path.name
    return (whole.relative_to(store.root) if whole.is_relative_to(store.root) else whole).as_posix()


def _rule_place(store: Store, path: Path, text: str) -> Place | None:
    """None unless this is an agent's rule file, by its path or by its front matter."""
    name = _name_in_repository(store, path)
    place = rule_files.place_of(name)
    if place:
        return place._replace(folder="") if os.path.isabs(name) else place
    kind = rule_files.kind_by_front_matter(text)
    return Place(kind, "") if kind else None


def _rule_notes(store: Store, path: Path, text: str, place: Place) -> Iterator[_Note]:
    name = _name_in_repository(store, path)
    for rule in read_rules(text, place, str(path)):
        heading = f"{rule.heading}: " if rule.heading else ""
        lead = f"{rule.lead} " if rule.lead else ""
        fields: dict[str, Any] = {"type": "convention", "scope": list(rule.scope) or None}
        if not os.path.isabs(name):
            fields["evidence"] = {"source": name, "quote": rule.text}
        yield _Note(squeezed(rule.text), heading + lead + rule.text, fields)


def _paths(folder: Path) -> list[Path]:
    if folder.is_file():
        return [folder]
    paths: list[Path] = []
    for suffix in markdown.FORMAT.suffixes:
        paths += filter(Path.is_file, files_in(folder, "**/*", suffix))
    if not paths:
        raise GrowmosError(f"there is no Markdown file in {folder}", "name the folder that holds the notes")
    return paths


def import_notes(store: Store, folder: Path, *, dry_run: bool = False) -> Imported:
    """Import one file, or every Markdown note under a folder, as lessons in the domain `notes`."""
    paths = _paths(folder)
    if folder.is_file():
        folder = folder.parent
    importer = Importer(store, "notes", dry_run=dry_run)
    lessons = LessonWriter(importer)
    files = set(repository_files(store.root))
    gate = Gate(store.root)
    personal = []
    keys = set()
    for path in paths:
        with importer.item(path):
            if not path.resolve().is_relative_to(folder.resolve()):
                raise GrowmosError("it is a link that leads out of the folder", "copy the file in")
            origin = f"{Path(os.path.abspath(folder)).name}/{path.relative_to(folder).as_posix()}"
            real = path.resolve()
            if real.is_relative_to(store.root):
                gate.require(real.relative_to(store.root).as_posix())
            saved = inputs.read_text(path, limits.DOCUMENT_BYTES)
            place = _rule_place(store, path, saved)
            if place:
                notes = list(_rule_notes(store, path, saved, place))
            else:
                page = parse_page(str(path), saved)
                kind = _note_type(page)
                if kind == "user":
                    personal.append(origin)
                    continue
                typed = {"type": "convention" if kind in _RULE_TYPES else "learning"}
                notes = [_Note(name, text, typed) for name, text in _notes(page)]
            for note in notes:
                with importer.item(path):
                    limits.enforce("the note", len(note.text), limits.TEXT_CHARS, "characters", "give it headings")
                    store.refuse_secrets(note.text)
                    key = f"m_{text_hash(f'{origin} {note.name}', 5)}"
                    if key in keys:  # Two sections may share a heading.
                        key = f"m_{text_hash(f'{origin} {note.text}', 5)}"
                    keys.add(key)
                    fields = {"domain": "notes", "content": note.text, "origin": origin, **note.fields}
                    if not fields.get("scope"):
                        fields["files"] = _files_named(store.root, note.text, files) or None
                    lessons.add(key, fields, None)
    if personal:
        importer.notes.append(f"notes about a person are not for a shared store: {listed(personal)}")
    return importer.finish()
