"""Summarises a repository for the agent that writes a wiki page: its layout, manifests and main symbols."""

import re
from collections import Counter
from functools import cached_property
from pathlib import PurePosixPath

from growmos.base.errors import GrowmosError
from growmos.base.files import matching
from growmos.base.gate import readable_files
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.text import clipped, counted, listed
from growmos.documents.wiki_pages import read_text
from growmos.formats.unfilled import WIKI
from growmos.languages.extract import Symbol, symbols_in
from growmos.languages.grammars import grammar_of
from growmos.languages.roles import is_aside, is_foreign

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "requirements.txt", "Makefile", "justfile")
_WORD = re.compile(r"[A-Za-z_]\w{3,}")
_MAX_FOLDERS = 40
_MAX_MANIFESTS = 5
_MAX_PARSED_FILES = 400
_MAX_FILES = 25
_MAX_SYMBOLS_PER_FILE = 6


class Survey:
    """Reads the repository on demand, and keeps the symbols of each file that it has parsed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._symbols: dict[str, list[Symbol]] = {}

    @cached_property
    def files(self) -> list[str]:
        return readable_files(self.store.root)

    @cached_property
    def _project_files(self) -> list[str]:
        """The files that are neither excluded nor in the wiki, shallowest first."""
        own = set(self.files).difference(matching(self.store.config().exclude, self.files))
        return sorted((ref for ref in own if not ref.startswith(f"{WIKI}/")), key=lambda ref: (ref.count("/"), ref))

    def _text(self, ref: str) -> str:
        try:
            if not (self.store.root / ref).is_file():
                return ""
            return masked(read_text(self.store, ref))
        except GrowmosError as error:
            self.store.warn(f"skipped: {error.message}")
            return ""

    def symbols(self, ref: str) -> list[Symbol]:
        if ref not in self._symbols:
            self._symbols[ref] = symbols_in(ref, self._text(ref).encode()) if grammar_of(ref) else []
        return self._symbols[ref]

    def layout(self) -> list[str]:
        """Return lines that list the top-level files, and the largest folders down to two levels."""
        top_files = []
        folders: Counter[str] = Counter()
        for ref in self._project_files:
            parents = ref.split("/")[:-1]
            if parents:
                folders["/".join(parents[:2])] += 1
            else:
                top_files.append(ref)
        lines = []
        if top_files:
            lines.append(listed(top_files, 40))
        for name, count in sorted(folders.most_common(_MAX_FOLDERS)):
            lines.append(f"{name}/ ({counted(count, 'file')})")
        if len(folders) > _MAX_FOLDERS:
            lines.append(f"and {counted(len(folders) - _MAX_FOLDERS, 'smaller folder')}")
        return lines

    def manifests(self) -> list[str]:
        """Return the start of each of the first few manifests, with secrets masked, and the names of the rest."""
        found = []
        for ref in self._project_files:
            if PurePosixPath(ref).name in _MANIFESTS and not is_aside(ref) and not is_foreign(ref):
                found.append(ref)
        lines = []
        for ref in found[:_MAX_MANIFESTS]:
            text = self._text(ref).strip()
            lines.append(f"{ref}:\n{clipped(text, 700, 'read the file')}")
        if len(found) > _MAX_MANIFESTS:
            lines.append(f"Others: {listed(found[_MAX_MANIFESTS:], 20)}")
        return lines

    def main_symbols(self) -> list[str]:
        """Return a line for each main source file, with those of its definitions that the most files mention."""
        sources = [ref for ref in self._project_files if grammar_of(ref) and not is_aside(ref)][:_MAX_PARSED_FILES]
        mentions: Counter[str] = Counter()
        definitions: Counter[str] = Counter()
        for ref in sources:
            mentions.update(set(_WORD.findall(self._text(ref))))
            definitions.update(symbol.name for symbol in self.symbols(ref))

        def weight(symbol: Symbol) -> float:
            share = mentions[symbol.name] / definitions[symbol.name]
            is_member = symbol.qualified != symbol.name
            is_plain_word = symbol.name.isalpha() and symbol.name.islower()
            if is_member or is_plain_word:  # These turn up in other files by chance.
                return share * 0.1
            return share

        chosen = {}
        for ref in sources:
            public = [symbol for symbol in self.symbols(ref) if not symbol.name.startswith("_")]
            if public:
                chosen[ref] = sorted(public, key=weight, reverse=True)[:_MAX_SYMBOLS_PER_FILE]
        best_files = sorted(chosen, key=lambda ref: -sum(map(weight, chosen[ref])))[:_MAX_FILES]
        lines = []
        for ref in sorted(best_files):
            names = ", ".join(f"{symbol.qualified} ({symbol.kind})" for symbol in chosen[ref])
            lines.append(f"{ref}: {names}")
        return lines
