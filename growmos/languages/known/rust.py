"""Rust."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from growmos.languages.language import (
    PUNCTUATION,
    Capture,
    Import,
    Language,
    field_text,
    text_of,
    with_citation,
)
from growmos.languages.projects import Projects, folders_above

if TYPE_CHECKING:
    from tree_sitter import Node

_FOR_TESTS = re.compile(r"#\[(?:(?:\w+::)*test\b|cfg\((?:all\()?test\b)")
_TEST_ATTRIBUTE = re.compile(rb"test\]\s*(#\[.*\]\s*)*\Z")


class Rust(Language):
    name = "rust"
    suffixes = (".rs",)
    declarations = """[(function_item) (function_signature_item)] @function [(struct_item) (union_item)] @struct
        (enum_item) @enum (trait_item) @trait (type_item) @type (mod_item body: (_)) @module
        (impl_item type: (_) @name) @extension [(const_item) (static_item)] @constant (macro_definition) @macro"""
    uses = """(call_expression function: (_) @calls) (macro_invocation macro: (_) @calls)
        (token_tree (identifier) @in_macro . (token_tree "(")) (struct_expression name: (_) @calls)
        (impl_item trait: (_) @inherits type: (_) @subject) (trait_item bounds: (trait_bounds (_) @inherits))
        (use_declaration) @import [(parameter) (let_declaration)] @binds"""
    layout = PUNCTUATION
    reach = "file"
    namesakes = "first"
    implicit_self = False
    parent = ""  # `super` is a module.
    joint = "::"
    bare_modules = True

    def is_test(self, source: bytes, start: int) -> bool:
        return bool(_TEST_ATTRIBUTE.search(source, start - 200, start))

    def read_use(self, found: Capture, source: bytes) -> tuple[str, str, str]:
        if found.kind != "in_macro":
            return super().read_use(found, source)
        start = found.node.start_byte  # A macro's arguments are bare tokens.
        before = re.search(rb"(\w*)(?:\.|::)$", source[max(start - 60, 0) : start])
        receiver = ""
        if before:
            receiver = before[1].decode() or "?"
        return "calls", receiver, text_of(found.node)

    def imports(self, found: Capture) -> Iterator[Import]:
        enclosing = list(_ancestors(found.node))
        names = list(_imported_names(found.node))
        depth = sum(node.type == "mod_item" for node in enclosing)
        if depth:
            # Inside `mod name { … }`, the first `super` is still this file.
            within_file = rf"^super\b(?:::super\b){{0,{depth - 1}}}"
            names = [name._replace(module=re.sub(within_file, "self", name.module)) for name in names]
        if any(map(_is_for_tests, enclosing)):
            return iter(names)
        return with_citation(names, found.node)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        def file_of(stem: str) -> tuple[str, ...]:
            ends = [f"{stem}.rs", *(posixpath.join(stem, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
            return projects.first(ends)

        first, *rest = module.split("::")
        here = re.sub(r"(^|/)(mod|lib|main)\.rs$|\.rs$", "", path)
        if first == "crate":
            root = projects.first(folder + name for folder in folders_above(path) for name in ("lib.rs", "main.rs"))
            here = posixpath.dirname(root[0] if root else path)
        elif first in ("self", "super") or file_of(posixpath.join(here, first)):
            rest.insert(0, first)
        else:
            crate = self.project(projects, first)
            if crate is None:
                return ()
            here = f"{crate}src"
        for part in rest:
            if part == "super":
                here = posixpath.dirname(here)
            elif part != "self":
                here = posixpath.join(here, part)
        return file_of(here)

    def project(self, projects: Projects, module: str) -> str | None:
        from growmos.languages.manifests import package_key

        return projects.named("Cargo.toml", package_key).get(package_key(module.partition("::")[0]))

    def is_package(self, manifest: str, stem: str) -> bool:
        return manifest == "Cargo.toml" and stem not in ("lib", "main", "build")


def _ancestors(node: Node | None) -> Iterator[Node]:
    """Yield the node, and then each node around it."""
    while node:
        yield node
        node = node.parent


def _is_for_tests(node: Node) -> bool:
    """Whether an item is a module of tests, or has an attribute such as `#[cfg(test)]`."""
    if node.type == "mod_item" and field_text(node, "name") in ("test", "tests"):
        return True
    above = node.prev_named_sibling
    while above and (above.type == "attribute_item" or above.is_extra):
        if _FOR_TESTS.match(text_of(above)):
            return True
        above = above.prev_named_sibling
    return False


def _imported_names(node: Node, prefix: tuple[str, ...] = ()) -> Iterator[Import]:
    """Yield the names that a `use` declaration binds."""
    if node.type in ("use_declaration", "scoped_use_list"):
        inner = node.child_by_field_name("argument") or node.child_by_field_name("list")
        if inner:
            yield from _imported_names(inner, (*prefix, *filter(None, field_text(node, "path").split("::"))))
    elif node.type == "use_list":
        for child in node.named_children:
            if not child.is_extra:
                yield from _imported_names(child, prefix)
    else:
        alias = field_text(node, "alias")
        path = field_text(node, "path") if alias else text_of(node)
        parts = [*prefix, *path.split("::")]
        if len(parts) > 1 and parts[-1] == "self":
            parts.pop()
        *module, name = parts
        if module:
            yield Import(alias or name, "::".join(module), "" if name == "*" else name)
        else:
            yield Import(alias or name, name, "")
