"""One source file's symbols, imports and uses, as the index holds them."""

import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from blake3 import blake3

from growmos.base import limits
from growmos.base.secrets import masked_value
from growmos.index.tree import WorkingTree
from growmos.languages.grammars import language_of, parse

LARGEST_FILE = 1_000_000


class Parsed(NamedTuple):
    """One file's rows, and what went wrong in parsing it, if anything."""

    problem: str
    symbols: list[tuple[Any, ...]] = []
    imports: list[tuple[Any, ...]] = []
    uses: list[tuple[Any, ...]] = []


def read_symbols(root: Path, path: str, known_digest: str) -> tuple[str, Parsed]:
    """Return the file's digest and rows. The rows are left out if the digest is already known."""
    source, problem = WorkingTree(root).read(path, LARGEST_FILE)
    digest = blake3(source + problem.encode()).hexdigest(16)
    if problem or digest == known_digest:
        return digest, Parsed(f"skipped: {problem}")
    from growmos.languages.outline import outline

    tree = parse(path, source)
    if tree is None:
        return digest, Parsed(f"skipped: its brackets nest deeper than the limit of {limits.SOURCE_DEPTH:,} levels")
    found = outline(path, source, tree)
    language = language_of(path)
    symbols = []
    for symbol, parent in zip(found.symbols, found.parents, strict=True):
        stored = symbol._replace(kind="test") if language.is_test(source, symbol.start_byte) else symbol
        symbols.append((*stored[:5], parent))
    node = tree.root_node
    if node.has_error:
        while not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
            node = inner
        problem = f"read in part: the parser stumbles at line {node.start_point[0] + 1}"
    parsed = Parsed(problem, symbols, list(map(tuple, found.imports)), list(map(tuple, found.uses)))
    return digest, masked_value(parsed)


class SymbolRows:
    """Adds and deletes a file's rows in the symbol index."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def _insert(self, table: str, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            self.db.executemany(f"INSERT INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)

    def add(self, n: int, key: str, content: Parsed) -> str:
        first = self.db.execute("SELECT coalesce(max(n), 0) + 1 FROM symbols").fetchone()[0]
        numbered = enumerate(content.symbols, first)
        self._insert("symbols", [(number, key, *rest, first + parent) for number, (*rest, parent) in numbered])
        self._insert("imports", [(key, *each) for each in content.imports])
        self._insert("uses", [(first + owner, *rest) for owner, *rest in content.uses])
        return content.problem

    def drop(self, n: int, key: str) -> None:
        self.db.execute("DELETE FROM uses WHERE owner IN (SELECT n FROM symbols WHERE path = ?)", [key])
        for table in ("symbols", "imports"):
            self.db.execute(f"DELETE FROM {table} WHERE path = ?", [key])
