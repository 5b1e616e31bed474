"""What a repository is and where things are, from its files alone."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from growmos.base.secrets import masked
from growmos.base.text import counted, one_line, quoted, squeezed, whole_sentences
from growmos.documents.shelf import Shelf
from growmos.formats import front_matter
from growmos.formats.decision_records import record_key
from growmos.formats.sections import format_of
from growmos.languages import roles, text_only
from growmos.languages.grammars import grammar_of

_MOST_PARTS = 6
# A folder with more of the source than this says little, so its subfolders stand for it.
_LARGEST_SHARE = 0.5
_UNREAD = re.compile(
    r"<!--.*?-->|```.*?```|!\[[^\]]*\]\([^)]*\)|</?\w[^>]*>|^[#=][^\n]*|^[^\n]*\n[=~-]{3,}$", re.S | re.M
)
_DEFINES = re.compile(r"An? |.{0,60}\b(is (an?|the)|provides)\b")
_LINK = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])")


def readme_of(files: list[str]) -> str | None:
    """Return the path of the README, preferring the one at the root."""
    found = (path for path in files if re.fullmatch(r"(\.github/)?readme(\.\w+)?", path, re.I) and format_of(path))
    return min(found, key=lambda path: "/" in path, default=None)


def _purpose(text: str) -> str:
    """Of the first paragraphs that are no badge, heading or list, one that reads as a definition."""
    found = []
    for paragraph in re.split(r"\n\s*\n", _UNREAD.sub("", front_matter.part(text).body[:20_000])):
        plain = squeezed(re.sub(r"[*`]", "", _LINK.sub(r"\1", paragraph)))
        if plain[:1].isalpha() and paragraph.strip()[0] not in "[!" and len(plain) >= 25 and "://" not in plain[:25]:
            found.append(plain)
    return min(found[:3], key=lambda plain: not _DEFINES.match(plain), default="")


def _parts(files: list[str]) -> list[tuple[str, int]]:
    sources = [path for path in files if grammar_of(path) or text_only.language_of(path)]
    own = [
        path
        for path in sources
        if not (roles.lesser_role(path) or roles.unwanted_by_name(path) or path.startswith((".", "doc")))
    ]
    sizes = Counter(path[: slash.end()] for path in own for slash in re.finditer("/", path))
    large = {"", *(folder for folder, size in sizes.items() if size > max(_LARGEST_SHARE * len(own), 10))}

    def part(path: str) -> str:
        folders = [path[: slash.end()] for slash in re.finditer("/", path)]
        for folder in folders:
            if folder not in large:
                return folder
        return folders[-1] if folders else "./"

    return Counter(map(part, own)).most_common(_MOST_PARTS)


def outline(shelf: Shelf, files: list[str]) -> Iterator[str]:
    """Yield lines on the repository's purpose, its main source folders and its decision records."""
    readme = readme_of(files)
    document = shelf.get(readme) if readme else None
    if document:
        purpose = whole_sentences(_purpose(document.text), 300)
        if purpose:
            yield f"{quoted(masked(purpose))} ({readme})"
    if parts := _parts(files):
        yield "Source files: " + ", ".join(f"{one_line(folder, 80)} ({size:,})" for folder, size in parts)
    own = (path for path in files if record_key(path) and not roles.is_aside(path) and not roles.is_foreign(path))
    if records := Counter(posixpath.dirname(path) or "." for path in own).most_common(3):
        yield "Decisions: " + ", ".join(f"{one_line(at, 80)}/ ({counted(size, 'record')})" for at, size in records)
