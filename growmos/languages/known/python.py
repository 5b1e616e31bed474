"""Python."""

from __future__ import annotations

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


class Python(Language):
    name = "python"
    suffixes = (".py", ".pyi")
    declarations = """(function_definition) @function (class_definition) @class
        (module (expression_statement (assignment left: (identifier) @name) @constant))"""
    uses = """(call function: (_) @calls) (decorator [(identifier) (attribute)] @calls)
        (class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @inherits))
        [(import_statement) (import_from_statement)] @import
        (parameters (_) @binds) (assignment left: (identifier)) @binds"""
    wrappers = ("decorated_definition", "expression_statement")
    layout = PUNCTUATION
    docstrings = True
    reach = "file"
    namesakes = "last"  # The last definition stands, as after a row of overloads.
    implicit_self = members_elsewhere = False

    def token(self, node: Node, text: bytes) -> bytes:
        return text.replace(b"'", b'"') if node.type == "string_start" else text

    def imports(self, found: Capture) -> Iterator[Import]:
        node = found.node
        module = field_text(node, "module_name")
        if any(child.type == "wildcard_import" for child in node.children):
            yield from with_citation([Import("*", module, "")], node)
        for each in node.children_by_field_name("name"):
            name = field_text(each, "name") or text_of(each)
            alias = field_text(each, "alias")
            if module:
                taken = Import(alias or name, module, name)
            elif alias or "." not in name:
                taken = Import(alias or name, name, "")
            else:  # `import a.b.c` needs a.b.c, and binds a.
                taken = Import("", name, "")
                top = name.partition(".")[0]
                yield Import(top, top, "")
            yield from with_citation([taken], node)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        ends = (".py", "/__init__.py", ".pyi") if module.strip(".") else ("/__init__.py",)
        return projects.first(
            (each[:-1] + end).lstrip("/") for each in _folders(projects, path, module) for end in ends
        )

    def loose_files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        return tuple(file for folder in _folders(projects, path, module) for file in projects.within(folder, ".py"))

    def submodule(self, path: str, name: str) -> str:
        return f".{name}" if path.endswith("__init__.py") else ""


def _folders(projects: Projects, path: str, module: str) -> list[str]:
    """Return the folders that a module's name may stand for, nearest to the importing file first."""
    above = folders_above(path)
    bare = module.lstrip(".")
    dots = len(module) - len(bare)
    if dots:
        roots = above[dots - 1 : dots]
    else:
        roots = [f"{each}{src}" for each in above for src in ("", "src/", "lib/")]
        roots = [root for root in roots if f"{root}__init__.py" not in projects.paths]
    if not bare:
        return roots
    return [f"{root}{bare.replace('.', '/')}/" for root in roots]
