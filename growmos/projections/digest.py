"""One hash for the whole state of a graph."""

from blake3 import blake3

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
    return with_files([graph], lambda: _hash_rows(graph))


def _hash_rows(graph: Snapshot) -> str:
    digest = blake3()
    for table, columns in _ROWS.items():
        digest.update(f"{table}\n".encode())
        graph.db.execute(f"SELECT json_array({columns})::VARCHAR AS row FROM {table} ORDER BY row")
        while rows := graph.db.fetchmany(20_000):
            digest.update("".join([f"{row}\n" for (row,) in rows]).encode())
    return f"v{VERSION}:{digest.hexdigest(20)}"
