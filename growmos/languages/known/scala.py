"""Scala."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from growmos.languages.language import LINE_ENDS, Capture, Import, Language, field_text, text_of, with_citation

if TYPE_CHECKING:
    from tree_sitter import Node


class Scala(Language):
    name = "scala"
    family = "jvm"
    suffixes = (".scala", ".sc")
    declarations = """[(class_definition) (object_definition)] @class (trait_definition) @trait
        (enum_definition) @enum (type_definition) @type [(function_definition) (function_declaration)] @function
        (given_definition name: (_)) @constant"""
    uses = """(call_expression function: [(identifier) (field_expression)] @calls arguments: (_) @arguments)
        (call_expression function: (generic_function function: (_) @calls) arguments: (_) @arguments)
        (generic_function function: (_) @calls)
        (instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @calls)
        (infix_expression left: (_) @receiver operator: (identifier) @calls)
        (function_definition (parameters) @takes) (function_declaration (parameters) @takes)
        (extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @inherits)
        (package_clause name: (_) @package) (import_declaration) @import
        [(parameter) (binding)] @binds (lambda_expression parameters: (identifier) @binds) (class_parameter) @field
        (template_body [(val_definition) (var_definition)] @field)
        (block [(val_definition) (var_definition)] @binds) (indented_block [(val_definition) (var_definition)] @binds)
        (case_class_pattern pattern: (identifier) @binds)"""
    layout = LINE_ENDS
    atoms = ("string", "_literal")
    packages_hide = True
    selves = ("this",)
    built_in = ("flatMap", "fold", "foldLeft", "foreach", "getOrElse", "isEmpty", "size", "toList")

    def argument_count(self, found: Capture) -> int | None:
        arguments = found.parts.get("arguments")
        if arguments and arguments.type != "arguments":  # A block, as in `f { … }`.
            return 1
        return super().argument_count(found)

    def imports(self, found: Capture) -> Iterator[Import]:
        path: list[str] = []
        for part in found.node.named_children:
            if part.type == "identifier" and part.next_sibling and part.next_sibling.type == ".":
                path.append(text_of(part))
            elif not part.is_extra:
                selectors = part.named_children if part.type == "namespace_selectors" else [part]
                for selector in selectors:
                    yield from with_citation([_import_of(selector, ".".join(path))], found.node)
                path = []


def _import_of(selector: "Node", module: str) -> Import:
    if selector.type == "namespace_wildcard":
        return Import("*", module, "")
    name = field_text(selector, "name") or text_of(selector)
    local = field_text(selector, "alias") or name
    if module:
        return Import(local, module, name)
    return Import(local, name, "")
