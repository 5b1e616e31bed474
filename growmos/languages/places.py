"""Directories, files and symbols as they stand in the working tree or in a commit."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from growmos.base import git, tracking
from growmos.base.files import inside
from growmos.base.gate import Gate
from growmos.base.paths import spelled_place
from growmos.base.secrets import masked
from growmos.base.stamps import note_file
from growmos.languages import fingerprints
from growmos.languages.extract import Symbol, declarations, unnumbered
from growmos.languages.grammars import language_of, parse

if TYPE_CHECKING:
    from tree_sitter import Tree

DIRECTORY = "directory"
_MAX_PARSED_BYTES = 1_000_000


class SourceFile:
    """A file's bytes, with its syntax tree and symbols parsed on first use."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source

    @cached_property
    def tree(self) -> "Tree | None":
        if len(self.source) > _MAX_PARSED_BYTES:
            return None
        return parse(self.path, self.source)

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        if not self.tree:
            return {}
        return {symbol.qualified: symbol for symbol in declarations(self.path, self.tree)}


class Place:
    """A file, or a symbol in one. Without a file it is a directory."""

    def __init__(self, path: str, file: SourceFile | None = None, symbol: Symbol | None = None) -> None:
        self.path = path
        self.file = file
        self.declaration = symbol
        self.symbol = symbol.qualified if symbol else ""
        self._by_scheme: dict[int, list[bytes]] = {}

    def __str__(self) -> str:
        return spelled_place(self.path, self.symbol)

    def _tokens(self, scheme: int) -> list[bytes]:
        if scheme not in self._by_scheme:
            self._by_scheme[scheme] = self._read_tokens(scheme)
        return self._by_scheme[scheme]

    def _read_tokens(self, scheme: int) -> list[bytes]:
        assert self.file is not None
        if not fingerprints.is_parsed(self.path, scheme) or self.file.tree is None:
            return fingerprints.words(self._source())
        language = language_of(self.path)
        root = self.file.tree.root_node
        symbol = self.declaration
        if symbol:
            return fingerprints.tokens(language, root, symbol.start_byte, symbol.end_byte, symbol.name, scheme)
        return fingerprints.tokens(language, root, 0, len(self.file.source), "", scheme)

    def body_like(self, body: str) -> str:
        """Return this code's hash, by the same scheme as the given hash."""
        if not self.file:
            return DIRECTORY
        scheme = fingerprints.scheme_of(body)
        return fingerprints.body_hash(self._tokens(scheme), scheme)

    def says(self, body: str) -> bool:
        """Whether this code still has the given hash."""
        return self.body_like(body) == body

    @cached_property
    def body(self) -> str:
        """The hash for a new anchor.

        Unparsed files use scheme 1, so that their anchors still hold when their language gets a grammar.
        """
        return self.body_like(f"{fingerprints.SCHEME}:" if self.file and self.file.tree else "")

    def fingerprint_like(self, body: str) -> str:
        """Return this code's fingerprint, by the same scheme as the given hash."""
        if not self.file:
            return ""
        return fingerprints.fingerprint(self._tokens(fingerprints.scheme_of(body)))

    def _source(self) -> bytes:
        if not self.file:
            return b""
        if self.declaration:
            return self.file.source[self.declaration.start_byte : self.declaration.end_byte]
        return self.file.source

    def text(self) -> str:
        return masked(self._source().decode(errors="replace"))


class Code:
    """Finds places in the working tree, or in `commit` if that is given. Each file is read once."""

    def __init__(self, root: Path, commit: str | None = None) -> None:
        self.root = root
        self.commit = commit
        self._files: dict[str, SourceFile | None] = {}
        self._note_file = tracking.once(note_file)
        self.gate = Gate(root)

    @cached_property
    def is_left_out(self) -> Callable[[str], bool]:
        """Tells whether the gate, a sparse checkout or an absent submodule hides a path, so it cannot be judged."""
        is_hidden = git.left_out(self.root)
        return lambda path: bool(self.gate.reason(path)) or is_hidden(path)

    def file(self, path: str) -> SourceFile | None:
        if self.gate.reason(path):
            return None
        if not self.commit:
            self._note_file(self.root, path)
        if path not in self._files:
            if self.commit:
                source = git.run(self.root, "cat-file", "blob", f"{self.commit}:./{path}")
            else:
                real = inside(self.root, path)
                source = real.read_bytes() if real and os.path.isfile(real) else None
            self._files[path] = None if source is None else SourceFile(path, source)
        return self._files[path]

    def fetch(self, paths: Iterable[str]) -> None:
        """Get many of a commit's files from git at once."""
        wanted = [path for path in paths if self.commit and path.isprintable() and path not in self._files]
        for path, source in zip(wanted, git.blobs(self.root, [f"{self.commit}:./{p}" for p in wanted]), strict=True):
            self._files[path] = None if source is None else SourceFile(path, source)

    def place(self, path: str, symbol: str = "") -> Place | None:
        """Return the directory, file or symbol, or None if it does not exist."""
        file = self.file(path)
        if file:
            if symbol and symbol not in file.symbols:
                return None
            return Place(path, file, file.symbols.get(symbol))
        if self.commit:
            is_folder = git.line(self.root, "cat-file", "-t", f"{self.commit}:./{path}") == "tree"
        else:
            is_folder = os.path.isdir(inside(self.root, path) or "")
        return Place(path) if is_folder and not symbol else None

    def named(self, path: str, name: str) -> list[Place]:
        """Return the symbol of a file with exactly this qualified name, or else those whose names end in it."""
        exact = self.place(path, name)
        if exact:
            return [exact]
        file = self.file(path)
        if not file or not name:
            return []
        symbols = file.symbols.values()
        return [Place(path, file, each) for each in symbols if f".{unnumbered(each.qualified)}".endswith(f".{name}")]
