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
            if child.type == "link_open" and (target := str(child.attrs["href"])).startswith("code:"):
                yield unquote(target.removeprefix("code:"))


def declared(document: Document) -> list[str]:
    """Each as PATH or PATH::SYMBOL, from the repository's root."""
    has_key = "anchors:" in document.text.lower()
    in_matter = parse_page(document.ref, document.text).strings("anchors") if has_key else []
    return list(dict.fromkeys([*in_matter, *(_from_links(document) if "code:" in document.text else ())]))


def declaring(library: Library, problems: list[Finding]) -> dict[str, list[str]]:
    """The targets of each page that has some. A page that cannot be read joins `problems`."""

    def targets(ref: str) -> list[str]:
        return declared(document) if (document := library.shelf.get(ref)) else []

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
    """Each page's anchors as it spells them, and as the log has them."""
    known = by_subject(library.graph)
    for ref, targets in declaring(library, problems).items():
        for target in targets:
            path, name = path_and_name(target)
            own = (each for each in known.get(PAGE + ref, ()) if each.path == path)
            recorded = (each for each in own if f".{each.symbol}".endswith(f".{name}"))
            yield ref, target, min(recorded, key=lambda each: len(each.symbol), default=None)


def path_and_name(target: str) -> tuple[str, str]:
    path, _, name = target.partition("::")
    return path.strip("/").removeprefix("./"), name


def only_place(code: Code, target: str) -> Place | None:
    places = code.named(*path_and_name(target))
    return places[0] if len(places) == 1 else None


def retargeted(text: str, old: str, new: str) -> str:
    """The page's text with one anchor changed, in its front matter and in its links."""
    whole = rf"{re.escape(old)}(?![\w/~#$-]|::|\.\w)"
    end = len(front_matter.part(text).head)
    head = re.sub(rf"(?<![\w/.-]){whole}", lambda _: new, text[:end])
    return head + re.sub(rf"(?<=code:){whole}", lambda _: new, text[end:])
