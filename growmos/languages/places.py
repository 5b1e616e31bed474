"""Directories, files and symbols as they stand in the working tree or in a commit."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from growmos.base import git, tracking
from growmos.base.files import inside
from growmos.base.paths import spelled_place
from growmos.base.stamps import note_file
from growmos.languages import fingerprints
from growmos.languages.extract import Symbol, declarations, unnumbered
from growmos.languages.grammars import language_of, parse

if TYPE_CHECKING:
    from tree_sitter import Tree

DIRECTORY = "directory"
_LARGEST_PARSED = 1_000_000


class SourceFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source

    @cached_property
    def tree(self) -> "Tree | None":
        return parse(self.path, self.source) if len(self.source) <= _LARGEST_PARSED else None

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        return {symbol.qualified: symbol for symbol in declarations(self.path, self.tree)} if self.tree else {}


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
            assert self.file is not None
            if not fingerprints.is_parsed(self.path, scheme) or self.file.tree is None:
                found = fingerprints.words(self._source())
            else:
                symbol, language, root = self.declaration, language_of(self.path), self.file.tree.root_node
                span = (symbol.start_byte, symbol.end_byte, symbol.name) if symbol else (0, len(self.file.source), "")
                found = fingerprints.tokens(language, root, *span, scheme)
            self._by_scheme[scheme] = found
        return self._by_scheme[scheme]

    def body_like(self, body: str) -> str:
        """Its hash by the scheme that made the given one."""
        scheme = fingerprints.scheme_of(body)
        return fingerprints.body_hash(self._tokens(scheme), scheme) if self.file else DIRECTORY

    def says(self, body: str) -> bool:
        return self.body_like(body) == body

    @cached_property
    def body(self) -> str:
        """Words are hashed as the first scheme did, so they stay words when their language gets a grammar."""
        return self.body_like(f"{fingerprints.SCHEME}:" if self.file and self.file.tree else "")

    def fingerprint_like(self, body: str) -> str:
        return fingerprints.fingerprint(self._tokens(fingerprints.scheme_of(body))) if self.file else ""

    def _source(self) -> bytes:
        source, symbol = self.file.source if self.file else b"", self.declaration
        return source[symbol.start_byte : symbol.end_byte] if symbol else source

    def text(self) -> str:
        return self._source().decode(errors="replace")


class Code:
    def __init__(self, root: Path, commit: str | None = None) -> None:
        self.root = root
        self.commit = commit
        self._files: dict[str, SourceFile | None] = {}
        self._note_file = tracking.once(note_file)

    @cached_property
    def is_left_out(self) -> Callable[[str], bool]:
        """Such code cannot be judged here."""
        return git.left_out(self.root)

    def file(self, path: str) -> SourceFile | None:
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
        if file := self.file(path):
            return Place(path, file, file.symbols.get(symbol)) if not symbol or symbol in file.symbols else None
        if self.commit:
            is_folder = git.line(self.root, "cat-file", "-t", f"{self.commit}:./{path}") == "tree"
        else:
            is_folder = os.path.isdir(inside(self.root, path) or "")
        return Place(path) if is_folder and not symbol else None

    def named(self, path: str, name: str) -> list[Place]:
        """The symbols of a file that a name fits: the one that it spells out, else those that end in it."""
        if exact := self.place(path, name):
            return [exact]
        file = self.file(path)
        symbols = file.symbols.values() if file and name else ()
        return [Place(path, file, each) for each in symbols if f".{unnumbered(each.qualified)}".endswith(f".{name}")]
