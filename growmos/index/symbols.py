"""The symbols of the source files that have a grammar. Only the commands that follow calls pay for these.

It holds only what each file says by itself, so a changed file is one file's work.
Names are followed across files when a question is asked (calls.py).
"""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

from growmos.base import index_files
from growmos.base.paths import spelled_place
from growmos.base.result import Result
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.base.workers import spread
from growmos.index import database, tree
from growmos.index.symbol_rows import LARGEST_FILE, Parsed, SymbolRows, read_symbols
from growmos.languages import text_only
from growmos.languages.grammars import grammar_of
from growmos.languages.roles import is_aside

# From this share of the source files on, every answer says which languages have no symbols.
_NOTABLE_SHARE = 0.1
_TABLES = """
CREATE TABLE symbols (n INTEGER PRIMARY KEY, path, name, qualified, kind, start_line, end_line, parent);
CREATE TABLE imports (path, local, module, name, line, statement);
CREATE TABLE uses (owner, kind, name, receiver, typed, line, given);
CREATE INDEX symbols_path ON symbols (path);
CREATE INDEX symbols_name ON symbols (name);
CREATE INDEX imports_path ON imports (path);
CREATE INDEX uses_owner ON uses (owner);
CREATE INDEX uses_name ON uses (name)
"""


class Declared(NamedTuple):
    """A declaration in a source file. `n` is its row number."""

    n: int
    path: str
    name: str
    qualified: str
    kind: str
    start_line: int
    end_line: int
    parent: int

    @property
    def id(self) -> str:
        return spelled_place(self.path, self.qualified)

    @property
    def aside(self) -> bool:
        """Whether it is a test or other supporting code."""
        return is_aside(self.path) or self.kind == "test" or self.qualified.startswith("tests.")

    def holds(self, other: "Declared") -> bool:
        """Whether `other` is nested in this declaration."""
        inside_it = self.start_line <= other.start_line and other.end_line <= self.end_line
        # Lines alone would take neighbours on one line for nested.
        named_so = self.kind in ("file", "route") or other.qualified.startswith(f"{self.qualified}.")
        return self.path == other.path and self.n < other.n and inside_it and named_so


class Index:
    """Reads declarations and their source text from the symbol index."""

    def __init__(self, store: Store, db: sqlite3.Connection, parsed: int) -> None:
        self.root = store.root
        self.warn = store.warn
        self.db = db
        self.parsed = parsed
        self.problems: dict[str, str] = dict(db.execute("SELECT key, problem FROM sources ORDER BY key"))
        self.paths = self.problems.keys()
        self.skipped = {path for path, problem in self.problems.items() if problem.startswith("skipped")}
        self.text_only: set[str] = set()
        self.in_file = cache(self._in_file)
        self.named = cache(self._named)
        self.lines = cache(self._lines)

    def symbols(self, where: str, *values: object) -> list[Declared]:
        """Return the declarations that match an SQL condition, in file order."""
        return [
            Declared(*row) for row in self.db.execute(f"SELECT * FROM symbols WHERE {where} ORDER BY path, n", values)
        ]

    def symbol(self, n: int) -> Declared:
        return self.symbols("n = ?", n)[0]

    def _in_file(self, path: str) -> dict[str, Declared]:
        return {symbol.qualified: symbol for symbol in self.symbols("path = ?", path)}

    def _named(self, name: str) -> list[Declared]:
        return self.symbols("name = ? AND kind <> 'file'", name)

    def _lines(self, path: str) -> list[str]:
        source, _ = tree.WorkingTree(self.root).read(path, LARGEST_FILE)
        return masked(tree.text_of(source)).split("\n")

    def source(self, symbol: Declared, last_line: int | None = None) -> str:
        """Return a declaration's text, with secrets masked."""
        return "\n".join(self.lines(symbol.path)[symbol.start_line - 1 : last_line or symbol.end_line])


def open_index(store: Store) -> AbstractContextManager[Index]:
    """Open the symbol index, after parsing the files that changed."""

    def refresh(db: sqlite3.Connection) -> Index:
        def read(known: dict[str, str]) -> Iterator[tuple[str, Parsed]]:
            return spread(read_symbols, [(store.root, *each) for each in known.items()])

        sources = tree.WorkingTree(store.root).stamps(lambda path: grammar_of(path) or text_only.language_of(path))
        stamps = {path: stamp for path, stamp in sources.items() if grammar_of(path)}
        index = Index(store, db, database.follow(store, db, stamps, read, SymbolRows(db)))
        index.text_only = sources.keys() - stamps.keys()
        if len(index.text_only) > _NOTABLE_SHARE * len(sources):
            store.warn(text_only.notice(index.text_only))
        return index

    return index_files.opened(store, "symbols", _TABLES, refresh)


class Indexed(Result):
    files: int
    parsed: int
    symbols: int
    problems: dict[str, str]
    # The number of files in each language that has no grammar.
    text_only: dict[str, int]

    def render(self) -> str:
        head = f"{counted(self.symbols, 'symbol')} in {counted(self.files, 'file')}; {self.parsed:,} parsed now"
        if self.text_only:
            head += f"\ntext search only: {', '.join(f'{name} ({count:,})' for name, count in self.text_only.items())}"
        return "\n".join([head, *(one_line(f"{path}: {problem}") for path, problem in self.problems.items())])


@database.mending
def build(store: Store, *, rebuild: bool = False) -> Indexed:
    """Bring the symbol index up to date, and report what it holds."""
    if rebuild:
        index_files.discard(store, "symbols")
    with open_index(store) as index:
        files, symbols = index.db.execute("SELECT count(DISTINCT path), count(*) FROM symbols").fetchone()
        problems = {path: why for path, why in index.problems.items() if why}
        return Indexed(files, index.parsed, symbols - files, problems, text_only.tally(index.text_only))
