"""Hashes what each edge and description rests on, so that one state can reuse the unchanged rows of another."""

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
    """Return the hashes. What depends on the date, the code or a dispute has none, and is always worked out anew."""
    graph = library.graph
    anchored = by_subject(graph)
    disputed = standing.disputed(graph)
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
    statements = {key: digest for key, digest in edges + descriptions if key not in disputed}
    return Basis(statements, _document_hashes(library))


def unchanged(library: Library, basis: Basis, other: Basis) -> set[str]:
    """Return the ids of the edges and entities whose hashes are the same in both. The library is that of `basis`."""
    same = {key for key, digest in basis.statements.items() if other.statements.get(key) == digest}
    refs = [ref for ref, digest in basis.documents.items() if not digest or other.documents.get(ref) != digest]
    edited = among("ref", refs)
    query = f"SELECT edge FROM claims WHERE {edited} UNION ALL SELECT entity FROM mentions WHERE {edited}"
    return same.difference(library.graph.column(query))


def _document_hashes(library: Library) -> dict[str, str]:
    root = library.store.root
    shelf = library.shelf
    refs = library.graph.column("SELECT DISTINCT ref FROM mentions WHERE kind IN ('extraction', 'harvest')")
    if library.store.at is None:
        found = {ref: _blob_id(root / ref) for ref in refs}
    else:
        blobs = _blob_ids_at(root, shelf.commit) if shelf.commit else {}
        found = {ref: blobs.get(ref, "") for ref in refs}
    for ref in shelf.kept:
        found[ref] = blake3(repr(library.added[ref]).encode()).hexdigest(20)
    return found


def _blob_ids_at(root: Path, commit: str) -> dict[str, str]:
    blobs = {}
    for entry in git.paths(root, "ls-tree", "-rz", commit) or ():
        header, _, path = entry.partition("\t")
        blobs[path] = header.split()[2]
    return blobs


def _blob_id(path: Path) -> str:
    """Return the id that git would give the file's bytes, so that the working tree compares with a commit."""
    with suppress(OSError, ValueError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= limits.DOCUMENT_BYTES:
            content = path.read_bytes()
            return sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
    return ""
