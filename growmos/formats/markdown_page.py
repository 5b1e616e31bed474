"""Reads a page of any format as Markdown, and collects the code, links and passages that `drift` can check."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from growmos.base import limits
from growmos.formats import front_matter, markdown
from growmos.formats.sections import format_of
from growmos.formats.unfilled import WIKI

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:AGENTS|CLAUDE|GEMINI)\.md$|^\.(?:cursor|windsurf)rules$|^\.github/copilot-instructions\.md$"
    r"|^\.(?:cursor|windsurf|claude)/rules/.*\.mdc?$|^\.github/instructions/.*\.md$"
)
# These pages tell how things were, might be, or are in the reader's own project.
_HISTORY = re.compile(
    r"(?:^|/)(?:adrs?|decisions|rfcs?|proposals?|post-?mortems?|archived?|releases?|blog|changes|changelog|history"
    r"|migrat\w+|upgrad\w+|roadmap|news|tutorials?)(?:/|\.\w+$)|(?:^|/)adr-?\d",
    re.I,
)
_ASIDE_HEADING = re.compile(
    r"\b(?:removed|deprecated|legacy|examples?|migrat\w+|history|planned|roadmap|alternatives?|rejected|not used?)\b",
    re.I,
)
_ASIDE_SENTENCE = re.compile(
    r"\be\.g\b|\b(?:for (?:example|instance)|such as|suppose|no longer|formerly|previously|used to|removed|deleted"
    r"|renamed|deprecated|obsolete|moved from|instead of|never|do not|don['’]t|there is no|if (?:it exists|present)"
    r"|creates?|created|generates?|generated|will)\b"
    # A contributor's own work is in this repository.
    r"|\byour\b(?! (?:PR|pull|change|commit|branch|patch|fork|contribution|work))",
    re.I,
)
_SHELLS = {"", "sh", "bash", "zsh", "shell", "console", "shell-session", "powershell", "fish"}
_CONTAINERS = re.compile(r"(?: *+(?:>|(?:[-*+]|\d{1,9}[.)]) ))++")


class Piece(NamedTuple):
    """A code span, shell script or link target, with its line."""

    text: str
    line: int
    # The text gives this as an example, or as something past or still to come.
    aside: bool = False


class Passage(NamedTuple):
    """A paragraph, an item or a table's row, as plain text."""

    text: str
    line: int
    headings: str
    # The bold text or code that opens an item or row.
    lead: str
    aside: bool


def is_instructions(path: str) -> bool:
    """Whether this is an agent's instructions file, such as AGENTS.md."""
    return _INSTRUCTIONS.search(path) is not None


def _plain_text(tokens: list[Token]) -> str:
    parts = []
    for token in tokens:
        if token.type in ("text", "code_inline"):
            parts.append(token.content)
        elif "break" in token.type:
            parts.append(" ")
    return "".join(parts)


def _nesting_depth(text: str) -> int:
    """How deep quotes, lists or brackets nest outside code. The parser's time grows with it."""
    deepest = brackets = 0
    for line in markdown.without_fenced_code(text.split("\n")):
        opening = _CONTAINERS.match(line)
        if opening:
            deepest = max(deepest, len(re.findall(r"[>.)*+-]", opening[0])))
        if not line.strip():
            brackets = 0
        for bracket in re.findall(r"(?<!\\)[\[\]]", line):
            if bracket == "[":
                brackets += 1
            elif brackets:
                brackets -= 1
            deepest = max(deepest, brackets)
    return deepest


class Page(msgspec.Struct, gc=False):
    """The checkable parts of a page. `fragments` holds the `#targets` that a link to it may use."""

    path: str
    # Such a page is about this repository and no other.
    is_internal: bool
    is_history: bool
    code: list[Piece]
    scripts: list[Piece]
    links: list[Piece]
    passages: list[Passage]
    fragments: set[str]


def read_page(path: str, text: str) -> Page:
    """Parse a page. Raises an error if it nests too deeply."""
    form = format_of(path) or markdown.FORMAT
    body = form.as_markdown(front_matter.part(text).blanked)
    limits.enforce(f"the nesting in {path}", _nesting_depth(body), limits.DOCUMENT_DEPTH, "levels", "flatten it")
    is_internal = path.startswith(f"{WIKI}/") or is_instructions(path)
    is_history = _HISTORY.search(path) is not None
    found = _Reader(is_history)
    found.read(body)
    return Page(path, is_internal, is_history, found.code, found.scripts, found.links, found.passages, found.fragments)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


