"""`sql`: the user's own queries, read-only and shut off from files and the network."""

import csv
import io
import json
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.parameters import SQL_LIMIT, SQL_TIMEOUT
from growmos.base.result import Result
from growmos.base.store import Store, find_root, refuse_unimported_store
from growmos.base.text import counted, markdown_text, one_line, spreadsheet_text
from growmos.projections.snapshots import Snapshot, attached, snapshot, with_files

MEMORY = "2GB"
_COLUMNS = {
    "events": "id clock written_at author kind data undone",
    "entities": "id name type description sources mentions degree provisional placeholder "
    "created updated schema_version",
    "aliases": "alias type entity written",
    "relations": "id source predicate target sources confidence valid_from valid_to created updated schema_version",
    "claims": "id edge source predicate target ref quote line event kind author written_at",
    "mentions": "id entity written name description ref event kind author written_at",
    "claim_history": "id edge source predicate target ref quote line event kind author written_at ended_by",
    "mention_history": "id entity written name description ref event kind author written_at ended_by",
    "sources": "id ref kind status title created updated",
    "profiles": "entity summary key_facts valid_from valid_to stale event author written_at",
    "journal": "id written_at author text kind files",
    "records": "id domain type tier status tags files directories about supersedes fields "
    "outcomes confirmations created updated author",
    "anchors": "id subject path symbol body commit_id author written_at",
    "health": "nodes edges components largest_component density isolated surface_forms compression_ratio provisional",
}
# The stable tables and columns, as docs/sql.md lists them.
PUBLIC_TABLES = {table: columns.split() for table, columns in _COLUMNS.items()}
_TAKEN_NAMES = {"graph", "main", "memory", "system", "temp", "information_schema", "pg_catalog", *PUBLIC_TABLES}


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


class Table(Result):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False

    def payload(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        """The heading and the rows, as text."""
        cells = []
        for row in [self.columns, *self.rows]:
            cells.append([escape(_cell(value)) for value in row])
        return cells

    def render(self) -> str:
        cells = self._cells(one_line)
        widths = [min(max(map(len, column)), 80) for column in zip(*cells, strict=True)]
        cells.insert(1, ["─" * width for width in widths])
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return "\n".join([*lines, f"({counted(len(self.rows), 'row')})"])

    def markdown(self) -> str:
        cells = self._cells(markdown_text)
        cells.insert(1, ["---"] * len(self.columns))
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def csv(self) -> str:
        out = io.StringIO()
        for row in [self.columns, *self.rows]:
            csv.writer(out).writerow(_cell(spreadsheet_text(value)) for value in row)
        return out.getvalue()


class SnapshotPath(Result):
    path: str

    def render(self) -> str:
        return self.path


def snapshot_path(store: Store) -> SnapshotPath:
    """Return the path of the current DuckDB snapshot, for other tools to open read-only."""
    graph = snapshot(store)
    if graph.is_temporary:
        raise GrowmosError(f"cannot keep a snapshot in {store.cache}", "make it writable, or use `growmos export`")
    return SnapshotPath(str(graph.path))


def _other_store(store: Store, name: str, path: str) -> Store:
    root = Path(os.path.expanduser(path)).resolve()  # No shell expands the ~ of NAME=~/path for certain.
    # Not a store above it, or a mistyped path would attach this very repository.
    if find_root(root) != root:
        raise GrowmosError(f"no growmos store in {root}", "give --attach the folder that holds .growmos")
    refuse_unimported_store(root)
    return Store(root, on_warning=lambda message: store.warn(f"{name}: {message}"))


def _graphs(store: Store, attach: Sequence[str]) -> dict[str, Snapshot]:
    """This repository's graph and the attached ones, by name. Names ignore case, as they do in SQL."""
    graphs = {"graph": snapshot(store)}
    for given in attach:
        name, _, path = given.partition("=")
        if not path or not re.fullmatch(r"[A-Za-z_]\w{0,62}", name, re.ASCII):
            raise GrowmosError(
                f"--attach {given!r} is not NAME=PATH",
                "NAME is a letter, then up to 62 letters, digits or _, as in billing=../billing",
            )
        if name.lower() in _TAKEN_NAMES or name.lower() in graphs:
            raise GrowmosError(f"the name {name!r} is taken", "give --attach another")
        other = snapshot(_other_store(store, name, path))
        for known, graph in graphs.items():
            if graph.path == other.path:
                raise GrowmosError(f"{path} is already attached as {known}", f"read it as {known}.entities and so on")
        graphs[name.lower()] = other
    return graphs


def sql(
    store: Store,
    query: str,
    *,
    limit: int = SQL_LIMIT.default,
    seconds: float = SQL_TIMEOUT.default,
    attach: Sequence[str] = (),
    stores: Mapping[str, Store] | None = None,
) -> Table:
    """Run one read-only query over the graph's tables. `attach` has NAME=PATH for each further repository.

    `stores` are more of those, by name.
    """
    limits.enforce("the query", len(query), limits.TEXT_CHARS, "characters")
    graphs = _graphs(store, attach)
    limit = SQL_LIMIT.fit(limit, store.warn)
    for name, other in (stores or {}).items():
        if name in _TAKEN_NAMES or name in graphs:
            store.warn(f"the name {name!r} is taken, so that repository is only in the joined tables")
        else:
            graphs[name] = snapshot(other)
    try:
        table = with_files(list(graphs.values()), lambda: _run(graphs, query, limit, seconds))
    except duckdb.InterruptException:
        raise GrowmosError(
            f"the query ran past the limit of {seconds:g} seconds", "narrow it, or raise --timeout"
        ) from None
    except duckdb.PermissionException:
        raise GrowmosError(
            "a query cannot reach files or the network", "open `growmos sql --path` in DuckDB for that"
        ) from None
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\n\n")[0].split())
        raise GrowmosError(cause, f"the tables are {', '.join(PUBLIC_TABLES)}; try `DESCRIBE entities`") from None
    if table.truncated:
        store.warn(f"only the first {counted(limit, 'row')} are shown: raise --limit")
    return table


def _run(graphs: dict[str, Snapshot], query: str, limit: int, seconds: float) -> Table:
    with attached(graphs, memory_limit=MEMORY, temp_directory="") as db:
        db.execute("USE graph; SET lock_configuration = true")
        alarm = threading.Timer(seconds, db.interrupt)
        alarm.start()
        try:
            statements = db.extract_statements(query)
            if not statements:
                raise GrowmosError("the query is empty", "try `FROM entities`")
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise GrowmosError(
                    "sql runs one query, and only reads",
                    "change the graph with `link`, `unlink` and the like",
                )
            # The query becomes a subquery, in which a final semicolon has no place.
            last = max(start for start, token in duckdb.tokenize(query) if token.name != "comment")
            if query.encode()[last:].startswith(b";"):
                query = query.encode()[:last].decode()
            result = db.sql(query)
            # DuckDB turns each value into JSON, since some of its types have no Python counterpart.
            cells = ", ".join(f"#{index + 1}" for index in range(len(result.columns)))
            found = result.limit(limit + 1).project(f"json_array({cells})").fetchall()
        finally:
            alarm.cancel()
        columns: list[str] = []
        for name in result.columns:
            columns.append(f"{name}_{len(columns) + 1}" if name in columns else name)
    return Table(columns, [json.loads(row) for (row,) in found[:limit]], len(found) > limit)
