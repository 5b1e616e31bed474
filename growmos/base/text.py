"""Showing users' text safely, and measuring it in tokens."""

import json
import re
from collections.abc import Iterable

from growmos.base.secrets import masked

# C0 and C1 controls, line separators, and the overrides that reorder text on screen.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_CONTROL_OR_BREAK = re.compile(f"[\t\n{_CONTROLS}]")
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)(?<!i\.e\.)[)\"']?(?= [^a-z])|[。！？]")


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def printable(text: str) -> str:
    """Escape every character that could steer a terminal."""
    return _CONTROL.sub(_escape, text)


def inert_json(encoded: str) -> str:
    """Escape the characters in JSON that could steer a terminal. Its value stays the same."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded)


def one_line(text: str, limit: int | None = None) -> str:
    """Escape line breaks and controls, so that the text cannot pose as another line, and cut it to `limit`."""
    if limit is not None and len(text) > limit:
        text = masked(text)  # A secret that is cut short would no longer be recognised.
    if limit is not None and len(text) > limit:
        text = text[: limit - 1].rstrip() + "…"
    return _CONTROL_OR_BREAK.sub(_escape, text)


def squeezed(text: str) -> str:
    """Replace each run of white space with one space."""
    return " ".join(text.split())


def quoted(text: str, limit: int | None = None) -> str:
    """Put stored text inside quotation marks that it cannot close."""
    return json.dumps(one_line(squeezed(text), limit), ensure_ascii=False)


def quoted_verbatim(text: str) -> str:
    """Like `quoted`, but with other quotation marks in place of escapes, so that code in the text stays right."""
    text = one_line(squeezed(text))
    if re.search(r'["\\]', text) and not re.search("[«»]", text):
        return f"«{text}»"
    return quoted(text)


def whole_sentences(text: str, limit: int) -> str:
    """The first sentences of a text that fit in `limit` characters. Empty if not even one does."""
    text = squeezed(text)
    if len(text) <= limit:
        return text
    end = 0
    for found in _SENTENCE_END.finditer(text, 0, limit + 3):
        if found.end() <= limit:
            end = found.end()
    return text[:end]


def markdown_text(text: str) -> str:
    """Escape text for Markdown. The word joiner keeps GitHub from linking or notifying."""
    escaped = re.sub(r"([\\`*_\[\]<>|~&!$])", r"\\\1", one_line(text))
    return re.sub(r"([@#]|:(?=//)|www(?=\.))", "\\1&#8288;", escaped)


def spreadsheet_text(cell: object) -> object:
    """Prefix a cell that a spreadsheet would take for a formula."""
    if isinstance(cell, str) and (cell[:1] in ("\t", "\r") or cell.lstrip()[:1] in tuple("=+-@＝＋－＠")):
        return "'" + cell
    return cell


def count_tokens(text: str) -> int:
    """Estimate tokens: one for four ASCII characters, or for one Chinese, Japanese or Korean character."""
    if text.isascii():
        return (len(text) + 3) // 4
    wide = sum(character >= "\u2e80" for character in text)
    return wide + (len(text) - wide + 3) // 4


def clipped(text: str, tokens: int, advice: str) -> str:
    """Cut the text to a number of tokens, and add how much is missing and the advice."""
    if count_tokens(text) <= tokens:
        return text
    kept = text[: 4 * tokens]
    while count_tokens(kept) > tokens - 25 and kept:
        kept = kept[: len(kept) * 9 // 10]
    kept = kept.rpartition("\n")[0] or kept
    return f"{kept}\n… {len(text) - len(kept):,} more characters: {advice}"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 entry" or "2 entries"."""
    if number == 1:
        return f"1 {noun}"
    if re.search("[^aeiou]y$", noun):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}s"


def listed(items: Iterable[str], most: int = 5) -> str:
    """Join the first items with commas, and count the rest."""
    every = list(items)
    shown = ", ".join(one_line(item, 120) for item in every[:most])
    if len(every) > most:
        shown += f" and {len(every) - most:,} more"
    return shown


def arrow(source: str, predicate: str, target: str) -> str:
    """Spell an edge."""
    return f"({one_line(source, 120)}) --[{one_line(predicate, 120)}]--> ({one_line(target, 120)})"


def plain_value(value: object) -> str:
    """Spell a JSON value without brackets or quotation marks."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {plain_value(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(plain_value, value))
    if value is None:
        return "nothing"
    return str(value)


def near_names(typed: str, known: Iterable[str], most: int = 1, least_alike: int = 60) -> list[str]:
    """Return the known names that are closest to a mistyped one, likeliest first."""
    from rapidfuzz import fuzz, process

    return [name for name, *_ in process.extract(typed, known, scorer=fuzz.ratio, limit=most, score_cutoff=least_alike)]
