"""Recognises decision records (ADRs), and reads the status that each one states."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from growmos.formats import front_matter, markdown
from growmos.formats.headings import Heading
from growmos.formats.sections import format_of

# A record is numbered, or named by its date and a slug.
KEY = r"((?:\d{8}|\d{4}-\d\d-\d\d)-[\w-]{1,200}+|\d{1,5}(?!\d))"
_FOLDER = r"[._]?(?:adrs?|decisions|[\w-]*decision[-_](?:records|log)|(?:architecture|design)[-_]decisions)/"
_NUMBERED = re.compile(rf"(?:^|/)(?:adr[-_ ]?|{_FOLDER})(?![^/]*template){KEY}[^/]*$", re.I)
_IN_RECORD_FOLDER = re.compile(rf"(?:^|/)(?:{_FOLDER}|(?:rfcs?|proposals)/)(?!(?:readme|index)\.)[^/]*$", re.I)

# Each status with the mark that it gives, in the order of a record's life.
_STAGES = (
    ("proposed", "proposed|draft|pending|deferred|postponed|under review|in review"),
    ("", "accepted|approved|active|adopted|agreed|decided|final|implemented|done|amended|provisional"),
    ("", "partly superseded"),
    ("rejected", "rejected|declined|withdrawn|abandoned|cancelled|canceled|reverted|not accepted"),
    ("superseded", "deprecated|obsolete|retired|superseded"),
)


class _Stage(NamedTuple):
    order: int
    mark: str


_KNOWN = {word: _Stage(order, mark) for order, (mark, words) in enumerate(_STAGES) for word in words.split("|")}
_REPLACED = r"super[sc]eded|replaced(?=[ _-]by| in part)"
_STATUS_WORD = re.compile(
    r"(?:[\W\d_]|(?:now|later|then|since|but|and|this(?: adr| decision| record)? (?:is|was|has been))\b)*+"
    rf"(?P<partly>(?:partly|partially|in part) )?(?P<word>{_REPLACED}|{'|'.join(_KNOWN)})d?"
    r"(?![^\W_])[*_\]]*(?P<rest>.*)",
    re.I,
)
# What may follow any status word but the first. "Rejected options" and "superseded ADR-2" speak of something else.
_ABOUT_THIS_RECORD = re.compile(
    r"[\W\d]*$|:? *\d|[ _-]by\b(?![\W_]*(?:this\b|none\b|n/?a\b|null\b|$))| (?:on|in|as|since|after|because|for|due)\b",
    re.I,
)
_CLAUSE = re.compile(r"[,;(→]|\. |[-=]>| [-–—] | (?=(?:but|then|and) )")
_OTHER_RECORD = re.compile(r"\bADR\W?\d|\]$|`_|\b(?:super[sc]edes|replaces|amends)\b", re.I)
# "Status: x" in a list, table, field list or front matter, or a "Status" heading.
_LABEL = re.compile(r"[ \t>|*_#=:.\d-]{0,12}(status)[*_#= \t\xa0]{0,40}(?:::?|[|–—]|- |$)[\s*_\"'>-]{0,40}", re.I)
_LABEL_IN_TABLE = re.compile(r"\|[ *]*(status)[ *]*\|", re.I)
_SUCCESSOR = re.compile(rf"[\s>|*_:-]*(?:(?:partly|partially) )?(?:{_REPLACED})[ _-]by\b", re.I)
_RULE = re.compile(r"[\s|:=~^*+#\"'`-]*$")
_HIDDEN = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)|```(?s:.*?)```|^////\n(?s:.*?)^////$|^// .*|^\.\. (?!.*::).*(?:\n[ \t]+.*)*"
    r"|(?<!~)~~(?!~)[^~]{1,500}~~|<(s|del|strike)>.{0,500}?</\1>|\[\.?line-through\]#[^#\n]*#|:(?:strike|del):`[^`\n]*`"
    r"|^[ \t]*[-*] \[ \].*",
    re.M,
)
_MAX_CHARS_READ = 20_000


class Status(NamedTuple):
    """A decision record's status, with the quote and line that state it."""

    # In lower case. Empty where an unknown status is too long to be a name.
    word: str
    quote: str
    line: int

    @property
    def is_known(self) -> bool:
        return self.word in _KNOWN

    @property
    def mark(self) -> str:
        """The mark for the record's facts: "superseded", "rejected", "proposed" or an empty string."""
        return _KNOWN[self.word].mark if self.is_known else ""


def record_key(path: str) -> str:
    """Return the number or dated name of a decision record, or an empty string for any other file."""
    named = _NUMBERED.search(path)
    if named and format_of(path):
        return named[1]
    return ""


def without_hidden_text(text: str) -> str:
    """Replace comments, fenced code and struck-out text with spaces, so that offsets and lines stay the same."""
    return _HIDDEN.sub(lambda hidden: re.sub(r"[^\n]", " ", hidden[0]), text)


def headings_of(path: str, text: str) -> list[Heading]:
    """Return a document's headings. Front matter is skipped, since `#` opens a comment there."""
    form = format_of(path) or markdown.FORMAT
    return list(form.headings(front_matter.part(text).blanked.split("\n")))


def _is_decision_record(path: str, headings: list[Heading]) -> bool:
    if record_key(path) or _IN_RECORD_FOLDER.search(path):
        return True
    titles = [heading.title.lower().strip("*_: ") for heading in headings]
    if titles and re.match(r"\W*adr\b", titles[0]):
        return True
    return "decision" in titles[1:] or "decision outcome" in titles[1:]


