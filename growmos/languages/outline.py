"""Reads one file by itself: its declarations, routes and imports, and the names that each declaration uses."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from growmos.languages.extract import TYPES, Symbol, declarations
from growmos.languages.grammars import captured, language_of
from growmos.languages.language import Capture, Import, Language, dotted, text_of, without_arguments

if TYPE_CHECKING:
    from tree_sitter import Tree


class Use(NamedTuple):
    """A name that a symbol calls, inherits or routes to, or a detail of the symbol that helps to resolve calls."""

    owner: int  # a position in `Outline.symbols`
    kind: str  # calls, inherits or routes; or what the owner has: a field, a package, what it takes
    name: str
    receiver: str  # what stands before the name, with dots; "?" for an expression
    typed: str  # the receiver's type, where the code around states it; "?" for another local value
    line: int
    given: int | None = None  # how many arguments a call has, where overloads are told apart by that


class Outline(NamedTuple):
    """What one file holds. `parents` has, for each symbol, the position of the symbol around it."""

    symbols: list[Symbol]  # The first stands for the file itself.
    parents: list[int]
    imports: list[Import]
    uses: list[Use]


def _symbols(path: str, source: bytes, tree: Tree, captures: list[Capture]) -> list[Symbol]:
    """The file, its declarations and its routes. A route's handlers join the captures."""
    symbols = list(declarations(path, tree))
    seen: Counter[str] = Counter()
    for name, verb, given, handlers in list(language_of(path).routes(captures, source)):
        seen[name] += 1
        qualified = f"{name}~{seen[name]}" if seen[name] > 1 else name
        lines = verb.start_point[0] + 1, given.end_point[0] + 1
        symbols.append(Symbol(name, qualified, "route", *lines, verb.end_byte, given.end_byte))
        captures += [Capture("routes", each, {}) for each in handlers]
    if seen:
        symbols.sort(key=lambda symbol: (symbol.start_byte, -symbol.end_byte))
        captures.sort(key=lambda each: each.node.start_byte)
    return [Symbol("", "", "file", 1, source.count(b"\n") + 1, 0, len(source) + 1), *symbols]


def _parents(symbols: list[Symbol]) -> list[int]:
    """Return, for each symbol, the position of the innermost symbol around it."""
    parents = [0]
    for position, symbol in enumerate(symbols[1:]):
        while position and symbols[position].end_byte < symbol.end_byte:
            position = parents[position]
        parents.append(position)
    return parents


class _UseCollector:
    """Turns captures into uses. They must come in file order, so that a variable is seen before it is used."""

    def __init__(self, language: Language, source: bytes, symbols: list[Symbol]) -> None:
        self.language = language
        self.source = source
        self.symbols = symbols
        self.parents = _parents(symbols)
        self.uses: dict[tuple[object, ...], Use] = {}
        # For each symbol, its parameters and local variables with their types.
        self._locals: list[dict[str, str]] = [{} for _ in symbols]
        self._last_started = 0

    def add(self, found: Capture) -> None:
        owner = self._symbol_at(found.node.start_byte)
        line = found.node.start_point[0] + 1
        if found.kind == "binds":
            self._add_local(found, owner)
        elif found.kind == "takes":
            fewest, most = self.language.argument_range(found.node)
            self.uses.setdefault((owner, found.kind), Use(owner, found.kind, "", "", f"{fewest} {most}", line))
        elif found.kind in ("field", "package"):
            self._add_to_type(found, owner, line)
        else:
            self._add_reference(found, owner, line)

    def _symbol_at(self, offset: int) -> int:
        symbols = self.symbols
        position = self._last_started
        while position + 1 < len(symbols) and symbols[position + 1].start_byte <= offset:
            position += 1
        self._last_started = position
        while symbols[position].end_byte <= offset:
            position = self.parents[position]
        return position

    def _add_local(self, found: Capture, owner: int) -> None:
        name, typed = self.language.read_variable(found)
        if name == self.symbols[owner].name and self.symbols[owner].kind == "constant":
            owner = 0  # A constant is a variable of the file.
        if name != self.symbols[owner].name and self._locals[owner].get(name, "?") == "?":
            self._locals[owner][name] = typed

    def _add_to_type(self, found: Capture, owner: int, line: int) -> None:
        """Add a field or a package's name to the type around it, or else to the file."""
        if found.kind == "field":
            name, typed = self.language.read_variable(found)
        else:
            name = dotted(text_of(found.node))
            typed = ""
        while owner and self.symbols[owner].kind not in TYPES:
            owner = self.parents[owner]
        key = (owner, found.kind, name, "")
        self.uses.setdefault(key, Use(*key, typed, line))

    def _add_reference(self, found: Capture, owner: int, line: int) -> None:
        kind, receiver, name = self.language.read_use(found, self.source)
        if not name:
            return
        if "subject" in found.parts:
            subject = without_arguments(found.parts["subject"])
            owner = next((n for n, symbol in enumerate(self.symbols) if symbol.name == subject), owner)
        given = self.language.argument_count(found) if kind == "calls" else None
        key = (owner, kind, name, receiver, given)
        if key not in self.uses:
            self.uses[key] = Use(owner, kind, name, receiver, self._type_of(receiver or name, owner), line, given)

    def _type_of(self, path: str, scope: int) -> str:
        """Return the type of the variable that starts a path, "?" if it is an untyped local, or an empty string."""
        variable = path
        if self.language.reach == "repository":  # Fields have types, so `a.b.c()` can be followed from `a`.
            variable = path.partition(".")[0]
        while scope and (variable not in self._locals[scope] or self.symbols[scope].kind == "class"):
            scope = self.parents[scope]
        typed = self._locals[scope].get(variable, "")
        if not typed or (typed == "?" and scope == 0):
            return ""
        return typed + path[len(variable) :]


def outline(path: str, source: bytes, tree: Tree) -> Outline:
    """Return the outline of a parsed file."""
    language = language_of(path)
    captures = captured(language, language.uses, tree)
    symbols = _symbols(path, source, tree, captures)
    collector = _UseCollector(language, source, symbols)
    imports: list[Import] = []
    for found in captures:
        if found.kind == "import":
            imports += language.imports(found)
        else:
            collector.add(found)
    return Outline(symbols, collector.parents, list(dict.fromkeys(imports)), list(collector.uses.values()))
