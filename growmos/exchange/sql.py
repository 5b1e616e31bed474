"""`sql`: the user's own queries, read-only and shut off from files and the network."""

import csv
import io
import json
import threading
from typing import Any

import duckdb

from growmos import limits
from growmos.errors import GrowmosError
from growmos.projections.snapshots import Snapshot, attached, snapshot, with_files
from growmos.result import Result
from growmos.store import Store
from growmos.text import counted, markdown_text, one_line, spreadsheet_text

ROW_LIMIT = 10_000
SECONDS = 30.0
MEMORY = "2GB"
PUBLIC_TABLES = (
    *("events", "entities", "aliases", "relations", "claims", "mentions", "claim_history", "mention_history"),
    *("sources", "profiles", "journal", "records", "anchors", "health"),
)


def _cell(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Table(Result):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False

    def payload(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def render(self) -> str:
        cells = [[one_line(_cell(value)) for value in row] for row in [self.columns, *self.rows]]
        widths = [min(max(map(len, column)), 80) for column in zip(*cells, strict=True)]
        cells.insert(1, ["─" * width for width in widths])
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return "\n".join([*lines, f"({counted(len(self.rows), 'row')})"])

    def markdown(self) -> str:
        cells = [[markdown_text(_cell(value)) for value in row] for row in [self.columns, *self.rows]]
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
    return SnapshotPath(str(snapshot(store).path))


def sql(store: Store, query: str, *, limit: int = ROW_LIMIT, seconds: float = SECONDS) -> Table:
    limits.enforce("the query", len(query), limits.TEXT_CHARS, "characters")
    graphs = {"graph": snapshot(store)}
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
            result = db.sql(query.encode()[:last].decode() if query.encode()[last:].startswith(b";") else query)
            # DuckDB turns each value into JSON, since some of its types have no Python counterpart.
            cells = ", ".join(f"#{index + 1}" for index in range(len(result.columns)))
            found = result.limit(limit + 1).project(f"json_array({cells})").fetchall()
        finally:
            alarm.cancel()
        columns: list[str] = []
        for name in result.columns:
            columns.append(f"{name}_{len(columns) + 1}" if name in columns else name)
    return Table(columns, [json.loads(row) for (row,) in found[:limit]], len(found) > limit)
