"""The modules that each source file imports, parsed once for each state of the file."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from growmos.code.harvest.facts import quotable
from growmos.documents.shelf import Shelf

if TYPE_CHECKING:
    from tree_sitter import Node

SUFFIXES = (".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".rs", ".go")
_CACHE = "harvest-imports-1.json"


class Import(msgspec.Struct, array_like=True):
    module: str
    quote: str
    line: int


class _Parsed(msgspec.Struct, array_like=True):
    stamp: tuple[int, int, int]
    imports: list[Import]


def imports_by_file(shelf: Shelf, paths: Sequence[str], *, keep: bool) -> dict[str, list[Import]]:
    """Files that cannot be read are left out."""
    known = shelf.store.recall(_CACHE, dict[str, _Parsed]) or {}
    now = {}
    for path in paths:
        try:
            status = os.stat(shelf.store.root / path)
        except OSError:
            continue
        stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        if path in known and known[path].stamp == stamp:
            now[path] = known[path]
        elif document := shelf.get(path):
            now[path] = _Parsed(stamp, list(_imports(path, document.text)))
    if keep and now != known:
        shelf.store.keep(_CACHE, now)
    return {path: parsed.imports for path, parsed in now.items()}


def _imports(path: str, text: str) -> Iterator[Import]:
    from growmos.symbols.extract import parse  # A refresh with no changed file loads no grammar.

    source = text.encode()
    tree = parse(path, source)
    words = [found.start() for found in re.finditer(rb"\b(?:import|from|require|use)\b", source)]
    seen = set()
    # Looking up each keyword is far cheaper than walking the tree.
    for position in words if tree else ():
        assert tree
        leaf = tree.root_node.descendant_for_byte_range(position, position + 1)
        node = leaf.parent if leaf else None
        if node and node.id not in seen:
            seen.add(node.id)
            for module, place in _modules(node):
                yield Import(module, quotable(_text(place)), source.count(b"\n", 0, place.start_byte) + 1)


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _modules(node: "Node") -> Iterator[tuple[str, "Node"]]:
    field = node.child_by_field_name
    names = [_text(each.child_by_field_name("name") or each) for each in node.children_by_field_name("name")]
    match node.type:
        case "import_statement" | "export_statement" if field("source"):
            yield _text(field("source"))[1:-1], node
        case "import_statement":
            yield from ((name, node) for name in names)
        case "import_from_statement":
            module = _text(field("module_name"))
            yield from ((f"{module}{'' if module.endswith('.') else '.'}{name}", node) for name in names or ["*"])
        case "import" if node.parent:
            yield from _modules(node.parent)
        case "call_expression" if _text(field("function")) in ("require", "import"):
            if literal := re.fullmatch(r"""\(\s*["']([^"']+)["']\s*\)""", _text(field("arguments"))):
                yield literal[1], node
        case "import_declaration" | "import_spec_list":
            for child in node.named_children:
                yield from _modules(child)
        case "import_spec":
            yield _text(field("path"))[1:-1], node
        # One inside `mod tests { … }` says nothing about the crate's shape.
        case "use_declaration" if node.parent and node.parent.type == "source_file":
            yield from ((path, node) for path in _used(field("argument")))


def _used(node: "Node | None") -> Iterator[str]:
    if node and node.type == "scoped_use_list":
        prefix = _text(node.child_by_field_name("path"))
        yield from (f"{prefix}::{rest}" for rest in _used(node.child_by_field_name("list")))
    elif node and node.type == "use_list":
        for child in node.named_children:
            yield from _used(child)
    elif node:
        yield _text(node).partition(" as ")[0]
