"""Reads facts from decision records: their status, and which supersedes which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from growmos.documents.document import Document
from growmos.formats.decision_records import KEY, headings_of, read_status, record_key, without_hidden_text
from growmos.harvest.facts import Fact, Thing, line_at, quotable

_NUMBER = re.compile(r"^(?:\[?ADR[-_ ]?\d+\]?[.: -]*|\d+[.:] *)", re.I)
_FILE = r"(?:adr-?)?" + KEY
# A mention of a record: by number, by a link in Markdown, reStructuredText or AsciiDoc, or by the file's name.
_RECORD = (
    r"(?:\[?ADR[-_ #]?(\d{1,5})\b(?:[^\]\[\n]{0,200}\]\([^)\n]*\))?"
    rf"|\[[^\]\n]{{0,200}}\]\((?:[^)\n]*[/\\])?{_FILE}[-_.][^)\n]*\)"
    rf"|(?::doc:|:ref:)?`(?:[^`<\n]{{0,200}}<)?(?:[^`\n]*/)?{_FILE}[-_. ][^`\n]*`_{{0,2}}"
    rf"|(?:xref:|link:|<<)?(?:[\w.-]+/)*{_FILE}[-_][\w-]+\.[a-z]+(?:\[[^\]\n]*\])?)"
)
# Only where the record speaks of itself: in "ADR-3 supersedes ADR-1" the subject is another.
_SUCCESSION = re.compile(
    r"(?:^[ \t>|*_#:-]*(?:status\b[^\n.]{0,40}?|(?:accepted|approved|deprecated)\W+)?"
    r"|\bthis(?: ADR| decision| record)? (?:is |was |has been )?)"
    r"(?<!not )(?P<verb>(?P<partly>partly |partially )?"
    r"(?:super[sc]edes|replaces|(?:super[sc]eded|replaced)(?P<part> in part)?[ _-]by))[\s:*_|\"']{1,8}"
    rf"(?P<records>{_RECORD}(?:(?:,? and |, ){_RECORD})*)",
    re.I | re.M,
)


def _name(key: str) -> str:
    return f"ADR-{int(key):04}" if key.isdigit() else f"ADR {key}"


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


class Names:
    """Names decision records. Where several share a number, the first is `ADR-0006` and the others add their slug."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths_by_name: dict[str, list[str]] = defaultdict(list)
        # Markdown first: a store may already know those by their number.
        for path in sorted(paths, key=lambda path: (not path.lower().endswith((".md", ".markdown")), path)):
            self._paths_by_name[_name(record_key(path))].append(path)

    def of(self, path: str) -> str:
        """Return the entity name of the record at this path."""
        key = record_key(path)
        name = _name(key)
        first = self._paths_by_name[name][0]
        if _stem(path) == _stem(first):
            return name
        slug = _stem(path).partition(key)[2].strip("-_ ")
        return f"{name} {slug or posixpath.dirname(path)}"

    def of_mention(self, key: str, mention: str, mentioned_in: str) -> str:
        """Return the name of a record that another one mentions: the file that it names, or else the nearest."""
        paths = self._paths_by_name.get(_name(key))
        if not paths:
            return _name(key)

        def fit(path: str) -> tuple[bool, int]:
            return _stem(path) in mention, len(posixpath.commonpath([path, mentioned_in]))

        return self.of(max(paths, key=fit))


def decision_facts(document: Document, names: Names, warn: Callable[[str], None]) -> Iterator[Fact]:
    """Yield a record's `has status` and `supersedes` facts."""
    text = without_hidden_text(document.text)
    title = next((each.title for each in headings_of(document.ref, text)), "")
    this = Thing(names.of(document.ref), "DECISION", quotable(_NUMBER.sub("", title) or title))
    status = read_status(document.ref, document.text)
    if status:
        if not status.is_known:
            warn(
                f"the status on line {status.line} is not known, so the record counts as in force: "
                "start it with proposed, accepted, rejected, deprecated or superseded"
            )
        if status.word:
            yield Fact(this, "has status", Thing(status.word, "CONCEPT"), quotable(status.quote), status.line)
    for found in _SUCCESSION.finditer(text):
        quote = quotable(document.text[found.start("verb") : found.end()])
        line = line_at(text, found.start("verb"))
        predicate = "partly supersedes" if found["partly"] or found["part"] else "supersedes"
        for mention in re.finditer(_RECORD, found["records"], re.I):
            key = mention[mention.lastindex or 0]  # Each way to mention a record has its own group for the key.
            other = Thing(names.of_mention(key, mention[0], document.ref), "DECISION")
            if found["verb"].lower().endswith("by"):
                yield Fact(other, predicate, this, quote, line)
            else:
                yield Fact(this, predicate, other, quote, line)
