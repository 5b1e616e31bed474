"""The anchors that Markdown pages declare, in front matter or by `code:` links."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from growmos.base.cache import Table
from growmos.base.errors import GrowmosError
from growmos.documents.document import Document
from growmos.documents.library import Library
from growmos.documents.wiki_pages import parse_page
from growmos.drift.findings import Finding
from growmos.formats import front_matter
from growmos.graph.anchors.watch import PAGE, Anchor, by_subject
from growmos.languages.places import Code, Place


def _from_links(document: Document) -> Iterator[str]:
    from markdown_it import MarkdownIt

    for token in MarkdownIt("commonmark").parse(document.text):
        for child in token.children or ():
            target = str(child.attrs["href"]) if child.type == "link_open" else ""
            if target.startswith("code:"):
                yield unquote(target.removeprefix("code:"))


def declared(document: Document) -> list[str]:
    """A page's anchors, each as PATH or PATH::SYMBOL from the repository's root."""
    targets: list[str] = []
    # Most pages have none, and are not parsed.
    if "anchors:" in document.text.lower():
        targets += parse_page(document.ref, document.text).strings("anchors")
    if "code:" in document.text:
        targets += _from_links(document)
    return list(dict.fromkeys(targets))


def declaring(library: Library, problems: list[Finding]) -> dict[str, list[str]]:
    """The targets of each page that has some. A page that cannot be read joins `problems`."""

    def targets(ref: str) -> list[str]:
        document = library.shelf.get(ref)
        return declared(document) if document else []

    found = {}
    with Table(library.store, "page-anchors", list[str], library.check) as table:
        for ref in library.refs:
            try:
                own = table.get(ref, partial(targets, ref)) if library.shelf.is_file(ref) else targets(ref)
                if own:
                    found[ref] = own
            except GrowmosError as error:
                problems.append(Finding("ANCHOR_UNREADABLE", "error", f"{error.message}: {error.hint}", ref, 1))
    return found


def every(library: Library, problems: list[Finding]) -> Iterator[tuple[str, str, Anchor | None]]:
    """Yield each page, each target as the page spells it, and the anchor that the log has for it, if any."""
    known = by_subject(library.graph)
    for ref, targets in declaring(library, problems).items():
        for target in targets:
            yield ref, target, _recorded(known.get(PAGE + ref, []), target)


def _recorded(anchors: list[Anchor], target: str) -> Anchor | None:
    """The anchor that a target means. It may give only the last parts of a symbol's name."""
    path, name = path_and_name(target)
    fitting = [each for each in anchors if each.path == path and f".{each.symbol}".endswith(f".{name}")]
    return min(fitting, key=lambda each: len(each.symbol), default=None)


def path_and_name(target: str) -> tuple[str, str]:
    path, _, name = target.partition("::")
    return path.strip("/").removeprefix("./"), name


def only_place(code: Code, target: str) -> Place | None:
    """The code that a target names, or None where it names none or several."""
    places = code.named(*path_and_name(target))
    return places[0] if len(places) == 1 else None


def retargeted(text: str, old: str, new: str) -> str:
    """The page's text with one anchor changed, in its front matter and in its links."""
    whole = rf"{re.escape(old)}(?![\w/~#$-]|::|\.\w)"
    end = len(front_matter.part(text).head)
    head = re.sub(rf"(?<![\w/.-]){whole}", lambda _: new, text[:end])
    return head + re.sub(rf"(?<=code:){whole}", lambda _: new, text[end:])
