"""Splits an agent's rule file into single rules. `import notes` and `mine rules` both read through it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from growmos.base.text import squeezed
from growmos.formats import rule_files
from growmos.formats.rule_files import Place

_HIDDEN = re.compile(r"<!-- growmos:start.*?growmos:end -->|<!--.*?-->", re.DOTALL)
_LINK = re.compile(r"!?\[[^\[\]]*\]\([^()]*\)|<?https?://\S+|(?<!\S)@[\w./~-]+")
_ITEM_MARK = re.compile(r"^\s*(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?")
# With fewer words than this beside its links, a line only points elsewhere.
_FEWEST_WORDS_BESIDE_A_LINK = 4
# A longer item that has items of its own is a topic, and each of those is a rule.
_LONGEST_WHOLE_ITEM = 400


class Rule(NamedTuple):
    """A paragraph, a list's item or a table's row, with the code that follows it."""

    text: str
    line: int
    heading: str
    # The sentence that opens its list, such as "Never:", or the head of its table.
    lead: str
    scope: tuple[str, ...]


class _Block(NamedTuple):
    # "heading", "paragraph", "code", "item", "row" or "head" (of a table).
    kind: str
    start: int
    end: int


_BLOCK_KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "html_block": "paragraph",
    "fence": "code",
    "code_block": "code",
    "list_item_open": "item",
    "thead_open": "head",
    "tr_open": "row",
}


def _blocks(text: str) -> Iterator[_Block]:
    """The outermost blocks, in order."""
    from markdown_it import MarkdownIt

    position = 0
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(text):
        if token.type in _BLOCK_KINDS and token.map and token.map[0] >= position:
            position = token.map[1]
            yield _Block(_BLOCK_KINDS[token.type], *token.map)


def is_only_a_link(text: str) -> bool:
    """Whether the text points at another page and says next to nothing itself."""
    if not _LINK.search(text):
        return False
    return len(re.findall(r"[A-Za-z0-9]+|[^\W_]", _LINK.sub("", text))) < _FEWEST_WORDS_BESIDE_A_LINK


def _parts_of_item(item: Rule) -> Iterator[Rule]:
    """The item, or if it is long its own items, each led by its opening words."""
    lines = item.text.split("\n")
    inner = [number for number, line in enumerate(lines) if number and re.match(r"\s{2,4}(?:[-*+]|\d+\.) ", line)]
    if len(item.text) <= _LONGEST_WHOLE_ITEM or not inner or "```" in item.text:
        yield item
        return
    opening = "\n".join(lines[: inner[0]])
    if not opening.rstrip("* ").endswith(":"):
        yield item._replace(text=opening)
    for start, end in zip(inner, [*inner[1:], len(lines)], strict=True):
        text = _ITEM_MARK.sub("", "\n".join(lines[start:end]), count=1).strip()
        yield item._replace(text=text, line=item.line + start, lead=squeezed(opening))


def _rules(section: rule_files.Section) -> list[Rule]:
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), section.text)
    lines = text.split("\n")
    rules: list[Rule] = []
    heading = lead = previous = ""
    for block in _blocks(text):
        written = "\n".join(lines[block.start : block.end]).strip()
        rule = Rule(written, block.start + 1, heading, "", section.scope)
        if block.kind == "heading":
            heading = lines[block.start].strip("# \t")
            lead = ""
        elif block.kind == "head":
            lead = squeezed(lines[block.start])
        elif block.kind == "row":
            rules.append(rule._replace(lead=lead))
        elif block.kind == "item":
            if previous == "paragraph" and rules[-1].text.rstrip("*_ ").endswith(":"):
                lead = squeezed(rules.pop().text)
            rules += _parts_of_item(rule._replace(text=_ITEM_MARK.sub("", written, count=1), lead=lead))
        elif block.kind == "code" and previous in ("paragraph", "item", "code"):
            rules[-1] = rules[-1]._replace(text=f"{rules[-1].text}\n{written}")
        else:
            rules.append(rule)
            lead = ""
        previous = block.kind
    return [rule for rule in rules if re.search(r"\w", rule.text) and not is_only_a_link(rule.text)]


def read_rules(text: str, place: Place, label: str) -> list[Rule]:
    """The rules of one file, without its bare links, its comments and the block that `integrate` wrote."""
    return [rule for section in rule_files.sections(text, place, label) for rule in _rules(section)]
