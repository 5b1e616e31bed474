"""What edges and descriptions rest on, so that a state takes over from another those for which that is the same."""

import os
import stat
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from blake3 import blake3

from growmos.base import git, limits
from growmos.documents.library import Library
from growmos.explorer.content import Basis
from growmos.graph import standing
from growmos.graph.anchors.watch import by_subject
from growmos.projections.literals import among

# Whole rows are hashed, so that no column can be forgotten. With no claim left out, the edge's own row follows.
_STATEMENTS = """
    SELECT {key}, bit_xor(hash(said, reading.digest, {more})) FROM {table} AS said
    LEFT JOIN (SELECT id, hash(readings) AS digest FROM readings) AS reading ON reading.id = event {join}
    GROUP BY {key} HAVING {settled}"""


def basis_of(library: Library) -> Basis:
    """What hangs on the date, the code or a dispute is left out, and so is always worked out afresh."""
    graph = library.graph
    anchored, disputed = by_subject(graph), standing.disputed(graph)
    unsettled = (
        f"coalesce(valid_from, valid_to) IS NOT NULL OR {among('source', anchored)} OR {among('target', anchored)}"
    )
    edges, descriptions = graph.both(
        _STATEMENTS.format(key="edge", table="claims", more="0", join="", settled=f"NOT bool_or({unsettled})"),
        _STATEMENTS.format(
            key="entity",
            table="mentions",
            more="entities.description",
            join="JOIN entities ON entities.id = entity",
            settled=f"NOT {among('entity', anchored)}",
        ),
    )
    return Basis({key: digest for key, digest in edges + descriptions if key not in disputed}, _documents(library))


def unchanged(library: Library, basis: Basis, other: Basis) -> set[str]:
    """The ids of the edges and entities that rest on the same in both. The library is that of `basis`."""
    same = {key for key, digest in basis.statements.items() if other.statements.get(key) == digest}
    edited = among(
        "ref", (ref for ref, text in basis.documents.items() if not text or other.documents.get(ref) != text)
    )
    query = f"SELECT edge FROM claims WHERE {edited} UNION ALL SELECT entity FROM mentions WHERE {edited}"
    return same.difference(library.graph.column(query))


def _documents(library: Library) -> dict[str, str]:
    root, shelf = library.store.root, library.shelf
    refs = library.graph.column("SELECT DISTINCT ref FROM mentions WHERE kind IN ('extraction', 'harvest')")
    if library.store.at is None:
        found = {ref: _blob_id(root / ref) for ref in refs}
    else:
        entries = git.paths(root, "ls-tree", "-rz", shelf.commit) if shelf.commit else None
        blobs = {path: head.split()[2] for head, _, path in (entry.partition("\t") for entry in entries or ())}
        found = {ref: blobs.get(ref, "") for ref in refs}
    return found | {ref: blake3(repr(library.added[ref]).encode()).hexdigest(20) for ref in shelf.kept}


def _blob_id(path: Path) -> str:
    """As git would name the file's bytes, so that the working tree compares with a commit."""
    with suppress(OSError, ValueError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= limits.DOCUMENT_BYTES:
            content = path.read_bytes()
            return sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
    return ""
