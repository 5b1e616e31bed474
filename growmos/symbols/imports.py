"""The names that a file takes from other files, and those that it passes on under another name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from growmos.symbols.extract import text_of

if TYPE_CHECKING:
    from tree_sitter import Node


class Import(NamedTuple):
    local: str  # "*" takes every name
    module: str  # as it is written; empty for a second name of something in the same file
    name: str  # empty for the module itself


def _field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name)).strip("'\"`")


def _python(node: Node) -> Iterator[Import]:
    module = _field(node, "module_name")
    if any(child.type == "wildcard_import" for child in node.children):
        yield Import("*", module, "")
    for each in node.children_by_field_name("name"):
        name, alias = _field(each, "name") or text_of(each), _field(each, "alias")
        if module:
            yield Import(alias or name, module, name)
        else:
            name = name if alias else name.partition(".")[0]
            yield Import(alias or name, name, "")


def _script(node: Node, module: str = "") -> Iterator[Import]:
    module = module or _field(node, "source")
    if node.type == "variable_declarator":  # const … = require(…)
        value, target = node.child_by_field_name("value"), node.child_by_field_name("name")
        module = _field(value, "arguments").strip("()'\"` \r\n") if value else ""
        if target and target.type == "identifier":
            yield Import(text_of(target), module, "")
        for each in target.named_children if target else ():
            yield Import(_field(each, "value") or text_of(each), module, _field(each, "key") or text_of(each))
    elif node.type == "assignment_expression":  # module.exports = name
        yield Import("default", "", _field(node, "right"))
    elif node.type in ("import_specifier", "export_specifier"):
        if module or _field(node, "alias"):
            yield Import(_field(node, "alias") or _field(node, "name"), module, _field(node, "name"))
    elif node.type in ("namespace_import", "namespace_export"):
        yield Import(text_of(node.children[-1]), module, "")
    else:
        for child in node.children:
            if child.type == "*":
                yield Import("*", module, "")
            elif child.type == "default" and (target := child.next_named_sibling):
                if name := text_of(target) if target.type == "identifier" else _field(target, "name"):
                    yield Import("default", "", name)
            elif child.type == "identifier" and node.type == "import_clause":
                yield Import(text_of(child), module, "default")
            elif child.type.endswith(("_clause", "_imports", "_specifier", "_import", "_export")):
                yield from _script(child, module)


def _rust(node: Node, prefix: tuple[str, ...] = ()) -> Iterator[Import]:
    if node.type in ("use_declaration", "scoped_use_list"):
        inner = node.child_by_field_name("argument") or node.child_by_field_name("list")
        if inner:
            yield from _rust(inner, (*prefix, *filter(None, _field(node, "path").split("::"))))
    elif node.type == "use_list":
        for child in node.named_children:
            if not child.is_extra:
                yield from _rust(child, prefix)
    else:
        alias = _field(node, "alias")
        parts = [*prefix, *(_field(node, "path") if alias else text_of(node)).split("::")]
        *module, name = parts[:-1] if len(parts) > 1 and parts[-1] == "self" else parts
        if module:
            yield Import(alias or name, "::".join(module), "" if name == "*" else name)
        else:
            yield Import(alias or name, name, "")


def _go(node: Node) -> Iterator[Import]:
    module, alias = _field(node, "path"), _field(node, "name")
    yield Import("*" if alias == "." else alias or module.rpartition("/")[2], module, "")


def imports_of(family: str, node: Node) -> Iterator[Import]:
    return (
        _script(node)
        if family == "script"
        else _rust(node)
        if family == "rust"
        else {"go": _go}.get(family, _python)(node)
    )
