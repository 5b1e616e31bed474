"""The declarations in one source file. A symbol's id is "PATH::QUALIFIED"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from growmos.languages.grammars import captured, language_of, parse

if TYPE_CHECKING:
    from tree_sitter import Tree


class Symbol(NamedTuple):
    """A declaration: its names, its kind and where it is. Lines are counted from 1."""

    name: str
    qualified: str
    kind: str  # function, method, class, interface, struct, enum, trait, type, module, macro or constant
    start_line: int
    end_line: int
    start_byte: int
    end_byte: int


TYPES = ("class", "interface", "struct", "enum", "trait", "type")
_METHOD_HOLDERS = ("class", "interface", "trait", "extension")


def unnumbered(qualified: str) -> str:
    """Remove the numbers that tell namesakes apart, as in `send~2`. A destructor keeps its tilde."""
    return re.sub(r"~\d+", "", qualified)


def declarations(path: str, tree: Tree) -> Iterator[Symbol]:
    """Each symbol of a parsed file, in file order."""
    language = language_of(path)
    holders = (*_METHOD_HOLDERS, *TYPES, "module") if language.reach == "repository" else _METHOD_HOLDERS
    enclosing: list[tuple[int, str, str]] = []  # (end byte, qualified name, kind) of the open declarations
    seen: Counter[str] = Counter()
    last_node = None
    for found in captured(language, language.declarations, tree):
        node = found.node
        while enclosing and enclosing[-1][0] <= node.start_byte:
            enclosing.pop()
        kind, owner, name = language.read_declaration(found, bool(enclosing))
        if not name or node == last_node:
            continue
        last_node = node
        prefix = outer = ""
        if enclosing:
            _, prefix, outer = enclosing[-1]
        qualified = ".".join(part for part in (prefix, owner, name) if part)
        if kind == "extension":
            enclosing.append((node.end_byte, qualified, kind))
            continue
        if kind == "function" and (outer in holders or owner):
            kind = "method"
        seen[qualified] += 1
        if seen[qualified] > 1:
            qualified += f"~{seen[qualified]}"
        enclosing.append((node.end_byte, qualified, kind))
        whole = language.with_wrappers(node)
        first_row, _ = whole.start_point
        last_row, last_column = whole.end_point
        # A node that ends at column 0 has nothing on that row.
        end_line = last_row + 1 if last_column else last_row
        yield Symbol(name, qualified, kind, first_row + 1, end_line, whole.start_byte, whole.end_byte)


def symbols_in(path: str, source: bytes) -> list[Symbol]:
    """The file's declarations in file order. Namesakes get "~2", "~3" and so on."""
    tree = parse(path, source)
    return list(declarations(path, tree)) if tree else []
