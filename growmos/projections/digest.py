"""One hash for the whole state of a graph."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from blake3 import blake3
from duckdb import DuckDBPyConnection

from growmos.projections.snapshots import Snapshot, with_files

VERSION = 1

# The columns are spelled out, so that adding one to a table does not change the digest.
# An event's id is the hash of its content, and so stands for all that a row copies from it.
_ROWS = {
    "events": "id, undone",
    "entities": "id, name, description, sources, mentions, provisional, created, updated, "
    "schema_version, degree, placeholder",
    "aliases": "written, alias, entity",
    "relations": "id, source, predicate, target, sources, confidence, valid_from, valid_to, "
    "created, updated, schema_version",
    "claims": "id, edge, ref",
    "mentions": "id, entity, ref",
    "sources": "id, kind, status, title, created, updated",
    "profiles": "entity, event, stale, undermined",
    "journal": "id",
    "anchors": "id, subject",
    "records": "id, fields, about, outcomes, created, recorded, updated",
}


def state_digest(graph: Snapshot) -> str:
    """Return a versioned hash of the graph's rows."""
    return with_files([graph], lambda: _hash_rows(graph))


def _hash_rows(graph: Snapshot) -> str:
    cursors = {table: graph.cursor() for table in _ROWS}

    def in_order(table: str) -> DuckDBPyConnection:
        return cursors[table].execute(f"SELECT json_array({_ROWS[table]})::VARCHAR AS row FROM {table} ORDER BY row")

    digest = blake3()
    # DuckDB sorts the next table while Python hashes this one.
    with ThreadPoolExecutor(1) as sorter:
        for table, cursor in zip(_ROWS, sorter.map(in_order, _ROWS), strict=True):
            digest.update(f"{table}\n".encode())
            with cursor:
                while rows := cursor.fetchmany(20_000):
                    digest.update("\n".join([*chain.from_iterable(rows), ""]).encode())
    return f"v{VERSION}:{digest.hexdigest(20)}"
