"""Splits a document into blocks. Events store the blocks' hashes, so each splitting scheme is part of the format."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import msgspec
from blake3 import blake3

from growmos.formats import front_matter, markdown
from growmos.formats.sections import BY_NAME, format_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BLOCK_CHARS = 3000
# The scheme of an extraction that names none: any file is split as CommonMark, including its front matter.
FIRST_SCHEME = ""
# An overline or a label, which belongs to the title below it.
_ADORNMENT = re.compile(r"([^\w\s])\1{2,}\s*$|\[[\[#].*\]$")
_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]+$", re.MULTILINE)


class Block(msgspec.Struct, frozen=True, array_like=True):
    """A section of a document, or part of a long one. `start` and `end` are character offsets."""

    hash: str
    # The hash of its section's heading, which tells an edited section from a deleted one.
    section: str
    start: int
    end: int
    line: int


def text_hash(text: str, size: int = 8) -> str:
    return blake3(text.encode()).hexdigest(size)


def scheme_of(ref: str, text: str) -> str:
    """Return the name of the scheme by which to split a document.

    Markdown without front matter keeps the first scheme, which splits it the same way and which every release reads.
    """
    form = markdown.FORMAT
    if "://" not in ref:
        form = format_of(ref) or markdown.FORMAT
    if form is markdown.FORMAT and not text.lstrip().startswith("---"):
        return FIRST_SCHEME
    return form.name


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")


def _starts(text: str, scheme: str) -> dict[int, bool]:
    """The lines on which a block may start, and whether each opens a section."""
    if scheme in (FIRST_SCHEME, markdown.FORMAT.name):
        tokens = _block_parser().parse(text)
        return {token.map[0]: token.type == "heading_open" for token in tokens if token.level == 0 and token.map}
    lines = text.split("\n")
    starts = {}
    for number, (previous, line) in enumerate(pairwise(["", *lines])):
        if line.strip() and not previous.strip():
            starts[number] = False
    for heading in BY_NAME[scheme].headings(lines):
        above = heading.line - 1
        if starts.get(above) is False and _ADORNMENT.match(lines[above]):
            starts[above] = True
        else:
            starts[heading.line] = True
    return starts


def split(text: str, scheme: str = FIRST_SCHEME) -> list[Block]:
    """Split the text into one block per section. A long section is cut at paragraphs, then at lines."""
    lines = text.split("\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    if scheme == FIRST_SCHEME:
        starts = {0: False} | _starts(text, scheme)
    else:
        starts = _starts(front_matter.part(text).blanked, scheme)
    spans: list[Block] = []
    section = ""
    for first, after in pairwise([*sorted(starts), len(lines)]):
        opens_section = starts[first]
        if opens_section:
            title = lines[first]
            if scheme != FIRST_SCHEME and first + 1 < after and _ADORNMENT.match(title):
                title = lines[first + 1]
            section = text_hash(title.strip(), 4)
        for line, start, end in _pieces(offsets, first, after):
            if spans and not opens_section and end - spans[-1].start <= BLOCK_CHARS:
                spans[-1] = msgspec.structs.replace(spans[-1], end=end)
            else:
                spans.append(Block("", section, start, end, line + 1))
            opens_section = False
    return _with_hashes(spans, text, scheme)


def _with_hashes(spans: list[Block], text: str, scheme: str) -> list[Block]:
    """Give each span the hash of its text, and drop the empty ones."""
    blocks = []
    for span in spans:
        body = _TRAILING_SPACE.sub("", text[span.start : span.end]).strip()
        if scheme != FIRST_SCHEME:
            body = collapse_blank_lines(body)
        if body:
            blocks.append(msgspec.structs.replace(span, hash=text_hash(body)))
    return blocks


def collapse_blank_lines(text: str) -> str:
    """Reduce each run of blank lines to one. In a notebook they stand for outputs, which change with every run."""
    return re.sub(r"\n{3,}", "\n\n", text)


def _pieces(offsets: Sequence[int], first: int, after: int) -> Iterator[tuple[int, int, int]]:
    """Yield (line, start, end) for a range of lines: whole if it fits in a block, else line by line."""
    if offsets[after] - offsets[first] <= BLOCK_CHARS:
        yield first, offsets[first], offsets[after]
        return
    for line in range(first, after):
        for start in range(offsets[line], offsets[line + 1], BLOCK_CHARS):
            yield line, start, min(start + BLOCK_CHARS, offsets[line + 1])


def chunks(blocks: Sequence[Block], chars: int) -> list[list[Block]]:
    """Group the blocks into runs of about `chars` characters, one for each packet."""
    runs: list[list[Block]] = []
    for block in blocks:
        if runs and block.end - runs[-1][0].start <= chars:
            runs[-1].append(block)
        else:
            runs.append([block])
    return runs