class _Reader:
    def __init__(self, is_history: bool) -> None:
        self.is_history = is_history
        self.code: list[Piece] = []
        self.scripts: list[Piece] = []
        self.links: list[Piece] = []
        self.passages: list[Passage] = []
        self.fragments: set[str] = set()
        self._titles: Counter[str] = Counter()

    def read(self, text: str) -> None:
        tokens = _parser().parse(text)
        headings: dict[str, str] = {}
        line = 1
        latest_text = ""
        for index, token in enumerate(tokens):
            if token.map:
                line = token.map[0] + 1
            above = " / ".join(headings.values())
            aside = self.is_history or _ASIDE_HEADING.search(above) is not None
            if token.type == "html_block":
                self._html(token.content, line)
            elif token.type == "fence" and token.info.strip().partition(" ")[0].lower() in _SHELLS:
                self.scripts.append(Piece(token.content, line + 1, aside or bool(_ASIDE_SENTENCE.search(latest_text))))
            elif token.type == "inline":
                children = token.children or []
                opener = tokens[index - 1]
                latest_text = _plain_text(children)
                self._inline(children, line, aside)
                if opener.type == "heading_open":
                    headings = {tag: title for tag, title in headings.items() if tag < opener.tag}
                    headings[opener.tag] = latest_text
                    self._heading(latest_text)
                elif opener.type == "td_open" and tokens[index - 2].type != "tr_open":
                    row = self.passages[-1]
                    self.passages[-1] = row._replace(text=f"{row.text} {latest_text}")
                else:
                    lead = ""
                    if tokens[index - 2].type in ("list_item_open", "tr_open"):
                        lead = _lead(children)
                    self.passages.append(Passage(latest_text, line, above, lead, aside))
        self.passages = [each for each in self.passages if not each.aside and not _ASIDE_SENTENCE.search(each.text)]

    def _heading(self, title: str) -> None:
        explicit_id = re.search(r"\{(?:/\*?)? *#([\w-]+) *(?:\*?/)?\}", title)
        if explicit_id:
            self.fragments.add(fragment_key(explicit_id[1]))
        key = fragment_key(title)
        repeats = self._titles[key]
        self.fragments.add(f"{key}{repeats}" if repeats else key)
        self._titles[key] += 1

    def _inline(self, children: list[Token], line: int, aside: bool) -> None:
        asides = _code_is_aside(children)
        linked = False
        for token in children:
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            elif token.type == "code_inline":
                # A link's label may shorten a path, or name one elsewhere.
                self.code.append(Piece(token.content, line, next(asides) or aside or linked))
            elif token.type in ("link_open", "image"):
                linked = linked or token.type == "link_open"
                self.links.append(Piece(str(token.attrs.get("href") or token.attrs.get("src") or ""), line))
            elif token.type == "link_close":
                linked = False
            elif token.type == "html_inline":
                self._html(token.content, line)
                line += token.content.count("\n")

    def _html(self, html: str, line: int) -> None:
        html = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), html)
        position = 0
        for found in re.finditer(r"""\s(id|name|href|src)=["']([^"']*)""", html):
            if found[1] in ("id", "name"):
                self.fragments.add(fragment_key(found[2]))
            else:
                line += html.count("\n", position, found.start(1))
                position = found.start(1)
                self.links.append(Piece(found[2], line))


def _code_is_aside(children: list[Token]) -> Iterator[bool]:
    """Yield, for each code span of a paragraph, whether its sentence is an aside."""
    prose = "".join("\0" if token.type == "code_inline" else _plain_text([token]) for token in children)
    for sentence in re.split(r"(?<!e\.g\.)(?<=[.!?])\s", prose):
        yield from repeat(bool(_ASIDE_SENTENCE.search(sentence)), sentence.count("\0"))


def _lead(children: list[Token]) -> str:
    """Return the code or bold text that opens an item or row."""
    shown = [token for token in children if token.type != "text" or token.content]
    if shown and shown[0].type == "code_inline":
        return shown[0].content
    if len(shown) > 1 and shown[0].type == "strong_open":
        return shown[1].content
    return ""


def fragment_key(text: str) -> str:
    """Reduce a heading or `#fragment` to letters and digits, since site generators differ on the rest."""
    return re.sub(r"[\W_]+", "", text.lower())
