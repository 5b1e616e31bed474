"""The anchors that Markdown pages declare, in front matter or by `code:` links."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from growmos.documents.document import Document
from growmos.errors import GrowmosError

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)


def _from_front_matter(document: Document) -> list[str]:
    import yaml

    matter = _FRONT_MATTER.match(document.text)
    if matter is None or not re.search("^anchors:", matter[1], re.MULTILINE):
        return []
    try:
        given = yaml.load(matter[1], yaml.BaseLoader)["anchors"] or []
    except (yaml.YAMLError, TypeError, KeyError, RecursionError):
        given = None
    given = [given] if isinstance(given, str) else given
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise GrowmosError(
            "the front matter's `anchors` cannot be read", "write it as a YAML list of PATH or PATH::SYMBOL"
        )
    return given


def _from_links(document: Document) -> Iterator[str]:
    from markdown_it import MarkdownIt

    for token in MarkdownIt("commonmark").parse(document.text):
        for child in token.children or ():
            if child.type == "link_open" and (target := str(child.attrs["href"])).startswith("code:"):
                yield unquote(target.removeprefix("code:"))


def declared(document: Document) -> list[str]:
    """Each as PATH or PATH::SYMBOL, from the repository's root."""
    in_matter = _from_front_matter(document) if "anchors:" in document.text else []
    return list(dict.fromkeys([*in_matter, *(_from_links(document) if "code:" in document.text else ())]))


def retargeted(text: str, old: str, new: str) -> str:
    """The page's text with one anchor changed, in its front matter and in its links."""
    whole = rf"{re.escape(old)}(?![\w/~#$-]|::|\.\w)"
    matter = re.match(r"\ufeff?---[ \t]*\r?\n.*?\n---", text, re.DOTALL)
    end = matter.end() if matter else 0
    head = re.sub(rf"(?<![\w/.-]){whole}", lambda _: new, text[:end])
    return head + re.sub(rf"(?<=code:){whole}", lambda _: new, text[end:])
