"""Links within the repository, their fragments, and the wiki's index."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from growmos.drift.documents.repository import MARKDOWN, Repository
from growmos.drift.documents.sites import Sites
from growmos.drift.findings import Finding
from growmos.formats.markdown_page import Page, fragment_key
from growmos.formats.unfilled import ROUTER, WIKI

_PAGE_SUFFIXES = (*MARKDOWN, ".rst", ".adoc", ".ipynb", ".txt")
# A forge understands these on any page.
_ALWAYS_THERE = re.compile(r"|top|readme|L\d+(?:-L\d+)?")


def target_of(page: Page, link: str) -> str | None:
    """The path that a link leads to. None for a URL, a template's variable, or a forge's `../../issues`."""
    path = unquote(re.split(r"[#?]", link)[0])
    if re.match(r"[A-Za-z][\w+.-]*:|//|www\.", link) or re.search(r"[{}<>$*\x00-\x1f]", path):
        return None
    if not path:
        return page.path
    target = posixpath.normpath(posixpath.join(posixpath.dirname(page.path), path)).lstrip("/")
    if target.startswith(".."):
        return None
    return target or "."


def _spellings(target: str) -> list[str]:
    """The files that a link may mean. A site generator serves guide.md as guide or guide.html."""
    stem = target.removesuffix(".html")
    return [target, *(stem + suffix for suffix in _PAGE_SUFFIXES)]


def _exists(repository: Repository, link: str, target: str) -> bool:
    # A site has a root of its own.
    if link.startswith("/") and (not target.endswith(MARKDOWN) or repository.ending_in(target)):
        return True
    return any(map(repository.has, _spellings(target)))


def _lacks_fragment(repository: Repository, target: str, fragment: str) -> bool:
    if not target.endswith(MARKDOWN) or _ALWAYS_THERE.fullmatch(fragment):
        return False
    page = repository.page(target)
    return page is not None and fragment_key(fragment.removeprefix("user-content-")) not in page.fragments


def broken_links(repository: Repository) -> Iterator[Finding]:
    """The links that lead to no file, or to no heading in it."""
    sites = Sites(repository)
    absent = []
    for page in repository.pages:
        for link in page.links:
            target = target_of(page, link.text)
            if target is None:
                continue
            fragment = unquote(link.text.partition("#")[2])
            if not _exists(repository, link.text, target):
                if not sites.serves(page, link.text):
                    absent.append((page, link, target))
            elif _lacks_fragment(repository, target, fragment):
                message = f"{target} has no heading #{fragment}"
                yield Finding("BROKEN_FRAGMENT", "warning", message, page.path, link.line)
    ignored = repository.ignored({each for *_, target in absent for each in _spellings(target)})
    for page, link, target in absent:
        if page.path == ROUTER and target.startswith(f"{WIKI}/"):
            yield Finding("INDEX_ORPHAN_ENTRY", "warning", f"{target} does not exist", page.path, link.line)
        elif ignored.isdisjoint(_spellings(target)):
            yield Finding("BROKEN_LINK", "error", f"{target} does not exist", page.path, link.line)


def wiki_index(repository: Repository) -> Iterator[Finding]:
    """The wiki's pages that its router does not link to."""
    router = repository.page(ROUTER)
    if not router:  # The folder is someone's own wiki, and follows other rules.
        return
    linked = {target_of(router, link.text) for link in router.links}
    for path in repository.wiki:
        if path != ROUTER and path not in linked:
            yield Finding("INDEX_MISSING_ENTRY", "warning", f"no link leads to {path}", ROUTER)
