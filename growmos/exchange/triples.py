"""`import triples`: JSON Lines or CSV with `source`, `predicate` and `target`."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from growmos.base import dates, inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import listed
from growmos.events.ids import slug
from growmos.events.kinds import Mention
from growmos.exchange.importing import Imported, Importer
from growmos.graph.writing.naming import Namer, claim, link_event

_REQUIRED = {"source", "predicate", "target"}
_HEADER_WITHIN_LINES = 20


class Triple(msgspec.Struct, gc=False):
    """One row of the file."""

    source: str
    predicate: str
    target: str
    source_type: str = ""
    target_type: str = ""
    start: str = ""
    end: str = ""
    # Where the fact comes from, in place of the file's name.
    ref: str = ""


def _key(heading: str) -> str:
    return heading.strip().lower().replace(" ", "_")


def _find_header(text: str, label: str) -> tuple[int, str]:
    """Return the number of lines above the CSV header, and the delimiter that it uses."""
    lines = text.split("\n", _HEADER_WITHIN_LINES)[:_HEADER_WITHIN_LINES]
    for number, line in enumerate(lines):
        for delimiter in ",;\t|":
            columns = {_key(cell).strip('"') for cell in line.split(delimiter)}
            if columns >= _REQUIRED:
                return number, delimiter
    raise GrowmosError(f"{label} has no row that names the columns source, predicate and target", "add that header")


def _csv_rows(importer: Importer, text: str, label: str) -> Iterator[tuple[int, dict[str, Any]]]:
    above, delimiter = _find_header(text, label)
    reader = csv.reader(
        io.StringIO(text.split("\n", above)[-1]), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        header = list(map(_key, next(reader)))
        for cells in reader:
            if not any(map(str.strip, cells)) or list(map(_key, cells)) == header:
                continue
            with importer.item(label, above + reader.line_num):
                if any(map(str.strip, cells[len(header) :])):
                    raise GrowmosError(
                        "the row has more cells than the header",
                        f"put quotes around a name with {delimiter!r}",
                    )
                yield above + reader.line_num, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise GrowmosError(f"{label}:{above + reader.line_num}: {error}", "check the quotation marks there") from None


def _rows(importer: Importer, path: str | Path) -> Iterator[tuple[int, Any]]:
    """Return the numbered rows of a JSON Lines, JSON or CSV file."""
    text = inputs.read_text(path, limits.IMPORT_BYTES)
    label = inputs.label_of(path)
    first_character = text.lstrip()[:1]
    if first_character == "{" or label.lower().endswith(".jsonl"):
        return importer.json_lines(path, dict[str, Any], text)
    if first_character == "[":
        return enumerate(inputs.shaped(inputs.parse_json(text, label), list[dict[str, Any]], label), 1)
    return _csv_rows(importer, text, label)


def import_triples(store: Store, path: str | Path, *, dry_run: bool = False) -> Imported:
    """Import each row of the file as an edge. A path of `-` reads standard input."""
    importer = Importer(store, "triples", dry_run=dry_run)
    label = inputs.label_of(path)
    triples: list[tuple[int, Triple]] = []
    unused: set[str] = set()
    for number, row in store.track(_rows(importer, path), "reading rows"):
        with importer.item(label, number):
            given = {}
            for key, value in row.items():
                if type(value) in (int, float):
                    given[_key(key)] = str(value)
                elif value is not None:
                    given[_key(key)] = value
            unused.update(given.keys() - Triple.__struct_fields__)
            triples.append((number, inputs.shaped(given, Triple, label)))
    unused.discard("")
    if unused:
        importer.notes.append(f"not used: {listed(sorted(unused))} (known: {', '.join(Triple.__struct_fields__)})")
    name = "stdin" if path == "-" else Path(path).stem
    add_triples(importer, triples, label, f"import:{name}")
    return importer.finish()


def add_triples(importer: Importer, triples: list[tuple[int, Triple]], label: str, ref: str) -> None:
    """Add a `link` event for each numbered triple. `ref` is the source of those that name none."""
    ends = []
    for _, triple in triples:
        ends += [(triple.source, triple.source_type), (triple.target, triple.target_type)]
    namer = Namer(importer.graph, {name for name, _ in ends})
    # A type given on any row serves the rows that leave it out.
    types = {slug(name): type_.strip() for name, type_ in reversed(ends) if type_.strip()}

    def mention(name: str, type_: str) -> Mention:
        return namer.portable_mention(name, type_.strip() or types.get(slug(name)))

    for number, triple in importer.store.track(triples, "importing"):
        with importer.item(label, number):
            # Check the dates first: naming an end may queue a merge, which a rejected row must not cause.
            period = dates.period(triple.start, "the start"), dates.period(triple.end, "the end")
            tail = mention(triple.source, triple.source_type)
            head = mention(triple.target, triple.target_type)
            stated = claim(tail, triple.predicate, head, *period)
            importer.add(link_event(triple.ref.strip() or ref, tail, stated, head))
    for companion in namer.companions():
        importer.add(companion)
    importer.store.warn(*namer.name_warnings())
