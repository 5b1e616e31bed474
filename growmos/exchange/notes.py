"""`import notes`: a folder of Markdown notes, such as an agent client's own memory, as lessons."""

import os
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import repository_files
from growmos.base.store import Store
from growmos.base.text import listed, squeezed
from growmos.documents.wiki_pages import Page, parse_page
from growmos.exchange.importing import Imported, Importer, files_in
from growmos.exchange.lesson_import import RecordWriter
from growmos.formats import markdown
from growmos.formats.blocks import text_hash
from growmos.formats.unfilled import without_comments
from growmos.retrieval.ranking.mentioned import existing_path, path_like

_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?")
# A line of an index, whose note is imported for itself.
_POINTER = re.compile(r"\[[^\]]*\]\((?!\w+:)[^)]*\.md\)", re.I)
_RULES = ("feedback", "convention", "rule")


def _items(lines: list[str]) -> list[str] | None:
    """The items of a section that is a list and nothing else."""
    margins = [(n, line) for n, line in enumerate(markdown.without_fenced_code(lines)) if line[:1].strip()]
    if not margins or not all(_ITEM.match(line) for _, line in margins):
        return None
    spans = pairwise([*(n for n, _ in margins), len(lines)])
    return [_ITEM.sub("", "\n".join(lines[start:end]), count=1).strip() for start, end in spans]


def _notes(page: Page) -> Iterator[tuple[str, str]]:
    """What tells each note from the file's others, and its text. A file that describes itself is one note."""
    body = without_comments(page.body).strip("\n")
    if page.description:
        yield "", f"{page.description.rstrip('.')}.\n\n{body}".strip()
        return
    lines = body.split("\n")
    headings = [(-1, ""), *((each.line, each.title) for each in markdown.FORMAT.headings(lines))]
    for (start, title), (end, _) in pairwise([*headings, (len(lines), "")]):
        section = textwrap.dedent("\n".join(lines[start + 1 : end])).split("\n")
        section = section[bool(title and re.fullmatch(r"[=-]{3,}\s*", section[0])) :]
        lead = f"{title}: " if title else ""
        if items := _items(section):
            yield from ((squeezed(item), lead + item) for item in items if item and not _POINTER.match(item))
        elif text := "\n".join(section).strip():
            yield title, lead + text


def import_notes(store: Store, folder: Path, *, dry_run: bool = False) -> Imported:
    paths = [path for suffix in markdown.FORMAT.suffixes for path in files_in(folder, "**/*", suffix) if path.is_file()]
    if not paths:
        raise GrowmosError(f"there is no Markdown file in {folder}", "name the folder that holds the notes")
    importer = Importer(store, "notes", dry_run=dry_run)
    records, files = RecordWriter(importer), set(repository_files(store.root))
    personal, keys = [], set()
    for path in paths:
        with importer.item(path):
            if not path.resolve().is_relative_to(folder.resolve()):
                raise GrowmosError("it is a link that leads out of the folder", "copy the file in")
            origin = f"{Path(os.path.abspath(folder)).name}/{path.relative_to(folder).as_posix()}"
            page = parse_page(str(path), inputs.read_text(path, limits.DOCUMENT_BYTES))
            kind = "".join(str(value).lower() for key, value in page.front.items() if str(key).lower() == "type")
            if kind == "user":
                personal.append(origin)
                continue
            for name, text in _notes(page):
                with importer.item(path):
                    limits.enforce("the note", len(text), limits.TEXT_CHARS, "characters", "give it headings")
                    store.refuse_secrets(text)
                    # Two sections may share a heading.
                    key = f"m_{text_hash(f'{origin} {name}', 5)}"
                    key = f"m_{text_hash(f'{origin} {text}', 5)}" if key in keys else key
                    keys.add(key)
                    words = (word.rstrip(".") for word in path_like(text))
                    named = sorted(
                        {each for word in words if (each := existing_path(store.root, word, files)) in files}
                    )
                    fields = {
                        "domain": "notes",
                        "type": "convention" if kind in _RULES else "learning",
                        "content": text,
                    }
                    about = {"files": named or None, "origin": origin}
                    records.add(key, fields | about, None)
    if personal:
        importer.notes.append(f"notes about a person are not for a shared store: {listed(personal)}")
    return importer.finish()
