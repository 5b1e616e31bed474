"""CSV and Parquet: a list of edges, or a folder with a file for each public table."""

import json
import os
import tempfile
from pathlib import Path

import duckdb

from growmos.base.errors import GrowmosError
from growmos.base.secrets import find_secret, masked_value
from growmos.base.store import Store
from growmos.exchange.exports.selection import Selection
from growmos.marks.marker import Marker
from growmos.projections.literals import literal
from growmos.projections.snapshots import Snapshot, connect, with_files
from growmos.retrieval.sql import PUBLIC_TABLES, Table

_EDGE_COLUMNS = [
    *("source", "predicate", "target", "source_type", "target_type", "confidence"),
    *("valid_from", "valid_to", "ended", "id", "source_id", "target_id", "marks"),
]
_MARK_COLUMNS = ["table_name", "id", "mark"]


def edge_list(selection: Selection) -> str:
    """Return the edges as one CSV table."""
    rows = [
        [
            *(edge.source.name, edge.predicate, edge.target.name, edge.source.type, edge.target.type, edge.confidence),
            *(edge.valid_from, edge.valid_to, edge.ended, edge.id, edge.source.id, edge.target.id),
            "; ".join(edge.marks),
        ]
        for edge in selection.edges
    ]
    return Table(_EDGE_COLUMNS, rows).csv()


def _marks(marker: Marker) -> list[list[str]]:
    """Return a (table, key, mark) row for each mark in the graph."""
    rows = []
    for table, column, marks_of in (
        ("entities", "id", marker.descriptions),
        ("profiles", "entity", marker.profiles),
        ("records", "id", marker.records),
        ("relations", "id", marker.edges),
    ):
        keys = marker.graph.column(f"SELECT {column} FROM {table}")
        for key, marks in sorted(marks_of(keys).items()):
            rows += [[table, key, mark] for mark in marks]
    return rows


def _write_csv(graph: Snapshot, marks: list[list[str]], folder: Path) -> None:
    (folder / "marks.csv").write_bytes(Table(_MARK_COLUMNS, marks).csv().encode())
    for table, columns in PUBLIC_TABLES.items():
        names = ", ".join(columns)
        found = graph.column(f"SELECT json_array({names}) FROM {table} ORDER BY {names}")
        rows = masked_value([json.loads(row) for row in found])
        (folder / f"{table}.csv").write_bytes(Table(columns, rows).csv().encode())


def _masked_column(graph: Snapshot, table: str, name: str, type_: str) -> str:
    """Return SQL for a column's values without their secrets."""
    column = f'"{name}"'
    if "VARCHAR" not in type_ and type_ != "JSON":
        return column
    every = graph.column(f"SELECT DISTINCT to_json({column})::VARCHAR FROM {table} WHERE {column} IS NOT NULL")
    if not find_secret("\n".join(every)):
        return column
    cases = ""
    for encoded in filter(find_secret, every):
        clean = masked_value(json.loads(encoded))
        if type_ == "VARCHAR":
            cases += f" WHEN {literal(encoded)} THEN {literal(clean)}"
        else:
            cases += f" WHEN {literal(encoded)} THEN {literal(json.dumps(clean))}::JSON::{type_}"
    return f"(CASE to_json({column})::VARCHAR{cases} ELSE {column} END)" if cases else column


def _write_parquet(graph: Snapshot, marks: list[list[str]], folder: Path) -> None:
    # The snapshot's own connection may not write files.
    with connect(temp_directory=str(folder / "spill")) as db:
        graph.attach(db, "graph")
        db.execute("USE graph")
        named = ", ".join(f"mark[{place}] AS {name}" for place, name in enumerate(_MARK_COLUMNS, 1))
        listed = f"""SELECT unnest(from_json({literal(json.dumps(marks))}, '[["VARCHAR"]]')) AS mark"""
        db.sql(f"SELECT {named} FROM ({listed})").write_parquet(str(folder / "marks.parquet"), compression="snappy")
        for table, public in PUBLIC_TABLES.items():
            rows = db.sql(f"SELECT {', '.join(public)} FROM {table} ORDER BY ALL")
            # Not every reader knows Parquet's JSON annotation, and all know text.
            columns = []
            for name, type_ in zip(rows.columns, rows.types, strict=True):
                value = _masked_column(graph, table, name, str(type_))
                if str(type_) == "JSON":
                    value += "::VARCHAR"
                columns.append(f'{value} AS "{name}"')
            rows.project(", ".join(columns)).write_parquet(str(folder / f"{table}.parquet"), compression="snappy")


def write_tables(store: Store, format_: str, folder: Path) -> list[Path]:
    """Write a file for each public table, and one for the marks. Returns their paths.

    Other files in the folder are left alone, and no file is replaced until all are written.
    """
    if folder.exists() and not folder.is_dir():
        raise GrowmosError(f"{folder} is a file, and {format_} fills a folder", "give --out a folder")
    marker = Marker.of(store)
    graph = marker.graph
    marks = _marks(marker)
    write = _write_parquet if format_ == "parquet" else _write_csv
    files = [folder / f"{table}.{format_}" for table in (*PUBLIC_TABLES, "marks")]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".growmos-", dir=folder) as name:
        drafts = Path(name).resolve()
        try:
            with_files([graph], lambda: write(graph, marks, drafts))
        except duckdb.Error as error:
            raise GrowmosError(f"cannot write into {folder}: {error}", "check the disk's space") from None
        for file in files:
            os.replace(drafts / file.name, file)
    return files
