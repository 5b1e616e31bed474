"""Finds today's symbol for one of mex's node ids."""

import hashlib
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path, PurePosixPath

from growmos.base.paths import slashed
from growmos.languages.extract import Symbol
from growmos.wiki.survey import Survey


def _node_id(ref: str, kind: str, name: str) -> str:
    """Return a node's id as mex made it up to 0.7.1. Later ids hash a signature that only its compiler gives."""
    return f"{kind}:{hashlib.sha256(f'{ref}:{kind}:{name}'.encode()).hexdigest()[:32]}"


def _database_rows(database: Path, wanted: set[str]) -> dict[str, dict[str, str]]:
    """The rows for these ids, from whichever table gives an id a name and a file."""
    found = {}
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            query = "SELECT name FROM pragma_table_info(?)"
            columns = [name.lower().replace("_", "") for (name,) in connection.execute(query, [table])]
            if not {"id", "name", "filepath"}.issubset(columns):
                continue
            quoted_table = table.replace('"', '""')
            for values in connection.execute(f'SELECT * FROM "{quoted_table}"'):
                key = values[columns.index("id")]
                if key in wanted:
                    found[key] = {name: str(value or "") for name, value in zip(columns, values, strict=True)}
    return found


def _single_match(ref: str, kind: str, namesakes: list[Symbol], qualified: str = "") -> str | None:
    """Return the anchor of the one symbol that fits, or None. A wrong anchor is worse than none."""
    parts = [part for part in re.split(r"::|[.#]", qualified.removeprefix(ref)) if part]
    fitting = [each for each in namesakes if re.sub(r"~\d+", "", each.qualified) == ".".join(parts)]
    if not fitting and len(parts) < 2:
        # The two tools name some kinds differently, but agree on what a method is.
        alike = [each for each in namesakes if (each.kind == "method") == (kind == "method")]
        fitting = [each for each in alike if each.kind == kind] or alike
    if len({symbol.qualified for symbol in fitting}) != 1:
        return None
    return f"{ref}::{fitting[0].qualified}"


def _anchors_from_rows(survey: Survey, rows: dict[str, dict[str, str]]) -> dict[str, str | None]:
    """Place ids by the file and name that mex's database gives them."""
    anchors: dict[str, str | None] = {}
    for key, row in rows.items():
        ref = slashed(row["filepath"])
        if ref not in survey.files:
            continue
        kind = key.partition(":")[0]
        if kind == "file":
            anchors[key] = ref
        else:
            namesakes = [symbol for symbol in survey.symbols(ref) if symbol.name == row["name"]]
            anchors[key] = _single_match(ref, kind, namesakes, row.get("qualifiedname", ""))
    return anchors


def _anchors_from_hashes(survey: Survey, wanted: set[str]) -> dict[str, str | None]:
    """Place ids by computing the id of every file and symbol in the repository."""
    anchors: dict[str, str | None] = {}
    kinds = {key.partition(":")[0] for key in wanted}
    for ref in survey.files:
        by_name = defaultdict(list)
        for symbol in survey.symbols(ref):
            by_name[symbol.name].append(symbol)
        for kind in kinds:
            for name, namesakes in by_name.items():
                key = _node_id(ref, kind, name)
                if key in wanted:
                    anchors.setdefault(key, _single_match(ref, kind, namesakes))
        key = _node_id(ref, "file", PurePosixPath(ref).name)
        if key in wanted:
            anchors.setdefault(key, ref)
    return anchors


def find_anchors(survey: Survey, database: Path, wanted: set[str], notes: list[str]) -> dict[str, str]:
    """Return the anchor for each node id that can be placed."""
    rows = {}
    if wanted and database.is_file():
        try:
            rows = _database_rows(database, wanted)
        except sqlite3.Error as error:
            notes.append(f"{database.name} could not be read: {error}")
    anchors = _anchors_from_rows(survey, rows)
    remaining = wanted.difference(anchors)
    if remaining:
        anchors |= _anchors_from_hashes(survey, remaining)
    return {key: anchor for key, anchor in anchors.items() if anchor}
