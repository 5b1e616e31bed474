"""The shard of text files. A document is cut at its headings, code at its definitions, and either at blank lines."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import starmap

from blake3 import blake3

from growmos.base import git, limits, tracking
from growmos.base.cache import Check
from growmos.base.errors import GrowmosError
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.workers import spread
from growmos.formats import front_matter, sections
from growmos.formats.headings import Format
from growmos.index import tree
from growmos.index.passages import Passage
from growmos.index.shards import Content, Shard, Sources, open_shard, rows_of
from growmos.languages import definitions, roles

_PROSE_CHARS = 1000
_SHORTEST_SECTION = 160
_CODE_CHARS = 1800
# So many blank lines end a passage. A notebook has them where its outputs were.
_GAP_LINES = 4
_NAMING = re.compile(r"^(?:title|name|description): *(.+)", re.M)
_ATTRIBUTES = {"linguist-generated": "generated", "linguist-vendored": "vendored"}


def _runs(lines: list[str], start: int, end: int, most: int) -> Iterator[tuple[int, int]]:
    """Stretches of about `most` characters that end at blank lines, or of twice that where there are none."""
    first, size, blanks = start, 0, 0
    for number in range(start, end):
        size += len(lines[number]) + 1
        blanks = 0 if lines[number].strip() else blanks + 1
        is_full = size > 2 * most or (blanks and size > most * 2 // 3)
        if number + 1 == end or is_full or blanks == _GAP_LINES:
            filled = [each for each in range(first, number + 1) if lines[each].strip()]
            if filled:
                yield filled[0], filled[-1] + 1
            first, size = number + 1, 0


def _document(path: str, form: Format, text: str) -> Iterator[Passage]:
    """A section that says next to nothing, such as a title alone, goes with the one after it."""
    parted = front_matter.part(text)
    lines = (parted.blanked if parted.body.strip() else text).split("\n")
    starts = [(0, []), *sections.trails(form, lines)]
    # Front matter is not quoted, but what it calls the page names its first section.
    start, names = 0, _NAMING.findall(parted.yaml)
    for (_, trail), end in zip(starts, [*(line for line, _ in starts[1:]), len(lines)], strict=True):
        names += trail[-1:]
        if end == len(lines) or sum(map(len, lines[start:end])) >= _SHORTEST_SECTION:
            for first, after in _runs(lines, start, end, _PROSE_CHARS):
                text = "\n".join(lines[first:after])
                yield Passage("document", path, text, " › ".join(trail), " ".join(names), first + 1, after)
            start, names = end, []


def _code(path: str, lines: list[str]) -> Iterator[Passage]:
    """Of a long definition, the name goes with the part that declares it."""
    starts = [(0, -1, []), *definitions.stretches(lines)]
    for (start, declared, trail), end in zip(starts, [*(each[0] for each in starts[1:]), len(lines)], strict=True):
        for first, after in _runs(lines, start, end, _CODE_CHARS):
            passage = Passage("code", path, "\n".join(lines[first:after]), ".".join(trail), "", first + 1, after)
            if first <= declared < after:
                passage.name, passage.labels = trail[-1], definitions.labels(trail, lines[declared])
            yield passage


def _passages(path: str, text: str) -> Iterator[Passage]:
    role = roles.lesser_role(path)
    form = sections.format_of(path)
    text = masked(text)
    passages = _document(path, form, text) if form else _code(path, text.split("\n"))
    for passage in passages:
        passage.role = role
        yield passage


def _declared(store: Store, paths: list[str]) -> dict[str, dict[str, bool]]:
    """What .gitattributes says of each file: that it is generated or vendored, or that it is not."""
    asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
    answer = os.fsdecode(git.run(store.root, "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=asked) or b"")
    fields = iter(answer.split("\0"))
    found: dict[str, dict[str, bool]] = {}
    for path, attribute, value in zip(fields, fields, fields, strict=False):
        if value != "unspecified":
            found.setdefault(path, {})[_ATTRIBUTES[attribute]] = value not in ("unset", "false")
    return found


def read_file(
    files: tree.WorkingTree | tree.CommittedTree, path: str, said: dict[str, bool], known: str
) -> tuple[str, Content]:
    """Return a file's digest, and its rows or the reason to skip it. `said` is from .gitattributes."""
    source = b""
    reason = next((word for word, holds in said.items() if holds), "")
    if not reason:
        reason = roles.unwanted_by_name(path)
        if reason in ("", *said):  # .gitattributes overrules the name.
            source, reason = files.read(path, limits.DOCUMENT_BYTES)
    text = tree.text_of(source)
    if not reason and (form := sections.format_of(path)):
        try:
            text = form.readable(text)
        except GrowmosError as error:
            reason = error.message
    elif not reason and "generated" not in said:
        reason = roles.unwanted_by_text(text)
    digest = blake3(source + reason.encode()).hexdigest(16)
    if reason:
        return digest, reason
    return digest, rows_of(() if digest == known else _passages(path, text))


def _survey(store: Store) -> Sources:
    files = tree.WorkingTree(store.root) if store.at is None else tree.CommittedTree(store.root, store.at)
    stamps = files.stamps()
    if rules := [path for path in stamps if path.endswith(".gitattributes")]:  # Any file's verdict rests on these.
        ruled = blake3(b"".join(files.read(path, limits.DOCUMENT_BYTES)[0] for path in rules)).hexdigest(4)
        stamps = {path: stamp and f"{stamp} {ruled}" for path, stamp in stamps.items()}

    def read(known: dict[str, str]) -> Iterator[tuple[str, Content]]:
        declared = _declared(store, list(known)) if rules and known else {}
        calls = ((files, path, declared.get(path, {}), known[path]) for path in files.ahead(list(known)))
        return spread(read_file, list(calls)) if store.at is None else starmap(read_file, calls)

    return stamps, read


def files_shard(store: Store) -> AbstractContextManager[Shard]:
    """Open the shard of text files, brought up to date."""

    def survey_once() -> Sources:
        with tracking.ignored():
            return _survey(store)

    if store.is_pinned:
        return open_shard(store, "files", survey_once, Check(store))
    return open_shard(store, "files" if store.at is None else "files_past", lambda: _survey(store))