def _above_first_section(lines: list[str], headings: list[Heading]) -> list[str]:
    """Return the lines above the first heading that is neither the title nor "Status"."""
    for heading in headings[1:]:
        if not _LABEL.match(heading.title):
            return lines[: heading.line]
    return lines


def read_status(path: str, text: str) -> Status | None:
    """Return the status that a document states, if any.

    A document that is not a decision record can only say, above its first section, that it is superseded.
    """
    text = text[:_MAX_CHARS_READ]
    if "status" not in text.lower():
        return None
    text = without_hidden_text(text)
    lines = text.split("\n")
    headings = headings_of(path, text)
    is_record = _is_decision_record(path, headings)
    if not is_record:
        lines = _above_first_section(lines, headings)
    entries = list(_status_entries(lines, {heading.line for heading in headings}))
    if not entries:
        return None
    status = _latest(entries) or entries[0]._replace(word=_unknown_status_name(entries[0].word))
    if is_record or status.mark == "superseded":
        return status
    return None


def _status_entries(lines: list[str], heading_lines: set[int]) -> Iterator[Status]:
    """Yield the entries under the first "Status" label. Each one's `word` holds its whole text."""
    for at, line in enumerate(lines):
        label = _LABEL.match(line) or _LABEL_IN_TABLE.search(line)
        if not label:
            continue
        if label.re is _LABEL_IN_TABLE or (line.count("|") > 1 and _is_column(lines, at, label)):
            yield from _entry_in_column(lines, at, label)
        else:
            end = min((number for number in heading_lines if number > at), default=len(lines))
            yield from _entries_after_label(lines[:end], at, label)
        return


def _entry_in_column(lines: list[str], at: int, label: re.Match[str]) -> Iterator[Status]:
    """Yield the cell under a table's "Status" heading, in the row below the rule."""
    if at + 2 >= len(lines):
        return
    column = lines[at].count("|", 0, label.start(1))
    cells = [cell.strip() for cell in lines[at + 2].split("|")]
    if column < len(cells) and cells[column]:
        yield Status(cells[column], cells[column], at + 3)


def _entries_after_label(lines: list[str], at: int, label: re.Match[str]) -> Iterator[Status]:
    """Yield the value on the label's line, and those on the lines below it."""
    is_inline = bool(lines[at][label.end() :].strip(" |"))
    is_first = True
    for number in range(at, len(lines)):
        line = lines[number]
        own_label = _LABEL.match(line)
        if is_inline and not own_label and not _SUCCESSOR.match(line):
            continue
        value = line[own_label.end() :].partition("|")[0] if own_label else line.replace("|", " ")
        value = re.sub(r"^[\s*_\"'>-]*(?:\[[xX]\] *)?", "", value).rstrip().rstrip(" *_\"'")
        is_wrapped_line = not is_first and not own_label and line[:1].islower() and len(lines[number - 1]) > 40
        if _RULE.match(value) or (is_wrapped_line and not is_inline):
            continue
        if not is_first:
            yield Status(value, value, number + 1)
            continue
        # The first entry is quoted with its label, unless blanked text lies between them.
        quote = "\n".join(lines[at : number + 1])[label.start(1) :]
        quote = quote[: quote.rindex(value) + len(value)]
        if "  " in quote:
            quote = value
        yield Status(value, quote, at + 1)
        is_first = False


def _is_column(lines: list[str], at: int, label: re.Match[str]) -> bool:
    """Whether the label heads a table's column, so that its neighbour is another heading."""
    below = "".join(lines[at + 1 : at + 2])
    return "-" in below and bool(_RULE.match(below)) and not _STATUS_WORD.match(lines[at][label.end() :])


def _known_statuses(entry: Status, *, is_first: bool) -> Iterator[Status]:
    """Yield the known statuses in an entry's clauses, up to the one that mentions another record."""
    for index, clause in enumerate(_CLAUSE.split(entry.word)):
        stated = _STATUS_WORD.match(clause.strip())
        comes_first = is_first and index == 0
        if stated and (comes_first or _ABOUT_THIS_RECORD.match(stated["rest"])):
            quote = entry.quote
            if "   " in quote:  # Struck-out words are blank here, and a quote must be found in the file.
                quote = clause.strip().partition("   ")[0]
            yield Status(_standard_word(stated), quote, entry.line)
        if _OTHER_RECORD.search(clause):
            return


def _standard_word(stated: re.Match[str]) -> str:
    """Return the key of `_KNOWN` for a match of `_STATUS_WORD`."""
    word = re.sub(_REPLACED + "|replaced", "superseded", stated["word"].lower())
    is_partial = stated["partly"] or re.match(r"\W*(?:in part|partly|partially)\b", stated["rest"], re.I)
    if not is_partial:
        return word
    return "partly superseded" if _KNOWN[word].mark == "superseded" else "amended"


def _latest(entries: list[Status]) -> Status | None:
    """Return the latest known status, by date if all are dated.

    Otherwise take the furthest stage, since people list statuses in either order.
    """
    found: list[tuple[str, Status]] = []
    for position, entry in enumerate(entries):
        dated = re.search(r"\d{4}-\d\d-\d\d", entry.word)
        date = dated[0] if dated else ""
        for status in _known_statuses(entry, is_first=position == 0):
            found.append((date, status))
    if not found:
        return None
    if all(date for date, _ in found):
        last_date = max(date for date, _ in found)
        found = [(date, status) for date, status in found if date == last_date]
    return max((status for _, status in found), key=lambda status: _KNOWN[status.word].order)


def _unknown_status_name(value: str) -> str:
    """Return the first clause of an unknown status, if it is short enough to be a name."""
    word = re.split(r"[,;.(]", value)[0].lower().strip()
    if len(word.split()) > 3 or "#" in value:
        return ""
    return word
